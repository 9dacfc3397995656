"""The round files' content, read from a journal while it is written, on a clock that the test moves."""

import chess
import pytest

from firmware_bridge.feeds import broadcast as module
from firmware_bridge.feeds.broadcast import Broadcast
from firmware_bridge.feeds.publisher import Files
from firmware_bridge.journal import Reader
from firmware_bridge_drivers.readings import Gap, Position
from tests.exports.support import pairing, read_games, sans

ROUND = "open/round-1"
DELAY_S = 900


class Viewer:
    def __init__(self, room, delay_s=0):
        self._room = room
        room.flush()
        self.reader = Reader(room.data)
        self.broadcast = Broadcast(self.reader, delay_s, room.now_s)

    def text(self, folder):
        self._room.flush()
        self.broadcast.update()
        return self.broadcast.content(folder).decode()

    def games(self, folder=ROUND):
        return read_games(self.text(folder))

    def moves(self):
        return sans(self.games()[0])


@pytest.fixture
def watch(room):
    viewers = []
    yield lambda delay_s=0: viewers.append(Viewer(room, delay_s)) or viewers[-1]
    for viewer in viewers:
        viewer.reader.close()


@pytest.fixture
def table(room):
    paired = room.table()
    paired.pair(pairing())
    return paired


def test_a_pressed_move_is_published_at_once_with_its_clock(table, watch):
    viewer = watch()
    assert viewer.moves() == ""
    table.play("e4")
    assert viewer.games()[0].end().clock() == 293


def test_a_slide_that_the_referee_took_for_a_move_is_never_published(table, watch):
    viewer = watch()
    table.lift("e2")
    table.put("e3", "P", then=2.2)
    assert [move.san for move in table.game.moves] == ["e3"]
    seen = {viewer.moves()}
    table.lift("e3", then=0)
    for _ in range(10):  # held in the air for longer than any rest
        table.wait(0.7)
        seen.add(viewer.moves())
    table.put("e4", "P")
    table.press(chess.WHITE)
    assert (seen, viewer.moves()) == ({""}, "e4")


def test_without_a_clock_a_move_is_final_after_its_rest_or_when_answered(table, watch):
    viewer = watch()
    table.play("e4", press=False)
    table.wait(2.5)
    assert viewer.moves() == ""
    table.wait(2)
    assert viewer.moves() == "e4"
    table.play("e5 Nf3", press=False)
    table.wait(1.5)
    assert viewer.moves() == "e4 e5"


def test_a_final_move_stays_when_its_piece_is_adjusted(table, watch):
    viewer = watch()
    table.play("e4", press=False)
    table.wait(10)
    table.lift("e4", then=2)
    assert viewer.moves() == "e4"


def test_rest_is_not_counted_during_a_gap(table, watch):
    viewer = watch()
    table.play("e4", press=False)
    table.wait(1.5)
    table.send(Gap)
    table.wait(20)
    assert viewer.moves() == ""
    table.send(Position, table.board.board_fen())
    table.wait(6)
    assert viewer.moves() == "e4"


def test_a_king_set_in_the_centre_waits_for_a_press_or_a_reply(room, watch):
    table = room.table(fen="8/8/2k5/8/8/4K3/7P/8 w - - 0 1")
    table.pair(pairing())
    viewer = watch()
    table.play("Ke4", press=False)
    table.wait(60)
    assert (len(table.game.moves), viewer.moves()) == (1, "")
    table.play("Kd6")
    assert viewer.moves() == "Ke4 Kd6"


def test_a_move_under_an_alert_waits_for_the_claim_and_the_finding_never_shows(table, watch):
    viewer = watch()
    table.play("e4")
    table.touch("h7")
    table.play("e5")
    table.wait(30)
    assert viewer.moves() == "e4"
    table.play("Nf3")
    assert viewer.moves() == "e4 e5 Nf3"
    assert "h7" not in viewer.text(ROUND)


def test_a_dismissed_alert_lets_its_move_go(table, watch):
    viewer = watch()
    table.touch("h2")
    table.play("e4")
    assert viewer.moves() == ""
    table.rule("dismiss", finding=table.last_alert())
    assert viewer.moves() == "e4"


def test_an_illegal_move_ends_what_is_published_without_a_word(table, watch):
    table.play("e4 e5")
    table.make(chess.Move.from_uci("g1g3"))
    table.wait(2)
    table.play("Nc6")
    viewer = watch()
    assert viewer.moves() == "e4 e5"
    assert "illegal" not in viewer.text(ROUND)


def test_the_delay_covers_moves_clocks_results_and_retractions_but_not_names(table, watch):
    viewer = watch(DELAY_S)
    table.play("e4 e5")
    table.wait(100)
    table.rule("correct-moves", ply=2, moves=("c5",))
    table.wait(100)
    table.rule("result", result="1-0")

    def seen_after(seconds):
        table.wait(seconds)
        (game,) = viewer.games()
        return game.headers["White"], sans(game), game.headers["Result"], "%clk" in viewer.text(ROUND)

    assert seen_after(690) == ("White 1", "", "*", False)
    assert seen_after(10) == ("White 1", "e4 e5", "*", True)
    assert seen_after(110) == ("White 1", "e4 c5", "*", True)
    assert seen_after(100) == ("White 1", "e4 c5", "1-0", True)


def test_a_restart_gives_the_same_file_and_keeps_the_rest_of_the_delay(table, watch):
    before = watch(DELAY_S)
    table.play("e4")
    table.wait(500)
    table.play("e5")
    table.wait(500)
    table.play("Nf3")
    after = watch(DELAY_S)
    assert after.moves() == "e4"
    assert after.text(ROUND) == before.text(ROUND)
    table.wait(410)
    assert after.moves() == "e4 e5"


def test_a_jump_of_the_system_clock_does_not_cut_the_delay_short(room, table, watch):
    viewer = watch(DELAY_S)
    table.play("e4")
    room.machine.jump_ms = 3_600_000
    table.play("e5")
    assert viewer.moves() == watch(DELAY_S).moves() == ""


def test_old_times_that_arrive_late_release_nothing_newer(room, table, watch):
    late = room.table("2").referee
    table.wait(2000)
    table.play("e4")
    room.writer.append("2", late.feed(Gap(3000)) * 200)
    assert watch(DELAY_S).moves() == ""


def test_a_game_keeps_its_moves_while_its_change_of_board_is_still_delayed(room, table, watch):
    spare, viewer = room.table("spare"), watch(DELAY_S)
    table.play("e4 e5")
    table.wait(1000)
    table.move_game_to(spare)
    spare.play("Nf3")
    assert viewer.moves() == "e4 e5"
    table.wait(DELAY_S)
    assert [node.clock() for node in viewer.games()[0].mainline()] == [293, 293, 286]
    assert viewer.games("casual") == []


def test_analysis_is_in_no_file_and_an_earlier_game_still_takes_its_result(table, watch):
    viewer = watch()
    table.play("e4 e5 Nf3 Nc6 Bb5 a6")
    viewer.games()
    table.begin_again()
    table.play("h4 h5")
    table.pair(None)
    table.rule("result", result="0-1", game="1.g1")
    assert [(sans(game)[:2], game.headers["Result"]) for game in viewer.games()] == [("e4", "0-1")]
    assert viewer.broadcast.folders() == [ROUND]


def test_a_club_board_feeds_its_latest_games(room, watch, monkeypatch):
    monkeypatch.setattr(module, "CASUAL_GAMES", 3)
    table, viewer = room.table(), watch()
    for first in ("a3", "b3", "c3"):
        table.play(f"{first} e5 Nf3 Nc6 g3 a6")
        viewer.games("casual")
        table.begin_again()
    table.play("d3")
    assert [sans(game)[:2] for game in viewer.games("casual")] == ["b3", "c3", "d3"]


def test_folder_names_stay_inside_the_feed_and_apart(room, watch):
    for number, section in enumerate(["../../Sub 12", "sub-12", "Casual", "棋"]):
        room.table(str(number)).pair(pairing(section=section, round="../1"))
    viewer = watch()
    viewer.broadcast.update()
    assert viewer.broadcast.folders() == [f"{name}/round-1" for name in ("sub-12", "sub-12_2", "casual_2", "section")]


def test_only_changed_games_are_rendered_again(room, table, watch, mocker):
    room.table("2").pair(pairing("2"))
    viewer = watch()
    viewer.games()
    rendered = mocker.spy(module.pgn, "game_text")
    viewer.games()
    table.play("e4")
    viewer.games()
    assert [call.args[0].fixture.games for call in rendered.call_args_list] == [("1.g1",)]


def test_a_file_that_cannot_be_written_is_told_once_and_tried_again(room, table, watch, tmp_path):
    viewer, words, root = watch(), [], tmp_path / "live"
    files = Files(root, viewer.broadcast, words.append)
    root.write_text("in the way")
    for _ in range(3):
        files.write(viewer.broadcast.update())
    root.unlink()
    files.write(viewer.broadcast.update())
    assert [word.kind for word in words] == ["failing", "mended"]
    assert [path.name for path in (root / ROUND).iterdir()] == ["games.pgn"]


def test_a_file_rests_between_replacements_and_then_gets_what_it_missed(room, table, watch, tmp_path):
    viewer, now_s = watch(), [0.0]
    files, path = Files(tmp_path, viewer.broadcast, print, lambda: now_s[0]), tmp_path / ROUND / "games.pgn"
    files.write(viewer.broadcast.update())
    table.play("e4")
    room.flush()
    seen = []
    for now_s[0] in (0.5, 1.49, 1.5):
        files.write(viewer.broadcast.update())
        seen += [sans(game) for game in read_games(path.read_bytes())]
    assert seen == ["", "", "e4"]


def test_a_reader_keeps_the_whole_old_file_while_it_is_replaced(room, table, watch, tmp_path):
    viewer = watch()
    files, path = Files(tmp_path, viewer.broadcast, print, room.now_s), tmp_path / ROUND / "games.pgn"
    files.write(viewer.broadcast.update())
    with path.open("rb") as held:
        table.play("e4")
        room.flush()
        files.write(viewer.broadcast.update())
        assert [sans(game) for game in read_games(held.read()) + read_games(path.read_bytes())] == ["", "e4"]
