"""The console on a board that senses only occupancy."""

import pytest
from playwright.sync_api import expect

from firmware_bridge import exports
from firmware_bridge.cli.lines import text_line
from firmware_bridge.model.records import Touch
from firmware_bridge_drivers import homemade
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Capabilities, Described, Position
from tests.console import venue as venues
from tests.exports.support import Room

ENDING = "4?3/7?/8/8/8/8/4?3/4?3"


def test_its_touches_are_worded_and_its_position_is_not_accepted(tmp_path):
    room, records = Room(tmp_path), []
    room.listeners.append(records.extend)
    table = room.table(placement="8/8/8/8/8/8/8/8")
    table.send(Described, "homemade", capabilities=Capabilities(identity=False))
    table.send(Position, ENDING)
    table.lift("e2", then=3)
    table.put("e4", "?", then=3)
    id = table.rule("accept-position", player="black")
    assert "cannot name its pieces" in table.game.rulings[id].detail
    touch = [each for each in records if isinstance(each, Touch)][-1]
    assert text_line(touch, "en", touches=True) == "Board 1: place on e4: unknown piece"
    data = room.close()
    assert "Set on e4: unknown piece" in exports.touch_csv(data, "1.g0")
    assert "↓?e4" in exports.build_report(data, "1.g0").html


@pytest.fixture
def first_seen(tmp_path, mocker):
    """Opens a venue whose one board is home-made, and shows that placement."""

    def open_venue(placement):
        floor = venues.Floor(0)
        floor.add(homemade.MAKE).act(Position(0, placement))
        mocker.patch.object(venues, "Floor", return_value=floor)
        return venues.open_venue(tmp_path, 1)

    return open_venue


@pytest.mark.browser
def test_the_pages_draw_its_pieces(first_seen, visit):
    with first_seen("4k3/7p/8/8/8/8/4P3/4K3") as venue:
        page = visit(venue.link)
        page.locator(".tile canvas").click()
        expect(page.locator(".left use[href='#unnamed']")).to_have_count(4)


@pytest.mark.browser
def test_the_hall_asks_for_its_position_and_the_game_is_followed_from_there(first_seen, visit):
    with first_seen("4k3/7p/8/8/8/8/4P3/4K3") as venue:
        page = visit(venue.link)
        venues.sign(page, "Arbiter A")
        venue.hands["1"].do("e2- 0.4 e3P 3 h7- 0.4 h6p 3 e3- 0.4 e4P 3 h6- 0.4 h5p 3 e4- 0.4 e5P")
        expect(page.locator("main")).to_contain_text("has not seen the start position")
        venues.press(page, "Start from a position")
        page.get_by_label("Or paste").fill("4k3/8/8/4P2p/8/8/8/4K3 b - - 0 3")
        expect(page.get_by_label("Who moves first")).to_have_value("black")
        venues.press(page, "Start")
        expect(page.locator("main")).not_to_contain_text("has not seen the start position")
        venue.hands["1"].do("3 h5- 0.4 h4p")
        venue.floor.wait(3)
        expect(page.locator(".tile")).to_contain_text("h4")


@pytest.mark.browser
def test_the_arbiter_says_which_pawn_was_taken_and_the_game_is_followed_from_there(first_seen, visit):
    with first_seen(START) as venue:
        page, hands = visit(venue.link), venue.hands["1"]
        venues.sign(page, "Arbiter A")
        hands.play("e4 d5 Nc3 f5", press=False)
        hands.do("e4- 3 a7- 0.4 a6p")
        venue.floor.wait(3)
        expect(page.locator("main")).to_contain_text("cannot tell whether exd5 or exf5")
        venues.press(page, "Check the moves")
        page.get_by_role("dialog").locator("[name=moves]").fill("exf5 a6")
        page.get_by_role("dialog").locator("[type=submit]").click()
        expect(page.locator("main")).not_to_contain_text("cannot tell whether")
        hands.do("3 f5- 0.4 f6P")
        venue.floor.wait(3)
        assert [each["label"] for each in venue.api("GET", "game?board=1")["moves"][4:]] == [
            "3. exf5",
            "3... a6",
            "4. f6",
        ]
