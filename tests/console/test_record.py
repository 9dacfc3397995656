"""A table's record through mishaps that once lost or replaced games."""

import pytest

from firmware_bridge import exports
from firmware_bridge.feeds.broadcast import Broadcast
from firmware_bridge.journal import Reader
from tests.exports.support import read_games, sans

ROUND_1 = b"table,white,black\n1,Player A,Player B\n2,Player C,Player D\n4,Player E,Player F\n"
ROUND_2 = b"table,white,black\n1,Player D,Player A\n2,Player B,Player C\n"
OPENING = "e4 e5 Nf3 Nc6 Bb5 a6"


class Event:
    """Tables 1 and 2 have the boards of those names, table 4 has none, and board 3 is a spare."""

    def __init__(self, room):
        self.room, self.arbiter, self.hands = room, room.arbiter, room.hands

    async def send(self, method, path, status=200, **body):
        answer = await self.arbiter.send(method, path, {"section": "Open"} | body)
        assert answer[0] == status, answer
        await self.room.floor.wait(1)
        return answer[1]

    async def load(self, round, file):
        await self.arbiter.ok("POST", "pairings", file, section="Open", round=round)

    async def start(self, round, **options):
        await self.send("POST", "rounds", round=round, **options)

    async def repair(self, action, table="1", **fields):
        return await self.send("POST", "repairs", action=action, table=table, **fields)

    async def rule(self, action, **fields):
        status, answer = await self.arbiter.rule(action, **fields)
        assert status == 200, answer
        return answer["ruling"]

    async def set_up(self, board="1"):
        await self.hands[board].set_up()
        await self.room.floor.wait(20)

    def games(self, round="1"):
        games = read_games(exports.round_pgn(self.room.station.data, round, "Open"))
        return [(each.headers["White"], sans(each), each.headers["Result"]) for each in games]


@pytest.fixture
async def event(room):
    event = Event(room)
    await event.send("PUT", "sections")
    await event.load("1", ROUND_1)
    await event.load("2", ROUND_2)
    await event.start("1")
    return event


async def test_a_forfeit_stays_in_its_round_and_the_next_is_played_on_the_standing_pieces(event):
    await event.rule("result", result="1-0", termination="forfeit")
    await event.start("2")
    await event.hands["1"].play("d4 d5")
    await event.repair("adopt-game")
    assert (event.games("1")[0], event.games("2")[0]) == (("Player A", "", "1-0"), ("Player D", "d4 d5", "*"))
    assert '[Termination "forfeit"]' in exports.round_pgn(event.room.station.data, "1")


async def test_the_next_round_is_recorded_after_an_upheld_move_was_never_put_back(event):
    await event.hands["1"].play(OPENING)
    await event.hands["1"].do("d1- 0.4 d5Q 0.4 white")
    await event.room.floor.wait(3)
    (alert,) = await event.arbiter.open_alerts()
    await event.rule("uphold", finding=alert["finding"])
    await event.set_up()
    await event.start("2")
    await event.hands["1"].play("d4 d5")
    assert (event.games("1")[0][1], event.games("2")[0][1]) == (OPENING, "d4 d5")


@pytest.mark.parametrize("named", [{}, {"game": "1.g2"}], ids=["no game", "the empty game"])
async def test_result_and_scoresheet_reach_the_game_after_the_pieces_were_set_up(event, named):
    await event.hands["1"].play(OPENING)
    await event.set_up()
    result = await event.rule("result", result="0-1", **named)
    correction = await event.rule("correct-moves", game="1.g1", ply=5, moves=["Bc4", "a6", "d3"])
    assert event.games()[0] == ("Player A", "e4 e5 Nf3 Nc6 Bc4 a6 d3", "0-1")
    assert exports.game_pgn(event.room.station.data, "1.g1").count("%clk") == 6
    await event.rule("withdraw", game="1.g1", corrects=correction["id"])
    await event.rule("withdraw", corrects=result["id"])
    assert event.games()[0] == ("Player A", OPENING, "*")


async def test_a_result_finds_the_game_when_its_table_has_another_board_by_now(event):
    await event.hands["1"].play(OPENING)
    await event.set_up()
    await event.send("PUT", "tables", tables={"1": "3"})
    await event.rule("result", board="3", result="0-1")
    assert event.games()[0] == ("Player A", OPENING, "0-1")


async def test_withdrawing_a_result_brings_back_the_one_that_the_board_showed(event):
    await event.hands["1"].play("f3 e5 g4 Qh4#")
    await event.room.floor.wait(5)
    await event.repair("result", score="1/2-0", id="odd")
    assert event.games()[0][2] == "1/2-0"
    await event.set_up()
    await event.repair("withdraw", corrects="odd")
    assert event.games()[0] == ("Player A", "f3 e5 g4 Qh4#", "0-1")


async def test_a_player_who_comes_in_time_after_all_has_his_game(event):
    await event.repair("result", score="1-0", termination="forfeit", id="early")
    await event.hands["1"].touch("a2")
    await event.repair("withdraw", corrects="early")
    await event.hands["1"].play("d4 d5")
    assert event.games()[0] == ("Player A", "d4 d5", "*")


async def test_starting_a_finished_round_again_replaces_no_game(event):
    await event.hands["1"].play(OPENING)
    await event.rule("result", result="1-0")
    await event.set_up()
    await event.start("2")
    await event.start("1")
    await event.hands["1"].play("h4")
    assert event.games()[0] == ("Player A", OPENING, "1-0")
    assert event.room.station.boards["1"].game.analysis
    assert [each for each in event.games("2") if each[1]] == []


async def test_games_begun_under_the_wrong_round_go_to_the_right_one_when_asked(event):
    await event.start("2")
    await event.hands["1"].play("e4 e5")
    await event.start("1", adopt=True)
    await event.hands["1"].play("Nf3")
    assert (event.games("1")[0], event.games("2")) == (("Player A", "e4 e5 Nf3", "*"), [])


async def test_a_spare_assigned_in_mid_game_takes_the_game_and_the_display(event):
    display = event.room.client("display", board="1")
    await event.hands["1"].play(OPENING)
    event.room.floor.cables["1"].unplug()
    await event.send("PUT", "tables", tables={"1": "3"})
    await event.hands["3"].do("e2- 1 e4P 1 e7- 1 e5p 1 a7- 1 a6p 1 f1- 1 b5B 1 g1- 1 f3N 1 b8- 1 c6n 3")
    event.hands["3"].position = event.hands["1"].position
    await event.hands["3"].play("Ba4")
    assert event.games()[0][1] == f"{OPENING} Ba4"
    assert (await display.get("display/state"))["board"] == "3"


async def test_a_game_that_ends_as_soon_as_it_is_moved_is_not_taken_back_by_the_next_set_up(event):
    await event.hands["1"].play(OPENING)
    await event.repair("move-game", to="3")
    await event.hands["3"].set_up(event.hands["1"].position)
    await event.set_up("3")
    assert event.games()[0][1] == OPENING


async def test_boards_that_were_only_mixed_up_keep_their_games(event):
    await event.hands["1"].play("e4")
    await event.hands["2"].play("d4")
    await event.send("PUT", "tables", tables={"1": "2", "2": "1"})
    await event.hands["1"].play("e5")
    assert event.games()[:2] == [("Player A", "d4", "*"), ("Player C", "e4 e5", "*")]


async def test_a_game_replayed_from_the_start_goes_on(event):
    await event.hands["1"].play(OPENING)
    await event.hands["1"].do("stop")
    await event.set_up()
    await event.hands["1"].play(OPENING, press=False)
    await event.hands["1"].play("Ba4 Nf6 O-O Be7")
    assert event.games()[0][1] == f"{OPENING} Ba4 Nf6 O-O Be7"


async def test_a_second_start_is_not_counted_until_an_arbiter_says_so(event):
    await event.hands["1"].play(OPENING)
    await event.set_up()
    await event.hands["1"].play("d4 d5 c4 e6 Nc3 Nf6")
    hall = await event.arbiter.get("hall")
    assert event.games()[0][1] == OPENING and [each for each in hall["alerts"] if each["game"] == "1.g2"]
    await event.repair("adopt-game", id="real")
    assert event.games()[0][1] == "d4 d5 c4 e6 Nc3 Nf6"
    (other,) = (await event.arbiter.get("round", section="Open", round="1"))["tables"][0]["other_games"]
    assert (other["game"], other["opening"]) == ("1.g1", "1. e4 e5 2. Nf3 Nc6")
    await event.repair("withdraw", corrects="real")
    assert event.games()[0][1] == OPENING


async def test_repairs_outlive_an_import_until_the_file_makes_them_itself(event):
    for _ in range(2):
        await event.repair("swap-colors", id="once")
    await event.repair("edit-name", "2", player="white", name="Player Z")
    await event.start("2")
    await event.load("1", ROUND_1.replace(b"Player E", b"Player Y"))
    assert [each[0] for each in event.games()] == ["Player B", "Player Z", "Player Y"]
    await event.load("1", ROUND_1.replace(b"Player A,Player B", b"Player B,Player A").replace(b"r C", b"r X"))
    assert [each[0] for each in event.games()] == ["Player B", "Player X", "Player E"]


async def test_after_a_table_swap_alerts_name_the_table_where_the_players_sit(event):
    await event.repair("swap-tables", to="2")
    pairing = (await event.room.offend("2"))["pairing"]
    assert (pairing["table"], pairing["white"]["name"]) == ("2", "Player A")
    assert event.games()[0][:2] == ("Player A", "e4 Nf6")


async def test_two_players_have_several_games(event):
    await event.hands["1"].play(OPENING)
    await event.rule("result", result="1-0")
    await event.repair("add-game", reverse=True, id="second")
    await event.set_up()
    await event.hands["1"].play("d4")
    assert event.games()[:2] == [("Player A", OPENING, "1-0"), ("Player B", "d4", "*")]
    assert "so it stays" in (await event.repair("withdraw", corrects="second", status=400))["message"]


async def test_a_round_with_a_game_cannot_be_deleted_and_a_renamed_section_keeps_all(event):
    await event.hands["1"].play("e4")
    assert "Table 1" in (await event.send("DELETE", "rounds", round="1", status=400))["message"]
    with Reader(event.room.station.data) as reader:
        await event.send("PUT", "sections", name="Masters")
        await event.hands["1"].play("e5")
        feed = Broadcast(reader, 0)
        feed.update()
        first = read_games(feed.content("open/round-1"))[0]
    assert (first.headers["Section"], sans(first)) == ("Masters", "e4 e5")


async def test_lent_boards_go_to_whichever_section_starts_a_round(event):
    await event.hands["1"].play(OPENING)
    await event.send("PUT", "sections", section="Rapid")
    await event.arbiter.ok("POST", "pairings", b"white,black\nPlayer X,Player Y\n", section="Rapid")
    loan = {"section": "Rapid", "tables": {"1": "1"}, "borrow": True}
    assert "in use" in (await event.send("PUT", "tables", status=400, **loan))["message"]
    await event.rule("result", result="1-0")
    await event.set_up()
    await event.send("PUT", "tables", **loan)
    await event.start("1", section="Rapid")
    await event.hands["1"].play("d4 d5 c4 e6 Nc3 Nf6")
    await event.rule("result", result="0-1")
    await event.set_up()
    await event.start("2")
    await event.hands["1"].play("c4")
    everything = read_games(exports.round_pgn(event.room.station.data))
    assert [(each.headers["White"], sans(each)[:2]) for each in everything if sans(each)] == [
        ("Player A", "e4"),
        ("Player D", "c4"),
        ("Player X", "d4"),
    ]


async def test_the_feed_holds_back_a_result_for_its_delay(event):
    floor = event.room.floor
    with Reader(event.room.station.data) as reader:
        feed = Broadcast(reader, 60, lambda: floor.clocks.now_ms / 1000)

        def last_result():
            feed.update()
            return read_games(feed.content("open/round-1"))[-1].headers["Result"]

        await event.repair("result", "4", score="0-1")
        assert last_result() == "*"
        await floor.wait(61)
        assert last_result() == "0-1"


@pytest.mark.parametrize("board", ["1", "3"], ids=["on its own board", "moved to a spare"])
async def test_guessed_moves_are_marked_until_an_arbiter_confirms_them(event, board):
    floor = event.room.floor
    await event.hands["1"].play("e4 e5")
    floor.cables["1"].unplug()
    await event.hands["1"].play("Nf3 Nc6")
    floor.cables["1"].plug()
    await floor.connected("1")
    await event.hands["1"].play("Bb5 a6")
    await event.repair("move-game", to=board)

    def marked():
        game = read_games(exports.round_pgn(event.room.station.data, "1"))[0]
        return [each.san() for each in game.mainline() if "inferred" in " ".join(each.comments)]

    assert marked() == ["Nf3", "Nc6"]
    await event.rule("correct-moves", board=board, ply=1, moves=OPENING.split())
    assert marked() == []


async def test_a_game_goes_on_from_an_accepted_position_on_a_spare(event):
    await event.hands["1"].play(OPENING)
    await event.hands["1"].do("h2- 1 h5P")
    await event.rule("accept-position", player="white")
    await event.repair("move-game", to="3")
    first, spare = (event.room.station.boards[name].game for name in "13")
    assert (spare.fen, spare.pairing.white.name, event.games()[0][1]) == (first.fen, "Player A", OPENING)
