import chess
import pytest

from benchmarks.round_trip import differences, named_games, round_trip, through_pgn_extract
from firmware_bridge import exports
from firmware_bridge.errors import InputError
from firmware_bridge.journal import Writer
from firmware_bridge.model.inputs import Pairing, Player
from firmware_bridge.model.records import Move
from firmware_bridge.model.settings import Settings
from firmware_bridge_drivers.readings import ClockStarted, ClockStopped, Gap, Position
from tests.exports.support import pairing, read_games, sans
from tests.support import SHARED, firmware_bridge

HOSTILE = 'A "B" \\ }\n\n[Result "0-1"]\n1. a4 {[%clk 9:00:00]'


def exported(room, game="1.g1", **options):
    (only,) = read_games(exports.game_pgn(room.close(), game, **options))
    return only


def illegal_game(room):
    table = room.table()
    table.play("e4 e5")
    table.make(chess.Move.from_uci("g1g3"))
    table.wait(2)
    table.play("Nc6")
    table.rule("result", result="0-1")


def test_moves_carry_the_time_left_and_the_time_spent(room):
    table = room.table()
    table.start_clock()
    table.play("e4")
    table.wait(10.4)
    table.play("e5 Nf3")
    game = exported(room)
    assert sans(game) == "e4 e5 Nf3"
    assert [(node.clock(), node.emt()) for node in game.mainline()] == [(293, 2), (293, 12), (286, 2)]
    assert game.headers["Result"] == "*"


def test_time_spent_leaves_out_a_pause_and_is_unknown_across_a_gap(room):
    table = room.table()
    table.start_clock()
    table.play("e4")
    table.send(ClockStopped, tuple(table.left_ms))
    table.wait(100)
    table.send(ClockStarted, "right", tuple(table.left_ms))
    table.play("e5")
    table.send(Gap)
    table.wait(30)
    table.send(Position, table.board.board_fen())
    table.wait(2)
    table.play("Nf3 Nc6")
    assert [node.emt() for node in exported(room).mainline()] == [2, 2, None, 2]


def test_a_game_without_a_clock_has_no_clock_times(room):
    table = room.table()
    table.play("e4", press=False)
    table.wait(4.2)
    table.play("e5", press=False)
    table.wait(5)
    assert [(node.clock(), node.emt()) for node in exported(room).mainline()] == [(None, None), (None, 5)]


def test_the_kings_give_the_result_and_are_no_moves(room):
    table = room.table(fen="8/8/2k5/8/8/4K3/7P/8 b - - 3 61")
    table.play("Kd6")
    table.signal("e4", "d5")
    game = exported(room)
    assert (sans(game), game.headers["Result"]) == ("Kd6", "1-0")
    assert (game.headers["SetUp"], game.headers["FEN"]) == ("1", "8/8/2k5/8/8/4K3/7P/8 b - - 3 61")
    assert "61... Kd6" in exports.game_pgn(room.data, "1.g1")


def test_mate_gives_the_result(room):
    room.table().play("f3 e5 g4 Qh4#")
    room.wait(5)
    assert exported(room).headers["Result"] == "0-1"


def test_a_result_may_be_entered_after_the_next_game_has_begun(room):
    table = room.table()
    table.play("e4 e5 Nf3 Nc6 Bb5 a6")
    table.begin_again()
    table.rule("result", result="1/2-1/2", game="1.g1")
    assert exported(room).headers["Result"] == "1/2-1/2"


def test_chess960_is_tagged_and_castles(room):
    fen = "rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1"
    table = room.table(fen=fen, settings=Settings(chess960=True))
    table.play("O-O O-O-O")
    game = exported(room)
    assert (game.headers["Variant"], sans(game)) == ("Chess960", "O-O O-O-O")


def test_an_illegal_move_leaves_the_legal_prefix_and_says_so(room):
    illegal_game(room)
    done = firmware_bridge("export", "pgn", "--data", room.close())
    (game,) = read_games(done.stdout)
    assert (done.returncode, sans(game), game.headers["Result"]) == (0, "e4 e5", "0-1")
    for said in (" ".join(" ".join(game.end().comments).split()), done.stderr):
        assert "Left out: the illegal move 2. N" in said
        assert "2... Nc6" in said


def test_moves_after_a_hole_in_the_journal_are_left_out(room):
    room.table().play("e4 e5")
    stranded = Move("1", room.now_s(), "1.g1", 5, "f1b5", True, "Bb5", "white", chess.STARTING_FEN, room.now_s())
    with Writer(room.close()) as writer:
        writer.append("1", [stranded])
    game = exported(room)
    assert sans(game) == "e4 e5"
    assert "journal lost" in " ".join(" ".join(game.end().comments).split())


def test_findings_are_comments_only_on_request(room):
    table = room.table()
    table.play("e4")
    table.touch("h7")
    table.play("e5 Nf3")
    table.rule("dismiss", finding=table.last_alert(), note="Heard it")
    assert "4.3.1" not in exports.game_pgn(room.close(), "1.g1")
    comment = " ".join(" ".join(exported(room, findings=True).next().next().comments).split())
    assert "4.3.1" in comment
    assert "Dismissed (Arbiter A): Heard it" in comment
    assert "Desestimada" in exports.game_pgn(room.data, "1.g1", True, "es")


def test_tags_come_from_the_pairing(room):
    table = room.table()
    white, black = Player("Muñoz, A", "IM", 2410, "123", "North"), Player("Player B")
    table.pair(Pairing("p1", "Open", "3", "12", white, black, "Cup", "Hall", "2026-02-03", "5400+30"))
    table.play("e4")
    assert dict(exported(room).headers) == {
        "Event": "Cup",
        "Site": "Hall",
        "Date": "2026.02.03",
        "Round": "3.12",
        "Result": "*",
        "White": "Muñoz, A",
        "WhiteTitle": "IM",
        "WhiteElo": "2410",
        "WhiteFideId": "123",
        "WhiteTeam": "North",
        "Black": "Player B",
        "Board": "12",
        "Section": "Open",
        "TimeControl": "5400+30",
        "GameId": "p1",
    }


def hostile_game(room):
    table = room.table()
    table.pair(pairing(white=HOSTILE, event="\\"))
    table.play("e4")
    table.touch("h7")
    table.play("e5 Nf3")
    table.rule("dismiss", finding=table.last_alert(), arbiter=HOSTILE, note=HOSTILE + " %" * 100 + " ; [Event")
    return exports.game_pgn(room.close(), "1.g1", findings=True)


def test_users_text_stays_text(room):
    (game,) = read_games(hostile_game(room))
    assert (sans(game), game.headers["Result"], game.headers["Event"]) == ("e4 e5 Nf3", "*", "\\")
    assert game.headers["White"] == HOSTILE.replace("\n\n", " ").replace("\n", " ")
    assert [node.clock() for node in game.mainline()] == [293, 293, 286]


@pytest.mark.pgn_extract
@pytest.mark.parametrize("play", [hostile_game, illegal_game])
def test_pgn_extract_accepts_awkward_games(room, play):
    play(room)
    text = exports.game_pgn(room.close(), "1.g1", findings=True)
    extracted, complaints = through_pgn_extract(text)
    assert complaints == ""
    assert [sans(game) for game in read_games(extracted)] == [sans(game) for game in read_games(text)]


def test_a_round_has_every_table_in_order_and_no_analysis(room):
    tables = {name: room.table(name) for name in ("a", "b", "c")}
    for table, number in zip(tables.values(), ("10", "2", "1"), strict=True):
        table.pair(pairing(number))
    tables["b"].play("d4 d5 c4 e6 Nc3 Nf6")
    tables["b"].begin_again()
    tables["b"].play("a4 a5")
    tables["b"].pair(pairing("2", round="2"))
    data = room.close()
    games = read_games(exports.round_pgn(data, "1"))
    assert [(game.headers["Round"], sans(game)) for game in games] == [
        ("1.1", ""),
        ("1.2", "d4 d5 c4 e6 Nc3 Nf6"),
        ("1.10", ""),
    ]
    assert [(game.headers["Round"], sans(game)) for game in read_games(exports.round_pgn(data, "2"))] == [("2.2", "")]
    assert "a4" not in exports.round_pgn(data)
    with pytest.raises(InputError, match="Open round 1, Open round 2"):
        exports.round_pgn(data, "3")


def test_swapped_pairings_take_the_other_boards_moves(room):
    first, second = room.table("1"), room.table("2")
    for table, move in ((first, "e4"), (second, "d4")):
        table.pair(pairing(table.name))
        table.play(move)
    first.pair(pairing("2"), adopt=True)
    second.pair(pairing("1"), adopt=True)
    games = read_games(exports.round_pgn(room.close(), "1"))
    assert [(game.headers["White"], sans(game)) for game in games] == [("White 1", "d4"), ("White 2", "e4")]


def test_a_game_moved_to_a_spare_board_is_one_game_with_all_its_clock_times(room):
    table, spare = room.table("1"), room.table("spare")
    table.pair(pairing())
    table.play("e4 e5")
    table.move_game_to(spare)
    spare.play("Nf3")
    data = room.close()
    for text in (exports.round_pgn(data), exports.game_pgn(data, spare.game.id)):
        (game,) = read_games(text)
        assert [(node.san(), node.clock()) for node in game.mainline()] == [("e4", 293), ("e5", 293), ("Nf3", 286)]


def test_a_withdrawn_pairing_is_not_listed(room):
    for table in (room.table("1"), room.table("2")):
        table.pair(pairing(table.name))
    table.pair(None)
    assert [game.headers["Board"] for game in read_games(exports.round_pgn(room.close()))] == ["1"]


def test_a_club_board_exports_its_games_without_pairings(room, tmp_path):
    table = room.table()
    for moves in ("e4 e5 Nf3 Nc6 Bb5 a6", "d4 d5 c4 e6 Nc3 Nf6"):
        table.play(moves)
        table.begin_again()
    assert firmware_bridge("export", "pgn", "--data", room.close(), "-o", tmp_path / "club.pgn").returncode == 0
    games = read_games((tmp_path / "club.pgn").read_bytes())
    assert [(game.headers["GameId"], sans(game)[:2]) for game in games] == [("1.g1", "e4"), ("1.g2", "d4")]


@pytest.mark.shared
@pytest.mark.pgn_extract
def test_real_games_read_back_with_the_same_moves_results_and_clocks(tmp_path):
    games = [game for path in sorted((SHARED / "games").glob("*.pgn")) for game in named_games(path)[:2]]
    outcome = round_trip(games, tmp_path / "data")
    assert outcome.differences == []
    assert outcome.games == 12
    assert outcome.clocks > 500


def test_the_round_trip_notices_a_difference():
    source, *copies = read_games("1. e4 {[%clk 0:01:00]} 1-0\n\n1. e4 1-0\n\n1. d4 1-0\n\n1. e4 {[%clk 0:01:00]} *\n")
    assert [len(list(differences(source, copy))) for copy in (source, *copies)] == [0, 1, 1, 1]
