"""Brings each board's referee into line with the plan.

Nothing here is stored. What a board lacks is worked out from the plan and the board's own records, so the same code
serves a new change, a start after a crash, a board that appears later and a station that comes back.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from firmware_bridge.hall import BacklogError, Command, Hall, PendingError, Shown, UnknownBoardError
from firmware_bridge.model.inputs import Pair, Pairing, Regime, Regulate, Ruling
from firmware_bridge.model.ledger import BoardLedger
from firmware_bridge.model.records import InForce, Move, Paired, Ruled, State
from firmware_bridge.tournament.plan import Plan, Posting


@dataclass(slots=True)
class _Sent:
    """What a board was last told. It counts above the board's records, which lag while a command is pending."""

    regime: Regime | None = None
    pair: Pair | None = None
    adopted: str | None = None
    transfer: str | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Keeps the board's commands in order."""


@dataclass(slots=True)
class Outcome:
    pending: set[str] = field(default_factory=set)
    refused: list[Ruled] = field(default_factory=list)


class Converger:
    def __init__(self, hall: Hall, plan: Plan) -> None:
        self._hall = hall
        self._plan = plan
        self._sent: dict[str, _Sent] = {}
        self._stirred: set[str] = set()
        self._wake = asyncio.Event()

    def notice(self, batch: Sequence[Shown]) -> None:
        for shown in batch:
            record = shown.record
            telling = type(record) in (State, InForce, Paired) or (type(record) is Move and record.ply == 1)
            if telling and record.board in self._plan.managed:
                self._stirred.add(record.board)
                self._wake.set()

    async def follow(self) -> None:
        """Look at every board, and from then on at each one whose records may have put it out of line."""
        self._stirred.update(self._plan.managed)
        while True:
            self._wake.clear()
            boards, self._stirred = self._stirred, set()
            await self.settle(boards)
            await self._wake.wait()

    async def settle(self, boards: Iterable[str]) -> Outcome:
        """Submit all that these boards lack at once, so that it shares commits."""
        ledgers, outcome = self._hall.boards, Outcome()
        lacking = {name: self._lacking(ledgers[name]) for name in boards if name in ledgers}
        await asyncio.gather(*(self._submit(name, each, outcome) for name, each in lacking.items() if each))
        return outcome

    async def _submit(self, board: str, commands: list[Command], outcome: Outcome) -> None:
        async with self._sent[board].turn:
            for command in commands:
                try:
                    records = await self._hall.submit(board, command)
                except PendingError:  # the hall still delivers it
                    outcome.pending.add(board)
                except BacklogError:  # a moved game, which is tried again when any board next stirs
                    sent = self._sent[board]
                    sent.transfer = sent.pair = sent.adopted = None
                    self._stirred.add(board)
                    outcome.pending.add(board)
                    return
                except UnknownBoardError:  # its station has been taken off the hub
                    return
                else:
                    if refused := [each for each in records if isinstance(each, Ruled) and each.refusal]:
                        outcome.refused += refused
                        return

    def _lacking(self, board: BoardLedger) -> list[Command]:
        sent = self._sent.setdefault(board.name, _Sent())
        commands: list[Command] = []
        regime = self._plan.regime(board.name)
        if regime != (sent.regime or (board.in_force.regime if board.in_force else Regime())):
            sent.regime = regime
            commands.append(Regulate(0, regime))
        held = sent.pair.pairing if sent.pair else board.paired.pairing if board.paired else None
        if posting := self._plan.postings.get(board.name):
            commands += _seat(board, posting, held, sent)
        elif held is not None and self._must_give_up(board, held):
            earlier = board.game.pairing if board.paired and board.paired.status == "next" else None
            pair = Pair(0, earlier, adopt=earlier is not None)  # freeing the board would strip that game of its names
            if pair != sent.pair:
                sent.pair = pair
                commands.append(pair)
        return commands

    def _must_give_up(self, board: BoardLedger, held: Pairing) -> bool:
        """A pairing that went elsewhere, or was never played. A game of an earlier round keeps its names."""
        if self._plan.is_live(held) or board.paired is None:
            return True
        return board.paired.status == "next" or (board.paired.status == "playing" and not board.game.moves)


def _seat(board: BoardLedger, posting: Posting, held: Pairing | None, sent: _Sent) -> list[Command]:
    pairing, transfer, game = posting.pairing, posting.seat.transfer, board.game
    commands: list[Command] = []
    known = held is not None and held.id == pairing.id
    if transfer is not None and not known and sent.transfer != transfer.id:
        sent.transfer = transfer.id
        note = f"{transfer.source} → {board.name}"
        commands.append(
            Ruling(0, transfer.id, "correct-moves", transfer.arbiter, note, fen=transfer.fen, moves=transfer.moves)
        )
    adopt = bool(commands) or (sent.adopted != pairing.id + game.id and _should_adopt(board, posting))
    if adopt or held != pairing:
        sent.pair = Pair(0, pairing, adopt)
        sent.adopted = pairing.id + game.id if adopt else sent.adopted if known else None
        commands.append(sent.pair)
    return commands


def _should_adopt(board: BoardLedger, posting: Posting) -> bool:
    """Whether the game on the board is the pairing's, though the referee would not take it to be."""
    game, paired, id = board.game, board.paired, posting.pairing.id
    if game.pairing is not None and game.pairing.id == id:
        return False
    if posting.seat.game == game.id:
        return True
    played = (
        paired is not None and paired.status == "analysis" and paired.pairing is not None and paired.pairing.id == id
    )
    return not played and bool(game.moves) and game.moves[0].at >= posting.since
