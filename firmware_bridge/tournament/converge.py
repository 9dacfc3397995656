"""Brings each board's referee into line with the plan.

Nothing here is stored. What a board lacks is worked out from the plan, the pairing's official record and the board's
own records, so the same code serves a new change, a start after a crash, a board that appears later and a station that
comes back. A board is told only so that it alerts the right game under the right names: the record does not rest on it.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from firmware_bridge.errors import InputError
from firmware_bridge.hall import BacklogError, Command, Hall, PendingError, Shown, UnknownBoardError
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Counts, Pair, Pairing, Regime, Regulate, Ruling
from firmware_bridge.model.records import InForce, Move, Paired, Ruled, State
from firmware_bridge.referee.watchdog import asks_for_a_result
from firmware_bridge.tournament.book import RecordBook
from firmware_bridge.tournament.model import RoundKey, Transfer
from firmware_bridge.tournament.official import Official
from firmware_bridge.tournament.plan import Plan, Posting

RETRY_S = 2.0


@dataclass(slots=True)
class _Sent:
    """What a board was last told. It counts above the board's records, which lag while a command is pending."""

    regime: Regime | None = None
    pair: Pair | None = None
    game: str = ""
    """The game that was on the board when `pair` was sent."""
    transfer: str | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Keeps the board's commands in order."""


@dataclass(slots=True)
class Delivery:
    pending: set[str] = field(default_factory=set)
    refused: list[Ruled] = field(default_factory=list)


class Converger:
    def __init__(self, hall: Hall, plan: Plan, book: RecordBook) -> None:
        self._hall = hall
        self._book = book
        self._plan = plan
        self._sent: dict[str, _Sent] = {}
        self._stirred: set[str] = set()
        self._postponed: set[str] = set()
        self._wake = asyncio.Event()

    def notice(self, batch: Sequence[Shown]) -> None:
        for shown in batch:
            record = shown.record
            telling = type(record) in (State, InForce, Paired, Ruled) or (type(record) is Move and record.ply == 1)
            if telling and record.board in self._plan.managed:
                self._stirred.add(record.board)
                self._wake.set()

    async def follow(self) -> None:
        """Look at every board, and from then on at each one whose records may have put it out of line."""
        self._stirred.update(self._plan.managed)
        while True:
            self._wake.clear()
            boards, self._stirred = self._stirred, set()
            try:
                await self.settle(boards)
            except InputError:  # the journal cannot be read just now, which the hall's troubles say
                self._try_again(boards)
            await self._wake.wait()

    def _try_again(self, boards: Iterable[str]) -> None:
        if not self._postponed:
            asyncio.get_running_loop().call_later(RETRY_S, self._stir_postponed)
        self._postponed.update(boards)

    def _stir_postponed(self) -> None:
        self._stirred |= self._postponed
        self._postponed = set()
        self._wake.set()

    async def settle(self, boards: Iterable[str]) -> Delivery:
        """Submit all that these boards lack at once, so that it shares commits."""
        ledgers, delivery = self._hall.boards, Delivery()
        names = [name for name in boards if name in ledgers]
        records = await self._book.records(lambda: (each.pairing.id for each in self._plan.postings_on(names)))
        lacking = {name: self._lacking(ledgers[name], records) for name in names}
        await asyncio.gather(*(self._submit(name, each, delivery) for name, each in lacking.items() if each))
        return delivery

    async def _submit(self, board: str, commands: list[Command], delivery: Delivery) -> None:
        async with self._sent[board].turn:
            for command in commands:
                try:
                    records = await self._hall.submit(board, command)
                except PendingError:  # the hall still delivers it
                    delivery.pending.add(board)
                except BacklogError:  # what the board lacks by then is sent, and not all that it was to have meanwhile
                    sent = self._sent[board]
                    sent.regime = sent.transfer = sent.pair = None
                    self._try_again([board])
                    delivery.pending.add(board)
                    return
                except UnknownBoardError:  # its station has been taken off the hub
                    return
                else:
                    if refused := [each for each in records if isinstance(each, Ruled) and each.refusal]:
                        delivery.refused += refused
                        return

    def _lacking(self, board: BoardLedger, records: dict[str, Official]) -> list[Command]:
        sent = self._sent.setdefault(board.name, _Sent())
        commands: list[Command] = []
        regime = self._plan.regime(board.name)
        if regime != (sent.regime or (board.in_force.regime if board.in_force else Regime())):
            sent.regime = regime
            commands.append(Regulate(0, regime))
        held = sent.pair.pairing if sent.pair else board.paired.pairing if board.paired else None
        pair = None
        if (posting := self._plan.postings.get(board.name)) is None:
            if held is not None and self._must_give_up(board, held):
                earlier = board.game.pairing if board.paired and board.paired.status == "next" else None
                pair = Pair(0, earlier)  # freeing the board would strip that game of its names
        elif (transfer := posting.seat.transfer) is None or _has_arrived(transfer, records[posting.pairing.id]):
            pair = self._seat(board, posting, records[posting.pairing.id], held)
        elif sent.transfer != transfer.id:
            sent.transfer = transfer.id
            commands.append(_entry_for(transfer, board.name))
            sent.pair, pair = None, Pair(0, posting.pairing, adopt=True)
        if pair is None:
            sent.game = ""  # if the board falls out of line again, it is told again
        elif (pair, board.game.id) != (sent.pair, sent.game):
            sent.pair, sent.game = pair, board.game.id
            commands.append(pair)
        return commands

    def _seat(self, board: BoardLedger, posting: Posting, record: Official, held: Pairing | None) -> Pair | None:
        game, paired, pairing = board.game, board.paired, posting.pairing
        if paired is not None and paired.pairing is not None and paired.game != game.id:
            return None  # a game has begun, and the record that says whose it is has yet to come
        counted = [each.id for each in record.counted]
        played = record.game.id if record.game else None
        is_on_board = game.id in counted[counted.index(played) if played else 0 :]
        claim: Counts | None = "no-claim" if is_on_board else None
        if not is_on_board and record.is_blank and self._may_take(board, posting):
            claim = "if-first"
        if claim is not None and (game.pairing is None or game.pairing.id != pairing.id):
            return Pair(0, pairing, adopt=True, counts=claim)
        played_in = None if is_on_board else played
        told = held == pairing and paired is not None and paired.played_in == played_in
        has_result = None if played_in is None else record.outcome is not None
        if game.analysis and has_result == asks_for_a_result(game):  # it asks needlessly, or should and does not
            told = False
        return None if told else Pair(0, pairing, played_in=played_in, has_result=has_result)

    def _may_take(self, board: BoardLedger, posting: Posting) -> bool:
        """Whether the game on the board is that of a pairing which has none, though the referee did not think so."""
        game, pairing = board.game, posting.pairing
        if game.start is None or any(each.action == "adopt-game" for each in self._plan.entries_of(game.id)):
            return False
        if posting.seat.game == game.id:
            return True
        if game.pairing is not None and RoundKey.of(game.pairing) == RoundKey.of(pairing):
            return False
        return game.moves[0].at >= posting.since if game.moves else game.analysis and game.outcome is None

    def _must_give_up(self, board: BoardLedger, held: Pairing) -> bool:
        """A pairing that went elsewhere, or was never played. A game of an earlier round keeps its names."""
        if self._plan.is_live(held) or board.paired is None:
            return True
        return board.paired.status == "next" or (board.paired.status == "playing" and not board.game.moves)


def _entry_for(transfer: Transfer, spare: str) -> Ruling:
    note, fen, moves = f"{transfer.source} → {spare}", transfer.fen, transfer.moves
    return Ruling(
        0, transfer.id, "correct-moves", transfer.arbiter, note, fen=fen, moves=moves, guessed=transfer.guessed
    )


def _has_arrived(transfer: Transfer, record: Official) -> bool:
    return any(transfer.id in game.rulings for game in record.counted)
