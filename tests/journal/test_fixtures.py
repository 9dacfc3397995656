"""Every format that was ever written still opens."""

import shutil

import pytest

from firmware_bridge.journal import EVIDENCE_SUFFIX, FORMAT, Reader, Writer, build_evidence, content_of, verify_journal
from firmware_bridge.journal.entries import utc_time
from firmware_bridge.journal.evidence_check import check_evidence
from firmware_bridge.ledger import GameLedger
from firmware_bridge.referee import Referee
from tests.journal.refereed import FIXTURES
from tests.journal.support import NOON_MS
from tests.support import firmware_bridge


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "data")


def test_it_verifies_against_the_seal_printed_at_the_time(old):
    fingerprint, head = (old / "seal.txt").read_text().split()
    verdict = verify_journal(old, [fingerprint], head)
    assert (verdict.problem, verdict.head) == (None, head)
    assert check_evidence(old / f"1.g1{EVIDENCE_SUFFIX}", [fingerprint]).verdict.problem is None


def test_it_reads_as_it_did(old):
    with Reader(old) as reader:
        assert all(content_of(entry) or entry.kind == "checkpoint" for entry in reader.all())
        assert reader.utc(0) == utc_time(NOON_MS)
        first = GameLedger.of("1.g1", reader.game_records("1.g1"))
        assert build_evidence(reader, "1.g1").records == check_evidence(old / f"1.g1{EVIDENCE_SUFFIX}").records()
    assert [move.san for move in first.moves] == ["e4", "e5", "Nf3", "Nc6", "Bc4", "Bc5"]
    assert first.findings["1.g1.f1"].article == "4.3.1"
    assert first.result.result == "1-0"
    assert "h7" in firmware_bridge("log", "--data", old, "--lang", "es", check=True).stdout


def test_a_run_can_carry_on_in_it(old):
    with Writer(old), Reader(old) as reader:
        referee = Referee.resume("1", reader.latest_records("1"))
    assert [move.uci for move in referee.ledger.game.moves] == ["c2c4", "g7g6", "b1c3"]
    assert verify_journal(old).problem is None
