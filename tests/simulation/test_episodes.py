"""Episodes, examined from their readings alone, and the benchmark that scores them."""

from collections import defaultdict
from functools import cache
from itertools import pairwise

import chess
import pytest
from click.testing import CliRunner

from benchmarks import habits
from benchmarks.scoring import Alert, Conclusions, score
from firmware_bridge.simulation import HABITS, STEADY, Style, perform, random_game
from firmware_bridge.traces import replay_file
from firmware_bridge_drivers.readings import ClockPressed, ClockStopped, Position, SquareChanged
from tests.simulation.test_model import game_of

ITALIAN = game_of("e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6 d3 d6")
RARE_MOVES = "e4 a6 e5 d5 exd6 a5 dxc7 Qd5 d4 a4 Nf3 a3 Nc3 axb2 cxb8=Q bxa1=Q Qxa8 Qxc1 Qxc1 e6 Be2 Bd6"
ENDING = game_of("Kf2 Kf7 Ke3 Ke6 Kd3 Kd6 Rb1 Rb8 Ra1 Ra8", "r3k3/6P1/8/8/8/8/8/R3K3 w - - 0 1")
TIDY_HANDS = Style(noise=0, pace=STEADY)


@cache
def games():
    return [("rare", game_of(RARE_MOVES)), ("ending", ENDING), ("any", random_game(1, 30))]


def assert_every_reading_is_a_change(performance):
    pieces = {square: piece.symbol() for square, piece in chess.Board(performance.fen).piece_map().items()}
    for reading in performance.readings:
        if isinstance(reading, Position):
            pieces = {
                square: piece.symbol() for square, piece in chess.BaseBoard(reading.placement).piece_map().items()
            }
        elif isinstance(reading, SquareChanged):
            assert pieces.pop(reading.square, None) != reading.piece
            if reading.piece:
                pieces[reading.square] = reading.piece


@pytest.mark.parametrize("habit", HABITS)
def test_every_habit_can_be_played_among_others(habit):
    performance = habits.set_into(games(), habit, habit)
    assert habit in [each.habit for each in performance.episodes]
    assert_every_reading_is_a_change(performance)


def lifts(performance, habit):
    """When each piece that the habit handled left and came back."""
    times = defaultdict(list)
    for reading, note in zip(performance.readings, performance.notes, strict=True):
        if note.endswith(habit):
            times[reading.square].append(reading.t_ms)
    return sorted(times.values())


def test_tidying_crosses_the_thresholds_and_only_a_broken_run_may_alert():
    lengths, allowed = [], 0
    for seed in range(150):
        performance = perform(ITALIAN, seed, TIDY_HANDS, episodes={7: "tidying"})
        run = lifts(performance, "tidying")
        lengths += [back - left for left, back in run]
        if performance.alerts:
            allowed += 1
            assert any(after[0] - before[1] > 3000 for before, after in pairwise(run))
    assert min(lengths) < 500
    assert max(lengths) > 3000
    assert 0 < allowed < 20


def test_a_touch_after_a_run_is_visible_from_ten_seconds_on():
    seen = set()
    for seed in range(80):
        performance = perform(ITALIAN, seed, TIDY_HANDS, episodes={7: "touch-after-tidying"})
        run, ((touched_ms, _),) = lifts(performance, "tidying"), lifts(performance, "touched")
        if all(after[0] - before[1] <= 3000 for before, after in pairwise(run)):
            assert performance.offences[0].visible == (touched_ms - run[-1][1] >= 10_000)
            seen.add(performance.offences[0].visible)
    assert seen == {True, False}


def test_a_claim_must_call_only_after_a_real_lift_and_a_prompt_stop():
    demanded = set()
    for seed in range(80):
        performance = perform(ITALIAN, seed, TIDY_HANDS, episodes={7: "claim-by-stopping-the-clock"})
        ((left_ms, back_ms),) = lifts(performance, "touched")
        stop = next(index for index, each in enumerate(performance.readings) if isinstance(each, ClockStopped))
        press = performance.readings[stop - 1]
        required = any(each.required for each in performance.alerts)
        assert isinstance(press, ClockPressed)
        assert not required or (back_ms - left_ms > 500 and performance.readings[stop].t_ms - press.t_ms <= 30_000)
        demanded.add(required)
    assert demanded == {True, False}


def test_spoken_adjustments_come_at_the_stated_rate():
    performance = perform(random_game(1, 200), 1, Style(spoken_rate=0.2))
    assert 25 < len(performance.episodes) < 55
    assert {each.habit for each in performance.episodes} == {"spoken-adjustment"}


def test_without_names_a_piece_that_replaces_another_makes_no_reading():
    performances = (perform(game_of("e4 d5 exd5"), seed, Style(noise=0, clock="none")) for seed in range(20))
    direct = next(each for each in performances if len(each.readings) == 6)
    nameless = direct.without_names()
    assert [each.piece for each in nameless.readings] == [None, "?", None, "?", None]
    assert "sensing occupancy" in nameless.trace_lines()


def test_the_score_wants_required_alerts_in_time_and_excuses_only_allowed_ones():
    performance = perform(ITALIAN, 1, TIDY_HANDS, episodes={7: "pressed-with-pieces-down"})
    (wanted,) = (each for each in performance.alerts if each.required)

    def faults(*alerts):
        return [
            each.partition(":")[0] for each in score(performance, Conclusions(performance.moves, list(alerts))).faults
        ]

    assert faults(Alert(wanted.from_ms + 1000, 7, "mismatch", None, ())) == []
    assert faults() == ["missed mismatch|illegal-move"]
    assert faults(Alert(wanted.until_ms + 1, 7, "mismatch", None, ())) == [
        "missed mismatch|illegal-move",
        "false alert",
    ]


def test_an_unknown_habit_is_named():
    with pytest.raises(ValueError, match="unknown habit 'tidy'"):
        perform(ITALIAN, 1, episodes={1: "tidy"})


def test_the_benchmark_saves_a_short_trace_of_what_fails(tmp_path):
    (tmp_path / "games.pgn").write_text(str(random_game(2, 60)))
    (tmp_path / "deaf.toml").write_text('muted = ["flag"]')
    options = [
        str(tmp_path / "games.pgn"),
        "--habit=flag-*",
        "--games=3",
        "--alone",
        f"--failures={tmp_path}",
    ]
    assert CliRunner().invoke(habits.main, options).exit_code == 0
    failed = CliRunner().invoke(habits.main, [*options, f"--settings={tmp_path / 'deaf.toml'}"])
    assert (failed.exit_code, "3 missed flag" in failed.output) == (1, True)
    for trace in (tmp_path / "flag-unnoticed").iterdir():
        assert "#= alert flag" in trace.read_text()
        assert len(trace.read_text().splitlines()) < 45
        assert any(getattr(each, "kind", None) == "flag" for each in replay_file(trace))
