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


def test_a_question_stands_without_vibrating_until_one_tap_answers_it(venue, phone):
    hands = venue.hands["1"]
    hands.play("e4 e5")
    hands.do("stop")
    hands.play("Nf3 Nc6 Bb5", press=False)
    question = phone.locator(".questions .alert")
    expect(question).to_contain_text(re.compile(r"Table 1.*Play or analysis\?"))
    hall = venue.api("GET", "hall")
    assert (hall["alerts"], len(hall["questions"]), phone.evaluate("shaken")) == ([], 1, [])
    expect(phone.locator(".alerts")).not_to_contain_text(CALM)
    assert_fits(phone)
    press(question, "Play goes on")
    expect(phone.locator(".alerts")).to_contain_text(CALM)
    assert len(venue.api("GET", "game?board=1")["moves"]) == 5


def test_a_game_that_is_not_being_recorded_calls_and_is_cured_in_one_tap(venue, phone):
    hands = venue.hands["1"]
    hands.play("e4 e5")
    venue.api("POST", "rulings", {"board": "1", "id": "a", "action": "pause"})
    hands.play("Nf3 Nc6 Bb5 a6 Ba4 Nf6")
    press(phone.locator(".offences .alert", has_text="Not being recorded"), "Record the moves")
    expect(phone.locator(".alerts")).to_contain_text(CALM)
    assert (len(venue.api("GET", "game?board=1")["moves"]), len(phone.evaluate("shaken"))) == (8, 1)


@pytest.mark.parametrize("since", ["", "d4 d5 c4 e6 Nc3"], ids=["set up again", "played again"])
def test_the_result_that_the_hall_asks_for_goes_to_the_paired_game(venue, phone, since):
    hands = venue.hands["1"]
    hands.play("e4 e5 Nf3 Nc6 Bb5 a6")
    hands.set_up()
    hands.play(since)
    press(phone.locator(".alert", has_text="No result yet"), "Enter the result")
    phone.get_by_label("1–0", exact=True).check()
    press(phone, "Record")
    expect(phone.locator(".alerts")).to_contain_text(CALM)
    games = [venue.api("GET", f"game?board=1&game=1.g{number}")["result"] for number in (1, 2)]
    assert (games[0]["result"], games[1]) == ("1-0", None)


def test_a_stop_after_a_quiet_finding_calls_with_its_evidence_open(venue, phone):
    hands = venue.hands["1"]
    hands.play("e4")
    hands.touch("h7", 0.9)
    hands.play("Nf6")
    hands.do("stop")
    venue.floor.wait(10)
    alert = phone.locator(".alert.urgency-1")
    expect(alert.locator(".evidence")).to_contain_text(re.compile(r"Lifted: black pawn, h7 · 0\.9"))
    expect(alert.locator(".diagram .number").first).to_have_text("1")
    expect(phone.locator(".stops")).to_have_count(0)
    assert_fits(phone)
    alert.get_by_role("link").click()
    expect(phone.locator(".timeline")).to_contain_text("Paused")


def test_a_result_may_name_the_question_that_asked_for_it(venue):
    venue.start_round("Open", [("Player A", "Player B")])
    venue.hands["1"].play("e4 e5 Nf3 Nc6 Bb5 a6")
    venue.hands["1"].set_up()
    entry = {"board": "1", "id": "a", "game": "1.g2", "finding": "1.g2.f1", "action": "result", "result": "1-0"}
    assert venue.api("POST", "rulings?preview=true", entry)["status"] == "preview"
    assert venue.api("POST", "rulings", entry)["status"] == "recorded"
    assert venue.api("GET", "game?board=1&game=1.g1")["result"]["result"] == "1-0"
