"""Finding out which board stands on a table by lifting one of its pieces."""

import pytest
from playwright.sync_api import expect

from firmware_bridge_drivers.dgt import BUS_MAKE
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from tests.console.conftest import open_room
from tests.console.venue import assert_fits, press, sign
from tests.floor import Floor


async def test_a_lift_shows_on_any_board_but_one_in_the_middle_of_a_game(tmp_path):
    floor = Floor(boards=2)
    floor.add(BUS_MAKE, BusEmulator(["23946", "01025"]), ["23946", "01025"])
    async with open_room(tmp_path, floor) as room:
        await room.hands["1"].play("e4 e5")
        await room.hands["1"].do("g1-")
        await room.hands["01025"].do("h1-")
        await floor.wait(2)
        lifts = (await room.arbiter.get("lifts"))["lifts"]
        assert [(each["board"], each["square"], each["piece"]) for each in lifts] == [("01025", "h1", "R")]
        await room.hands["01025"].do("h1R")
        await floor.wait(2)
        assert (await room.arbiter.get("lifts"))["lifts"] == []
        await room.hands["01025"].play("e4 e5")
        assert not room.station.boards["01025"].game.findings
        boards = (await room.arbiter.get("hall"))["boards"]
        assert [each["board"] for each in boards if each["by_address"]] == ["01025"]


@pytest.mark.browser
def test_an_arbiter_gives_a_table_its_board_by_lifting_a_rook_while_a_neighbour_is_set_up(venue, visit):
    venue.api("PUT", "sections", {"section": "Open"})
    venue.hands["1"].do("a1-")  # missing since long before the arbiter asked
    venue.floor.wait(20)
    page = visit(venue.link)
    sign(page, "Arbiter A")
    page.get_by_role("link", name="Round").click()
    press(page, "Add a table")
    page.get_by_label("Table", exact=True).fill("7")
    for board, shown in (("3", page.locator("dialog .banner")), ("2", page.locator("dialog .stack .stack button"))):
        venue.hands[board].do("h1-")
        venue.floor.wait(1)
        expect(shown).to_have_text(f"Board {board} · Lifted: white rook, from h1")
    expect(page.locator("dialog select")).to_have_value("3")
    assert_fits(page)
    press(page, "Save")
    expect(page.locator("dialog")).to_have_count(0)
    assert venue.api("GET", "event")["sections"][0]["tables"] == {"7": "3"}


@pytest.mark.browser
def test_a_lift_nearby_is_only_offered_once_the_arbiter_has_picked_a_board_from_the_list(venue, visit):
    venue.api("PUT", "sections", {"section": "Open"})
    page = visit(venue.link)
    sign(page, "Arbiter A")
    page.get_by_role("link", name="Round").click()
    press(page, "Add a table")
    page.locator("dialog select").select_option("1")
    venue.hands["2"].do("h1-")
    venue.floor.wait(1)
    expect(page.locator("dialog")).to_contain_text("Board 2 · Lifted")
    assert page.locator("dialog select").input_value() == "1"
    page.get_by_role("button", name="Board 2 · Lifted").click()
    expect(page.locator("dialog select")).to_have_value("2")
