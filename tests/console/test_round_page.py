"""The Round page, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from firmware_bridge import exports
from tests.console.venue import LAPTOP, assert_fits, press, wait_for
from tests.exports.support import read_games, sans

pytestmark = pytest.mark.browser

ROUND_1 = b"table,white,black\n1,Player A,Player B\n2,Player C,Player D\n"
ROUND_1 += b"4,Player E,Player F\n5,Player G,Player H\n6,Player I,bye\n"
ROUND_2 = b"table,white,black\n1,Player B,Player C\n2,Player D,Player A\n"


@pytest.fixture
def event(venue):
    """Tables 1 and 2 have boards, tables 4 and 5 have none, and board 3 is a spare."""
    venue.api("PUT", "sections", {"section": "Open"})
    venue.api("POST", "pairings?section=Open&round=1", ROUND_1)
    venue.api("POST", "pairings?section=Open&round=2", ROUND_2)
    venue.api("POST", "rounds", {"section": "Open", "round": "1"})
    return venue


def open_round(venue, visit, *size, name="Arbiter A", **options):
    page = visit(venue.link, *size, **options)
    page.locator("a[href*='round']").first.wait_for()
    page.evaluate("name => fetch('/api/v1/session', {method: 'PUT', body: JSON.stringify({name})})", name)
    page.goto(page.url.partition("#")[0] + "#/round")
    page.reload()
    return page


def row(page, table):
    return page.locator(".table-row", has=page.locator(".where strong", has_text=f" {table}")).last


def pgn(venue, round="1", section="Open"):
    return read_games(exports.round_pgn(venue.data, round, section))


def test_every_table_gets_its_result_and_starting_the_next_round_names_those_that_have_none(event, visit):
    event.hands["1"].play("e4 e5")
    page = open_round(event, visit, LAPTOP)
    expect(page.get_by_text("Not paired: Player I")).to_be_visible()
    expect(row(page, 4)).to_contain_text("No result")
    press(page, "Enter results")
    row(page, 1).get_by_role("button", name="1–0").focus()
    page.keyboard.press("5")
    expect(row(page, 1).locator(".chip")).to_have_text("½–½")
    press(row(page, 2), "Other…")
    page.get_by_label("Both players forfeit").check()
    press(page, "Record")
    press(row(page, 4), "Other…")
    page.get_by_label("½–0").check()
    press(page, "Record")
    expect(page.get_by_role("heading", name="Results: 3 of 4")).to_be_visible()
    assert [(each.headers["Result"], each.headers.get("Termination"), sans(each)) for each in pgn(event)] == [
        ("1/2-1/2", None, "e4 e5"),
        ("0-0", "forfeit", ""),
        ("1/2-0", None, ""),
        ("*", None, ""),
    ]
    page.get_by_role("link", name="Round 2").click()
    press(page, "Start round 2")
    expect(page.get_by_role("dialog")).to_contain_text("Round 1 is live now")
    expect(page.get_by_role("dialog")).to_contain_text("Round 1 has no result at these tables: 5")
    press(page, "Start")
    page.get_by_role("link", name="Round 1").click()
    row(page, 1).get_by_role("link", name="Moves: 1").click()
    expect(page.locator(".moves a")).to_have_count(2)


def test_a_colleagues_result_is_not_replaced_unseen_and_can_be_withdrawn(event, visit):
    page = open_round(event, visit)
    press(page, "Enter results")
    assert_fits(page)
    press(row(page, 4), "Other…")
    event.api("POST", "results", {"section": "Open", "table": "4", "score": "0-1", "arbiter": "Arbiter B"})
    page.get_by_label("White wins by forfeit").check()
    press(page, "Record")
    expect(page.get_by_role("dialog")).to_contain_text("Table 4 has changed since you looked")
    press(page, "Cancel")
    press(row(page, 4), "Change")
    expect(page.get_by_role("dialog")).to_contain_text("Arbiter B has entered 0–1")
    press(page, "Cancel")
    press(row(page, 4), "Entries: 1")
    press(page, "Withdraw")
    expect(row(page, 4)).to_contain_text("No result")


def test_names_rounds_and_sections_are_mended_in_place(event, visit):
    page = open_round(event, visit, LAPTOP)
    press(row(page, 1), "Repair")
    page.get_by_label("A name is wrong").check()
    page.get_by_role("radio", name="Black").check()
    page.get_by_role("textbox", name="Name").fill("Player Z")
    press(page, "Repair")
    expect(row(page, 1)).to_contain_text("Player Z")
    press(row(page, 1), "Repair")
    page.get_by_label("These players have a further game").check()
    press(page, "Repair")
    expect(row(page, 1)).to_contain_text("game 2")

    page.get_by_role("link", name="Round 2").click()
    page.get_by_role("button", name="Start round 2").wait_for()  # round 1 can be deleted too
    press(page, "Delete this round")
    press(page, "Delete")
    expect(page.get_by_role("navigation", name="Rounds").get_by_role("link")).to_have_text([re.compile("Round 1")])

    press(page, "New section")
    page.get_by_role("textbox").fill("open")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("There is a section called “open” already")
    press(page, "Cancel")
    press(page, "Edit")
    page.get_by_role("textbox").fill("Masters")
    page.get_by_label("What calls an arbiter").select_option("certain")
    press(page, "Save")
    expect(page.get_by_role("link", name="Masters")).to_be_visible()
    wait_for(lambda: event.station.boards["1"].in_force.regime.alerts == "certain")
    names = [(each.headers["White"], each.headers["Section"]) for each in pgn(event, section="Masters")]
    assert names[:2] == [("Player A", "Masters"), ("Player Z", "Masters")]


def test_a_dead_spare_is_marked_and_boards_are_lent(event, visit):
    event.cables["3"].unplug()
    event.floor.wait(5)
    page = open_round(event, visit)
    press(row(page, 1), "Repair")
    page.get_by_label("Move the game to a spare board").check()
    expect(page.get_by_label("The spare board")).to_have_value("")
    expect(page.get_by_label("The spare board")).to_contain_text("3 · does not answer")
    press(page, "Cancel")

    event.api("PUT", "sections", {"section": "Rapid"})
    event.api("POST", "pairings?section=Rapid&round=1", b"table,white,black\n1,Player X,Player Y\n")
    page.get_by_role("link", name="Rapid").click()
    press(page, "Borrow boards")
    press(page, "Borrow")
    expect(row(page, 1)).to_contain_text("Board 1")
    page.get_by_role("link", name="Open").click()
    expect(row(page, 1)).to_contain_text("Another section has this board on loan")
