"""A small language for scenes that an arbiter could check.

    "g1- 2 g1N e2e4 W"    the g1 knight is lifted, 2 s pass, it returns; e2-e4 is played and White presses

Words: `e2-` and `e4P` change a square; `e2e4` lifts and places; a number waits that many seconds (0.4 by default);
`W` and `B` press; `stop`, `start`, `gap`, `adjust:white`, `flag:black` and `board:PLACEMENT` are as in traces.
`clock` says that a clock is connected, `nameless` that the board senses only occupancy, and `pair` pairs the board.
"""

import itertools
import re

import chess

from firmware_bridge.model.inputs import Pair, Pairing, Player, Ruling
from firmware_bridge.model.records import Claim, Finding, Game, Ruled, Touch
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge_drivers import readings
from firmware_bridge_drivers.placement import to_placement, to_squares

STEP_MS = 400
CASTLES = "4k3/pppp4/8/8/8/8/3P4/R3K2R w KQ - 0 1"
PROMOTES = "1r6/P6k/8/8/8/8/6P1/6K1 w - - 0 1"
TAKES = "rnbqkbnr/ppp1pppp/8/3p4/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
PASSES = "4k3/p7/8/3pP3/8/8/P7/3RK3 w - d6 0 1"
TWINS = "4k3/p7/8/8/8/8/7R/4K1R1 w - - 0 1"
KINGS = "8/p7/5k2/8/8/4K3/P7/8 w - - 0 50"
ITALIAN = "e2e4 W 2 e7e5 B 2 g1f3 W 2 b8c6 B 2 f1c4 W 2 g8f6 B"
ITALIAN_MOVES = "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6"
OPEN = "e2e4 W 2 e7e5 B"
TOUCH, CAPTURE, RELEASE = "touch-move 4.3.1", "touch-move 4.3.2", "released-piece 4.7"
MISMATCH, ILLEGAL, NO_MOVE = "mismatch 7.6", "illegal-move 7.5.1", "illegal-move 7.5.3"
SCHOLAR = "e2e4 W e7e5 B f1c4 W b8c6 B d1h5 W g8f6 B"
PAIRING = Pairing("open-1-1", "Open", "1", "1", Player("Sample, White"), Player("Sample, Black"))


def without_presses(words):
    return " ".join(word for word in words.split() if word not in ("W", "B"))


class Scene:
    def __init__(self, words="", fen=chess.STARTING_FEN, **settings):
        self.referee = Referee("1", Settings(**settings), fen)
        self.squares = list(to_squares((fen or "8/8/8/8/8/8/8/8").split()[0]))
        self.records, self.now_ms, self._ids = [], 2000, itertools.count(1)
        self.play(words)

    def play(self, words, then_s=15):
        wait_ms = STEP_MS
        for word in words.split():
            if re.fullmatch(r"[\d.]+", word):
                wait_ms = round(float(word) * 1000)
                continue
            for make in self._readings(word):
                self.now_ms += wait_ms
                self.feed(make(self.now_ms))
                wait_ms = STEP_MS
        return self.wait(then_s)

    def _readings(self, word):
        name, _, value = word.partition(":")
        if re.fullmatch(r"[a-h][1-8][a-h][1-8]", word):
            piece = self.squares[chess.parse_square(word[:2])]
            yield from self._readings(word[:2] + "-")
            yield from self._readings(word[2:] + piece)
        elif re.fullmatch(r"[a-h][1-8][-?PNBRQKpnbrqk]", word):
            square, piece = chess.parse_square(word[:2]), word[2].strip("-") or None
            self.squares[square] = piece or "."
            yield lambda t: readings.SquareChanged(t, square, piece)
        elif name == "board":
            self.squares = list(to_squares(value))
            yield lambda t: readings.Position(t, value)
        else:
            yield {
                "W": lambda t: readings.ClockPressed(t, "white"),
                "B": lambda t: readings.ClockPressed(t, "black"),
                "press": lambda t: readings.ClockPressed(t, value, (60_000, 90_000)),
                "clock": lambda t: readings.Described(t, capabilities=readings.Capabilities(clock=True)),
                "nameless": lambda t: readings.Described(t, capabilities=readings.Capabilities(identity=False)),
                "pair": lambda t: Pair(t, PAIRING),
                "stop": readings.ClockStopped,
                "start": readings.ClockStarted,
                "gap": lambda t: readings.Gap(t, value or "lost"),
                "adjust": lambda t: readings.Adjust(t, value or None),
                "flag": lambda t: readings.FlagFell(t, value),
            }[name]

    def feed(self, given):
        self.records += self.referee.feed(given)

    def wait(self, seconds):
        self.now_ms += round(seconds * 1000)
        self.records += self.referee.advance(self.now_ms)
        return self

    def rule(self, action, **fields):
        self.feed(Ruling(self.now_ms, fields.pop("id", f"r{next(self._ids)}"), action, **fields))
        return self.of(Ruled)[-1]

    def restart(self):
        """Lose everything but the records, as `kill -9` does."""
        records = [each for each in self.records if each.game == self.game.id and not isinstance(each, Touch)]
        self.referee = Referee.resume("1", records)
        return self.play("gap:restart", then_s=1)

    def reconnect(self):
        """The board is read again after a gap, with the pieces as they stand."""
        return self.play(f"board:{to_placement(''.join(self.squares))}", then_s=1)

    def of(self, kind):
        return [each for each in self.records if isinstance(each, kind)]

    @property
    def game(self):
        return self.referee.ledger.game

    @property
    def phase(self):
        return self.referee.ledger.state.phase

    @property
    def moves(self):
        return " ".join(move.uci + ("" if move.legal else "!") for move in self.game.moves)

    @property
    def alerts(self):
        """Each finding as it read when it first called an arbiter."""
        first = {}
        for finding in self.of(Finding):
            if finding.alert:
                first.setdefault(finding.id, finding)
        return list(first.values())

    @property
    def called(self):
        return [f"{each.kind} {each.article}" for each in self.alerts]

    @property
    def notes(self):
        return [each.key for each in self.findings if not each.alert]

    @property
    def findings(self):
        """Each finding as it read last."""
        return list({each.id: each for each in self.of(Finding)}.values())

    @property
    def questions(self):
        return [each.key for each in self.findings if each.question and each.active]

    @property
    def permitted(self):
        return " ".join(sorted(self.alerts[-1].permitted))

    @property
    def claim(self):
        return self.of(Claim)[-1].state

    @property
    def result(self):
        return self.game.result and self.game.result.result

    @property
    def games(self):
        return len(self.of(Game))
