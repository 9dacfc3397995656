import re
import subprocess
import sys

import pytest

from benchmarks.accuracy import missed_targets
from benchmarks.naive_referee import naive_conclusions
from benchmarks.scoring import Alert, Conclusions, conclusions_of, referee_conclusions, score
from firmware_bridge.model.settings import Settings
from firmware_bridge.simulation import BLITZ, SLOW, STEADY, TIDY, Style, perform, random_game
from firmware_bridge.traces import replay_file
from tests.simulation.test_model import game_of
from tests.support import ROOT

ONE_OFFENCE = perform(game_of("e4 d5 Nf3"), 1, TIDY, {3: "enemy piece"})
RIGHT = Alert(0, 3, "touch-move", "white", ("e4d5",))


@pytest.mark.parametrize(
    ("moves", "alerts", "faults"),
    [
        ("e2e4 d7d5 g1f3", [RIGHT], []),
        ("e2e4 d7d5", [RIGHT], ["wrong record"]),
        ("e2e4 d7d5 g1f3 e8d7", [RIGHT], ["wrong record"]),
        ("e2e4 d7d5 g1f3", [], ["missed"]),
        ("e2e4 d7d5 g1f3", [RIGHT, RIGHT], ["false alert"]),
        ("e2e4 d7d5 g1f3", [RIGHT, Alert(0, 3, "forced-draw", None, ())], ["false alert"]),
        ("e2e4 d7d5 g1f3", [Alert(0, 3, "touch-move", "black", ("e4d5",))], ["missed", "false alert"]),
        ("e2e4 d7d5 g1f3", [Alert(0, 3, "touch-move", "white", ("e4d5", "e4e5"))], ["inexact"]),
    ],
)
def test_the_score_sees_each_way_to_be_wrong(moves, alerts, faults):
    tally = score(ONE_OFFENCE, Conclusions(moves.split(), alerts))
    assert [fault.partition(":")[0] for fault in tally.faults] == faults
    assert bool(missed_targets(tally.counts)) == bool(faults)


def test_a_true_fivefold_repetition_is_no_false_alert():
    performance = perform(game_of("Nf3 Nf6 Ng1 Ng8 " * 4), 1)
    seen = referee_conclusions(performance, Settings())
    assert [alert.kind for alert in seen.alerts] == ["forced-draw"]
    assert score(performance, seen).faults == []


def test_the_naive_referee_is_right_about_tidy_hands_and_fooled_by_real_ones():
    assert score(ONE_OFFENCE, naive_conclusions(ONE_OFFENCE)).faults == []
    game = random_game(1, 100)
    tidy, noisy = perform(game, 1, Style(0, STEADY)), perform(game, 1, Style(1))
    assert score(tidy, naive_conclusions(tidy)).faults == []
    assert score(noisy, naive_conclusions(noisy)).counts["false alerts"] > 0


@pytest.mark.parametrize("pace", [SLOW, BLITZ], ids=["slow", "blitz"])
@pytest.mark.parametrize("clock", ["none", "presses", "times"])
def test_the_referee_is_not_fooled_and_a_trace_tells_the_same(pace, clock, tmp_path):
    for seed in range(4):
        performance = perform(random_game(seed, 60, chess960=seed == 0), seed, Style(5, pace, clock, 0.05))
        seen = referee_conclusions(performance, Settings(chess960=performance.chess960))
        # Lateness is the benchmark's to report: a piece that is centred or knocked over can fairly delay a verdict.
        assert [fault for fault in score(performance, seen).faults if not fault.startswith("late")] == []
        path = tmp_path / "game.trace"
        path.write_text("\n".join(performance.trace_lines()))
        assert conclusions_of(replay_file(path)) == seen


def test_the_benchmark_plays_up_to_an_illegal_ending_and_saves_what_fails(tmp_path):
    (tmp_path / "games.pgn").write_text('[Result "1-0"]\n\n1. e4 e5 2. Nf3 Nc6 3. Ke4 1-0\n\n[Result "0-1"]\n\n0-1\n')
    (tmp_path / "deaf.toml").write_text('muted = ["touch-move", "released-piece"]')

    def benchmark(*options):
        command = [sys.executable, "-m", "benchmarks.accuracy", tmp_path / "games.pgn", "--noise=0", "--offences=1"]
        command += ["--pace=slow", "--clock=clock", "--failures", tmp_path / "failed", *options]
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT)

    done = benchmark()
    assert (done.returncode, done.stderr) == (0, "")
    assert "all ours 4 100.00% 4 100.00% 100.00% 0 0 0 0.00 100.00%" in " ".join(done.stdout.split())
    assert not (tmp_path / "failed").exists()
    assert benchmark("--settings", tmp_path / "deaf.toml").returncode == 1
    (trace,) = (tmp_path / "failed").iterdir()
    assert re.search("^# missed: .*, ply 1$", trace.read_text(), re.MULTILINE)
