"""A game's records in the order in which things happened on the board, for the report and the CSV file.

The journal has them in the order in which the referee knew them, and it knows a move later than the next lift.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chess

from firmware_bridge.exports.scoresheet import owner, pressed_at
from firmware_bridge.model.records import Claim, Clock, Finding, Move, Record, Result, Retract, Ruled, State, Touch
from firmware_bridge_drivers.placement import to_squares

Happening = Touch | Move | Retract | Clock | Finding | Claim | Ruled | Result | State


@dataclass(slots=True)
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

    @property
    def kind(self) -> str:
        """The record's `type`."""
        return str(self.record.__struct_config__.tag)


def timeline(records: Iterable[Record]) -> list[Moment]:
    records = list(records)
    moments = list(_moments(records))
    _keep_moves_in_order(moments)
    # A press is recorded after the conclusions that it led to.
    moments.sort(key=lambda moment: (moment.at, isinstance(moment.record, Finding | Claim | Result)))
    _number(moments)
    if all(record.capabilities.timed for record in records if isinstance(record, State)):
        _time_lifts(moments)
    return moments


def _moments(records: Iterable[Record]) -> Iterator[Moment]:
    state: State | None = None
    findings: dict[str, Finding] = {}
    presses: dict[tuple[float, str], Moment] = {}
    for record in records:
        match record:
            case Touch() | Move():
                yield Moment(record.at, record)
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
            case Retract() | Claim() | Ruled() | Result():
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
                    lift.duration_s, lift.returned = moment.at - lift.at, square in origins
            case Move(fen=fen):  # a captured piece is never set down
                squares = to_squares(fen.partition(" ")[0])
                lifted = {
                    each: lift for each, lift in lifted.items() if squares[chess.parse_square(each)] == pieces[each]
                }
            case State(linked=False):
                lifted = {}
