"""`firmware-bridge verify`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from firmware_bridge.cli.lines import harmless
from firmware_bridge.cli.progress import progress_bar
from firmware_bridge.errors import InputError
from firmware_bridge.journal.backup import BrokenArchiveError, as_folder, is_archive
from firmware_bridge.journal.evidence import records_of_game
from firmware_bridge.journal.evidence_check import CheckedEvidence, check_evidence
from firmware_bridge.journal.folder import DEFAULT_FOLDER, JOURNAL, replicas
from firmware_bridge.journal.game_replay import replay_game
from firmware_bridge.journal.verification import Verdict, parse_fingerprints, parse_head, verify_journal
from firmware_bridge.version import __version__


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--data", metavar="DIR", type=click.Path(path_type=Path), help=f"The data folder; {DEFAULT_FOLDER} by default."
)
@click.option("--fingerprint", multiple=True, help="The key that must have signed, as printed on a report.")
@click.option("--head", help="A head that must be there, as printed on a report. This catches a cut-off tail.")
def command(file: Path | None, data: Path | None, fingerprint: tuple[str, ...], head: str | None) -> None:
    """Check that a journal, a compressed backup or an evidence FILE is intact.

    Exits with 0 if it is, and with 1 and the first bad record if it is not. An evidence file is also replayed.
    """
    fingerprints = [each for text in fingerprint for each in parse_fingerprints(text)]
    head = None if head is None else parse_head(head)
    if file is not None and data is None and is_archive(file):
        file, data = None, file
    if file is not None and data is None:
        intact = _verify_file(file, fingerprints, head)
    elif file is None:
        intact = verify_folder(data or DEFAULT_FOLDER, fingerprints, head)
    else:
        raise InputError("Give either --data DIR or a file, not both.")
    if intact and not (fingerprints and head):
        click.echo(
            "Whoever holds a key can write and sign anything, and a tail can be cut off unseen. To rule out another "
            "key and a cut, give --fingerprint and --head from a report that was printed at the time."
        )
    sys.exit(0 if intact else 1)


def verify_folder(data: Path, fingerprints: Sequence[str] = (), head: str | None = None) -> bool:
    """Check the journal and a hub's replicas, in a folder or a compressed backup, and say how each stands."""
    try:
        with as_folder(data) as folder:
            intact = [_verify_journal(folder, data, fingerprints, head)]
            intact += [_verify_journal(each, data / each.relative_to(folder)) for each in replicas(folder).values()]
    except BrokenArchiveError as error:
        click.echo(harmless(str(error)))
        return False
    return all(intact)


def _verify_journal(folder: Path, known_as: Path, fingerprints: Sequence[str] = (), head: str | None = None) -> bool:
    with progress_bar("Verifying") as progress:
        verdict = verify_journal(folder, fingerprints, head, progress)
    return _tell(str(known_as / JOURNAL), verdict)


def _verify_file(path: Path, fingerprints: Sequence[str], head: str | None) -> bool:
    if path.is_dir():
        raise InputError(f"{path} is a folder. To check its journal, give it as --data {path}")
    evidence = check_evidence(path, fingerprints, head)
    if not _tell(f"{path} (game {evidence.game})", evidence.verdict):
        return False
    click.echo(harmless(f"  Replay       {_replayed(evidence)}"))
    return True


def _replayed(evidence: CheckedEvidence) -> str:
    on_board = [entry for entry in evidence.entries if entry.about is None and entry.game == evidence.number]
    records = records_of_game(on_board, evidence.number)
    if not records or any(each.breaks_replay for each in evidence.losses()):
        return "not possible: part of this game was never recorded."
    comparison = replay_game(records, evidence.inputs(), max(entry.t_ms for entry in on_board))
    if comparison.difference is None:
        return f"agrees with all {comparison.conclusions} recorded moves, findings, claims and results."
    return (
        f"DIFFERS ({comparison.difference}). The record stands: it was made by release {comparison.version or '?'}, "
        f"and this is {__version__}."
    )


def _tell(subject: str, verdict: Verdict) -> bool:
    for line in _sentences(subject, verdict):
        click.echo(harmless(line))
    return verdict.problem is None


def _sentences(subject: str, verdict: Verdict) -> Iterator[str]:
    if verdict.problem is not None:
        yield f"{subject} is NOT intact: {verdict.problem}."
        return
    if not verdict.entries:
        yield f"{subject} is empty: nothing was recorded, or everything was removed."
        return
    yield f"{subject} is intact: {verdict.entries:,} entries."
    for place, fingerprint in enumerate(verdict.fingerprints):
        yield f"  Fingerprint  {fingerprint}" + (" (the key changed to this one)" if place else "")
    if verdict.head is not None:
        yield f"  Head         {verdict.head}"
    if verdict.unsigned:
        yield f"  Not signed   the last {verdict.unsigned:,}, from a run that was live or killed. Nothing proves those."
    if verdict.losses:
        yield f"  Gaps         {verdict.losses:,} marked, where entries were lost to a full disk or to damage."
    if verdict.salvaged:
        yield "  Salvaged     from a damaged journal. The signatures prove nothing from before the salvage."
