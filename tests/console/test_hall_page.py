"""What stands in the hall beside alerts, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.venue import assert_fits, press, sign, wait_for

pytestmark = pytest.mark.browser

CALM = "No board needs you"


@pytest.fixture
def phone(venue, visit):
    """On duty, in a round with two tables."""
    venue.start_round("Open", [("Player A", "Player B"), ("Player C", "Player D")])
    page = visit(venue.link, script="window.shaken = []; navigator.vibrate = (pattern) => shaken.push(pattern)")
    sign(page, "Arbiter A")
    press(page, "Off duty")
    expect(page.locator(".alerts")).to_contain_text(CALM)
    return page


def test_a_stopped_clock_stands_in_the_hall_until_it_runs_again(venue, phone):
    for board in ("1", "3"):
        venue.hands[board].play("e4 e5")
        venue.hands[board].do("stop")
    expect(phone.locator(".stops .alert")).to_have_text([re.compile("Table 1.*The clock is stopped")])
    expect(phone.locator(".alerts")).not_to_contain_text(CALM)
    venue.hands["1"].do("start-white")
    expect(phone.locator(".alerts")).to_contain_text(CALM)
    assert phone.evaluate("shaken") == []


def test_a_new_or_reopened_alert_comes_into_view_on_any_page(venue, phone):
    phone.get_by_role("link", name="Settings").click()
    venue.hands["2"].offend()
    phone.locator(".arrival", has_text="Table 2 · Touched piece").get_by_role("link").click()
    press(phone, "Dismiss")
    expect(phone.locator(".first")).to_contain_text("Dismissed")
    expect(phone.locator(".arrival")).to_have_count(0)
    phone.get_by_role("link", name="Settings").click()
    (verdict,) = venue.api("GET", "game?board=2")["rulings"]
    venue.floor.wait(5)
    venue.api("POST", "rulings", {"board": "2", "id": "w", "action": "withdraw", "corrects": verdict["id"]})
    expect(phone.locator(".arrival")).to_be_in_viewport()
    assert len(phone.evaluate("shaken")) == 2
    phone.get_by_role("link", name="Hall").click()
    expect(phone.locator(".arrival")).to_have_count(0)


def test_an_alert_follows_its_players_to_their_table_and_a_call_is_attended_to(venue, phone):
    venue.api("POST", "rulings", {"board": "1", "id": "a", "action": "call"})
    expect(phone.locator(".alert")).to_contain_text("Table 1")
    venue.api("POST", "repairs", {"section": "Open", "table": "1", "action": "swap-tables", "to": "2"})
    wait_for(lambda: venue.boards()[0]["pairing"]["white"]["name"] == "Player C")
    (alert,) = venue.api("GET", "hall")["alerts"]
    assert (alert["pairing"]["table"], alert["pairing"]["white"]["name"]) == ("1", "Player C")
    phone.locator(".alert", has_text="Table 1").get_by_role("link").click()
    expect(phone.locator(".page-head")).to_contain_text("Table 1Player C")
    press(phone, "Attended to")
    expect(phone.locator(".first")).to_contain_text("Attended to · Arbiter A")
    expect(phone.locator("main")).not_to_contain_text("Dismissed")
    phone.get_by_role("link", name="Back").click()
    expect(phone.locator(".earlier")).to_contain_text("Attended to · Arbiter A")
    assert_fits(phone)
