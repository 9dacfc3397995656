"""A board that senses only occupancy, first seen in the middle of a game."""

import pytest
from playwright.sync_api import expect

from firmware_bridge import exports
from firmware_bridge.cli.lines import text_line
from firmware_bridge.model.records import Touch
from firmware_bridge_drivers import homemade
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


@pytest.mark.browser
def test_the_pages_draw_its_pieces(tmp_path, visit, mocker):
    floor = venues.Floor(0)
    floor.add(homemade.MAKE).act(Position(0, "4k3/7p/8/8/8/8/4P3/4K3"))
    mocker.patch.object(venues, "Floor", return_value=floor)
    with venues.open_venue(tmp_path, 1) as venue:
        page = visit(venue.link)
        page.locator(".tile canvas").click()
        expect(page.locator(".left use[href='#unnamed']")).to_have_count(4)


@pytest.mark.browser
def test_the_hall_asks_for_its_position_and_the_game_is_followed_from_there(tmp_path, visit, mocker):
    floor = venues.Floor(0)
    floor.add(homemade.MAKE).act(Position(0, "4k3/7p/8/8/8/8/4P3/4K3"))
    mocker.patch.object(venues, "Floor", return_value=floor)
    with venues.open_venue(tmp_path, 1) as venue:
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
