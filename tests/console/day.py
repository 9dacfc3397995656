"""A tournament day at random, as players and two hurried arbiters make it, with what each table's record should say.

Every step changes only the tables that it names. After each, the Round page, the PGN and the feed must show just that.
"""

import asyncio
import itertools
from dataclasses import dataclass, field

import chess

from firmware_bridge import exports
from firmware_bridge.feeds.broadcast import Broadcast
from firmware_bridge.journal import Reader
from tests.exports.support import read_games

SECTION = "Open"
ROUNDS = 3
TABLES = ("1", "2", "3", "4")
"""The last has no board. The fourth board is a spare."""
RESULTS = [("1-0", None), ("0-1", "time-forfeit"), ("1/2-1/2", None), ("1-0", "forfeit"), ("0-0", "forfeit")]
RESULTS += [("1/2-0", None)]
_HOME = chess.Board()


class NotNowError(Exception):
    """The day is in no state for that step."""


@dataclass
class Expected:
    names: list[str]
    moves: list[str] = field(default_factory=list)
    results: list[tuple[str, str, str | None]] = field(default_factory=list)
    """The standing entries: id, score and termination."""

    def shown(self):
        return *self.names, self.moves, *(self.results[-1][1:] if self.results else ("*", None))


class Day:
    """`venue` has `hall`, `arbiters`, `name(board)`, `settle()` and `restart()`. Boards go by the floor's names."""

    def __init__(self, random, floor, venue):
        self.random, self.floor, self.venue = random, floor, venue
        self.log = [["open"]]
        self.files = {}
        self.tables = {}
        """By round and table."""
        self.live = 1
        self.stands_on = {"1": "1", "2": "2", "3": "3"}
        """By table, its board."""
        self.seats = dict(self.stands_on)
        self.playing = {}
        """By board with moves on it, the round and table that they count for, or None."""
        self.played_on_regardless = set()
        """Forfeited tables on whose board somebody has since made moves."""
        self.played_over = set()
        """Boards on which a new game was begun while their table's had no result."""
        self._ids = (f"e{number}" for number in itertools.count())

    async def run(self, steps):
        await self._open()
        steps_by_weight = {
            self.play: 8, self.set_up: 3, self.gap: 1, self.restart: 1, self.enter_result: 4, self.race: 1,
            self.withdraw_result: 2, self.import_again: 2, self.swap_colors: 1, self.swap_tables: 1,
            self.change_board: 1, self.correct: 2, self.enter_and_withdraw: 2, self.start_by_mistake: 1,
            self.next_round: 1, self.uphold_and_withdraw: 1,
        }  # fmt: skip
        with Reader(self.venue.hall.data) as reader:
            self.feed = Broadcast(reader, 0, lambda: self.floor.clocks.now_ms / 1000)
            while len(self.log) < steps:
                (step,) = self.random.choices(list(steps_by_weight), list(steps_by_weight.values()))
                self.log.append([step.__name__])
                try:
                    await step()
                except NotNowError:
                    self.log.pop()
                else:
                    print(*self.log[-1])  # a failure shows the day so far
                    await self.check()
        await self.check_game_pages_and_reports()

    async def _open(self):
        await self.send("PUT", "sections")
        await self.send("PUT", "tables", tables={table: self.venue.name(table) for table in self.stands_on})
        for round in range(1, ROUNDS + 1):
            for table in TABLES:
                self.files[round, table] = [f"{side} of {round}.{table}" for side in ("First", "Second")]
                self.tables[round, table] = Expected(list(self.files[round, table]))
            await self._import(round)
        await self.send("POST", "rounds", round="1")

    # Players

    async def play(self, board=None, plies=None):
        board = board or self.pick(self.floor.hands)
        hands = self.floor.hands[board]
        if board not in self.playing:
            key = self._seated_at(board)
            unplayed = key is not None and not self.tables[key].moves and not self.tables[key].results
            self.playing[board] = key if unplayed else None
            if key is not None and not unplayed and not self.tables[key].results:
                self.played_over.add(board)
            if key is not None and not unplayed and not self.tables[key].moves:
                self.played_on_regardless.add(key)
        key = self.playing[board]
        if key is not None and self.tables[key].results:
            raise NotNowError
        for _ in range(plies or (self.random.randint(1, 3) if hands.position.move_stack else 6)):
            move = self._some_move(hands.position)
            self.note(board, key, move.uci())
            await hands.play(hands.position.san(move))
            if key is not None:
                self.tables[key].moves.append(move.uci())

    def _some_move(self, position):
        """No mate, no king in the centre and no piece going home, all of which would mean something more."""

        def is_plain(move):
            piece = position.piece_at(move.from_square)
            return piece != _HOME.piece_at(move.to_square) and piece.piece_type != chess.KING

        moves = [each for each in position.legal_moves if is_plain(each) and not position.gives_check(each)]
        return self.random.choice([each for each in moves if not each.promotion])

    async def set_up(self, board=None):
        board = board or self.pick(self.playing)
        self.playing.pop(board, None)
        self.played_over.discard(board)
        await self.floor.hands[board].set_up()
        await self.floor.wait(20)

    async def gap(self):
        """Every move played is in the record, or an arbiter is asked for it. He then enters the scoresheet."""
        board = self.pick(self._under_way())
        self.floor.cables[board].unplug()
        await self.floor.wait(5)
        await self.play(board, self.random.choice([1, 2, 4, 8]))
        self.floor.cables[board].plug()
        await self.floor.connected(board)
        await self.play(board, 8)
        await self.floor.wait(20)
        await self.venue.settle()
        game, played = self.venue.hall.boards[self.venue.name(board)].game, self.tables[self.playing[board]].moves
        if [each.uci for each in game.moves] != played:
            guessed = all(each.inferred for each, uci in zip(game.moves, played, strict=False) if each.uci != uci)
            asked = game.open_alerts() or game.open_questions()
            assert asked or (guessed and len(game.moves) == len(played))
            await self.rule(board, "correct-moves", ply=1, moves=played)

    async def restart(self):
        await self.venue.restart()

    # Arbiters

    async def enter_result(self):
        key = self.pick(each for each in self.tables if each[0] <= self.live)
        id, (score, termination) = next(self._ids), self.random.choice(RESULTS)
        board = self.seats.get(key[1]) if key[0] == self.live else None
        if board and self._is_only_on(key, board) and self.random.random() < 0.5:
            await self.rule(board, "result", id=id, score=score, termination=termination)
        else:
            await self.enter(key, "result", id=id, score=score, termination=termination)
        self.tables[key].results.append((id, score, termination))

    def _is_only_on(self, key, board):
        """Whether an arbiter who stands at the board would take its game for that table's."""
        ledger = self.venue.hall.boards[self.venue.name(board)]
        played_in = ledger.paired.played_in or ledger.game.id
        return ledger.paired.status != "next" and played_in.startswith(f"{ledger.name}.g")

    async def race(self):
        """Two arbiters enter different results from the same view. One is told that he came second."""
        key = self.pick(each for each in self.tables if each[0] <= self.live)
        seen = self._address(key) | {"revision": (await self.row(key))["revision"]}
        entries = [seen | {"id": next(self._ids), "score": score} for score in ("1-0", "0-1")]
        answers = await asyncio.gather(
            *(each.send("POST", "results", entry) for each, entry in zip(self.venue.arbiters, entries, strict=True))
        )
        assert sorted(status for status, _ in answers) == [200, 409], answers
        first = entries[answers[0][0] != 200]
        self.note(key, first["id"])
        self.tables[key].results.append((first["id"], first["score"], None))

    async def withdraw_result(self):
        # What has been played since a forfeit would become the game, and then need not be any that is known here.
        keys = [key for key, each in self.tables.items() if each.results and key not in self.played_on_regardless]
        results = self.tables[key := self.pick(keys)].results
        await self.enter(key, "withdraw", corrects=results.pop(self.random.randrange(len(results)))[0])

    async def import_again(self):
        key = self.pick(self.tables)
        side = self.random.randrange(2)
        old, names = self.files[key][side], self.tables[key].names
        self.files[key][side] = names[names.index(old)] = old + "x"
        self.note(key)
        await self._import(key[0])

    async def swap_colors(self):
        await self.enter(key := self.pick(each for each in self.tables if each[0] <= self.live), "swap-colors")
        self.tables[key].names.reverse()

    async def swap_tables(self):
        one, other = ((self.live, table) for table in self.random.sample(sorted(self.seats), 2))
        if self.tables[one].results or self.tables[other].results or None in map(self._plays_for, (one, other)):
            raise NotNowError
        await self.enter(one, "swap-tables", to=other[1])
        self.tables[one].moves, self.tables[other].moves = self.tables[other].moves, self.tables[one].moves
        self.seats[one[1]], self.seats[other[1]] = self.seats[other[1]], self.seats[one[1]]
        self.playing = {board: {one: other, other: one}.get(key, key) for board, key in self.playing.items()}

    def _plays_for(self, key):
        """None if the table's board has other moves on it than those of this round."""
        held = self.playing.get(self.seats[key[1]], key)
        return held if held == key else None

    async def change_board(self):
        """In mid-game, by either of the two ways. The players copy the position by hand."""
        boards = [each for each in self._under_way() if self.playing[each][0] == self.live]
        (spare,) = self.floor.hands.keys() - self.seats.values()
        if not boards or self.seats != self.stands_on or self.playing.get(spare):
            raise NotNowError
        key = self.playing[board := self.pick(boards)]
        if self.random.random() < 0.5:
            await self.enter(key, "move-game", to=self.venue.name(spare))
        else:
            await self.send("PUT", "tables", tables={key[1]: self.venue.name(spare)})
        await self.floor.hands[spare].set_up(self.floor.hands[board].position)
        self.seats[key[1]] = self.stands_on[key[1]] = spare
        self.playing[spare] = key
        await self.set_up(board)

    async def correct(self):
        """The last move of a game that has left its board is mended from the scoresheet, and perhaps mended back."""
        keys = [key for key, each in self.tables.items() if each.moves and key not in self.playing.values()]
        moves = self.tables[key := self.pick(keys)].moves
        position, id, game = chess.Board(), next(self._ids), (await self.row(key))["game"]
        for uci in moves[:-1]:
            position.push_uci(uci)
        was, moves[-1] = moves[-1], self._some_move(position).uci()
        at = {"board": game["board"], "game": game["game"]}
        await self._ruling(at | {"action": "correct-moves", "id": id, "ply": len(moves), "moves": moves[-1:]})
        if self.random.random() < 0.5:
            await self.check()
            await self._ruling(at | {"action": "withdraw", "id": next(self._ids), "corrects": id})
            moves[-1] = was

    async def enter_and_withdraw(self):
        key, id = (self.live, self.pick(self.seats)), next(self._ids)
        other = self.pick(self.seats.keys() - {key[1]})
        entries = [
            {"action": "result", "score": "0-1"},
            {"action": "swap-colors"},
            {"action": "swap-tables", "to": other},
            {"action": "edit-name", "player": "black", "name": "Somebody Else"},
            {"action": "add-game"},
        ]
        entries += [
            {"action": "adopt-game", "game": each["game"]}
            for each in (await self.row(key))["other_games"]
            if self._is_casual(each["game"])
        ]
        await self.enter(key, id=id, **self.random.choice(entries))
        await self.enter(key, "withdraw", corrects=id)

    def _is_casual(self, game):
        return all(each.game.id != game or each.game.analysis for each in self.venue.hall.boards.values())

    async def uphold_and_withdraw(self):
        """A claim on the last move is upheld, and a colleague takes that back before any piece is touched."""
        board, id = self.pick(self._under_way()), next(self._ids)
        await self.rule(board, "uphold", id=id, ply=len(self.tables[self.playing[board]].moves))
        await self.rule(board, "withdraw", corrects=id)

    async def start_by_mistake(self):
        other = self.pick(set(range(1, ROUNDS + 1)) - {self.live})
        for round in (other, self.live):
            await self.send("POST", "rounds", round=str(round))

    async def next_round(self):
        if self.live == ROUNDS:
            raise NotNowError
        self.live += 1
        self.seats = dict(self.stands_on)
        await self.send("POST", "rounds", round=str(self.live))

    # The invariants

    async def check(self):
        await self.floor.wait(6)
        await self.venue.settle()
        self.feed.update()
        for round in range(1, self.live + 1):
            expected = [self.tables[round, table].shown() for table in TABLES]
            exported = await asyncio.to_thread(exports.round_pgn, self.venue.hall.data, str(round), SECTION)
            assert list(map(_from_pgn, read_games(exported))) == expected
            assert self.feed.content(f"open/round-{round}").decode() == exported
            rows = (await self.arbiter.get("round", section=SECTION, round=str(round)))["tables"]
            counted = [(white, black, len(moves), *result) for white, black, moves, *result in expected]
            assert list(map(_from_row, rows)) == counted
        for board, key in self.playing.items():
            seated = self.tables.get(self._seated_at(board))
            if key is None and seated and seated.moves and not seated.results and board in self.played_over:
                game = self.venue.hall.boards[self.venue.name(board)].game
                assert game.open_alerts() or game.open_questions(), "a table with no result is played on unrecorded"
            if key is not None and key[0] == self.live and not self.tables[key].results:
                pairing = self.venue.hall.boards[self.venue.name(board)].game.pairing
                table = next(table for table, its in self.stands_on.items() if its == board)
                assert [pairing.white.name, pairing.table] == [self.tables[key].names[0], table]

    async def check_game_pages_and_reports(self):
        for key, expected in self.tables.items():
            if expected.moves:
                game = (await self.row(key))["game"]
                page = await self.arbiter.get("game", board=game["board"], game=game["game"])
                assert _from_row(page | {"game": {"plies": len(page["moves"])}})[:4] == (
                    *expected.names,
                    len(expected.moves),
                    expected.shown()[3],
                )
                report = await asyncio.to_thread(exports.build_report, self.venue.hall.data, game["game"])
                assert all(name in report.html for name in expected.names)

    # Helpers

    @property
    def arbiter(self):
        return self.random.choice(self.venue.arbiters)

    def pick(self, among):
        if not (among := sorted(among)):
            raise NotNowError
        return self.random.choice(among)

    def note(self, *what):
        self.log[-1] += map(str, what)

    def _seated_at(self, board):
        return next(((self.live, table) for table, its in self.seats.items() if its == board), None)

    def _under_way(self):
        return [board for board, key in self.playing.items() if key and not self.tables[key].results]

    def _address(self, key):
        return {"section": SECTION, "round": str(key[0]), "table": key[1]}

    async def row(self, key):
        rows = (await self.arbiter.get("round", section=SECTION, round=str(key[0])))["tables"]
        return rows[TABLES.index(key[1])]

    async def _import(self, round):
        rows = "".join(f"{table},{','.join(self.files[round, table])}\n" for table in TABLES)
        await self.arbiter.ok("POST", "pairings", f"table,white,black\n{rows}".encode(), section=SECTION, round=round)
        await self.venue.settle()

    async def send(self, method, path, **body):
        self.note(body)
        await self.arbiter.ok(method, path, {"section": SECTION} | body)
        await self.venue.settle()

    async def _insist(self, path, body):
        """Half of all entries are sent twice, as after a lost answer."""
        self.note(body)
        for _ in range(self.random.randint(1, 2)):
            status, answer = await self.arbiter.send("POST", path, body)
            assert status == 200, answer
        await self.venue.settle()

    async def enter(self, key, action, **fields):
        await self._insist("repairs", self._address(key) | {"action": action, "id": next(self._ids)} | fields)

    async def _ruling(self, body):
        await self._insist("rulings", body)

    async def rule(self, board, action, **fields):
        await self._ruling({"board": self.venue.name(board), "action": action, "id": next(self._ids)} | fields)


def _from_pgn(game):
    tags, termination = game.headers, game.headers.get("Termination")
    moves = [each.uci() for each in game.mainline_moves()]
    return tags["White"], tags["Black"], moves, tags["Result"], termination and termination.replace(" ", "-")


def _from_row(row):
    names = [row["pairing"][side]["name"] for side in ("white", "black")]
    outcome = row["outcome"] or {"score": "*", "termination": None}
    return *names, row["game"]["plies"] if row["game"] else 0, outcome["score"], outcome["termination"]
