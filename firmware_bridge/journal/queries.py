"""Look-ups that the reader and the writer share. Each goes by the index, so its cost does not grow with the journal."""

import sqlite3

from firmware_bridge.journal.entries import COLUMNS, HALL, Entry

IN_HALL = f"board = '{HALL}' AND game = 0"


def board_names(database: sqlite3.Connection) -> list[str]:
    """In order of first sight."""
    rows = database.execute(
        """
        WITH RECURSIVE names(name) AS (
            SELECT min(board) FROM entries WHERE board > ?
            UNION ALL SELECT (SELECT min(board) FROM entries WHERE board > name) FROM names WHERE name IS NOT NULL
        )
        SELECT name FROM names WHERE name IS NOT NULL
        ORDER BY (SELECT id FROM entries WHERE board = name ORDER BY game, seq LIMIT 1)
        """,
        (HALL,),
    )
    return [name for (name,) in rows]


def game_numbers(database: sqlite3.Connection, board: str) -> list[int]:
    rows = database.execute(
        """
        WITH RECURSIVE numbers(number) AS (
            SELECT min(game) FROM entries WHERE board = ?1
            UNION ALL SELECT (SELECT min(game) FROM entries WHERE board = ?1 AND game > number)
            FROM numbers WHERE number IS NOT NULL
        )
        SELECT number FROM numbers WHERE number IS NOT NULL
        """,
        (board,),
    )
    return [number for (number,) in rows]


def latest_game_number(database: sqlite3.Connection, board: str) -> int:
    return database.execute("SELECT max(game) FROM entries WHERE board = ?", (board,)).fetchone()[0] or 0


def last_in_hall(database: sqlite3.Connection, kind: str) -> Entry | None:
    row = database.execute(
        f"SELECT {COLUMNS} FROM entries WHERE {IN_HALL} AND kind = ? ORDER BY seq DESC LIMIT 1", (kind,)
    ).fetchone()
    return None if row is None else Entry(*row)
