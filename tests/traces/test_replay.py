import json
import os
import subprocess

import chess
import pytest

from firmware_bridge.model.inputs import Configure
from firmware_bridge.model.records import Finding, Game, InForce, Move, State
from firmware_bridge.model.settings import Settings
from firmware_bridge.traces import LIVE_HEADER, format_input, replay_file
from firmware_bridge_drivers import registry
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import SquareChanged
from tests.support import COMMAND, ROOT, firmware_bridge

E4 = "1 e2 -\n1.4 e4 P\n"
OFFENCE = E4 + "1.8 clock white\n5 h7 -\n7.1 h7 p\n8 g8 -\n8.4 f6 n\n8.8 clock black\n"


@pytest.fixture
def write(tmp_path):
    def write(content, name="game.trace"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


def only(kind, records):
    return [record for record in records if isinstance(record, kind)]


def test_with_no_header_the_game_starts_as_usual_and_time_runs_on_after_the_last_line(write):
    records = list(replay_file(write(E4), name="7"))
    assert [(game.board, game.fen) for game in only(Game, records)] == [("7", chess.STARTING_FEN)]
    assert [(move.uci, move.t > 1.4) for move in only(Move, records)] == [("e2e4", True)]


def test_a_live_trace_knows_nothing_until_the_board_reports(write):
    assert only(Game, replay_file(write(f"{LIVE_HEADER}\n"))) == []
    records = list(replay_file(write(f"{LIVE_HEADER}\n0.5 raw 86 00\n0.5 board {START}\n{E4}")))
    assert [game.t >= 0.5 for game in only(Game, records)] == [True]
    assert [move.uci for move in only(Move, records)] == ["e2e4"]


def test_a_driver_decodes_bytes_and_says_what_the_board_senses(write):
    make = registry.find("dgt")
    driver, board = make.driver(None), make.emulator()
    reads = [(500, board.receive(b"".join(driver.start(0).writes), 0))]
    for t_ms in range(600, 3000, 100):
        if change := {2000: (chess.E2, None), 2400: (chess.E4, "P")}.get(t_ms):
            reads.append((t_ms, board.act(SquareChanged(t_ms, *change))))
        asked = driver.receive(reads[-1][1], t_ms).writes + driver.wake(t_ms).writes
        reads.append((t_ms, board.receive(b"".join(asked), t_ms) + board.wake(t_ms)))
    lines = "".join(f"{t_ms / 1000} bytes {data.hex(' ')}\n" for t_ms, data in reads)
    records = list(replay_file(write(f"Driver DGT\nscan 0,4\n{lines}")))
    assert [move.uci for move in only(Move, records)] == ["e2e4"]
    assert {(state.driver, state.capabilities.scan_ms) for state in only(State, records)} == {("dgt", 400)}


@pytest.mark.parametrize(("header", "articles"), [("", ["4.4.2"]), ("scan 1", [])])
def test_scan_decides_whether_an_order_is_known(write, header, articles):
    events = "2 h1 -\n2.8 e1 -\n3.2 g1 K\n3.6 f1 R\n4 clock white\n"
    records = replay_file(write(f"fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1\n{header}\n{events}"))
    assert [finding.article for finding in only(Finding, records) if finding.alert] == articles


def test_the_variant_may_follow_the_fen(write):
    (game,) = only(Game, replay_file(write("fen 6kr/8/8/8/8/8/8/6KR w Hh - 0 1\nvariant chess960")))
    assert game.chess960


def test_times_since_1970_keep_their_milliseconds(write):
    (move,) = only(Move, replay_file(write("1798177294.001 e2 -\n1798177294.437 e4 P\n")))
    assert move.at == 1798177294.437


def test_headers_beat_given_settings_which_beat_recorded_ones(write):
    recorded = Settings(play="rapid", manner="club", thresholds={"time_penalty_s": 45})
    path = write(f"rules fide-2001\n{format_input(Configure(0, recorded))}\n{E4}")

    def in_force(settings):
        last = only(InForce, replay_file(path, settings))[-1]
        return last.rules, last.play, last.manner, last.settings.thresholds

    assert in_force(None) == ("fide-2001", "rapid", "club", {"time_penalty_s": 45})
    assert in_force(Settings()) == ("fide-2001", "rapid", "club", {})
    given = Settings(play="blitz", thresholds={"time_penalty_s": 30})
    assert in_force(given) == ("fide-2001", "blitz", "club", {"time_penalty_s": 30})


def test_json_lines_name_each_board_by_its_path_as_given(write, tmp_path):
    write(OFFENCE, "a.trace"), write(E4, "b.trace")
    done = firmware_bridge("replay", "--json", "./a.trace", "b.trace", cwd=tmp_path)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, "")
    moves = [(line["board"], line["uci"]) for line in lines if line["type"] == "move"]
    assert moves == [("./a.trace", "e2e4"), ("./a.trace", "g8f6"), ("b.trace", "e2e4")]
    assert not any("recorded" in line for line in lines)


def test_plain_lines_mark_the_alert_and_count_up(write, tmp_path):
    write(OFFENCE, "1")
    lines = firmware_bridge("replay", "1", cwd=tmp_path).stdout.splitlines()
    assert [line for line in lines if " ! " in line] == [
        "     8.80 ! Board 1, Black: the h7 pawn was lifted for 2.1 s, then ...Nf6 was played. "
        "Article 4.3.1: it must move. h6 or h5. White may claim."
    ]
    assert lines[-1] == "1: half-moves 2, findings 1, alerts 1"
    assert len(lines) == 5
    spanish = firmware_bridge("replay", "--lang", "es", "--touches", "1", cwd=tmp_path).stdout
    assert "Tablero 1: 1...Cf6" in spanish
    assert "se levanta de h7" in spanish


def test_who_may_claim_is_said_once_an_incident(write):
    taken_back = "2 g1 -\n2.4 f3 N\n7.4 f3 -\n7.8 g1 N\n12 e2 -\n12.4 e4 P\n"
    assert firmware_bridge("replay", write(taken_back)).stdout.count("Black may claim.") == 1


def test_other_settings_show_what_would_have_alerted(write):
    done = firmware_bridge("replay", write(OFFENCE), "--settings", write('muted = ["touch-move"]', "mine.toml"))
    assert done.stdout.endswith("findings 1, alerts 0\n")


def test_a_bad_line_ends_the_command_after_what_came_before_it(write):
    path = write(OFFENCE + "9 e9 -\n")
    done = firmware_bridge("replay", "--json", path)
    assert done.returncode == 2
    assert done.stderr.startswith(f"firmware-bridge: {path}, line 9: 'e9' is no event")
    assert done.stderr.count("\n") == 1
    assert "finding" in [json.loads(line)["type"] for line in done.stdout.splitlines()]


def test_a_missing_file_is_noticed_before_any_work(write, tmp_path):
    done = firmware_bridge("replay", write(E4), tmp_path / "absent.trace")
    assert (done.returncode, done.stdout) == (2, "")
    assert "absent.trace: cannot be read" in done.stderr


def test_an_empty_file_is_a_game_of_no_moves_and_is_remarked_on(write):
    done = firmware_bridge("replay", write(""))
    assert (done.returncode, done.stderr.endswith("the file is empty\n")) == (0, True)


def test_accents_survive_an_unset_locale(write):
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    path = write('1 ruling {"id": "a", "action": "message", "note": "señor"}')
    assert "señor" in firmware_bridge("replay", path, env=environment, encoding="utf-8").stdout


def test_the_manuals_example_prints_what_the_manual_shows(write, tmp_path):
    page = (ROOT / "docs/traces.md").read_text("utf-8")
    write(page.split("```trace\n")[1].split("```")[0])
    shown = page.split("$ firmware-bridge replay game.trace\n")[1].split("```")[0]
    assert firmware_bridge("replay", "game.trace", cwd=tmp_path).stdout == shown


def test_a_file_name_that_is_no_utf8_still_gives_json(write):
    done = firmware_bridge("replay", "--json", write(E4, os.fsdecode(b"pe\xf3n.trace")))
    assert json.loads(done.stdout.splitlines()[0])["board"].endswith("pe\\xf3n.trace")


def test_a_pipe_is_answered_before_it_closes():
    with subprocess.Popen([*COMMAND, "replay", "--json", "/dev/stdin"], stdin=-1, stdout=-1, text=True) as process:
        process.stdin.write(OFFENCE)
        process.stdin.flush()
        assert any(json.loads(line)["type"] == "finding" for line in process.stdout)
        process.communicate()
    assert process.returncode == 0
