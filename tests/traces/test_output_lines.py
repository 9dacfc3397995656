import json
import re
from typing import get_args

import pytest

from firmware_bridge import wording
from firmware_bridge.cli.lines import json_line, text_line
from firmware_bridge.model.inputs import Action
from firmware_bridge.model.records import Finding, Game, Move, Record, Result, Retract, Ruled, State, Touch
from firmware_bridge.traces import replay_file
from firmware_bridge.wording.language import LANGUAGES
from tests import catalogues
from tests.support import ROOT

MOVE = Move("3", 1.5, "3.g1", 2, "g8f6", True, "Nf6", "black", "4k3/8/5n2/8/8/8/8/4K3 w - - 1 12", 1.0)


def test_recorded_appears_only_when_false():
    assert json_line(MOVE).endswith(b"}\n")
    assert "recorded" not in json.loads(json_line(MOVE))
    assert json.loads(json_line(MOVE, recorded=False)) == json.loads(json_line(MOVE)) | {"recorded": False}


def test_a_move_has_its_number_and_the_languages_letters():
    assert text_line(MOVE, "en") == "Board 3: 11...Nf6"
    assert text_line(MOVE, "es", recorded=False) == "Tablero 3: 11...Cf6 [aún sin registrar]"


def test_a_position_is_listed_by_its_pieces_and_moves_are_counted_in_words():
    game = Game("3", 0, "3.g1", "3.g1", "8/7p/8/4k3/8/8/P7/R3K1N1 b - - 0 1", 1)
    pieces = "White: Ke1 Ra1 Ng1 a2. Black: Ke5 h7."
    assert text_line(game, "en") == f"Board 3: game 1 begins with Black to move. {pieces}"
    assert text_line(game, "es").endswith("Blancas: Re1 Ta1 Cg1 a2. Negras: Re5 h7.")
    restoring = State("3", 1, "3.g1", "restoring", True, None, target=game.fen.split()[0])
    assert text_line(restoring, "en") == f"Board 3: waiting for this position to be restored. {pieces}"
    assert text_line(Retract("3", 1, "3.g1", 5), "en").endswith("Half-moves left on the record: 4.")


def test_touches_are_shown_only_on_request():
    touch = Touch("3", 1.5, "3.g1", "lift", "h7", "p", 1.0)
    assert text_line(touch, "en") is None
    assert text_line(touch, "en", touches=True) == "Board 3: lift from h7: pawn (Black)"


def test_users_text_cannot_drive_a_terminal_or_start_a_line():
    ruled = Ruled("3\r", 1, "3.g1", "r1", "warning", "A\x1b[2J{x}", "one\ntwo\u202e\x9b")
    assert text_line(ruled, "en") == r"Board 3\r: arbiter A\x1b[2J{x}: warning: “one\ntwo\u202e\x9b”."


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_action_and_reason_has_its_own_words(language):
    records = [Ruled("3", 1, "3.g1", "r1", action, "", "") for action in get_args(Action)]
    records += [Result("3", 1, "3.g1", "1-0", reason) for reason in get_args(Result.__annotations__["reason"])]
    assert len({text_line(record, language) for record in records}) == len(records)


def test_a_finding_says_what_the_board_could_not_see(tmp_path):
    path = tmp_path / "bus.trace"
    path.write_text('0 senses {"capabilities": {"short_lifts": false}}\n2 g1 -\n5 g1 N\n6 e2 -\n6.4 e4 P\n')
    finding = next(record for record in replay_file(path) if isinstance(record, Finding))
    assert wording.limit_text("short-lifts", "en") in text_line(finding, "en")


def test_the_catalogue_is_complete():
    assert catalogues.missing("lines", "firmware_bridge/cli/lines.py", "firmware_bridge/cli/commands/replay.py") == []


@pytest.mark.parametrize("kind", get_args(Record), ids=lambda kind: kind.__name__)
def test_the_manual_names_every_field_of_a_line(kind):
    page = (ROOT / "docs/json-lines.md").read_text("utf-8")
    section = page.split(f"### `{kind.__struct_config__.tag}`\n")[1].split("\n#")[0]
    assert set(kind.__struct_fields__) - {"board", "t", "game"} <= set(re.findall(r"`(\w+)`", section))
