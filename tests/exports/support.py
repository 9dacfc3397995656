"""Games played by hand through the real referee into a real journal, on a clock that the test moves."""

import io

import chess
import chess.pgn

from firmware_bridge.journal import Writer
from firmware_bridge.journal.clock import SystemClocks
from firmware_bridge.model.inputs import Configure, Pair, Pairing, Player, Ruling
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, Position, SquareChanged

NEW_YEAR_NOON_MS = 1_767_268_800_000  # 2026-01-01 12:00 UTC


class StillMachine(SystemClocks):
    def __init__(self):
        self.boot, self.id = "boot", "machine"
        self.elapsed_ms = 0
        self.jump_ms = 0

    def uptime_ms(self):
        return self.elapsed_ms

    def utc_ms(self):
        return NEW_YEAR_NOON_MS + self.elapsed_ms + self.jump_ms


class Room:
    """Some boards and their journal."""

    def __init__(self, data):
        self.data = data
        self.machine = StillMachine()
        self.writer = Writer(data, machine=self.machine)
        self.tables = []
        self.listeners = []
        self._open = True

    def table(self, name="1", fen=None, settings=None, placement=START):
        self.tables.append(Table(self, name, fen, settings or Settings(), placement))
        return self.tables[-1]

    def now_ms(self):
        return self.writer.clock.now_ms()

    def now_s(self):
        return self.now_ms() / 1000

    def wait(self, seconds):
        self.machine.elapsed_ms += round(seconds * 1000)
        for table in self.tables:
            self.record(table.name, [], table.referee.advance(self.now_ms()))

    def record(self, board, inputs, records):
        self.writer.append(board, [*inputs, *records])
        for listener in self.listeners:
            listener(records)

    def flush(self):
        assert self.writer.flush(60)

    def close(self):
        if self._open:
            self._open = False
            self.writer.close()
        return self.data


class Hands:
    """Moves pieces, given `send(input_type, *fields)` and `wait(seconds)`."""

    def set_up(self, fen=chess.STARTING_FEN, chess960=False):
        self.board = chess.Board(fen, chess960=chess960)
        self.left_ms = [300_000, 300_000]

    def put(self, square, piece, then=0.4):
        self.send(SquareChanged, chess.parse_square(square), piece)
        self.wait(then)

    def lift(self, square, then=0.4):
        self.put(square, None, then)

    def touch(self, square, seconds=2.1):
        piece = self.board.piece_at(chess.parse_square(square)).symbol()
        self.lift(square, seconds)
        self.put(square, piece)

    def press(self, color):
        self.left_ms[color == chess.BLACK] -= 7000
        self.send(ClockPressed, "left" if color == chess.WHITE else "right", tuple(self.left_ms))
        self.wait(0.8)

    def start_clock(self):
        self.send(ClockStarted, "left" if self.board.turn else "right", tuple(self.left_ms))
        self.wait(1.2)

    def play(self, moves, press=True):
        """SAN. A move takes 0.8 s and its press 0.8 s more."""
        for san in moves.split():
            self.make(self.board.parse_san(san), press)

    def make(self, move, press=True):
        mover, before = self.board.turn, self.board.piece_map()
        self.board.push(move)
        after = self.board.piece_map()
        for square in sorted(before.keys() - after.keys(), key=lambda square: square != move.from_square):
            self.lift(chess.square_name(square))
        for square in sorted((each for each in after if after[each] != before.get(each)), key=move.to_square.__ne__):
            self.put(chess.square_name(square), after[square].symbol())
        if press:
            self.press(mover)

    def signal(self, white, black):
        """Set the kings on these squares."""
        for color, square in ((chess.WHITE, white), (chess.BLACK, black)):
            self.lift(chess.square_name(self.board.king(color)))
            self.put(square, "K" if color else "k")
        self.wait(7)

    def begin_again(self):
        self.send(Position, START)
        self.wait(5)
        self.set_up()


class Table(Hands):
    def __init__(self, room, name, fen, settings, placement):
        self.room, self.name = room, name
        self.referee = Referee(name, settings, fen)
        self.set_up(fen or chess.STARTING_FEN, settings.chess960)
        self._rulings = 0
        self.send(Configure, settings, "0.1.0")
        if fen is None:
            self.send(Position, placement)
        self.wait(1)

    @property
    def game(self):
        return self.referee.ledger.game

    def wait(self, seconds):
        self.room.wait(seconds)

    def send(self, kind, *fields, **named):
        item = kind(self.room.now_ms(), *fields, **named)
        records = self.referee.feed(item)
        self.room.record(self.name, [item], records)
        return records

    def pair(self, pairing, adopt=False):
        self.send(Pair, pairing, adopt)

    def rule(self, action, **named):
        self._rulings += 1
        id = f"r{self._rulings}"
        self.send(Ruling, id, action, **{"arbiter": "Arbiter A"} | named)
        self.wait(1)
        return id

    def move_game_to(self, spare):
        held = self.game.pairing
        spare.rule("correct-moves", fen=self.game.start.fen, moves=tuple(move.uci for move in self.game.moves))
        spare.pair(held, adopt=True)
        self.pair(None)
        spare.board, spare.left_ms = self.board, self.left_ms
        spare.send(Position, self.board.board_fen())
        spare.wait(2)

    def last_alert(self):
        return list(self.game.alerted)[-1]


def pairing(table="1", round="1", section="Open", white=None, black=None, **named):
    players = Player(white or f"White {table}"), Player(black or f"Black {table}")
    return Pairing(f"{section}-{round}-{table}", section, round, table, *players, **{"event": "Club Open"} | named)


def read_games(text):
    stream = io.StringIO(text if isinstance(text, str) else text.decode())
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert [game.errors for game in games] == [[]] * len(games)
    return games


def sans(game):
    return " ".join(node.san() for node in game.mainline())
