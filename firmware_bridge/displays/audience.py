"""What players may see. Every display at a table asks here, so that none can show more than another.

In a tournament a prompt is outside help (Articles 11.3.1 and 12.6), so players see only what an arbiter sends them. In
a club they also see alerts and the piece that must move.
"""

from dataclasses import dataclass

import chess

from firmware_bridge.model.inputs import Color
from firmware_bridge.model.ledger import BoardLedger, GameLedger
from firmware_bridge.model.records import Finding, Ruled

_FREE_CHOICE = "4.5"
_REWINDING = frozenset({"uphold", "correct-moves", "accept-position"})


@dataclass(frozen=True, slots=True)
class ShownDuty:
    """`player` must move the `piece` on `square`, or with `capture` must take it. `permitted` are moves from `fen`."""

    player: Color
    piece: str
    square: str
    capture: bool
    permitted: tuple[str, ...]
    fen: str


@dataclass(frozen=True, slots=True)
class PlayersView:
    ruling: Ruled | None = None
    """What an arbiter sent: a `message`, whose `note` is the text, or another ruling with `show_players`."""
    finding: Finding | None = None
    """The finding that `ruling` is about."""
    alert: Finding | None = None
    """The newest open alert. Always None in a tournament."""
    obligation: ShownDuty | None = None
    """In a tournament, only while an arbiter shows the players a ruling that upholds it."""


def players_view(board: BoardLedger) -> PlayersView:
    """All that the players at this board may see now. A board whose manner is not yet known is a tournament's."""
    game = board.game
    ruling = _sent(game)
    finding = game.findings.get(ruling.finding) if ruling and ruling.finding else None
    if board.in_force is None or board.in_force.manner != "club":
        # The finding's own moves, not the live duty: later touches would otherwise leak to the players.
        upheld = finding if ruling and ruling.action == "uphold" else None
        return PlayersView(ruling, finding, obligation=obligation_of(upheld) if upheld else None)
    alerts = [each for each in game.open_alerts() if not _played_since(game, game.alerted[each.id])]
    alert = max(alerts, key=lambda each: game.alerted[each.id], default=None)
    return PlayersView(ruling, finding, alert, (alert and obligation_of(alert)) or _present_duty(game))


def obligation_of(finding: Finding) -> ShownDuty | None:
    """The one piece that a finding binds its player to, if there is one."""
    return _obligation(finding.fen, finding.permitted, finding.article)


def _present_duty(game: GameLedger) -> ShownDuty | None:
    duty = game.duty
    return None if duty is None or game.analysis else _obligation(game.fen, duty.permitted, duty.article)


def _obligation(fen: str | None, permitted: tuple[str, ...], article: str | None) -> ShownDuty | None:
    if fen is None or not permitted or article == _FREE_CHOICE:
        return None
    position = chess.BaseBoard(fen.partition(" ")[0])
    origins, targets = {uci[:2] for uci in permitted}, {uci[2:4] for uci in permitted}
    capture = len(origins) > 1
    if capture and len(targets) > 1:
        return None
    square = targets.pop() if capture else origins.pop()
    if capture and position.piece_at(chess.parse_square(square)) is None:
        square = square[0] + permitted[0][1]  # en passant: the victim stands beside the capturers
    piece = position.piece_at(chess.parse_square(square))
    if piece is None:
        return None
    return ShownDuty("white" if " w " in fen else "black", piece.symbol(), square, capture, permitted, fen)


def _sent(game: GameLedger) -> Ruled | None:
    """The last thing that an arbiter sent, until it is cleared or play moves on."""
    for ruling in reversed(game.standing_rulings()):
        if ruling.action == "message" or ruling.show_players:
            cleared = ruling.action == "message" and not ruling.note.strip()
            return None if cleared or _played_since(game, ruling.t) else ruling
        if ruling.action in _REWINDING:  # it may have withdrawn the moves that ended an older message
            return None
    return None


def _played_since(game: GameLedger, t: float) -> bool:
    return bool(game.moves) and game.moves[-1].at > t
