"""Between a station's names and times and the hub's: board `1` of station `north` is `north.1`."""

from typing import Any, TypeVar

from msgspec.structs import replace

from firmware_bridge.hall import Command
from firmware_bridge.hub.timebase import Timebase
from firmware_bridge.journal import Loss, Raw
from firmware_bridge.model.ids import board_of, split_game_id
from firmware_bridge.model.inputs import Input, Pair, Ruling
from firmware_bridge.model.records import (
    BaseRecord,
    Claim,
    Clock,
    Duty,
    Finding,
    Game,
    Move,
    Paired,
    Record,
    Ruled,
    Touch,
)

Item = Record | Input | Raw | Loss
_Record = TypeVar("_Record", bound=BaseRecord)


def hub_name(station: str, name: str) -> str:
    """For a board, and for the ids of its games and findings."""
    return f"{station}.{name}"


def split_name(board: str) -> tuple[str, str]:
    """The station, and the board's name there."""
    station, _, name = board.partition(".")
    return station, name


def to_hub(item: Item, station: str, board: str, times: Timebase) -> Item:
    """Every name gets the station's prefix, so whatever a station writes concerns its own boards alone."""
    if isinstance(item, BaseRecord):
        return _record_to_hub(item, station, board, times)
    if isinstance(item, Loss):
        return replace(item, from_ms=times.hub_ms(item.from_ms), to_ms=times.hub_ms(item.to_ms))
    if isinstance(item, Ruling):
        item = replace(item, game=_id(item.game, station, board), finding=_id(item.finding, station, board))
    if isinstance(item, Pair):
        item = replace(item, played_in=_id(item.played_in, station, board))
    return replace(item, t_ms=times.hub_ms(item.t_ms))


def to_station(command: Command, station: str, board: str) -> Command:
    """A game of another board keeps the hub's name for it, and so comes back unchanged."""
    if (
        isinstance(command, Pair)
        and command.played_in
        and split_game_id(command.played_in)[0] == hub_name(station, board)
    ):
        return replace(command, played_in=split_name(command.played_in)[1])
    if not isinstance(command, Ruling):
        return command
    prefix = hub_name(station, "")
    game, finding = (id and id.removeprefix(prefix) for id in (command.game, command.finding))
    return replace(command, game=game, finding=finding)


def _record_to_hub(record: _Record, station: str, board: str, times: Timebase) -> _Record:
    if record.board != board or split_game_id(record.game)[0] != board:
        raise ValueError(f"a record of board {board!r} names {record.game!r}")
    changes: dict[str, Any] = {
        "board": hub_name(station, board),
        "game": hub_name(station, record.game),
        "t": times.hub_ms(round(record.t * 1000)) / 1000,
    }
    if isinstance(record, Game | Finding):
        changes["id"] = hub_name(station, record.id)
    if isinstance(record, Claim | Ruled):
        changes["finding"] = _id(record.finding, station, board)
    if isinstance(record, Paired):
        changes["played_in"] = _id(record.played_in, station, board)
    if isinstance(record, Touch | Move | Clock) and record.at is not None:
        changes["at"] = times.moved(record.at)
    if isinstance(record, Finding | Duty):
        changes["touches"] = tuple(replace(each, at=times.moved(each.at)) for each in record.touches)
    return replace(record, **changes)


def _id(id: str | None, station: str, board: str) -> str | None:
    """An id that an arbiter gave may be only a tail, such as `g3.f2`, or no id at all."""
    return hub_name(station, id) if id and board_of(id) == board else id
