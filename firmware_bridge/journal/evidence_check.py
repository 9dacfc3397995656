"""Reading and verifying an evidence file, with nothing else to hand."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.journal.chain import SIGNED_AT_ONCE, BadEntryError
from firmware_bridge.journal.entries import LOST, NO_HASH, Entry, Loss, Raw, utc_time
from firmware_bridge.journal.evidence import EVIDENCE_FORMAT, EntryLine, Header, Proof, Run, belongs_to, records_of_game
from firmware_bridge.journal.reader import Event, content_of, events_of, input_of
from firmware_bridge.journal.signing import Statement, root_from
from firmware_bridge.journal.verification import Verdict
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.inputs import Input
from firmware_bridge.model.records import Record
from firmware_bridge.text import decode
from firmware_bridge.version import __version__

MAX_EVIDENCE_BYTES = 256 << 20

_decode_line = msgspec.json.Decoder(Run | EntryLine | Proof).decode


@dataclass
class CheckedEvidence:
    """An evidence file's content. Trust it only if the verdict has no problem."""

    game: str
    verdict: Verdict = field(default_factory=Verdict)
    entries: list[Entry] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)

    @property
    def board(self) -> str:
        return split_game_id(self.game)[0]

    @property
    def number(self) -> int:
        return split_game_id(self.game)[1]

    def records(self) -> list[Record]:
        return records_of_game(self.entries, self.number)

    def inputs(self) -> list[Input | Raw]:
        return [item for entry in self.entries if (item := input_of(entry)) is not None]

    def events(self) -> Iterator[Event]:
        return events_of(entry for entry in self.entries if belongs_to(entry, self.number))

    def losses(self) -> list[Loss]:
        return [msgspec.json.decode(entry.body, type=Loss) for entry in self.entries if entry.kind == LOST]

    def utc(self, t: float) -> datetime:
        """By the system clock as it stood at the next checkpoint that the file holds."""
        t_ms = round(t * 1000)
        anchor = next((each for each in self.statements if each.t_ms >= t_ms), self.statements[-1])
        return utc_time(anchor.utc_ms + t_ms - anchor.t_ms)


def check_evidence(path: Path, fingerprints: Collection[str] = (), head: str | None = None) -> CheckedEvidence:
    """Raises InputError if the file is no evidence file at all. Each key in it must be among any `fingerprints`."""
    header, lines = _read(path)
    evidence = CheckedEvidence(header.game)
    try:
        _Checker(evidence).check(lines)
        _check_printed(evidence, fingerprints, head)
    except BadEntryError as error:
        evidence.verdict.problem = str(error)
    return evidence


def _read(path: Path) -> tuple[Header, list[str]]:
    try:
        with path.open("rb") as file:
            content = b"" if path.stat().st_size > MAX_EVIDENCE_BYTES else file.read(MAX_EVIDENCE_BYTES)
            if file.read(1):
                raise InputError(f"{path}: larger than {MAX_EVIDENCE_BYTES >> 20} MiB, which no game's evidence is.")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    first, *lines = decode(content).text.split("\n")
    return _header(path, first), lines


def _header(path: Path, line: str) -> Header:
    try:
        fields = msgspec.json.decode(line, type=dict)
        if fields.get("is") != Header.__struct_config__.tag:
            raise ValueError("no header")
        if isinstance(fields.get("format"), int) and fields["format"] > EVIDENCE_FORMAT:
            raise InputError(
                f"{path} has evidence format {fields['format']}, which is newer than format {EVIDENCE_FORMAT} of this "
                f"release ({__version__}). Upgrade Firmware Bridge to open it."
            )
        header = msgspec.convert(fields, Header)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise InputError(f"{path}, line 1: not a Firmware Bridge evidence file.") from error
    split_game_id(header.game)
    return header


class _Checker:
    def __init__(self, evidence: CheckedEvidence) -> None:
        self._evidence = evidence
        self._board, self._number = split_game_id(evidence.game)
        self._runs = 0
        self._previous = NO_HASH
        self._run: list[Entry] = []
        self._proved = 0
        """How many of the run's entries a proof has covered."""

    def check(self, lines: Sequence[str]) -> None:
        for place, line in enumerate(lines, start=2):
            try:
                if line.strip():
                    self._take(_decode_line(line))
            except (msgspec.MsgspecError, ValueError, RecursionError) as error:
                raise BadEntryError(f"line {place} was edited or cut short: {error}") from error
            except BadEntryError as error:
                raise BadEntryError(f"line {place}: {error}") from error
        self._end_run()

    def _take(self, line: Run | EntryLine | Proof) -> None:
        if isinstance(line, Run):
            if self._runs:
                self._end_run()
            self._runs, self._previous, self._run, self._proved = self._runs + 1, line.previous, [], 0
        elif isinstance(line, EntryLine):
            self._add(line.entry(self._board))
        else:
            self._prove(line)

    def _add(self, entry: Entry) -> None:
        entries = self._evidence.entries
        if self._run and entry.seq != self._run[-1].seq + 1:
            due = self._run[-1].seq + 1
            raise BadEntryError(f"{entry} stands where record {due} was due: a record was removed, inserted or moved")
        if entry.hash != entry.hash_after(self._previous):
            raise BadEntryError(f"{entry} was edited, inserted or moved: it does not match its hash")
        if (entry.game if self._runs == 1 else entry.about) != self._number:
            raise BadEntryError(f"{entry} belongs to another game")
        if entries and entry.seq <= entries[-1].seq:
            raise BadEntryError(f"{entry} was repeated or moved")
        if not entries and entry.kind not in ("game", LOST) and entry.seq != 1:
            raise BadEntryError(f"{entry} does not begin a game: what came before it was removed")
        content_of(entry)
        self._previous = entry.hash
        self._run.append(entry)
        entries.append(entry)

    def _prove(self, proof: Proof) -> None:
        if not proof.statement.is_signed_by(proof.signature):
            raise BadEntryError(f"the signature of checkpoint {proof.statement.id} does not hold")
        if len(self._run) == self._proved:
            raise BadEntryError("the entries that this proof covers were removed")
        if root_from(self._previous, proof.path) != proof.statement.root:
            raise BadEntryError(
                f"records {self._run[self._proved].seq} to {self._run[-1].seq} are not what checkpoint "
                f"{proof.statement.id} signed: the last was removed, or one was changed and the hashes worked out again"
            )
        self._proved = len(self._run)
        self._evidence.statements.append(proof.statement)

    def _end_run(self) -> None:
        if not self._run:
            raise BadEntryError("the file was cut short: entries are missing")
        unsigned = self._run[self._proved :]
        for entry in unsigned:
            if not self._proved or entry.kind in SIGNED_AT_ONCE:
                raise BadEntryError(f"{entry} has no proof after it: it was inserted, or the file was cut short")
        self._evidence.verdict.unsigned += len(unsigned)


def _check_printed(evidence: CheckedEvidence, fingerprints: Collection[str], head: str | None) -> None:
    verdict = evidence.verdict
    verdict.entries = len(evidence.entries)
    verdict.losses = sum(entry.kind == LOST for entry in evidence.entries)
    verdict.fingerprints = list(dict.fromkeys(each.fingerprint for each in evidence.statements))
    verdict.head = evidence.statements[-1].head
    for key in verdict.fingerprints:
        if fingerprints and key not in fingerprints:
            raise BadEntryError(f"the file is signed by key {key}, not by {' or '.join(fingerprints)}")
    if head is not None and all(each.head != head for each in evidence.statements):
        raise BadEntryError(
            f"the file's head is {verdict.head}, not {head}: it was cut off or rewritten, or goes with another report"
        )
