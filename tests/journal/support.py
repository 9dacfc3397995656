"""Small journals to read and to spoil."""

import sqlite3
from contextlib import closing, contextmanager

import chess

from firmware_bridge.journal import Raw, Reader, Writer
from firmware_bridge.journal.clock import SystemClocks
from firmware_bridge.journal.entries import COLUMNS, NO_HASH, RAW, Entry
from firmware_bridge.journal.folder import JOURNAL
from firmware_bridge.model.records import Game, Move, Result, Ruled, Touch
from firmware_bridge_drivers.readings import SquareChanged

OPEN_GAME = ["e2e4", "e7e5", "g1f3", "b8c6"]
DUTCH = ["d2d4", "f7f5", "c2c4", "h7h6"]
NOON_MS = 1_800_000_000_000


class SetMachine(SystemClocks):
    def __init__(self, uptime_ms, utc_ms, boot="first", id="laptop"):
        self.boot, self.id = boot, id
        self.times = (uptime_ms, utc_ms)

    def uptime_ms(self):
        return self.times[0]

    def utc_ms(self):
        return self.times[1]

    def pass_time(self, ms, jump_ms=0):
        self.times = (self.times[0] + ms, self.times[1] + ms + jump_ms)


def game(board, number, t_ms=0):
    id = f"{board}.g{number}"
    return Game(board, t_ms / 1000, id, id, chess.STARTING_FEN, number)


def ply(board, number, index, uci, t_ms=0):
    """What one move leaves in a journal."""
    id, t = f"{board}.g{number}", t_ms / 1000
    return [
        Raw(t_ms, b"\x8e\x00\x05\xff" + bytes([index % 256])),
        SquareChanged(t_ms, chess.parse_square(uci[:2]), None),
        Touch(board, t, id, "lift", uci[:2], "P", t),
        Move(board, t, id, index, uci, True, uci[2:], "white" if index % 2 else "black", chess.STARTING_FEN, t),
    ]


def play(writer, board, number, moves):
    writer.append(board, [game(board, number, writer.clock.now_ms())])
    assert writer.flush(60)
    for index, uci in enumerate(moves, start=1):
        writer.append(board, ply(board, number, index, uci, writer.clock.now_ms()))


def write_story(folder):
    """Board 1 plays two games and the first gets a late result; board 2 plays one and gets a ruling."""
    with Writer(folder) as writer:
        writer.remember("device", "serial 10001", "1")
        play(writer, "1", 1, OPEN_GAME)
        play(writer, "2", 1, DUTCH)
        writer.append("2", [Ruled("2", writer.clock.now_ms() / 1000, "2.g1", "r1", "warning", "Arbiter A", "noise")])
        play(writer, "1", 2, DUTCH)
        writer.append("1", [Result("1", writer.clock.now_ms() / 1000, "1.g1", "1-0", "arbiter")])
    return folder


def entries(folder):
    with Reader(folder) as reader:
        return list(reader.all())


def find(folder, board, kind, nth=0):
    return [entry for entry in entries(folder) if (entry.board, entry.kind) == (board, kind)][nth]


@contextmanager
def unguarded(folder):
    with closing(sqlite3.connect(folder / JOURNAL)) as database, database:
        database.executescript("DROP TRIGGER IF EXISTS no_update; DROP TRIGGER IF EXISTS no_delete")
        yield database


def rechained(rows):
    """As a careful forger would leave them: numbered without holes, and every hash right."""
    heads = {}
    for id, row in enumerate(rows, start=1):
        seq, previous = heads.get(row.board, (0, NO_HASH))
        row = row._replace(id=id, seq=seq + 1)
        row = row._replace(hash=row.hash_after(previous))
        heads[row.board] = (row.seq, row.hash)
        yield row


def rewrite(folder, change):
    """Replace the rows with `change(rows)`, chained again."""
    with unguarded(folder) as database:
        rows = change([Entry(*row) for row in database.execute(f"SELECT {COLUMNS} FROM entries ORDER BY id")])
        database.execute("DELETE FROM entries")
        database.executemany(
            "INSERT INTO entries VALUES (?,?,?,?,?,?,?,?,?)",
            [row if row.kind == RAW else row._replace(body=row.body.decode()) for row in rechained(rows)],
        )
