"""Results for the pairing program, by start number. Colours are those with which the game was played."""

from collections import Counter
from collections.abc import Iterator

from firmware_bridge.errors import InputError
from firmware_bridge.exports.official import RoundRecord
from firmware_bridge.exports.results.scores import marks, points
from firmware_bridge.model.outcome import Outcome
from firmware_bridge.tournament.importing import swiss_manager, trf_file
from firmware_bridge.tournament.model import Round
from firmware_bridge.tournament.result_formats import result_formats
from firmware_bridge.tournament.sheet import label
from firmware_bridge.wording.language import Language, translations

_HEADINGS = swiss_manager.HEADINGS.split(";")


def _decided(record: RoundRecord) -> Iterator[tuple[str, int, int, Outcome]]:
    """Each table with White's and Black's numbers. Which of a pair's several games counts is the arbiter's to say."""
    games = Counter(each.pairing.table for each in record.tables)
    for pairing, _, outcome in record.tables:
        if outcome and games[pairing.table] == 1 and pairing.white.number and pairing.black.number:
            yield pairing.table, pairing.white.number, pairing.black.number, outcome


def _lacking(record: RoundRecord, written: set[str]) -> list[str]:
    return [each.pairing.table for each in record.tables if each.pairing.table not in written]


def for_swiss_manager(record: RoundRecord, language: Language) -> tuple[bytes, list[str]]:
    """The file, and the tables that it has no result for. Every row goes back, or the bye is left unscored."""
    if "swiss-manager" not in result_formats(record.round):
        _ = translations("report", language).gettext
        raise InputError(
            _("Swiss-Manager needs a numbered round and every start number, and the imported file lacks some.")
        )
    rows = [dict(zip(_HEADINGS, line.split(";"), strict=False)) for line in _unplayed_rows(record.round)]
    by_pair = {frozenset((label(row["NrW"]), label(row["NrS"]))): row for row in rows}
    written = set()
    for table, white, black, outcome in _decided(record):
        row = by_pair.get(frozenset((str(white), str(black))))
        forfeit = "K" if outcome.termination == "forfeit" else ""
        if row is None or (outcome.score == "0-0" and not forfeit):  # there, 0:0 is a game not yet played
            continue
        if label(row["NrW"]) != str(white):
            row |= {"NrW": row["NrS"], "NrS": row["NrW"], "IdentW": row["IdentS"], "IdentS": row["IdentW"]}
        own, other = points(outcome, "0,5")
        row |= {"ErgW": own, "ErgS": other, "Kontumaz": forfeit, "Erg": f"{own}:{other}{forfeit}"}
        written.add(table)
    lines = [swiss_manager.HEADINGS, *(";".join(row.values()) for row in rows), ""]
    return "\r\n".join(lines).encode(), _lacking(record, written)


def _unplayed_rows(round: Round) -> list[str]:
    """Swiss-Manager's own, if the round came from it. It finds a game by its players, and ignores the board."""
    if round.source is not None and round.source.format == "swiss-manager":
        return round.source.text.split("\n")[1:]
    pairs = [f"{each.white.number};{each.black.number}" for each in round.pairings]
    pairs += [f"{number};{swiss_manager.LEFT_OVER}" for number in round.bye_numbers]
    return [f"{round.name};{board};0;0;{pair};0;0;;0:0;0;;" for board, pair in enumerate(pairs, 1)]


def filled_trf(record: RoundRecord, language: Language) -> tuple[bytes, list[str]]:
    """The file, and the tables that it has no result for. Only this round's results and the points are changed."""
    source = record.round.source
    if source is None or source.format != "trf":
        _ = translations("report", language).gettext
        raise InputError(_("This round was not imported from a TRF file, so there is none to fill in."))
    lines, round = source.text.split("\n"), int(record.round.name)
    players = trf_file.players_of(lines)
    for each in players.values():
        if not each.game(round).opponent:
            each.credit_bye(round)
    written = set()
    for table, white, black, outcome in _decided(record):
        if white in players and players[white].game(round).opponent == black:
            for number, color, result in zip((white, black), "wb", marks(outcome, "="), strict=True):
                players[number].enter(round, color, result)
            written.add(table)
    for each in players.values():
        lines[each.line - 1] = str(each).ljust(len(lines[each.line - 1]))
    encoding = "utf-8" if source.encoding.startswith("utf") else source.encoding
    return "\r\n".join(lines).encode(encoding, "replace"), _lacking(record, written)
