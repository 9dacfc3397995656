"""One turn, step by step, cut out of a game's records."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from firmware_bridge.model.inputs import Color
from firmware_bridge.model.ledger import BoardLedger, GameLedger
from firmware_bridge.model.records import Clock, Evidence, Finding, Game, Move, Record, State, Touch
from firmware_bridge_drivers.readings import Adjust

MOST_STEPS = 150
_SAME_MOMENT_S = 0.002


class Step(msgspec.Struct):
    at: float
    kind: Literal["lift", "place", "press", "adjust", "paused", "resumed", "gap", "linked"]
    square: str | None = None
    piece: str | None = None
    player: Color | None = None
    duration: float | None = None
    """How long a lifted piece was away, or a released one stood."""
    number: int | None = None
    """Its number on the diagram."""
    placement: str | None = None
    """The squares after this step."""
    reply: bool = False
    """True if it belongs to the next turn. The first lift there decides whether a claim is still open."""


class Turn(msgspec.Struct):
    played: Move | None
    steps: list[Step]
    left_out: int
    """Steps beyond the limit, as a chattering square makes."""


def turn_of(records: Sequence[Record], adjusts: Sequence[Adjust], ply: int, finding: Finding | None) -> Turn:
    """The turn at `ply` as the record now stands; or, for a finding, as it was played, even if taken back since."""
    anchor = next((at for at, each in enumerate(records) if _is(each, finding)), len(records))
    moves = GameLedger.of("", (each for each in records[:anchor] if not isinstance(each, Touch))).moves
    played = moves[ply - 1] if ply <= len(moves) else _played_after(records[anchor:], ply)
    evidence = finding.touches if finding else ()
    if played is not None:
        anchor = next(at for at, each in enumerate(records) if each is played)
    began = max(moves[ply - 2].at if 1 < ply <= len(moves) + 1 else -math.inf, _last_restart(records[:anchor]))
    began = min([began, *(each.at - _SAME_MOMENT_S for each in evidence)])
    ended = next((_moment(each) for each in records[anchor + 1 :] if _ends_turn(each)), math.inf)

    steps = list(_steps(records, began, ended))
    steps += [_adjusted(each) for each in adjusts if began < each.t_ms / 1000 <= ended]
    steps.sort(key=lambda each: each.at)
    landed = played.at + _SAME_MOMENT_S if played else math.inf
    for step in steps:
        step.reply = step.at > landed and not (step.kind == "press" and played and step.player == played.player)
    _time_lifts(steps)
    _number(steps, evidence)
    kept = _most_telling(steps)
    return Turn(played, kept, len(steps) - len(kept))


def _is(record: Record, finding: Finding | None) -> bool:
    return finding is not None and isinstance(record, Finding) and record.id == finding.id


def _ends_turn(record: Record) -> bool:
    return isinstance(record, Move) or (isinstance(record, State) and record.phase == "restoring")


def _played_after(records: Sequence[Record], ply: int) -> Move | None:
    ending = next(filter(_ends_turn, records), None)
    return ending if isinstance(ending, Move) and ending.ply == ply else None


def _last_restart(records: Sequence[Record]) -> float:
    """When play last went on from a restored position. Putting the pieces back is no part of a turn."""
    restart, restoring = -math.inf, False
    for record in records:
        if isinstance(record, State):
            if restoring and record.phase != "restoring":
                restart = record.t
            restoring = record.phase == "restoring"
    return math.inf if restoring else restart


def _moment(record: Record) -> float:
    return record.at if isinstance(record, Touch | Move) else record.t


def _steps(records: Sequence[Record], began: float, ended: float) -> Iterator[Step]:
    board = BoardLedger("")
    for record in records:
        if isinstance(record, Game):
            board.apply(record)
    for record in sorted((each for each in records if isinstance(each, Touch | Clock | State)), key=_moment):
        if _moment(record) > ended:
            return
        before = board.state
        board.apply(record)
        if _moment(record) > began and (step := _step(record, before)) is not None:
            step.placement = board.placement
            yield step


def _step(record: Touch | Clock | State, before: State | None) -> Step | None:
    if isinstance(record, Touch):
        return Step(record.at, record.action, record.square, record.piece)
    if isinstance(record, Clock):
        return Step(record.t, "press", player=record.pressed) if record.pressed else None
    if before is not None and before.linked != record.linked:
        return Step(record.t, "linked" if record.linked else "gap")
    if before is not None and (before.phase == "paused") != (record.phase == "paused"):
        return Step(record.t, "paused" if record.phase == "paused" else "resumed")
    return None


def _adjusted(adjust: Adjust) -> Step:
    player: Color | None = "white" if adjust.side == "white" else "black" if adjust.side == "black" else None
    return Step(adjust.t_ms / 1000, "adjust", player=player)


def _time_lifts(steps: list[Step]) -> None:
    """A piece is away until its like is set down. No duration holds across a gap, or into the next turn."""
    in_hand: dict[str | None, Step] = {}
    for step in steps:
        if step.kind == "lift":
            in_hand[step.piece] = step
        elif step.kind == "place":
            lift = in_hand.pop(step.piece, None)
            if lift is not None and lift.reply == step.reply:
                lift.duration = round(step.at - lift.at, 3)
        elif step.kind == "gap":
            in_hand.clear()


def _number(steps: list[Step], evidence: Sequence[Evidence]) -> None:
    """Number what the referee weighed; with no finding, every lift of the turn."""
    if not evidence:
        for number, step in enumerate((each for each in steps if each.kind == "lift" and not each.reply), 1):
            step.number = number
    for number, touch in enumerate(evidence, 1):
        kind: Literal["lift", "place"] = "lift" if touch.action == "lift" else "place"
        alike = (each for each in steps if (each.kind, each.square, each.number) == (kind, touch.square, None))
        match = next((each for each in alike if abs(each.at - touch.at) <= _SAME_MOMENT_S), None)
        if match is None:  # the journal lacks it, as on a full disk
            steps.append(match := Step(touch.at, kind, touch.square, touch.piece))
        match.number, match.reply = number, False
        match.duration = match.duration if touch.duration is None else touch.duration
    steps.sort(key=lambda each: each.at)


def _most_telling(steps: list[Step]) -> list[Step]:
    """Within the limit: numbered steps before others, and later ones before earlier."""
    ranked = sorted(range(len(steps)), key=lambda index: (steps[index].number is not None, index), reverse=True)
    return [steps[index] for index in sorted(ranked[:MOST_STEPS])]
