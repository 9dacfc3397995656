"""Which game on a board is the pairing's. Games after that one are analysis."""

from msgspec.structs import replace

from firmware_bridge.model.inputs import Pair
from firmware_bridge.model.ledger import GameLedger
from firmware_bridge.model.records import Paired
from firmware_bridge.referee.clerk import Clerk


def pair(clerk: Clerk, order: Pair) -> None:
    game, known = clerk.ledger.game, clerk.ledger.paired
    same = bool(known and known.pairing and order.pairing and known.pairing.id == order.pairing.id)
    if order.pairing is None:
        clerk.write(Paired(*clerk.head(), None, "free"))
    elif game.start is not None and (order.adopt or (not same and not game.moves and game.result is None)):
        clerk.write(Paired(*clerk.head(), order.pairing, "playing"))
    elif known is not None and same:  # a name has been mended
        mended = Paired(*clerk.head(), order.pairing, known.status, known.played_in)
        if known.played_in is not None:
            clerk.write(replace(mended, game=known.played_in, status="playing", played_in=None))
        clerk.write(mended)
    else:
        clerk.write(Paired(*clerk.head(), order.pairing, "next"))


def hand_on(clerk: Clerk, previous: GameLedger, continued: bool) -> None:
    """A new game has begun. The pairing is still to be played if the last never began, or was void (Article 7.2.1)."""
    known = clerk.ledger.paired
    if known is None or known.status == "free":
        return
    void = not previous.moves or any(each.kind == "wrong-setup" for each in previous.findings.values())
    if known.status == "next" or (known.status == "playing" and (continued or (void and previous.result is None))):
        clerk.write(Paired(*clerk.head(), known.pairing, "playing"))
    else:
        clerk.write(Paired(*clerk.head(), known.pairing, "analysis", known.played_in or previous.id))
