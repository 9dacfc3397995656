"""Rebuilding boards from the journal, after a restart or after a referee's fault. All of it blocks."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from firmware_bridge.journal import Reader, Writer
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.records import Finding, Game, InForce, Record, Ruled
from firmware_bridge.referee import Referee
from firmware_bridge.station.ports.memory import DriverMemory
from firmware_bridge.station.roster import Enrolment

ROSTER_TOPIC = "device"


@dataclass(frozen=True)
class Rebuilt:
    name: str
    ledger: BoardLedger
    referee: Referee | None
    fault: Exception | None
    """Why the game could not be taken up whole."""


@dataclass(frozen=True)
class Past:
    """What a data folder holds from earlier runs."""

    boards: list[Rebuilt]
    enrolments: list[Enrolment]
    memory: DriverMemory
    awake_until_ms: int
    """The last time at which the referees are known to have run. The restart's gap begins there."""


def read_past(writer: Writer) -> Past:
    with Reader(writer.folder) as reader:
        last = reader.select("board != '' ORDER BY id DESC LIMIT 1")
        return Past(
            [_rebuild(name, reader.latest_records(name)) for name in reader.boards()],
            [msgspec.convert(note.content, Enrolment) for note in reader.notes(ROSTER_TOPIC)],
            DriverMemory(reader, writer),
            last[0].t_ms if last else 0,
        )


def rebuild(folder: Path, name: str) -> Rebuilt:
    with Reader(folder) as reader:
        return _rebuild(name, reader.latest_records(name))


def find_ruling(folder: Path, name: str, ruling_id: str) -> list[Record]:
    """The record of the ruling with that id in any of the board's games, if there is one."""
    with Reader(folder) as reader:
        for record in reader.records(name, [Ruled]):
            if isinstance(record, Ruled) and record.id == ruling_id:
                return [record]
    return []


def _rebuild(name: str, records: list[Record]) -> Rebuilt:
    try:
        referee = Referee.resume(name, records)
    except Exception as error:  # one bad game must not keep the hall from starting
        return _rebuild_in_part(name, records, error)
    return Rebuilt(name, referee.ledger.copy(), referee, None)


def _rebuild_in_part(name: str, records: list[Record], fault: Exception) -> Rebuilt:
    """The game's number and findings at least keep ids unique, and alerts from repeating."""
    ledger = BoardLedger(name)
    for record in records:
        ledger.apply(record)
    try:
        referee = Referee.resume(name, [each for each in records if isinstance(each, Game | InForce | Finding)])
    except Exception as error:
        return Rebuilt(name, ledger, None, error)
    return Rebuilt(name, ledger, referee, fault)
