"""One game on its own: judged again from its recorded input, or written as a trace."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile, zip_longest

import msgspec
from msgspec.structs import replace

from firmware_bridge.journal.entries import Raw
from firmware_bridge.model.ids import game_id, game_of, in_game, split_game_id
from firmware_bridge.model.inputs import Configure, Input, Pair, Regulate, Ruling
from firmware_bridge.model.records import Claim, Finding, Game, InForce, Move, Paired, Record, Result, Retract, State
from firmware_bridge_drivers.placement import to_placement, to_squares
from firmware_bridge_drivers.readings import Described, Position


class Comparison(msgspec.Struct, frozen=True):
    conclusions: int
    """How many moves, take-backs, findings, claims and results were recorded."""
    difference: str | None
    """The first on which the replay disagrees."""
    version: str
    """The release that recorded the game."""


def opening_records(records: Iterable[Record]) -> list[Record]:
    """Those of a game's records from which a referee can take up its input."""
    return list(takewhile(_opens, records))


def _opens(record: Record) -> bool:
    """A wrong set-up, or a call left over from the last game, comes of earlier input. A replay takes it as given."""
    return isinstance(record, Game | InForce | State | Paired) or (
        isinstance(record, Finding) and (record.kind == "wrong-setup" or game_of(record.id) != record.game)
    )


def _conclusion(record: Record) -> str | None:
    match record:
        case Move():
            return f"{'' if record.legal else 'illegal '}move {record.uci} at ply {record.ply}"
        case Retract():
            return f"take-back from ply {record.ply}"
        case Finding():
            facts = [record.article, record.player, record.confidence, "alert" if record.alert else "no alert"]
            facts.append("permitted " + " ".join(record.permitted) if record.permitted else None)
            return f"{record.kind} finding {record.id} at ply {record.ply} ({', '.join(filter(None, facts))})"
        case Claim():
            return f"claim on {record.finding} {record.state}"
        case Result():
            return f"result {record.result} ({record.reason})"
    return None


def replay_game(records: Sequence[Record], inputs: Iterable[Input | Raw], until_ms: int) -> Comparison:
    """Compare the records made while a game was on its board with what this release makes of the same input."""
    from firmware_bridge.referee import Referee  # verifying a folder needs no chess

    opening = opening_records(records)
    game = records[0].game
    referee = Referee.resume(records[0].board, opening)
    replayed = [record for each in inputs if not isinstance(each, Raw) for record in referee.feed(each)]
    replayed += referee.advance(until_ms)
    then = list(filter(None, map(_conclusion, records[len(opening) :])))
    now = filter(None, (_conclusion(record) for record in replayed if record.game == game))
    differences = (
        f"recorded: {old}; replayed: {new}" for old, new in zip_longest(then, now, fillvalue="nothing") if old != new
    )
    version = next((each.version for each in opening if isinstance(each, InForce)), "")
    return Comparison(len(then), next(differences, None), version)


def standalone_inputs(records: Iterable[Record], inputs: Iterable[Input | Raw]) -> Iterator[Input | Raw]:
    """A game's input for a referee that knows nothing yet, and so will call it game 1."""
    opening = {type(record): record for record in reversed(opening_records(records))}
    game = opening.get(Game)
    if not isinstance(game, Game):
        yield from inputs
        return
    yield from _setting_up(game, opening.values())
    for each in inputs:
        if isinstance(each, Ruling):
            each = replace(each, game=_as_first(each.game, game), finding=_as_first(each.finding, game))
        yield each


def _setting_up(game: Game, opening: Iterable[Record]) -> Iterator[Input]:
    t_ms = round(game.t * 1000)
    squares, flipped = to_squares(game.fen.partition(" ")[0]), False
    for record in opening:
        match record:
            case InForce():
                yield Configure(t_ms, record.settings, record.version)
                yield Regulate(t_ms, record.regime)
            case Paired(status="playing"):
                yield Pair(t_ms, record.pairing)
            case State():
                yield Described(t_ms, record.driver, record.model, record.serial, record.capabilities)
                flipped = record.flipped
    yield Position(t_ms, to_placement(squares[::-1] if flipped else squares))


def _as_first(id: str | None, game: Game) -> str | None:
    """This game's ids become those of game 1. Any other game's become those of game 0, which has nothing to rule on."""
    if id is None or (named := game_of(id)) is None:
        return id
    board, number = split_game_id(named)
    return in_game(game_id(board, int(number == game.number)), id)
