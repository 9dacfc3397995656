"""Each game's section, round and table, from whatever the file gives of them."""

import re
from collections import Counter
from collections.abc import Callable

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.columns import ROUND_WORDS
from firmware_bridge.tournament.importing.listing import Listing, RawPairing
from firmware_bridge.tournament.importing.players import known
from firmware_bridge.tournament.sheet import Caution, label
from firmware_bridge.wording.language import N_

_ROUND_WORD = re.compile(rf"^(?:{ROUND_WORDS.replace(' ', '|')}|r)\.? ?(?=[0-9])", re.IGNORECASE)


def split_rounds(pairings: list[RawPairing]) -> None:
    """Leave `round` alone in its value, and what follows its dot in `place`: 3.12 is table or match 12 of round 3."""
    for each in pairings:
        round, _, place = label(_ROUND_WORD.sub("", known(each.get("round")))).partition(".")
        table = re.sub(r"^([0-9]+),([0-9]+)$", r"\1.\2", label(known(each.get("table"))))
        each.values |= {"round": label(known(round)), "place": label(known(place)), "table": table}
        each.values["section"] = known(each.get("section"))
    # Titles such as "Group A" part the list into sections only if its tables begin again under them.
    seats = Counter(each[:2] for each in {(one.get("round"), one.get("table"), one.get("heading")) for one in pairings})
    begin_again = any(table and count > 1 for (_, table), count in seats.items())
    if begin_again or len({each.get("heading") for each in pairings}) == 1:
        for each in pairings:
            each.values["section"] = each.get("section") or each.get("heading")


def number_tables(games: list[RawPairing], listing: Listing) -> None:
    """From the table, else the round's second part, else the order. A team round has `match.board`."""
    by_section = _grouped(games, lambda game: game.get("section"))
    for own in by_section:
        _require_all_or_none(own, "round", N_("This pairing has no round, and others do."))
    for round in _grouped(games, lambda game: (game.get("section"), game.get("round"))):
        if listing.format == "pgn":
            _number_broadcast(round, listing)
        else:
            _number(round)


def _grouped(games: list[RawPairing], key: Callable[[RawPairing], object]) -> list[list[RawPairing]]:
    groups: dict[object, list[RawPairing]] = {}
    for game in games:
        groups.setdefault(key(game), []).append(game)
    return list(groups.values())


def _number(games: list[RawPairing]) -> None:
    seats = [(label(known(game.get("match"))) or game.get("place"), game.get("table")) for game in games]
    boards_repeat = len({board for _, board in seats}) < len(set(seats))
    for game, (match, board) in zip(games, seats, strict=True):
        in_match = match and board and (boards_repeat or "match" in game.values) and "." not in match + board
        game.values["table"] = f"{match}.{board}" if in_match else board or match
    _require_all_or_none(games, "table", N_("This pairing has no table, and others do."))
    if not games[0].get("table"):
        _number_in_order(games)


def _number_in_order(games: list[RawPairing]) -> None:
    for table, game in enumerate(games, 1):
        game.values["table"] = str(table)


def _number_broadcast(games: list[RawPairing], listing: Listing) -> None:
    """A knock-out repeats its Round tags in two ways: each hall counts from 1.1, and a pair plays several games.

    The pair's second game goes to a round of its own, called 1-2, at the same table.
    """
    section, round = games[0].get("section"), games[0].get("round")
    matches = _grouped(games, lambda game: frozenset((game.get("white"), game.get("black"))) if round else id(game))
    firsts = [match[0] for match in matches]
    _number(firsts)
    if clash := next((same for same in _grouped(firsts, lambda game: game.get("table")) if len(same) > 1), None):
        message = N_("Table {table} is on line {first} too, so this round's tables are numbered in the file's order.")
        values = {"table": clash[0].get("table"), "first": clash[0].line}
        listing.warnings.append(Caution(clash[1].line, "renumbered", message, values, round, section))
        _number_in_order(firsts)
    for first, *later in matches:
        for count, game in enumerate(later, 2):
            game.values |= {"round": f"{round}-{count}", "table": first.get("table")}
    if again := next((match for match in matches if len(match) > 1), None):
        message = N_("The same two players meet on line {first}. Second games are put in a round called {round}.")
        values = {"first": again[0].line, "round": again[1].get("round")}
        same_colors = again[0].get("white") == again[1].get("white")
        caution = Caution(again[1].line, "second-game", message, values, section=section)
        (listing.warnings if same_colors else listing.notes).append(caution)


def _require_all_or_none(games: list[RawPairing], key: str, message: str) -> None:
    lacking = [game for game in games if not game.get(key)]
    if 0 < len(lacking) < len(games):
        raise EventError(message, lacking[0].line)
