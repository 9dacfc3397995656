"""A game's records in the order in which things happened on the board, and one turn cut out of them.

The journal has them in the order in which the referee knew them, and it knows a move later than the next lift. The
console, the report and the touch log all read this one account, so they agree on every time and duration.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import chess
from msgspec.structs import replace

from firmware_bridge.ledger import Disputed, GameLedger
from firmware_bridge.model.inputs import Color
from firmware_bridge.model.records import (
    Claim,
    Clock,
    Evidence,
    Finding,
    Move,
    Record,
    Result,
    Retract,
    Ruled,
    State,
    Touch,
)
from firmware_bridge_drivers.placement import to_squares

SAME_MOMENT_S = 0.002
"""Times that went through a hub's clock may differ by their rounding."""

Happening = Touch | Move | Retract | Clock | Finding | Claim | Ruled | Result | State


@dataclass(slots=True, eq=False)
class Moment:
    at: float
    record: Happening
    ply: int = 1
    """The move that it is part of or about."""
    duration_s: float | None = None
    """For a lift, how long until that piece was set down. None if it was not, or if the board cannot time it."""
    returned: bool = False
    """For a lift, whether the piece was set down on the same square."""
    withdrawn: Move | None = None
    """For a retraction, the first move that it took off the record."""
    before: State | None = None
    """For a change of state, the state until then."""
    timed: bool = True
    """Whether the board could time a lift just then."""
    restated: bool = False
    """True for a move or a retraction that only carries out an arbiter's entry. Nothing happened on the board."""

    @property
    def kind(self) -> str:
        """The record's `type`."""
        return str(self.record.__struct_config__.tag)


class Span(NamedTuple):
    began: float
    ended: float


@dataclass(frozen=True)
class TurnTimeline:
    """From the landing of the move before to that of the reply, on whose first lift a claim turns."""

    fen: str | None
    """The position before the move."""
    previous: Move | None
    played: Move | None
    moments: list[Moment]
    span: Span
    evidence: Sequence[Evidence]
    """The touches that were weighed, without the durations that the board could not time."""
    press_before: Clock | None
    press_after: Clock | None
    incomplete: bool
    """True if the journal lacks part of the turn, as when the disk was full."""

    def is_reply(self, moment: Moment) -> bool:
        landed = self.played.at + SAME_MOMENT_S if self.played else math.inf
        return moment.at > landed and moment.record is not self.press_after


def owner(piece: str) -> Color:
    return "white" if piece.isupper() else "black"


def pressed_at(press: Clock) -> float:
    return press.t if press.at is None else press.at


def timeline(records: Iterable[Record]) -> list[Moment]:
    moments = list(_moments(records))
    _keep_moves_in_order(moments)
    # A press is recorded after the conclusions that it led to.
    moments.sort(key=lambda moment: (moment.at, isinstance(moment.record, Finding | Claim | Result)))
    _number(moments)
    _time_lifts(moments)
    return [each for each in moments if not each.restated]


def turn_of(
    game: GameLedger, moments: Sequence[Moment], ply: int, finding: Finding | None, lost: Sequence[Span] = ()
) -> TurnTimeline:
    """The turn at `ply` as the record now stands; or a finding's as it was played, even if taken back since.

    `lost` are the times for which the journal lacks entries. A turn never reaches across one to find its beginning or
    its end, since what lies beyond may belong to any other.
    """
    previous, played, raised = game.disputed[finding.id] if finding else Disputed(game.move(ply - 1), game.move(ply))
    weighed = finding or game.duties.get(ply)
    evidence = weighed.touches if weighed else ()
    anchor = min(played.at if played else math.inf, raised)
    last = played.at if played else raised

    began = previous.at if previous else -math.inf
    if previous is None and ply > 1:
        began = min(anchor, max((each.ended for each in lost if each.began <= anchor), default=anchor))
    began = min([began, *(each.at - SAME_MOMENT_S for each in evidence if not each.ruled)])
    began = max(began, _last_restart(moments, anchor))
    ends = [each.at for each in moments if each.at > last + SAME_MOMENT_S and isinstance(each.record, Move)]
    ends += [each.at for each in moments if each.at >= last and _restores(each)]
    ends += [max(each.began, last + SAME_MOMENT_S) for each in lost if each.ended > last]
    ended = min(ends, default=math.inf)

    skipped = finding is None and played is None and bool(game.moves) and game.moves[-1].ply > ply
    if skipped or (previous and played and played.at <= previous.at):  # lost; or guessed or entered between two turns
        ended = began
    turn = [each for each in moments if began < each.at <= ended]
    timed = all(each.timed for each in turn)
    return TurnTimeline(
        fen=(finding and finding.fen) or (previous.fen if previous else game.fen_before(ply) if ply == 1 else None),
        previous=previous,
        played=played,
        moments=turn,
        span=Span(began, ended),
        evidence=[each if timed else replace(each, duration=None) for each in evidence],
        press_before=_press_for(previous, moments, anchor),
        press_after=_press_for(played, turn, ended),
        incomplete=skipped or any(each.began <= ended and each.ended >= began for each in lost),
    )


def _restores(moment: Moment) -> bool:
    return isinstance(moment.record, State) and moment.record.phase == "restoring"


def _last_restart(moments: Sequence[Moment], before: float) -> float:
    """When play last went on from a restored position. Putting the pieces back is no part of a turn."""
    restart = -math.inf
    for moment in moments:
        if moment.at >= before:
            break
        if _restores(moment):
            restart = before
        elif moment.before is not None and moment.before.phase == "restoring":
            restart = moment.at
    return restart


def _press_for(move: Move | None, moments: Sequence[Moment], until: float) -> Clock | None:
    """A piece can settle on its square just after the press that completes its move."""
    if move is None:
        return None
    presses = ((each.at, each.record) for each in moments if isinstance(each.record, Clock) and each.at <= until)
    return next(
        (
            press
            for at, press in presses
            if press.pressed == move.player and (at >= move.at or (press.ply == move.ply and at >= move.at - 1))
        ),
        None,
    )


def _moments(records: Iterable[Record]) -> Iterator[Moment]:
    state: State | None = None
    findings: dict[str, Finding] = {}
    presses: dict[tuple[float, str], Moment] = {}
    amended_at = None
    for record in records:
        match record:
            case Move() | Retract() if record.t == amended_at:
                yield Moment(record.t, record, restated=True)
            case Touch() | Move():
                yield Moment(record.at, record, timed=state is None or state.capabilities.timed)
            case State():
                if state is not None and (state.linked != record.linked or _is_halted(state) != _is_halted(record)):
                    yield Moment(record.t, record, before=state)
                state = record
            case Finding():
                earlier, findings[record.id] = findings.get(record.id), record
                if earlier is None or (earlier.key, earlier.alert) != (record.key, record.alert):
                    yield Moment(record.t, record)
            case Clock(pressed=str(color)):
                # A press is recorded again when its move becomes known, and is still one press.
                key = pressed_at(record), color
                if key in presses:
                    presses[key].record = record
                else:
                    presses[key] = Moment(key[0], record)
                    yield presses[key]
            case Ruled():
                amended_at = record.t if record.changed_from is not None else amended_at
                yield Moment(record.t, record)
            case Retract() | Claim() | Result():
                yield Moment(record.t, record)


def _is_halted(state: State) -> str | None:
    return state.phase if state.phase in ("paused", "restoring") else None


def _keep_moves_in_order(moments: list[Moment]) -> None:
    """A move is retracted when its replacement is known, which is after the replacement landed."""
    latest = float("inf")
    for moment in reversed(moments):
        if isinstance(moment.record, Move | Retract):
            latest = moment.at = min(moment.at, latest)


def _number(moments: list[Moment]) -> None:
    line: dict[int, Move] = {}
    turn = 1
    touches: list[tuple[Moment, Touch]] = []  # since the last move
    for moment in moments:
        record = moment.record
        own = record.ply if isinstance(record, Move | Retract | Clock | Finding | Ruled) else None
        moment.ply = own or turn
        match record:
            case Touch():
                touches.append((moment, record))
            case Move():
                line[record.ply], turn, touches = record, record.ply + 1, []
            case Retract() if record.ply in line:
                moment.withdrawn, turn = line[record.ply], record.ply
                for earlier, touch in touches:  # the hand that changed its move was still in that turn
                    if earlier.ply == turn + 1 and owner(touch.piece) == moment.withdrawn.player:
                        earlier.ply = turn


def _time_lifts(moments: list[Moment]) -> None:
    lifted: dict[str, Moment] = {}
    pieces: dict[str, str] = {}
    for moment in moments:
        match moment.record:
            case Touch(action="lift", square=square, piece=piece):
                lifted[square], pieces[square] = moment, piece
            case Touch(square=square, piece=piece):
                origins = [each for each in lifted if pieces[each] == piece]
                if origins:
                    lift = lifted.pop(square if square in origins else origins[-1])
                    lift.returned = square in origins
                    lift.duration_s = round(moment.at - lift.at, 3) if lift.timed and moment.timed else None
            case Move(fen=fen):  # a captured piece is never set down
                squares = to_squares(fen.partition(" ")[0])
                lifted = {
                    each: lift for each, lift in lifted.items() if squares[chess.parse_square(each)] == pieces[each]
                }
            case State(linked=False):
                lifted = {}
