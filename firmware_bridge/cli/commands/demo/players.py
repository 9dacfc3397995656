"""Two players at an emulated board. They slip now and then, and they do as the arbiter rules."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass

import chess
import chess.pgn

from firmware_bridge.cli.commands.demo.repertoire import GAMES, played
from firmware_bridge.hall import Hall
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.simulation import perform
from firmware_bridge.simulation.offences import OffenceName
from firmware_bridge.simulation.style import STEADY, Style
from firmware_bridge_drivers.driver import SOLE
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, ClockStopped, Position, Reading, SquareChanged
from firmware_bridge_drivers.transports.emulator_host import ServedEmulator

_HANDS = Style(noise=0, pace=STEADY, clock="none", adjust=False)
_SLIPS: tuple[OffenceName, ...] = ("own piece", "own piece", "enemy piece", "one of each", "released", "taken home")
_SLIP_CHANCE = 0.04
"""About two alerts a minute in the demo's hall."""
_THINK_S = (3.0, 8.0)
_AFTER_SLIP_S = 30
"""Time for a visitor to rule while the claim is still open."""
_BETWEEN_GAMES_S = 20
_TIME_CONTROL_MS = 25 * 60_000
_OUT_OF_BOOK_PLIES = 30
_GLANCE_S = 0.05


@dataclass(frozen=True)
class ScriptedOpening:
    """A table's first moves, spelt out so that its first offence comes at a known time.

    Words of `hands`: a number waits that many seconds, `e2-` lifts, `e4P` sets down, `|` presses the clock. They leave
    the first `plies` of `game` played; or, with `put_right`, a wrong move after them, which is later taken back.
    """

    game: str
    hands: str = ""
    plies: int = 0
    put_right: bool = False


class DemoTable:
    def __init__(
        self, name: str, driver: str, port: ServedEmulator, opening: ScriptedOpening, device: str = SOLE
    ) -> None:
        self.name = name
        """The name that `run` will give its board."""
        self.driver = driver
        self.port = port
        self._opening = opening
        self._device = device
        self._dice = random.Random(name)
        self._board = chess.Board()

    async def play(self, hall: Hall) -> None:
        """Game after game, until cancelled. At a paired table, one game a round."""
        ledger = await self._sit_down(hall)
        opening = self._opening
        while True:
            self._board.reset()
            self._act(ClockStarted(0, "white", (_TIME_CONTROL_MS, _TIME_CONTROL_MS)))
            await self._play_game(opening, ledger)
            played_for = _pairing_id(ledger)
            self._act(ClockStopped(0))
            await asyncio.sleep(_BETWEEN_GAMES_S)
            self._act(Position(0, "8/8/8/8/8/8/8/8"))
            await asyncio.sleep(2)
            self._act(Position(0, START))
            while played_for is not None and played_for == _pairing_id(ledger):
                await asyncio.sleep(10 * _GLANCE_S)
            await asyncio.sleep(5)
            opening = ScriptedOpening(self._dice.choice(GAMES))

    async def _sit_down(self, hall: Hall) -> BoardLedger:
        while not (self.name in hall.boards and hall.boards[self.name].game.start):
            await asyncio.sleep(_GLANCE_S)
        return hall.boards[self.name]

    async def _play_game(self, opening: ScriptedOpening, ledger: BoardLedger) -> None:
        board, book = self._board, played(opening.game).move_stack
        await self._mime(opening.hands)
        for move in book[: opening.plies]:
            board.push(move)
        slipped, misplaced, left = bool(opening.hands), opening.put_right, _OUT_OF_BOOK_PLIES
        while left:
            if await self._think(_AFTER_SLIP_S if slipped else self._dice.uniform(*_THINK_S), ledger):
                book = []
            elif misplaced:
                self._act(Position(0, board.board_fen()))
                await asyncio.sleep(2)
            if board.is_game_over() or (ledger.state is not None and ledger.state.phase == "finished"):
                return
            duty = ledger.game.duty
            left -= board.ply() >= len(book)
            move = self._choose(book, duty.permitted if duty and duty.ply == board.ply() + 1 else ())
            book = book if book[board.ply() : board.ply() + 1] == [move] else []
            may_slip = not (slipped or misplaced) and self._dice.random() < _SLIP_CHANCE
            slipped, misplaced = await self._move(move, self._dice.choice(_SLIPS) if may_slip else None), False

    def _choose(self, book: Sequence[chess.Move], permitted: Sequence[str]) -> chess.Move:
        board = self._board
        moves = [move for move in board.legal_moves if move.uci() in permitted] or list(board.legal_moves)
        if board.ply() < len(book) and book[board.ply()] in moves:
            return book[board.ply()]
        return max(moves, key=lambda move: self._dice.random() + board.is_capture(move))

    async def _think(self, seconds: float, ledger: BoardLedger) -> bool:
        """Wait out the time and any pause. True if an upheld claim had the position put back."""
        loop = asyncio.get_running_loop()
        until = loop.time() + seconds
        while (state := ledger.state) is not None and (loop.time() < until or state.paused_by == "arbiter"):
            if state.phase == "restoring" and state.target and ledger.game.fen:
                await asyncio.sleep(3)
                self._board.set_fen(ledger.game.fen)
                self._act(Position(0, state.target))
                self._act(ClockStarted(0, "white" if self._board.turn else "black"))
                await asyncio.sleep(5)
                return True
            await asyncio.sleep(10 * _GLANCE_S)
        return False

    async def _move(self, move: chess.Move, slip: OffenceName | None) -> bool:
        """True if the slip could be made in this position."""
        game = chess.pgn.Game()
        game.setup(self._board.fen())
        game.add_variation(move)
        performance = perform(game, self._dice.getrandbits(32), _HANDS, {1: slip} if slip else None)
        t_ms = performance.readings[0].t_ms
        for reading in performance.readings:
            await asyncio.sleep((reading.t_ms - t_ms) / 1000)
            t_ms = reading.t_ms
            self._act(reading)
        await asyncio.sleep(0.4)
        self._act(ClockPressed(0, "white" if self._board.turn else "black"))
        self._board.push(move)
        return bool(performance.offences)

    async def _mime(self, hands: str) -> None:
        white = True
        for word in hands.split():
            if word == "|":
                self._act(ClockPressed(0, "white" if white else "black"))
                white = not white
            elif word[0].isdigit():
                await asyncio.sleep(float(word))
            else:
                self._act(SquareChanged(0, chess.parse_square(word[:2]), None if word[2] == "-" else word[2]))

    def _act(self, action: Reading) -> None:
        self.port.act(action, self._device)


def _pairing_id(ledger: BoardLedger) -> str | None:
    return ledger.paired.pairing.id if ledger.paired and ledger.paired.pairing else None
