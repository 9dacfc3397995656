"""Which game on a board is alerted under a pairing's names. Games after that one are analysis.

The board only says what it saw. The pairing's official record is folded elsewhere, and lets no game replace another
unless the record here says `instead`.
"""

from functools import partial

from firmware_bridge.ledger import BoardLedger, GameLedger
from firmware_bridge.model.ids import board_of
from firmware_bridge.model.inputs import Pair
from firmware_bridge.model.records import Paired


def on_pair(board: BoardLedger, order: Pair, t: float) -> list[Paired]:
    game, known, pairing = board.game, board.paired, order.pairing
    paired = partial(Paired, board.name, t, game.id, pairing)
    if pairing is None:
        return [paired("free", counts="no-claim" if game.is_blank else "instead")]
    if game.start is not None and order.adopt:
        return [paired("playing", counts=order.counts)]
    its_own = game.pairing is not None and game.pairing.id == pairing.id
    if order.played_in == game.id or (its_own and order.played_in is None):
        return [paired("playing", counts="no-claim")]
    mended = known and known.pairing and known.pairing.id == pairing.id and known.status == "analysis"
    played_in = order.played_in or (known.played_in if known and mended else None)
    if played_in is None:
        return [paired("playing", counts="if-first") if game.start is not None and game.is_blank else paired("next")]
    if not (game.is_blank or game.analysis or its_own):
        return [paired("next", played_in)]
    if known and known.pairing != pairing and mended and board_of(played_in) == board.name:
        # The played game's own records get the mended names, for its evidence file.
        return [Paired(board.name, t, played_in, pairing, "playing", counts="no-claim"), paired("analysis", played_in)]
    return [paired("analysis", played_in)]


def on_new_game(board: BoardLedger, previous: GameLedger, continued: bool, t: float) -> list[Paired]:
    """The pairing is still to be played if the last game never began, or was void (Article 7.2.1)."""
    known = board.paired
    if known is None or known.status == "free":
        return []
    paired = partial(Paired, board.name, t, board.game.id, known.pairing)
    if known.status == "playing":
        if continued or (previous.outcome is None and _was_set_up_wrongly(previous)):
            return [paired("playing")]
        return [paired("playing", counts="if-first") if previous.is_blank else paired("analysis", previous.id)]
    if known.played_in is not None:
        return [paired("analysis", known.played_in)]
    return [paired("playing", counts="if-first")]


def _was_set_up_wrongly(game: GameLedger) -> bool:
    verdicts = [game.verdict(each.id) for each in game.findings.values() if each.kind == "wrong-setup"]
    return any(each is None or each.action == "uphold" for each in verdicts)
