import codecs
import re

import msgspec
import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.journal import DamagedError, Reader, Writer, build_evidence, verify_journal
from firmware_bridge.journal.entries import encode
from firmware_bridge.journal.evidence import EntryLine, Run
from firmware_bridge.journal.evidence_check import check_evidence
from firmware_bridge.journal.folder import KEY_FILE
from firmware_bridge.model.records import Ruled
from tests.journal.support import DUTCH, NOON_MS, OPEN_GAME, SetMachine, play, ply, unguarded, write_story


def evidence_of(folder, game="1.g1"):
    with Reader(folder) as reader:
        return build_evidence(reader, game)


@pytest.fixture
def check(tmp_path):
    def check(content, **printed):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else b"\n".join(content))
        return check_evidence(tmp_path / "file", **printed)

    return check


@pytest.mark.parametrize("game", ["1.g1", "1.g2", "2.g1"])
def test_each_game_proves_itself_and_its_seal_fits_the_journal_too(folder, check, game):
    evidence = evidence_of(folder, game)
    printed = {"fingerprints": [evidence.seal.fingerprint], "head": evidence.seal.head}
    checked = check(evidence.content, **printed)
    assert (checked.verdict.problem, checked.verdict.unsigned, evidence.seal.unsigned) == (None, 0, 0)
    with Reader(folder) as reader:
        assert checked.records() == evidence.records == reader.game_records(game)
    assert verify_journal(folder, **printed).problem is None


def test_the_file_holds_no_other_games_moves_and_no_key(folder):
    content = evidence_of(folder).content
    assert all(uci.encode() in content for uci in OPEN_GAME)
    assert not any(f'"{uci}"'.encode() in content for uci in DUTCH)
    assert b"1.g2" not in content
    assert (folder / KEY_FILE).read_bytes().splitlines()[1][-40:] not in content


def test_a_live_game_says_what_is_not_signed_yet(tmp_path, check):
    with Writer(tmp_path / "data", machine=SetMachine(0, NOON_MS)) as writer:
        play(writer, "1", 1, OPEN_GAME)
        assert writer.flush(60)
        live = evidence_of(tmp_path / "data")
    verdict = check(live.content, head=live.seal.head).verdict
    assert (verdict.problem, verdict.unsigned, live.seal.unsigned) == (None, 16, 16)
    assert evidence_of(tmp_path / "data").seal.unsigned == 0


def test_a_game_among_many_boards_has_a_short_proof(tmp_path, check):
    with Writer(tmp_path / "data") as writer:
        writer.append_with_note([(str(n), ply(str(n), 0, 1, "e2e4")) for n in range(1000)], "hall", {})
    content = evidence_of(tmp_path / "data", "500.g0").content
    assert check(content).verdict.problem is None
    assert len(content) < 2500


MOVE = 6
"""The index of the first move, which is on line 7."""


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda lines: [line.replace(b"e2e4", b"e2e3") for line in lines], "line 7: .*record 5, 'move'. was edited"),
        (lambda lines: lines[:MOVE] + lines[MOVE + 1 :], "line 7: .* where record 5 was due"),
        (lambda lines: lines[: MOVE + 1] + lines[MOVE:], "line 8: .* where record 6 was due"),
        (lambda lines: [*lines[:MOVE], lines[MOVE + 1], lines[MOVE], *lines[MOVE + 2 :]], "line 7: .*record 5 was due"),
        (lambda lines: lines[:MOVE], "has no proof after it"),
        (lambda lines: [*lines[:MOVE], lines[MOVE][:40]], "line 7 was edited or cut short"),
        (lambda lines: lines[:1], "cut short"),
        (lambda lines: [lines[0].replace(b"1.g1", b"1.g2"), *lines[1:]], "belongs to another game"),
        (lambda lines: [lines[0].replace(b"1.g1", b"2.g1"), *lines[1:]], "line 3: .* does not match its hash"),
        (lambda lines: [line.replace(b'"utc_ms":1', b'"utc_ms":2') for line in lines], "signature .* does not hold"),
    ],
)
def test_a_changed_file_is_caught_and_the_line_named(folder, check, change, named):
    problem = check(change(evidence_of(folder).content.splitlines())).verdict.problem
    assert re.search(named, problem)


def test_working_the_hashes_out_again_does_not_help(folder, check):
    lines = evidence_of(folder).content.replace(b"e2e4", b"e2e3").splitlines()
    previous = msgspec.json.decode(lines[1], type=Run).previous
    for place in range(2, 19):
        entry = msgspec.json.decode(lines[place], type=EntryLine).entry("1")
        previous = entry.hash_after(previous)
        lines[place] = encode(EntryLine.of(entry._replace(hash=previous)))
    assert "records 1 to 17 are not what checkpoint" in check(lines).verdict.problem


def test_the_start_of_a_game_cannot_be_left_out(folder, check):
    lines = evidence_of(folder).content.splitlines()
    run = encode(Run(msgspec.json.decode(lines[MOVE], type=EntryLine).hash))
    assert "does not begin a game" in check([lines[0], run, *lines[MOVE + 1 :]]).verdict.problem


def test_the_printed_seal_catches_an_earlier_file_and_another_key(folder, tmp_path, check):
    earlier = evidence_of(folder)
    with Writer(folder) as writer:
        writer.append("1", [Ruled("1", writer.clock.now_ms() / 1000, "1.g1", "r2", "warning", "", "")])
    printed = evidence_of(folder).seal
    assert "cut off or rewritten" in check(earlier.content, head=printed.head).verdict.problem
    foreign = evidence_of(write_story(tmp_path / "other")).content
    assert "is signed by key" in check(foreign, fingerprints=[printed.fingerprint]).verdict.problem


def test_a_file_that_went_through_a_windows_editor_still_verifies(folder, check):
    content = codecs.BOM_UTF8 + evidence_of(folder).content.replace(b"\n", b"\r\n") + b"\r\n"
    assert check(content).verdict.problem is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a Firmware Bridge evidence file"),
        (b"<html>", "not a Firmware Bridge evidence file"),
        (b'{"type":"game"}', "not a Firmware Bridge evidence file"),
        (b'{"is":"firmware-bridge-evidence","format":2,"novelty":1}', "evidence format 2, which is newer"),
    ],
)
def test_other_files_are_bad_input(check, content, cause):
    with pytest.raises(InputError, match=cause):
        check(content)


def test_no_evidence_is_made_of_a_missing_or_a_changed_game(folder):
    with pytest.raises(InputError, match=r"has no game '1\.g7'"):
        evidence_of(folder, "1.g7")
    with pytest.raises(InputError, match="not a game id"):
        evidence_of(folder, "first")
    with unguarded(folder) as database:
        database.execute("UPDATE entries SET body = replace(body, 'e2e4', 'e2e3') WHERE kind = 'move'")
    with pytest.raises(DamagedError, match="does not match its hash"):
        evidence_of(folder)
