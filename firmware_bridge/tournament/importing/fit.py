"""Whether a file belongs where it is being imported: to this section, and to this round as it stands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from firmware_bridge.model.inputs import Pairing
from firmware_bridge.tournament.importing.columns import SECTION_WORDS
from firmware_bridge.tournament.model import Round
from firmware_bridge.tournament.sheet import Caution, SheetRow, fold, words
from firmware_bridge.wording.language import N_

_SECTION_WORDS = words(SECTION_WORDS)
_ENOUGH_PLAYERS = 8

_Game = Pairing | SheetRow


def section_words(name: str) -> frozenset[str]:
    """Group B and Section B are both just B."""
    return words(name) - _SECTION_WORDS


def other_section(rows: Sequence[SheetRow], section: str, rounds: Mapping[str, Iterable[Round]]) -> Iterator[Caution]:
    """By the name that the file gives, else by its players, else by its title. `rounds` has every section's."""
    first, own = rows[0], section_words(section)
    named, title = section_words(first.section), words(first.event)
    players = _players(rows)
    known = {name: _players(game for round in each for game in round.pairings) for name, each in rounds.items()}
    shared = {name: len(players & each) for name, each in known.items()}
    likeliest = max(shared, key=lambda name: (shared[name], name == section))
    # Nearly every title has the word Open, whichever section it is for.
    titled = [name for name in rounds if frozenset({"open"}) != section_words(name) <= title and section_words(name)]
    values: dict[str, object] = {"section": section, "count": len(players)}
    if named and not (named <= own or own <= named):
        message = N_("The file is for “{other}”, and you are importing it into “{section}”.")
        values["other"] = first.section
    elif likeliest != section and shared[likeliest] * 2 >= len(players):
        message = N_("{shared} of these {count} players are in “{other}”. Is this the file for “{section}”?")
        values |= {"other": likeliest, "shared": shared[likeliest]}
    elif min(len(players), len(known[section])) >= _ENOUGH_PLAYERS and shared[section] * 4 < len(players):
        message = N_("Only {shared} of these {count} players were in “{section}” before. Is this the right file?")
        values["shared"] = shared[section]
    elif titled and section not in titled and not shared[section] and not named:
        message = N_("The file's title names “{other}”, and you are importing it into “{section}”.")
        values["other"] = titled[0]
    else:
        return
    yield Caution(first.line, "other-section", message, values)


def repeated_round(rows: Sequence[SheetRow], round: str, others: Iterable[Round]) -> Iterator[Caution]:
    """Last round's file, picked again."""
    pairs = set(map(_names, rows))
    for other in others:
        if other.name != round and len(pairs) > 1 and pairs == set(map(_names, other.pairings)):
            message = N_("These are the pairings of round {other}. Is this the file for round {round}?")
            yield Caution(rows[0].line, "other-round", message, {"other": other.name, "round": round})


def renaming(imported: Pairing, repaired: Pairing, row: SheetRow) -> Iterator[Caution]:
    """Of a game that has begun."""
    if _names(row) not in (_names(imported), _names(repaired)):
        message = N_("The game at table {table} has begun as {before}. Importing renames it {after}.")
        before, after = (f"{each.white.name} – {each.black.name}" for each in (repaired, row))
        yield Caution(row.line, "renames-game", message, {"table": row.table, "before": before, "after": after})


def _names(game: _Game) -> tuple[str, str]:
    return fold(game.white.name), fold(game.black.name)


def _players(games: Iterable[_Game]) -> set[frozenset[str]]:
    return set(map(words, {player.name for game in games for player in (game.white, game.black)}))
