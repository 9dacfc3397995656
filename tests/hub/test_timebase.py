from firmware_bridge.hub.timebase import Sync, Timebase

HOUR_MS = 3_600_000


def at(times, sync, t_ms):
    times.at_entry(sync, t_ms)
    return times.hub_ms(t_ms)


def test_the_jitter_of_polls_changes_no_duration():
    times = Timebase()
    first = at(times, Sync(5000, 5020, 0, 0), 100)
    assert at(times, Sync(4200, 6300, 0, 0), 1600) - first == 1500
    assert at(times, Sync(5030, 5040, 0, 0), 3100) - first == 3000


def test_a_clock_that_runs_fast_is_followed_and_time_never_goes_back():
    times = Timebase()
    assert at(times, Sync(5000, 5020, 0, 0), 1000) == 6000
    ahead = Sync(4700, 4720, 0, 0)
    assert [at(times, ahead, t_ms) for t_ms in (1100, 2000)] == [6000, 6700]


def test_entries_from_before_a_reboot_keep_their_offset():
    times = Timebase(offset_ms=5000)
    rebooted = Sync(5000 + HOUR_MS, 5020 + HOUR_MS, since_ms=9000, utc_offset_ms=0)
    assert [at(times, rebooted, t_ms) for t_ms in (8000, 9000)] == [13_000, 14_000 + HOUR_MS]


def test_yesterdays_games_are_placed_by_the_stations_system_clock_however_wrong():
    times, wrong_by_ms = Timebase(), 7 * HOUR_MS
    today = Sync(100 * HOUR_MS, 100 * HOUR_MS, since_ms=HOUR_MS, utc_offset_ms=100 * HOUR_MS + wrong_by_ms)
    times.at_start(today, 0, 80 * HOUR_MS + wrong_by_ms)
    assert at(times, today, 1000) == 80 * HOUR_MS + 1000
    assert at(times, today, HOUR_MS) == 101 * HOUR_MS
