"""What players may see. Every display at a table asks here, so that none can show more than another.

In a tournament a prompt is outside help (Articles 11.3.1 and 12.6), so players see only what an arbiter sends them. In
a club they also see alerts and the piece that must move.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from firmware_bridge.ledger import BoardLedger, GameLedger
from firmware_bridge.model.inputs import Color
from firmware_bridge.model.records import Evidence, Finding, Ruled

_FREE_CHOICE = "4.5"
_RELEASED = ("4.7", "4.4.4")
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
    released_on: str | None = None
    """Where he let go of it, if that is what binds him."""


@dataclass(frozen=True, slots=True)
class PlayersView:
    ruling: Ruled | None = None
    """What an arbiter sent: a `message`, whose `note` is the text, or another ruling with `show_players`."""
    finding: Finding | None = None
    """The finding that `ruling` is about."""
    alert: Finding | None = None
    """The newest open alert, other than the players' own call. Always None in a tournament."""
    obligation: ShownDuty | None = None
    """In a tournament, only while an arbiter shows the players a ruling that upholds it."""
    target: str | None = None
    """The placement that the players are to set up. In a tournament, likewise."""
    upheld: Ruled | None = None
    """If an upheld claim asks for `target`, that ruling. It has the clock times to go back to."""


_NOTHING = PlayersView()


def in_club(board: BoardLedger) -> bool:
    """A board whose manner is not yet known is a tournament's."""
    return board.in_force is not None and board.in_force.manner == "club"


def players_view(board: BoardLedger) -> PlayersView:
    """All that the players at this board may see now.

    A later ruling is shown beside an upheld one, and does not hide it: a time penalty leaves the position to restore.
    """
    if not (board.game.rulings or in_club(board)):
        return _NOTHING
    game, standing = board.game, board.game.standing_rulings()
    sent = _sent(game)
    # Withdrawing the last thing sent clears it, and brings no older one back.
    ruling = sent[-1] if sent and sent[-1] in standing else None
    finding = game.findings.get(ruling.finding or "") if ruling else None
    target = board.state.target if board.state and board.state.phase == "restoring" else None
    rewinds = [each for each in standing if each.action in _REWINDING]
    upheld = rewinds[-1] if rewinds and rewinds[-1].action == "uphold" else None
    if in_club(board):
        alerts = [each for each in game.open_alerts() if each.kind != "call"]
        fresh = [each for each in alerts if not _played_since(game, game.alerted[each.id])]
        alert = max(fresh, key=lambda each: game.alerted[each.id], default=None)
        obligation = (alert and obligation_of(alert)) or _present_duty(game)
        return PlayersView(ruling, finding, alert, obligation, target, upheld)
    if upheld is None or upheld not in sent:
        return PlayersView(ruling, finding)
    # The finding's own moves, not the live duty: later touches would otherwise leak to the players.
    offence = game.findings.get(upheld.finding or "")
    obligation = obligation_of(offence) if offence else None
    return PlayersView(ruling, finding, None, obligation, target, upheld)


def obligation_of(finding: Finding) -> ShownDuty | None:
    """The one piece that a finding binds its player to, if there is one."""
    return _obligation(finding.fen, finding.permitted, finding.article, finding.touches)


def _present_duty(game: GameLedger) -> ShownDuty | None:
    duty = game.duty
    return None if duty is None or game.analysis else _obligation(game.fen, duty.permitted, duty.article, duty.touches)


def _obligation(
    fen: str | None, permitted: tuple[str, ...], article: str | None, touches: Sequence[Evidence]
) -> ShownDuty | None:
    if fen is None or not permitted or article == _FREE_CHOICE:
        return None
    position = chess.BaseBoard(fen.partition(" ")[0])
    origins, targets = {uci[:2] for uci in permitted}, {uci[2:4] for uci in permitted}
    white = " w " in fen
    touched_his_own = any(each.piece.isupper() == white for each in touches)
    capture = len(origins) > 1 or (bool(touches) and not touched_his_own and len(targets) == 1)
    if capture and len(targets) > 1:
        return None
    square = targets.pop() if capture else origins.pop()
    if capture and position.piece_at(chess.parse_square(square)) is None:
        square = square[0] + permitted[0][1]  # en passant: the victim stands beside the capturers
    piece = position.piece_at(chess.parse_square(square))
    if piece is None:
        return None
    released_on = permitted[0][2:4] if (article or "").startswith(_RELEASED) else None
    return ShownDuty("white" if white else "black", piece.symbol(), square, capture, permitted, fen, released_on)


def _sent(game: GameLedger) -> list[Ruled]:
    """What arbiters have sent since the last move or the last empty message, withdrawn or not. Oldest first."""
    sent: list[Ruled] = []
    for ruling in game.rulings.values():
        if ruling.refusal is not None or _played_since(game, ruling.t):
            continue
        # Going back in the game may take away the moves that had ended an older message.
        if ruling.action in _REWINDING or (ruling.action == "message" and not ruling.note.strip()):
            sent = []
        if ruling.note.strip() if ruling.action == "message" else ruling.show_players:
            sent.append(ruling)
    return sent


def _played_since(game: GameLedger, t: float) -> bool:
    return bool(game.moves) and game.moves[-1].at > t
