"""A turn as the steps that an incident's page replays."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from firmware_bridge.ledger import BoardLedger
from firmware_bridge.ledger.timeline import SAME_MOMENT_S, Moment, TurnTimeline
from firmware_bridge.model.inputs import Color
from firmware_bridge.model.records import Clock, Evidence, Game, Record, State, Touch
from firmware_bridge_drivers.readings import Adjust

MOST_STEPS = 150


class TurnStep(msgspec.Struct):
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


def steps_of(
    turn: TurnTimeline, records: Sequence[Record], adjusts: Iterable[Adjust], weighed: bool
) -> tuple[list[TurnStep], int]:
    """The steps, and how many were left out, as a square may chatter. `weighed` is true for a finding's turn."""
    placements = {} if turn.incomplete else _placements(records, turn)
    steps = []
    for moment in turn.moments:
        if (step := _step(moment)) is not None:
            step.placement, step.reply = placements.get(id(moment.record)), turn.is_reply(moment)
            steps.append(step)
    steps += [_adjusted(each, turn) for each in adjusts if turn.span.began < each.t_ms / 1000 <= turn.span.ended]
    _number(steps, [each for each in turn.evidence if weighed and not each.ruled])
    steps.sort(key=lambda each: each.at)
    kept = _most_telling(steps)
    return kept, len(steps) - len(kept)


def _placements(records: Sequence[Record], turn: TurnTimeline) -> dict[int, str | None]:
    """By the identity of each record of the turn, the squares after it."""

    def moment(record: Touch | Clock | State | Game) -> float:
        return record.at if isinstance(record, Touch | Clock) and record.at is not None else record.t

    wanted, board, placements = {id(each.record) for each in turn.moments}, BoardLedger(""), {}
    for record in [each for each in records if isinstance(each, Game)]:
        board.apply(record)
    for each in sorted((each for each in records if isinstance(each, Touch | Clock | State)), key=moment):
        if moment(each) > turn.span.ended:
            break
        board.apply(each)
        if id(each) in wanted:
            placements[id(each)] = board.placement
    return placements


def _step(moment: Moment) -> TurnStep | None:
    match record := moment.record:
        case Touch():
            return TurnStep(moment.at, record.action, record.square, record.piece, duration=moment.duration_s)
        case Clock():
            return TurnStep(moment.at, "press", player=record.pressed)
        case State() if moment.before is not None and moment.before.linked != record.linked:
            return TurnStep(moment.at, "linked" if record.linked else "gap")
        case State() if moment.before is not None and "paused" in (moment.before.phase, record.phase):
            return TurnStep(moment.at, "paused" if record.phase == "paused" else "resumed")
    return None


def _adjusted(adjust: Adjust, turn: TurnTimeline) -> TurnStep:
    at = adjust.t_ms / 1000
    player: Color | None = "white" if adjust.side == "white" else "black" if adjust.side == "black" else None
    return TurnStep(at, "adjust", player=player, reply=turn.played is not None and at > turn.played.at)


def _number(steps: list[TurnStep], evidence: Sequence[Evidence]) -> None:
    """Number what the referee weighed; if that is nothing, every lift of the turn."""
    if not evidence:
        for number, step in enumerate((each for each in steps if each.kind == "lift" and not each.reply), 1):
            step.number = number
    for number, touch in enumerate(evidence, 1):
        kind: Literal["lift", "place"] = "lift" if touch.action == "lift" else "place"
        alike = (each for each in steps if (each.kind, each.square, each.number) == (kind, touch.square, None))
        match = next((each for each in alike if abs(each.at - touch.at) <= SAME_MOMENT_S), None)
        if match is None:  # the journal lacks it, as on a full disk
            steps.append(match := TurnStep(touch.at, kind, touch.square, touch.piece))
        match.number, match.reply = number, False
        match.duration = touch.duration if match.duration is None else match.duration


def _most_telling(steps: list[TurnStep]) -> list[TurnStep]:
    """Within the limit: numbered steps before others, and later ones before earlier."""
    ranked = sorted(range(len(steps)), key=lambda index: (steps[index].number is not None, index), reverse=True)
    return [steps[index] for index in sorted(ranked[:MOST_STEPS])]
