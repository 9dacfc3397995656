"""What players may see, from a real referee's ledger."""

import chess
import pytest

from firmware_bridge.displays import phrases
from firmware_bridge.displays.audience import PlayersView, players_view
from firmware_bridge.displays.coaching import coaching
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge_drivers.readings import SquareChanged
from tests import catalogues


class Table:
    def __init__(self, manner, fen=chess.STARTING_FEN):
        self.referee = Referee("1", Settings(manner=manner), fen)
        self.now_ms = 0

    @property
    def view(self):
        return players_view(self.referee.ledger)

    @property
    def alert(self):
        return self.referee.ledger.game.open_alerts()[0]

    def put(self, square, piece, then_ms):
        self.referee.feed(SquareChanged(self.now_ms, chess.parse_square(square), piece))
        self.now_ms += then_ms
        self.referee.advance(self.now_ms)
        return self

    def finger(self, square, piece):
        return self.put(square, None, 2000).put(square, piece, 2000)

    def move(self, uci, piece):
        return self.put(uci[:2], None, 400).put(uci[2:], piece, 3000)

    def offend(self):
        return self.finger("h2", "P").move("e2e4", "P")

    def rule(self, action, **fields):
        self.now_ms += 1000
        self.referee.feed(Ruling(self.now_ms, f"r{self.now_ms}", action, **fields))
        self.now_ms += 1000
        return self


def test_a_tournament_shows_neither_duty_nor_alert_nor_an_unsent_ruling():
    table = Table("tournament")
    assert table.finger("h2", "P").view == PlayersView()
    assert table.move("e2e4", "P").view == PlayersView()
    assert table.rule("uphold", finding=table.alert.id, note="private").view == PlayersView()


def test_a_board_of_unknown_manner_shows_nothing():
    assert players_view(BoardLedger("1")) == PlayersView()


def test_an_upheld_finding_that_is_sent_shows_its_piece_until_it_has_moved():
    table = Table("tournament").offend()
    table.rule("uphold", finding=table.alert.id, note="private", show_players=True)
    assert phrases.for_players(table.view, "en")[::2] == ["Upheld", "Move h2"]
    assert "private" not in " ".join(phrases.for_players(table.view, "en"))
    assert table.move("e4e2", "P").view.obligation.square == "h2"
    assert table.move("h2h3", "P").view == PlayersView()


def test_a_dismissed_finding_that_is_sent_shows_no_piece():
    table = Table("tournament").offend()
    table.rule("dismiss", finding=table.alert.id, show_players=True)
    assert phrases.for_players(table.view, "es") == ["Sigan jugando"]


@pytest.mark.parametrize("manner", ["tournament", "club"])
def test_a_message_stands_until_it_is_cleared_or_play_moves_on(manner):
    table = Table(manner).rule("message", note="Silence, please")
    assert table.view.ruling.note == "Silence, please"
    assert table.rule("message", note="").view == PlayersView()
    assert table.rule("message", note="Again").move("e2e4", "P").view == PlayersView()


def test_withdrawing_a_message_brings_no_older_one_back():
    table = Table("tournament").rule("message", note="First").rule("message", note="Second")
    assert table.rule("withdraw", corrects=table.view.ruling.id).view == PlayersView()


def test_calling_the_arbiter_leaves_the_alert_and_the_piece_on_show():
    table = Table("club").offend()
    assert table.view == table.rule("call").view != PlayersView()


@pytest.mark.parametrize("manner", ["tournament", "club"])
@pytest.mark.parametrize(("action", "fields"), [("time-penalty", {"player": "white"}), ("message", {"note": "Wait"})])
def test_a_later_ruling_leaves_the_position_to_restore(manner, action, fields):
    table = Table(manner).offend()
    table.rule("uphold", finding=table.alert.id, show_players=True)
    view = table.rule(action, show_players=True, **fields).view
    assert (view.ruling.action, view.target, view.obligation.square) == (action, chess.STARTING_BOARD_FEN, "h2")


def test_a_child_is_told_what_happened_and_what_to_do():
    table = Table("club").finger("g1", "N")
    assert coaching(table.view, "en") == "You touched your knight, so it must move."
    assert coaching(table.view, "es") == "Has tocado tu caballo, así que tienes que mover esa pieza."
    table.move("e2e4", "P")
    assert coaching(table.view, "en") == "Take your last move back. You touched your knight, so it must move."
    table = Table("club").move("e2e3", "P").move("e3e4", "P")
    assert coaching(table.view, "en").endswith("You let go of your pawn on e3, so that is your move.")
    table = Table("club", "4k3/8/8/3p4/4P3/8/8/4K3 w - - 0 1").finger("d5", "p")
    assert coaching(table.view, "en") == "You touched your opponent's pawn, so you must take it."


def test_a_refused_ruling_is_not_shown():
    assert Table("tournament").rule("uphold", finding="1.g1.f9", show_players=True).view == PlayersView()


def test_a_club_shows_the_piece_then_the_alert_until_play_moves_on():
    table = Table("club")
    assert (table.finger("h2", "P").view.obligation.square, table.view.alert) == ("h2", None)
    assert (table.move("e2e4", "P").view.obligation.square, table.view.alert.kind) == ("h2", "touch-move")
    assert table.move("e7e5", "p").view == PlayersView()


def test_an_ordinary_move_prompts_nothing_even_in_a_club():
    table = Table("club")
    assert table.put("e2", None, 3000).view == PlayersView()
    assert table.put("e4", "P", 600).view == PlayersView()


@pytest.mark.parametrize(
    ("fen", "victim"),
    [("4k3/8/8/3p4/2P1P3/8/8/4K3 w - - 0 1", "d5"), ("4k3/8/8/2PpP3/8/8/8/4K3 w - d6 0 2", "d5")],
    ids=["plain", "en passant"],
)
def test_a_piece_that_two_can_take_is_shown_itself(fen, victim):
    obligation = Table("club", fen).finger(victim, "p").view.obligation
    assert (obligation.square, obligation.piece, phrases.order(obligation, "en")) == (victim, "p", "Take d5")
    assert len(phrases.order(obligation, "es")) <= 8


def test_a_piece_that_cannot_move_binds_nothing():
    assert Table("club").finger("a1", "R").view == PlayersView()


@pytest.mark.parametrize(
    ("text", "folded"),
    [("¿Árbitro, señor?", "Arbitro, senor?"), ("½–½", "1/2-1/2"), ("a\r\nb\x08þX~", "a b?thX-"), ("Иванов", "Ivanov")],
)
def test_text_is_folded_to_what_an_lcd_has(text, folded):
    assert phrases.fold(text) == folded


def test_the_catalogue_is_complete():
    sources = [
        "firmware_bridge/displays/phrases.py",
        "firmware_bridge/displays/coaching.py",
        "firmware_bridge/displays/lcd",
        "firmware_bridge/cli/services/displays.py",
    ]
    assert catalogues.missing("displays", *sources) == []
