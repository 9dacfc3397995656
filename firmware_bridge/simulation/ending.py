"""The result, signalled by setting both kings in the centre."""

import chess

from firmware_bridge.simulation import style
from firmware_bridge.simulation.hand import Hand

_LIGHT, _DARK = (chess.E4, chess.D5), (chess.D4, chess.E5)
SIGNALLING, GOING_HOME = "result signal", "going home"
SIGNALS = {"1-0": [_LIGHT], "0-1": [_DARK], "1/2-1/2": [(light, dark) for light in _LIGHT for dark in _DARK]}


def signal(hand: Hand, result: str) -> None:
    board, dice = hand.board, hand.dice
    targets = dice.sample(dice.choice(SIGNALS[result]), 2)
    kings = dice.sample(list(chess.scan_forward(board.kings)), 2)
    for square in targets:
        if square in hand.stage.pieces and square not in kings:
            hand.lift(square, SIGNALLING)
            hand.step()
    together = dice.chance(0.5) or bool({*kings} & {*_LIGHT, *_DARK})
    first = hand.lift(kings[0], SIGNALLING)
    hand.step()
    if not together:
        hand.put(targets[0], first, SIGNALLING)
        hand.wait(dice.up_to(style.KINGS_SIGNAL_MS - dice.style.pace.step_ms[1], (200, 2000)))
    second = hand.lift(kings[1], SIGNALLING)
    hand.step()
    if together:
        hand.put(targets[0], first, SIGNALLING)
        hand.step()
    hand.put(targets[1], second, SIGNALLING)
