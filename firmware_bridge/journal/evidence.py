"""One game's entries as a file that proves itself, with nothing of any other game's play.

The file is JSON lines: a header, then one or more runs. A run is an unbroken piece of the board's chain: the hash
before it, its entries, and a proof that leads from an entry's hash to a signed root. The first run is the time that
the game was on the board. Each later run is one ruling or result that named the game afterwards.
"""

from collections.abc import Iterator, Sequence

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.journal.chain import Unsigned
from firmware_bridge.journal.entries import CHECKPOINT, NO_HASH, RAW, RECORD_KINDS, Entry, encode
from firmware_bridge.journal.folder import DamagedError, is_replica
from firmware_bridge.journal.queries import last_in_hall
from firmware_bridge.journal.reader import Reader, Seal, decode_record
from firmware_bridge.journal.signing import Statement, decode_checkpoint, merkle_path, root_from
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.records import Record

EVIDENCE_FORMAT = 1
EVIDENCE_SUFFIX = ".evidence"


class _Line(msgspec.Struct, frozen=True, tag_field="is", omit_defaults=True, forbid_unknown_fields=True):
    pass


class Header(_Line, frozen=True, tag="firmware-bridge-evidence"):
    format: int
    game: str


class Run(_Line, frozen=True, tag="run"):
    previous: bytes


class EntryLine(_Line, frozen=True, tag="entry"):
    """An entry. Its body is the stored JSON, byte for byte; for raw bytes, a string of hexadecimal digits."""

    id: int
    seq: int
    t_ms: int
    game: int
    kind: str
    body: msgspec.Raw
    hash: bytes
    about: int | None = None

    @classmethod
    def of(cls, entry: Entry) -> "EntryLine":
        body = encode(entry.body.hex()) if entry.kind == RAW else entry.body
        return cls(entry.id, entry.seq, entry.t_ms, entry.game, entry.kind, msgspec.Raw(body), entry.hash, entry.about)

    def entry(self, board: str) -> Entry:
        body = bytes.fromhex(msgspec.json.decode(self.body, type=str)) if self.kind == RAW else bytes(self.body)
        return Entry(self.id, board, self.seq, self.t_ms, self.game, self.about, self.kind, body, self.hash)


class Proof(_Line, frozen=True, tag="proof"):
    """The entry before this line is under the statement's root."""

    path: list[bytes]
    statement: Statement
    signature: bytes


class GameEvidence(msgspec.Struct, frozen=True):
    content: bytes
    """The file."""
    seal: Seal
    """What to print beside it. If the key changed during the game, the fingerprints are joined by commas."""
    records: list[Record]
    """The game's records that the file holds."""


def belongs_to(entry: Entry, number: int) -> bool:
    return (entry.game if entry.about is None else entry.about) == number


def records_of_game(entries: Sequence[Entry], number: int) -> list[Record]:
    kinds = set(RECORD_KINDS.values())
    return [decode_record(entry.body) for entry in entries if entry.kind in kinds and belongs_to(entry, number)]


def build_evidence(reader: Reader, game: str) -> GameEvidence:
    """The game as far as it is committed. Entries of the last few seconds of a live or killed run are not signed."""
    board, number = split_game_id(game)
    with reader.reading() as database, database:
        database.execute("BEGIN")  # one view of a journal that may be growing
        last = last_in_hall(database, CHECKPOINT)
        signed_before = 0 if last is None else last.id
        runs = [list(reader.stream(board, number))]
        runs += [[entry] for entry in reader.late_entries(board, number)]
        if is_replica(reader.folder):  # its tail may end inside a commit
            runs = [[entry for entry in run if entry.id < signed_before] for run in runs]
        if not runs[0]:
            raise InputError(f"{reader.folder} has no game {game!r}.")
        lines = [Header(EVIDENCE_FORMAT, game), *(line for run in runs for line in _lines(reader, run, signed_before))]
        entries = [entry for run in runs for entry in run]
        statements = sorted((line.statement for line in lines if isinstance(line, Proof)), key=lambda each: each.id)
        if not statements:
            raise InputError(f"Nothing of {game!r} is signed yet. Try again in a few seconds, or after the next start.")
        fingerprints = ",".join(dict.fromkeys(each.fingerprint for each in statements))
        seal = Seal(fingerprints, statements[-1].head, sum(entry.id > signed_before for entry in entries))
        return GameEvidence(msgspec.json.Encoder().encode_lines(lines), seal, records_of_game(entries, number))


def _lines(reader: Reader, run: Sequence[Entry], signed_before: int) -> Iterator[_Line]:
    if not run:
        return
    previous = _hash_before(reader, run[0])
    yield Run(previous)
    last_signed = next((entry for entry in reversed(run) if entry.id < signed_before), None)
    for entry in run:
        if entry.hash != entry.hash_after(previous):
            raise DamagedError(reader.folder, f"{entry} does not match its hash")
        previous = entry.hash
        yield EntryLine.of(entry)
        if entry is last_signed:
            yield _prove(reader, entry)


def _hash_before(reader: Reader, entry: Entry) -> bytes:
    before = reader.select(
        "board = ? AND game = ? AND seq = ?", entry.board, entry.game, entry.seq - 1
    ) or reader.select("board = ? AND game < ? ORDER BY game DESC, seq DESC LIMIT 1", entry.board, entry.game)
    return before[0].hash if before else NO_HASH


def _prove(reader: Reader, entry: Entry) -> Proof:
    (following,) = reader.select("id > ? AND +kind = ? ORDER BY id LIMIT 1", entry.id, CHECKPOINT)
    checkpoint = decode_checkpoint(following.body)
    statement = checkpoint.statement
    # Only entries that can be heads leave SQLite: a checkpoint may cover thousands of others.
    candidates = reader.select(
        "id IN (SELECT max(id) FROM entries NOT INDEXED WHERE id >= ?1 AND id < ?2 GROUP BY board, game"
        " UNION SELECT id FROM entries NOT INDEXED WHERE id >= ?1 AND id < ?2 AND about IS NOT NULL) ORDER BY id",
        statement.first,
        statement.id,
    )
    covered = Unsigned(statement.first)
    covered.extend(candidates)
    heads = set(covered.heads.values())
    path = merkle_path(heads, entry.hash) if entry.hash in heads else []
    if root_from(entry.hash, path) != statement.root:
        raise DamagedError(reader.folder, f"the entries before {following} are not those that it signed")
    return Proof(path, statement, checkpoint.signature)
