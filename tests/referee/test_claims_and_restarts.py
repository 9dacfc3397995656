"""Stopping the clock as a claim, and what is remembered of touches after a restart."""

import pytest

from tests.referee.scenes import (
    ITALIAN,
    OPEN,
    RELEASE,
    TOUCH,
    Scene,
)

QUIET = f"{ITALIAN} 9 b1- 1 b1N 2 d2d3 W"
RUN = f"{ITALIAN} 9 a2- 2 a2P b2- 2 b2P b1- 2 b1N 2 d2d3 W"


@pytest.mark.parametrize(
    ("words", "called"),
    [
        (f"{QUIET} 29.5 stop", [TOUCH]),
        (f"{QUIET} 31 stop", []),
        (f"{RUN} 5 stop", [TOUCH]),
        (f"{QUIET} 5 stop 3 start", [TOUCH]),
        (f"{QUIET} 5 stop 3 d3d2", [TOUCH]),
        (f"{QUIET} 5 stop 7.9 e1e4 e8d5", []),
        (f"{QUIET} 5 stop 7.5 c4f1 3 f3g1 3 c6b8 3 f6g8", []),
        (f"{QUIET} 5 stop 7.9 c4- 2 f1B 3 f3g1 3 c6b8 3 f6g8", []),
        (f"{QUIET} 5 d7- 2 d7p 3 stop", []),
        (f"{QUIET} 5 d7- 0.2 d7p 3 stop", [TOUCH]),
        (f"{QUIET} 5 adjust:black d7- 2 d7p 3 stop", [TOUCH]),
        (f"{QUIET} 5 a7- 2 a7p 2 b7- 2 b7p 2 h7- 2 h7p 3 stop", [TOUCH]),
        (f"{QUIET} 5 a7- 0.05 b7- 0.05 c7- 2 a7p b7p c7p 3 stop", [TOUCH]),
        (f"{QUIET} 5 d7d6 B 3 stop", []),
        (f"{QUIET[:-2]} 0.5 stop", [TOUCH]),
        (f"{ITALIAN} 9 b1a3 0.5 a3c3 W 5 stop", [RELEASE]),
        (f"{QUIET} 5 flag:black 0.1 stop", ["flag 6.9"]),
    ],
)
def test_stopping_the_clock_is_a_claim(words, called):
    assert Scene().play(words, then_s=10).called == called


def test_a_claim_by_the_clock_outlives_a_restart():
    assert Scene().play(QUIET, then_s=2).restart().reconnect().play("stop").called == [TOUCH]
    assert Scene().play(f"{QUIET} 2 stop", then_s=2).restart().reconnect().wait(10).called == [TOUCH]


def test_a_duty_outlives_a_restart():
    assert Scene(f"{OPEN} 9 b1- 2 b1N").restart().reconnect().play("g1f3 W").called == [TOUCH]


def test_a_run_and_a_lift_before_the_game_bind_nobody_after_a_restart():
    assert Scene(f"{OPEN} 9 a2- 2 a2P b2- 2 b2P b1- 2 b1N").restart().reconnect().play("g1f3 W").called == []
    assert Scene("b1- 2 b1N").restart().reconnect().play("20 e2e4 W").called == []
    assert Scene("clock b1- 2 b1N").restart().reconnect().play("d2- 2 d2P start e2e4 W").called == []


def test_a_clock_that_was_started_before_a_restart_excuses_nothing_after_it():
    assert Scene("clock start").restart().reconnect().play("b1- 2 b1N e2e4 W").called == [TOUCH]


@pytest.mark.parametrize(
    ("played", "in_the_pause", "called"),
    [
        ("g1- h3N 0.3 h3- f3N W", "", ["released-piece 4.7"]),
        ("g1- h3N 0.3 h3- f3N W", "f3- 1 f3N", ["released-piece 4.7"]),
        ("g1- h3N 0.3 h3- f3N W", "a7- 1 a7p", []),
        ("b1- 1 b1N g1f3 W", "a7- 1 a7p", ["touch-move 4.3.1"]),
        ("b1- 1 b1N g1f3 W", "a7- 0.05 b7- 1 a7p b7p", []),
    ],
)
def test_a_clock_that_is_stopped_to_set_pieces_up_is_no_claim(played, in_the_pause, called):
    assert Scene(f"{played} 2 stop {in_the_pause}").called == called
