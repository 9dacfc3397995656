"""Offences on the record, and what has become of each. One incident raises one alert, however it unfolds."""

from enum import Enum, auto

from msgspec import Struct

from firmware_bridge.ledger import CLAIMABLE, GameLedger
from firmware_bridge.model.records import Finding
from firmware_bridge.referee.drafts import Cause, cause_of
from firmware_bridge.referee.regulations import Regulations

# A take-back within this many plies of a standing incident may be the way back to it.
_BACK_TO_A_TOUCH = 3
_BACK_TO_AN_ILLEGAL_MOVE = 20
_TAKEN_HOME = (Cause.RELEASED_THEN_HOME, Cause.PRESSED_THEN_HOME)
_PRESSED_IN_VAIN = (Cause.NO_MOVE, Cause.UNFINISHED)


class Standing(Enum):
    QUIET = auto()  # it waits in the record for a claim
    CALLED = auto()  # an arbiter was called, or would have been but for a mute
    UPHELD = auto()
    CLEARED = auto()  # an arbiter found no offence
    PUT_RIGHT = auto()  # the move at fault is off the record


class Incident(Struct, frozen=True):
    finding: Finding
    cause: Cause | None
    standing: Standing

    @property
    def stands(self) -> bool:
        return self.standing in (Standing.CALLED, Standing.UPHELD)

    def is_continued_by(self, moved: bool) -> bool:
        """Whether it began with no move on the board, and the next move, or with False a pass, only completes it."""
        return self.cause in (*_TAKEN_HOME, Cause.UNFINISHED) or (self.cause is Cause.NO_MOVE and not moved)


def incidents(game: GameLedger, ply: int | None = None) -> list[Incident]:
    """Those of the game, or of one ply, that have not been put right."""
    return [each for each in _all(game, ply) if each.standing is not Standing.PUT_RIGHT]


def _all(game: GameLedger, ply: int | None) -> list[Incident]:
    found = [each for each in game.findings.values() if each.kind in CLAIMABLE and ply in (None, each.ply)]
    return [Incident(each, cause_of(each), _standing(game, each)) for each in found]


def _standing(game: GameLedger, finding: Finding) -> Standing:
    if not finding.active:
        return Standing.PUT_RIGHT
    if (verdict := game.verdict(finding.id)) is not None:
        return Standing.UPHELD if verdict.action == "uphold" else Standing.CLEARED
    return Standing.CALLED if finding.alert or finding.muted else Standing.QUIET


def standing_incident(game: GameLedger, first_ply: int, last_ply: int) -> Finding | None:
    found = (each.finding for each in incidents(game) if each.stands and first_ply <= each.finding.ply <= last_ply)
    return next(found, None)


def press_in_vain(game: GameLedger, ply: int) -> Incident | None:
    """The player pressed the clock at that ply with no move to record."""
    return next((each for each in incidents(game, ply) if each.cause in _PRESSED_IN_VAIN), None)


def follows_take_back(game: GameLedger, ply: int, rules: Regulations) -> bool:
    """Whether going back to that ply is play: at a club, to put an offence right, or to begin a short game again."""
    begins_again = ply == 1 and len(game.moves) < rules.limits.new_game_ply
    offence, plies = standing_incident(game, ply, ply), len(game.moves) + 1 - ply
    return rules.manner == "club" or begins_again or (offence is not None and plies <= _BACK_TO_AN_ILLEGAL_MOVE)


def may_be_putting_right(game: GameLedger, ply: int) -> bool:
    """Whether a piece that goes home at this ply may be on the way back to an earlier offence."""
    if any(each.cause in _TAKEN_HOME for each in _all(game, ply + 1)):
        return True  # the same take-back, going one ply further
    return any(
        standing_incident(game, each.ply, each.ply)
        for each in (incident.finding for incident in incidents(game))
        if 0 < ply - each.ply <= (_BACK_TO_AN_ILLEGAL_MOVE if each.kind == "illegal-move" else _BACK_TO_A_TOUCH)
    )
