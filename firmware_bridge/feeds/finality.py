"""When a move is final, and may be shown to the public.

The referee records a move as soon as it has stood for a moment, and retracts it if the piece then slides on. A feed
cannot take a move back so lightly: a client may already have played it. So only the last move is ever in doubt, and
it is final once the clock was pressed for it, the game has a result, or it has been at rest for as long as a release
takes. It is held back while an alert on it is open and can still be claimed.
"""

import chess

from firmware_bridge.exports.scoresheet import count_legal
from firmware_bridge.ledger import GameLedger
from firmware_bridge.ledger.timeline import owner
from firmware_bridge.model.records import Game, InForce, Move, Record, Retract, State, Touch
from firmware_bridge.model.settings import Thresholds

TOUCH_LAG_S = 1.0
"""A `touch` record trails the lift that it reports, so rest is believed only this much later."""

_CENTRE = frozenset(chess.SQUARE_NAMES[square] for square in chess.SquareSet(chess.BB_CENTER))


class Finality:
    """Watches the last move of one board or game come to rest.

    A king set on d4, d5, e4 or e5 with no press may be half of the result signal. A broadcast can afford to wait for
    the reply. With `prompt`, for a player whose online clock runs, it is final once the other king is too late to join.
    """

    def __init__(self, prompt: bool = False) -> None:
        self._prompt = prompt
        self._release_ms, self._signal_ms = Thresholds().release_ms, Thresholds().signal_ms
        self._restless: Move | None = None
        self._still_since: float | None = None
        self._lifted: set[str] = set()

    def apply(self, record: Record) -> None:
        match record:
            case Touch() if self._restless is not None:
                self._follow_hand(self._restless, record)
            case Move():
                self._restless, self._still_since, self._lifted = record, record.at, set()
            case Retract() | Game():
                self._restless = None
            case State() if self._restless is not None:
                self._follow_link(self._restless, record)
            case InForce():
                self._release_ms = record.thresholds.get("release_ms", self._release_ms)
                self._signal_ms = record.thresholds.get("signal_ms", self._signal_ms)

    @property
    def _rest_s(self) -> float:
        signal = self._restless is not None and _may_signal_result(self._restless)
        return max(self._release_ms, self._signal_ms if signal else 0) / 1000

    def _follow_hand(self, move: Move, touch: Touch) -> None:
        if touch.at <= move.at or owner(touch.piece) != move.player:
            return
        if touch.action == "lift":
            self._disturb(touch.at)
            self._lifted.add(touch.square)
        elif touch.square in self._lifted:
            self._lifted.remove(touch.square)
            self._still_since = None if self._lifted else touch.at

    def _follow_link(self, move: Move, state: State) -> None:
        if not state.linked:
            self._disturb(state.t)
        elif self._still_since is None and state.placement == move.fen.partition(" ")[0]:
            self._still_since, self._lifted = state.t, set()

    def _disturb(self, at: float) -> None:
        if self._still_since is not None and at - self._still_since > self._rest_s:
            self._restless = None  # too late: it was final already
        self._still_since = None

    def plies(self, game: GameLedger, now: float) -> int:
        """How many of the game's moves are final and legal at time `now`."""
        moves = game.moves
        legal = count_legal(moves)
        if game.result is not None or legal == 0:
            return legal
        last = moves[legal - 1]
        if moves[-1].doubtful_plies and not moves[-1].entered:
            return min(legal, len(moves) - moves[-1].doubtful_plies)
        if legal == len(moves) and _is_disputed(game, last):
            return legal - 1
        if last.ply in game.presses:
            return legal
        if _may_signal_result(last) and not (self._prompt and legal == len(moves)):
            return legal - 1
        return legal if legal < len(moves) or self._has_rested(now) else legal - 1

    def _has_rested(self, now: float) -> bool:
        if self._restless is None:
            return True
        return self._still_since is not None and now - self._still_since > self._rest_s + TOUCH_LAG_S

    def is_settling(self, now: float) -> bool:
        """True if time alone, with no further record, may make another move final."""
        return self._still_since is not None and not self._has_rested(now)


def _is_disputed(game: GameLedger, move: Move) -> bool:
    claims = (game.claims.get(alert.id) for alert in game.open_alerts() if alert.ply == move.ply)
    return any(claim is not None and claim.state == "open" for claim in claims)


def _may_signal_result(move: Move) -> bool:
    return move.san.startswith("K") and move.uci[2:4] in _CENTRE
