"""FIDE's Tournament Report File: a line for each player, in fixed columns, with a block for each round.

The libraries for it drop a round that is paired and not yet played, or refuse Swiss-Manager's dialect.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.listing import Listing
from firmware_bridge.tournament.model import Source
from firmware_bridge.tournament.sheet import Caution, tidy
from firmware_bridge.wording.language import N_

POINTS = dict.fromkeys("1+WUF", 1.0) | dict.fromkeys("=DH", 0.5)
MAX_ROUNDS = 100

_PLAYER_LINE = re.compile(r"^001 [ 0-9]{3}[0-9] ", re.MULTILINE)
_NAME_END, _POINTS_AT, _ROUNDS_AT, _BLOCK_WIDTH = 47, 80, 89, 10
_FIELDS = {"_title": (10, 13), "": (14, _NAME_END), "_rating": (48, 52), "_id": (57, 68)}
_AFTER_NAME = re.compile(r" [ 0-9]{4} .{3} .{11} .{10} [ 0-9.,]{4} [ 0-9]{4}(?:  [ 0-9]{4} [ wb-] .)*", re.IGNORECASE)
_SEATS = {"w": 0, "b": 2}
_DETAILS = {"012": "event", "022": "site", "122": "time_control"}


@dataclass(frozen=True)
class TrfGame:
    opponent: int
    """0 for none."""
    color: str
    result: str
    """Empty until it is played."""


class TrfPlayer:
    """One `001` line. Swiss-Manager pads the name by characters and Vega by bytes; `str()` keeps to the file's way."""

    def __init__(self, text: str, line: int) -> None:
        self.line = line
        text = unicodedata.normalize("NFC", text.rstrip())
        fills_the_bytes = len(text.encode()[:_NAME_END].decode(errors="ignore"))
        for end in (_NAME_END, fills_the_bytes):
            self._name_end = end
            padded = text[:end].ljust(_NAME_END) + text[end:]
            blocks = max(0, -((_ROUNDS_AT - len(padded)) // _BLOCK_WIDTH))
            self._text = padded.ljust(_ROUNDS_AT + blocks * _BLOCK_WIDTH)
            if blocks <= MAX_ROUNDS and _AFTER_NAME.fullmatch(self._text, _NAME_END):
                break
        else:
            raise EventError(N_("This player's columns are not where a TRF file has them."), line)
        self.number = int(text[4:8])
        cut = (self._text[at : at + _BLOCK_WIDTH] for at in range(_ROUNDS_AT, len(self._text), _BLOCK_WIDTH))
        self._games = [
            TrfGame(int(each[2:6].replace(" ", "") or 0), each[7].lower(), each[9].strip().upper()) for each in cut
        ]
        self.rounds = len(self._games)

    def __str__(self) -> str:
        return self._text[: self._name_end] + self._text[_NAME_END:]

    def game(self, round: int) -> TrfGame:
        return self._games[round - 1] if round <= self.rounds else TrfGame(0, "-", "")

    def points_before(self, round: int) -> float:
        return sum(POINTS.get(each.result, 0) for each in self._games[: round - 1])

    def values(self, color: str) -> dict[str, str]:
        fields = {color + key: tidy(self._text[start:end]) for key, (start, end) in _FIELDS.items()}
        return fields | {f"{color}_number": str(self.number)}

    def enter(self, round: int, color: str, result: str) -> None:
        self._add_points(POINTS.get(result, 0) - POINTS.get(self.game(round).result, 0))
        self._write(_ROUNDS_AT + (round - 1) * _BLOCK_WIDTH + 7, f"{color} {result or ' '}")

    def credit_bye(self, round: int) -> None:
        """Swiss-Manager leaves a bye out of the points until its round is over. Other programs count it at once."""
        if self._points() == self.points_before(round):
            self._add_points(POINTS.get(self.game(round).result, 0))

    def _points(self) -> float:
        found = re.search(r"[0-9]+(?:\.[0-9])?", self._text[_POINTS_AT : _POINTS_AT + 4].replace(",", "."))
        return float(found[0]) if found else 0

    def _add_points(self, more: float) -> None:
        if more:
            self._write(_POINTS_AT, f"{self._points() + more:4.1f}"[:4])

    def _write(self, at: int, text: str) -> None:
        self._text = self._text[:at] + text + self._text[at + len(text) :]


def recognises(text: str) -> bool:
    return _PLAYER_LINE.search(text) is not None


def players_of(lines: list[str]) -> dict[int, TrfPlayer]:
    players: dict[int, TrfPlayer] = {}
    for line, text in enumerate(lines, 1):
        if _PLAYER_LINE.match(text):
            player = TrfPlayer(text, line)
            if (first := players.setdefault(player.number, player)) is not player:
                message = N_("Start number {number} is on line {first} too.")
                raise EventError(message, line, number=player.number, first=first.line)
    return players


def read(text: str, encoding: str) -> Listing:
    lines = text.split("\n")
    players = players_of(lines)
    details = {_DETAILS[each[:3]]: tidy(each[4:]) for each in lines if each[:3] in _DETAILS}
    dates = next((each for each in lines if each.startswith("132 ")), "")
    listing = Listing("trf")
    finished: dict[str, list[bool]] = {}
    for round in range(1, max(each.rounds for each in players.values()) + 1):
        day = dates[_ROUNDS_AT + (round - 1) * _BLOCK_WIDTH :][:_BLOCK_WIDTH].strip()
        shared = details | {"round": str(round), "date": "20" + day if len(day) == len("YY/MM/DD") else day}
        pairs = sorted(_pairs(players, round), key=partial(_fide_order, round=round))
        for table, (white, black) in enumerate(pairs, 1):
            listing.add(white.line, shared | {"table": str(table)} | white.values("white") | black.values("black"))
            finished.setdefault(str(round), []).append(bool(white.game(round).result))
        for each in players.values() if str(round) in finished else ():
            if not (game := each.game(round)).opponent and game.result:
                word = "bye" if game.result in "U+" else "not paired"
                listing.add(each.line, shared | each.values("white") | {"black": word})
    if not finished:
        raise EventError(N_("This file has players, but no round is paired in it yet."))
    message = N_("A TRF file has no table numbers. They follow FIDE's order here: compare them with the printed list.")
    listing.notes.append(Caution(None, "table-order", message))
    listing.sources = dict.fromkeys(finished, Source("trf", text, encoding))
    listing.find_next_round(finished)
    return listing


def _pairs(players: dict[int, TrfPlayer], round: int) -> Iterator[tuple[TrfPlayer, TrfPlayer]]:
    """A forfeited game may have no colours. The lower start number then stands first."""
    for player in players.values():
        game = player.game(round)
        if not game.opponent:
            continue
        opponent = players.get(game.opponent)
        reply = opponent.game(round) if opponent else None
        if opponent is None or reply is None or reply.opponent != player.number or reply.color == game.color in "wb":
            message = N_("In round {round}, the line of start number {number} does not agree with this one.")
            raise EventError(message, player.line, round=round, number=game.opponent)
        if (_SEATS.get(game.color, 1), player.number) <= (_SEATS.get(reply.color, 1), opponent.number):
            yield player, opponent


def _fide_order(pair: tuple[TrfPlayer, TrfPlayer], round: int) -> tuple[float, float, int]:
    """The higher player's score, then the sum of both, then the higher player's start number (C.04.1 F.1)."""
    (higher, number), (lower, _) = sorted((-each.points_before(round), each.number) for each in pair)
    return higher, higher + lower, number
