"""Checking a whole journal, in memory that does not grow with its length."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from firmware_bridge.errors import InputError
from firmware_bridge.journal import database
from firmware_bridge.journal.chain import BadEntryError, Chain, WrongMarkError
from firmware_bridge.journal.entries import CHECKPOINT, LOST, SALVAGE, Entry
from firmware_bridge.journal.folder import DamagedError, is_replica
from firmware_bridge.journal.reader import Reader
from firmware_bridge.journal.signing import grouped

Progress = Callable[[int, int], object]
"""Is told how many entries are done, and of how many."""

_PROGRESS_EVERY_ENTRIES = 4096


@dataclass
class Verdict:
    problem: str | None = None
    """The first bad entry and what is wrong with it. None if all is well."""
    entries: int = 0
    unsigned: int = 0
    fingerprints: list[str] = field(default_factory=list)
    """The keys that signed, in order of use."""
    head: str | None = None
    losses: int = 0
    """Marks that stand for entries lost to a full disk or to damage."""
    salvaged: bool = False


class _RawReader(Reader):
    """Gives rows as they are, so that the chain meets each fault in its turn and names the first."""

    def select(self, where: str, *values: object) -> list[Entry]:
        return self._rows(where, *values)


def parse_fingerprints(text: str) -> list[str]:
    """One fingerprint or several with commas between, as typed from paper."""
    found = [re.sub(r"[\s:-]", "", part).lower() for part in text.split(",")]
    if not all(re.fullmatch("[0-9a-f]{32}", digits) for digits in found):
        raise InputError(f"{text!r} is not a key's fingerprint, which is 8 groups of 4 hexadecimal digits.")
    return [grouped(digits) for digits in found]


def parse_head(text: str) -> str:
    head = re.sub(r"\s", "", text).lower()
    if not re.fullmatch("[1-9][0-9]{0,17}-[0-9a-f]{32}", head):
        raise InputError(f"{text!r} is not a head, which is a number, a hyphen and 32 hexadecimal digits.")
    return head


def verify_journal(
    folder: Path, fingerprints: Collection[str] = (), head: str | None = None, progress: Progress | None = None
) -> Verdict:
    """Check every entry, then the file's index. Raises InputError only if there is no journal that can be judged.

    The last key must be among `fingerprints`, if any are given: its signature vouches for all that came before.
    """
    verdict = Verdict()
    try:
        with _RawReader(folder) as reader:
            _check_entries(reader, verdict, head, progress)
            with reader.reading() as connection:
                database.check_schema(folder, connection)
                database.check_pages(folder, connection, "integrity_check")
    except BadEntryError as error:
        verdict.problem = str(error)
    except DamagedError as error:
        verdict.problem = f"the file is damaged ({error.cause}); {verdict.entries} entries were read and are good"
    if verdict.problem is None and fingerprints and not set(verdict.fingerprints[-1:]) & set(fingerprints):
        signer = f"key {verdict.fingerprints[-1]}" if verdict.fingerprints else "no key"
        verdict.problem = f"the journal's end is signed by {signer}, not by {' or '.join(fingerprints)}"
    return verdict


def _check_entries(reader: Reader, verdict: Verdict, head: str | None, progress: Progress | None) -> None:
    chain, total, head_seen = Chain(), reader.last_id(), False
    with reader.reading() as connection:
        connection.text_factory = lambda text: text.decode(errors="replace")  # so that the entry can still be named
    for entry in reader.select("id < 1 ORDER BY id LIMIT 1"):
        raise BadEntryError(f"{entry} was inserted or moved: it stands before the first entry")
    for entry in reader.all():
        try:
            chain.check(entry)
        except WrongMarkError as error:
            culprit = next(iter(reader.select("id = ?", error.id)), entry)
            raise BadEntryError(f"{culprit} {error.problem}") from error
        verdict.entries = entry.id
        if entry.kind == CHECKPOINT and chain.signed is not None:
            verdict.head = chain.signed.head
            head_seen |= verdict.head == head
            if verdict.fingerprints[-1:] != [chain.signed.fingerprint]:
                verdict.fingerprints.append(chain.signed.fingerprint)
        elif entry.kind == LOST:
            verdict.losses += 1
        elif entry.kind == SALVAGE:
            verdict.salvaged = True
        if progress is not None and entry.id % _PROGRESS_EVERY_ENTRIES == 0:
            progress(entry.id, total)
    if not is_replica(reader.folder):  # a replica may have been sent only part of a commit so far
        chain.check_end()
    verdict.unsigned = chain.last_id - (chain.signed.id if chain.signed else 0)
    if head is not None and not head_seen:
        raise BadEntryError(_without_head(head, chain.last_id))


def _without_head(head: str, last_id: int) -> str:
    id = int(head.partition("-")[0])
    if id > last_id:
        return f"entry {last_id + 1} is missing: the journal was cut off, and head {head} is entry {id}"
    return f"entry {id} is not head {head}: the journal was rewritten at or before it, or is another journal"
