"""The journal: an append-only, hash-chained and signed record of a data folder's boards. See docs/journal.md.

Writing, one process at a time::

    writer = Writer(folder, on_commit=lambda ticket: loop.call_soon_threadsafe(show_up_to, ticket))
    t_ms = writer.clock.now_ms()                               # folder time
    ticket = writer.append("1", [Raw(t_ms, data), reading, *records])   # never waits, never fails for the disk
    writer.is_recorded(ticket)                                 # tickets rise, and are committed in order
    writer.note("round", {...}); writer.remember("device", identity, "1")   # these return tickets too
    writer.troubles("en"); writer.take_gapped_boards(); writer.close()

Append in the order in which things happened: the records of timers that were due (`Referee.advance`), then the input,
then what it led to. An entry belongs to the game whose `game` record came last before it.

Reading, from any thread or process, each with a Reader of its own::

    with Reader(folder) as reader:
        reader.boards(); reader.games(board); reader.game_ids(board)
        reader.latest_records(board)                           # for Referee.resume
        reader.game_records("1.g3", types=[Move, Result]); reader.records(board); reader.inputs(board, game)
        reader.notes("round"); reader.remembered("device"); reader.losses("1.g3")
        reader.utc(record.t); reader.seal()                    # a datetime; the fingerprint and head
        reader.entries_after(cursor); content_of(e)            # to send to a Replica
        build_evidence(reader, "1.g3")                         # the file, and the seal to print beside it

Whoever keeps a file of their own in a data folder calls `prepare_folder` first. All of these raise InputError for a
folder that cannot be used.
"""

from firmware_bridge.journal.chain import BadEntryError
from firmware_bridge.journal.clock import FolderClock
from firmware_bridge.journal.database import FORMAT, prepare_folder
from firmware_bridge.journal.entries import HALL, Entry, Loss, Note, Raw
from firmware_bridge.journal.evidence import EVIDENCE_SUFFIX, GameEvidence, build_evidence
from firmware_bridge.journal.folder import DEFAULT_FOLDER, DamagedError
from firmware_bridge.journal.reader import Reader, Seal, content_of
from firmware_bridge.journal.replica import HoleError, NewKeyError, Replica
from firmware_bridge.journal.verification import Verdict, verify_journal
from firmware_bridge.journal.writer import Writer
from firmware_bridge.model.ids import split_game_id

__all__ = [
    "DEFAULT_FOLDER",
    "EVIDENCE_SUFFIX",
    "FORMAT",
    "HALL",
    "BadEntryError",
    "DamagedError",
    "Entry",
    "FolderClock",
    "GameEvidence",
    "HoleError",
    "Loss",
    "NewKeyError",
    "Note",
    "Raw",
    "Reader",
    "Replica",
    "Seal",
    "Verdict",
    "Writer",
    "build_evidence",
    "content_of",
    "prepare_folder",
    "split_game_id",
    "verify_journal",
]
