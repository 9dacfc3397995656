"""Ids of games and findings: `north.7.g3.f2` is the second finding of the third game on board `north.7`.

Game 0 holds what comes before a board's first game. A board's name may hold dots, so ids are read from the right.
"""

import re

from firmware_bridge.errors import InputError

_GAME = re.compile(r"(.+)\.g([0-9]{1,15})", re.DOTALL)
_FINDING = re.compile(r"(.+\.g[0-9]{1,15})\.f([0-9]{1,15})", re.DOTALL)


def game_id(board: str, number: int) -> str:
    return f"{board}.g{number}"


def finding_id(game: str, number: int) -> str:
    return f"{game}.f{number}"


def split_game_id(game: str) -> tuple[str, int]:
    """The board, and the game's number on it."""
    if (parts := _GAME.fullmatch(game)) is None:
        raise InputError(f"{game!r} is not a game id. Ids look like 1.g3, the third game on board 1.")
    return parts[1], int(parts[2])


def split_finding_id(finding: str) -> tuple[str, int]:
    """The game's id, and the finding's number in it."""
    if (parts := _FINDING.fullmatch(finding)) is None:
        raise InputError(f"{finding!r} is not a finding id. Ids look like 1.g3.f2, the second finding of game 1.g3.")
    return parts[1], int(parts[2])


def game_of(id: str) -> str | None:
    """The game that the id of a game or a finding names, or None if it is neither."""
    parts = _FINDING.fullmatch(id)
    return parts[1] if parts else id if _GAME.fullmatch(id) else None


def board_of(id: str) -> str | None:
    """The board that the id of a game or a finding names, or None if it is neither."""
    game = game_of(id)
    return game and split_game_id(game)[0]


def on_board(board: str, id: str) -> str:
    """An id, or its tail such as `g3.f2`, under this board's name. So a trace replays under any name."""
    parts = id.split(".")
    return ".".join([board, *parts[-2 if parts[-1].startswith("f") else -1 :]])


def in_game(game: str, id: str) -> str:
    """The id of a game or a finding, moved to another game."""
    parts = _FINDING.fullmatch(id)
    return finding_id(game, int(parts[2])) if parts else game
