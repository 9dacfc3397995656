"""An organiser over a real station with emulated boards, on a simulated clock."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from firmware_bridge.hall import BacklogError, PendingError
from firmware_bridge.journal import Reader
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.inputs import Pair, Regulate, Ruling
from firmware_bridge.tournament import EventError, Mutes, Organiser, TableRequest, Terms
from tests.support import until
from tests.tournament.tables import moves_of

ROUND_1 = b"round,table,white,black\n1,1,Player A,Player B\n1,2,Player C,Player D\n"
ROUND_2 = b"round,table,white,black\n2,1,Player B,Player C\n"


@pytest.fixture
def tables(floor):
    return list(floor.hands.values())


@pytest.fixture
def running(tmp_path, floor):
    @asynccontextmanager
    async def running(count=3):
        async with floor.station(tmp_path, boards=count) as hall, Organiser(hall) as organiser:
            yield hall, organiser

    return running


async def start(organiser):
    await organiser.save_section("Open")
    await organiser.import_pairings("Open", ROUND_1)
    await organiser.start_round("Open", "1")


def white_on(board):
    return board.game.pairing and board.game.pairing.white.name


def recorded(hall, game):
    with Reader(hall.data) as reader:
        return GameLedger.of(game, reader.game_records(game))


def orders(hall):
    with Reader(hall.data) as reader:
        return [each for board in reader.boards() for each in reader.inputs(board) if isinstance(each, Pair | Regulate)]


async def play(hall, table, board, moves):
    await table.play(moves)
    await until(lambda: len(hall.boards[board].game.moves) == len(table.position.move_stack))


async def finish_and_set_up(hall, table, board):
    game = hall.boards[board].game.id
    await hall.submit(board, Ruling(0, f"result of {game}", "result", result="1-0"))
    await table.set_up()
    await until(lambda: hall.boards[board].game.id != game)
    return game


async def test_a_section_lays_down_its_terms_and_mutes_on_its_own_boards(running):
    async with running() as (hall, organiser):
        await organiser.save_section("Open", Terms("fide-2001", "blitz", "club"))
        await organiser.assign("Open", {"01": "1", "2": "2"})
        await organiser.mute_section("Open", Mutes(("flag",)))
        await organiser.mute_board("2", Mutes(("mismatch",)))
        first, second, spare = (hall.boards[name].in_force for name in "123")
        assert (first.rules, first.play, first.manner, first.muted) == ("fide-2001", "blitz", "club", ("flag",))
        assert set(second.muted) == {"flag", "mismatch"}
        assert (spare.play, spare.muted, organiser.place("1")) == ("standard", (), ("Open", "1"))
        await organiser.remove_section("Open")
        assert [hall.boards[name].in_force.muted for name in "12"] == [(), ("mismatch",)]


async def test_record_only_keeps_the_finding_and_calls_nobody(running, tables):
    async with running(1) as (hall, organiser):
        await organiser.mute_board("1", Mutes(record_only=True))
        await tables[0].touch("g1")
        await tables[0].play("e4")
        (finding,) = await until(lambda: [f for f in hall.boards["1"].game.findings.values() if f.kind == "touch-move"])
        assert (finding.alert, finding.muted) == (False, True)


async def test_a_preview_and_a_refused_file_change_nothing(running):
    async with running() as (hall, organiser):
        await organiser.save_section("Open")
        preview = await organiser.preview("Open", ROUND_1)
        assert [(row.table, row.board, row.effect) for row in preview.rows] == [("1", "1", "new"), ("2", "2", "new")]
        with pytest.raises(EventError, match="Line 4: Table 2 is on line 3 too"):
            await organiser.import_pairings("Open", ROUND_1 + b"1,2,Player E,Player F\n")
        with pytest.raises(EventError, match="Line 2: This pairing is for round 1, not round 2"):
            await organiser.import_pairings("Open", ROUND_1, round="2")
        assert (organiser.rounds("Open"), organiser.sections()[0].tables, orders(hall)) == ([], {}, [])


async def test_one_file_may_hold_several_sections_and_rounds(running):
    file = b"section,round,white,black\nOpen,1,A,B\nOpen,2,B,A\nJuniors,1,C,D\n"
    async with running() as (_, organiser):
        for name in ("open", "Seniors"):
            await organiser.save_section(name)
        assert (await organiser.import_pairings("open", file)).rounds == ("1", "2")
        with pytest.raises(EventError, match="Line 4: The file holds several sections"):
            await organiser.import_pairings("Seniors", file)
        with pytest.raises(EventError, match="does not say which round"):
            await organiser.import_pairings("open", b"white,black\nA,B\n")
        with pytest.raises(EventError, match="Assign boards first"):
            await organiser.start_round("open", "1")
        await organiser.assign("Seniors", {"1": "1"})
        with pytest.raises(EventError, match="Board 1 is in use at table 1 of “Seniors”"):
            await organiser.assign("open", {"1": "1"})
        await organiser.assign_in_order("open")
        assert organiser.place("2") == ("open", "1")


async def test_only_the_first_game_is_the_pairings_whatever_is_sent_again(running, tables):
    async with running() as (hall, organiser):
        await start(organiser)
        await play(hall, tables[0], "1", "e4 e5")
        played = await finish_and_set_up(hall, tables[0], "1")
        await organiser.start_round("Open", "1")
        await organiser.import_pairings("Open", ROUND_1.replace(b"Player A", b"Player Z"))
        await play(hall, tables[0], "1", "d4")
        assert recorded(hall, played).pairing.white.name == "Player Z"
        assert hall.boards["1"].game.analysis
    async with running() as (hall, organiser):
        await organiser.save_section("Open")
        assert hall.boards["1"].game.analysis


async def test_a_new_round_leaves_a_played_game_its_names_and_frees_an_unplayed_one(running, tables):
    async with running() as (hall, organiser):
        await start(organiser)
        await play(hall, tables[0], "1", "e4")
        await organiser.import_pairings("Open", ROUND_2)
        await organiser.start_round("Open", "2")
        assert (white_on(hall.boards["1"]), white_on(hall.boards["2"])) == ("Player A", None)
        await organiser.assign("Open", {"1": None})
        assert white_on(hall.boards["1"]) == "Player A"
        await organiser.assign("Open", {"1": "1"})
        await finish_and_set_up(hall, tables[0], "1")
        await until(lambda: white_on(hall.boards["1"]) == "Player B")


async def test_a_round_started_late_takes_the_games_under_way_only_when_told(running, tables):
    async with running() as (hall, organiser):
        await asyncio.gather(play(hall, tables[0], "1", "e4"), play(hall, tables[1], "2", "d4"))
        await start(organiser)
        assert white_on(hall.boards["1"]) is None
        await organiser.enter(TableRequest("Open", "1", "adopt-game"))
        assert (white_on(hall.boards["1"]), white_on(hall.boards["2"])) == ("Player A", None)
        await organiser.start_round("Open", "1", adopt=True)
        assert (white_on(hall.boards["2"]), moves_of(hall.boards["2"])) == ("Player C", "d4")


async def test_swaps_and_imports_in_mid_round_lose_no_move(running, tables):
    async with running() as (hall, organiser):

        def seen():
            return [(white_on(hall.boards[name]), moves_of(hall.boards[name])) for name in "12"]

        await start(organiser)
        await asyncio.gather(play(hall, tables[0], "1", "e4"), play(hall, tables[1], "2", "d4"))
        await organiser.enter(TableRequest("Open", "1", "swap-tables", "2"))
        assert seen() == [("Player C", "e4"), ("Player A", "d4")]
        await organiser.enter(TableRequest("Open", "1", "swap-colors"))
        assert seen() == [("Player C", "e4"), ("Player B", "d4")]
        preview = await organiser.import_pairings("Open", b"round,table,white,black\n1,1,Player Z,Player B\n")
        assert [row.effect for row in preview.rows] == ["changed", "kept"]
        assert seen() == [("Player C", "e4"), ("Player B", "d4")]
        renumbered = b"round,table,white,black\n1,1,Player C,Player D\n1,2,Player Z,Player B\n"
        await organiser.import_pairings("Open", renumbered)
        assert seen() == [("Player C", "e4"), ("Player B", "d4")]
        assert hall.boards["1"].game.pairing.table == "1"


async def test_a_game_moves_to_a_spare_board_and_goes_on(running, tables):
    async with running() as (hall, organiser):
        await start(organiser)
        await play(hall, tables[0], "1", "e4 e5 Nf3")
        id = hall.boards["1"].game.pairing.id
        tables[0].port.unplug()
        with pytest.raises(EventError, match="Board 2 is in use at table 2"):
            await organiser.enter(TableRequest("Open", "1", "move-game", "2"))
        await organiser.enter(TableRequest("Open", "1", "move-game", "3"))
        await organiser.enter(TableRequest("Open", "1", "move-game", "3"))
        spare = hall.boards["3"]
        await tables[2].set_up(tables[0].position)
        await until(lambda: spare.state.phase == "playing" and spare.placement == tables[0].position.board_fen())
        await play(hall, tables[2], "3", "Nc6")
        assert (spare.game.pairing.id, moves_of(spare), spare.game.open_alerts()) == (id, "e4 e5 Nf3 Nc6", [])
        assert (white_on(hall.boards["1"]), moves_of(hall.boards["1"])) == (None, "e4 e5 Nf3")
        assert (organiser.place("3"), organiser.place("1")) == (("Open", "1"), None)
        tables[0].port.plug()
    async with running() as (hall, organiser):
        await organiser.save_section("Open")
        assert (hall.boards["3"].game.pairing.id, moves_of(hall.boards["3"])) == (id, "e4 e5 Nf3 Nc6")


async def test_a_moved_game_that_met_a_backlog_is_sent_again(running, tables, mocker):
    async with running() as (hall, organiser):
        await start(organiser)
        await play(hall, tables[0], "1", "e4 e5")
        submit = hall.submit

        async def full(board, command):
            if isinstance(command, Ruling):
                raise BacklogError
            return await submit(board, command)

        refusing = mocker.patch.object(hall, "submit", full)
        with pytest.raises(PendingError):
            await organiser.enter(TableRequest("Open", "1", "move-game", "3"))
        assert moves_of(hall.boards["3"]) == ""
        mocker.stop(refusing)
        await play(hall, tables[1], "2", "d4")
        await until(lambda: (white_on(hall.boards["3"]), moves_of(hall.boards["3"])) == ("Player A", "e4 e5"))


async def test_a_board_that_appears_later_gets_its_pairing_and_nothing_is_sent_twice(running):
    async with running(1) as (hall, organiser):
        await start(organiser)
        await organiser.assign("Open", {"2": "2"})
        plan = organiser.sections(), organiser.rounds("Open")
    async with running(2) as (hall, organiser):
        await until(lambda: white_on(hall.boards["2"]) == "Player C")
        assert (organiser.sections(), organiser.rounds("Open")) == plan
        await organiser.save_section("Open")
        assert len(orders(hall)) == 4


async def test_a_crash_between_the_note_and_the_commands_is_mended_at_the_next_start(running, tables, mocker):
    async with running() as (hall, organiser):
        await organiser.save_section("Open")
        await organiser.import_pairings("Open", ROUND_1)
        mocker.patch.object(hall, "submit", side_effect=PendingError)
        with pytest.raises(PendingError):
            await organiser.start_round("Open", "1")
        await play(hall, tables[0], "1", "e4")
        assert white_on(hall.boards["1"]) is None
    async with running() as (hall, organiser):
        await until(lambda: [white_on(hall.boards[name]) for name in "12"] == ["Player A", "Player C"])
        assert moves_of(hall.boards["1"]) == "e4"


async def test_readiness_names_what_keeps_each_table_from_starting(running, tables, floor):
    async with running() as (hall, organiser):

        def blocking():
            rows = organiser.readiness()
            return [(row.table, row.board, [each.code for each in row.remarks if each.blocking]) for row in rows]

        await organiser.save_section("Open")
        await organiser.import_pairings("Open", ROUND_1 + b"1,4,Player E,Player F\n1,5,Player G,Player H\n")
        await organiser.assign("Open", {"5": "9"})
        assert [row.ready for row in organiser.readiness()] == [True, True, False, False, True]
        await play(hall, tables[0], "1", "e4")
        await tables[1].put("a1", None)
        tables[2].port.unplug()
        await floor.wait(5)
        expected = [
            ("1", "1", ["game-under-way"]),
            ("2", "2", ["not-set-up"]),
            ("4", None, ["no-board"]),
            ("5", "9", ["never-seen"]),
            (None, "3", ["no-link"]),
        ]
        await until(lambda: blocking() == expected)
        assert next(organiser.readiness("Open", language="es")).remarks[0].text == "Hay una partida en curso."
