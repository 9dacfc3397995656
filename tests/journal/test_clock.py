from datetime import timedelta

import pytest

from firmware_bridge.journal import Reader, Writer, verify_journal
from firmware_bridge.journal.entries import utc_time
from tests.journal.support import NOON_MS, SetMachine, ply
from tests.support import firmware_bridge, wait_for

MINUTE_MS = 60_000
DAY_MS = 86_400_000


def run_for_a_minute(folder, boot="first", **options):
    machine = SetMachine(5 * MINUTE_MS, NOON_MS, boot)
    with Writer(folder, machine=machine, **options):
        machine.pass_time(MINUTE_MS)


def jumps(folder):
    with Reader(folder) as reader:
        return [note.content["jump_ms"] for note in reader.notes("clock-jump")]


@pytest.mark.parametrize("jump_ms", [DAY_MS, -DAY_MS])
def test_a_jump_of_the_system_clock_is_recorded_and_disturbs_no_duration(tmp_path, jump_ms):
    machine = SetMachine(1000, NOON_MS)
    with Writer(tmp_path, machine=machine) as writer:
        machine.pass_time(2000, jump_ms)
        assert writer.clock.now_ms() == 2000
        wait_for(lambda: jumps(tmp_path))
    assert jumps(tmp_path) == [jump_ms]
    with Reader(tmp_path) as reader:
        assert reader.utc(1.5) == utc_time(NOON_MS + 1500)
        assert reader.utc(3) - reader.utc(1) == timedelta(milliseconds=2000 + jump_ms)
    assert f"The system clock jumped by {jump_ms / 1000:+.1f} s" in firmware_bridge("log", "--data", tmp_path).stdout


@pytest.mark.parametrize(
    ("machine", "expected_ms", "expected_jumps"),
    [
        pytest.param(SetMachine(8 * MINUTE_MS, NOON_MS + 3 * MINUTE_MS), 3 * MINUTE_MS, 0, id="same boot"),
        pytest.param(SetMachine(8 * MINUTE_MS, NOON_MS + DAY_MS), 3 * MINUTE_MS, 1, id="same boot, clock set on"),
        pytest.param(SetMachine(8 * MINUTE_MS, NOON_MS - DAY_MS), 3 * MINUTE_MS, 1, id="same boot, clock set back"),
        pytest.param(SetMachine(20_000, NOON_MS + DAY_MS, "second"), MINUTE_MS + 20_000, 0, id="reboot, clock set on"),
        pytest.param(SetMachine(20_000, 0, "second"), MINUTE_MS + 1, 1, id="reboot with no clock battery"),
        pytest.param(SetMachine(DAY_MS, NOON_MS + DAY_MS, "other", "other"), MINUTE_MS + 1, 0, id="another machine"),
    ],
)
def test_after_a_restart_time_has_gone_on_by_no_more_than_can_be_proved(tmp_path, machine, expected_ms, expected_jumps):
    run_for_a_minute(tmp_path)
    with Writer(tmp_path, machine=machine) as writer:
        assert writer.clock.now_ms() == expected_ms
    assert len(jumps(tmp_path)) == expected_jumps
    with Reader(tmp_path) as reader:
        assert reader.utc(expected_ms / 1000) == utc_time(machine.utc_ms())


def test_with_no_boot_id_no_time_is_credited(tmp_path):
    run_for_a_minute(tmp_path, boot="")
    with Writer(tmp_path, machine=SetMachine(DAY_MS, NOON_MS + DAY_MS, boot="")) as writer:
        assert writer.clock.now_ms() == MINUTE_MS + 1


def test_a_hub_has_room_for_what_happened_while_it_was_off(tmp_path):
    run_for_a_minute(tmp_path, by_system_clock=True)
    with Writer(tmp_path, machine=SetMachine(20_000, NOON_MS + DAY_MS, "second"), by_system_clock=True) as writer:
        assert writer.clock.now_ms() == NOON_MS + DAY_MS


def test_a_quiet_journal_is_signed_after_the_interval_and_then_left_alone(tmp_path):
    machine = SetMachine(0, NOON_MS)
    with Writer(tmp_path, machine=machine) as writer, Reader(tmp_path) as reader:
        writer.append("1", ply("1", 0, 1, "e2e4"))
        assert writer.flush(60)
        assert reader.seal().unsigned == verify_journal(tmp_path).unsigned == 4
        machine.pass_time(5000)
        wait_for(lambda: reader.seal().unsigned == 0)
        last = reader.last_id()
        machine.pass_time(DAY_MS)
    with Reader(tmp_path) as reader:
        assert [entry.kind for entry in reader.entries_after(last)] == ["note:stop", "checkpoint"]
