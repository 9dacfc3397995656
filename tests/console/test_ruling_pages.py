"""Ruling as a hurried arbiter does, in Chromium."""

import re
import sqlite3

import pytest
from playwright.sync_api import expect

from firmware_bridge.journal import database
from tests.console.venue import LAPTOP, assert_fits, press, sign, wait_for

pytestmark = pytest.mark.browser


@pytest.fixture
def arbiter(venue, visit):
    """Opens a page of the console, on a device whose arbiter has given a name."""

    def open_page(path="", name="Arbiter A", **options):
        page = visit(venue.link, **options)
        sign(page, name)
        page.evaluate("(path) => (location.hash = path)", f"#/{path}")
        return page

    return open_page


def game(venue, board="1"):
    return venue.api("GET", f"game?board={board}")


def labels(venue):
    return " ".join(each["label"] for each in game(venue)["moves"])


def test_a_spoken_claim_asks_for_a_name_and_the_piece_binds_and_stays_with_its_move(venue, visit):
    hands = venue.hands["1"]
    hands.play("e4 Nf6")
    page = visit(venue.link)
    page.locator(".tile").first.click()
    page.get_by_role("link", name="A player claims").click()
    press(page, "Uphold")
    page.get_by_label("The piece").select_option(label="h7: black pawn")
    assert_fits(page)
    press(page.get_by_role("dialog"), "Uphold")
    page.get_by_role("dialog", name="Who is ruling?").get_by_role("textbox").fill("Arbiter A")
    assert game(venue)["rulings"] == []
    press(page, "Continue")
    expect(page.locator(".restoring")).to_contain_text("black knight: f6 to g8")

    hands.take_back(1)
    hands.play("e5")
    expect(page.locator(".restoring")).to_have_count(0)
    expect(page.locator(".first")).to_contain_text(re.compile(r"1\.\.\. Nf6.*taken back.*Upheld · Arbiter A"))
    expect(page.locator(".timeline")).to_contain_text("Lifted: black knight, g8")
    expect(page.locator(".count")).to_have_text("1")  # 1... e5 breaks the duty

    press(page, "Change the ruling")
    press(page, "Dismiss")
    expect(page.get_by_role("dialog")).to_contain_text("In place of 1... e5: 1... Nf6.")
    press(page, "Change the record")
    expect(page.locator(".restoring")).to_contain_text("black knight: g8 to f6")
    assert labels(venue) == "1. e4 1... Nf6"
    expect(page.locator(".count")).to_have_count(0)


def test_upholding_a_lapsed_alert_names_the_game_that_would_go_and_can_be_withdrawn(venue, arbiter):
    hands = venue.hands["1"]
    hands.play("f3")
    hands.touch("h7")
    hands.play("e5 g4 Qh4#")
    page = arbiter()
    page.locator(".alert a").click()
    press(page, "Uphold")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"1\.\.\. e5 2\. g4 Qh4#.*result 0-1"))
    press(page, "Cancel")
    assert game(venue)["rulings"] == []
    press(page, "Uphold")
    press(page, "Change the record")
    expect(page.locator(".rows")).to_contain_text("Taken off the record: 1... e5 2. g4 Qh4#.")
    press(page, "Withdraw")
    expect(page.get_by_role("dialog")).to_contain_text("Put on the record: 1... e5 2. g4 Qh4#.")
    press(page.get_by_role("dialog"), "Withdraw")
    wait_for(lambda: venue.boards()[0]["result"] == "0-1")
    assert labels(venue) == "1. f3 1... e5 2. g4 2... Qh4#"


def test_a_correction_left_open_takes_in_the_moves_played_meanwhile(venue, arbiter):
    hands = venue.hands["1"]
    hands.play("Nf3 d5 Nc3")
    page = arbiter("board?board=1", size=LAPTOP)
    press(page, "Correct the moves")
    page.get_by_label("Replace from").select_option("1")
    page.locator("textarea").fill("1. Nc3 d5 2. Nf3")
    hands.play("e6 d4")
    press(page, "Record")
    expect(page.get_by_role("dialog")).to_contain_text("More moves were played meanwhile")
    expect(page.locator("textarea")).to_have_value("1. Nc3 d5 2. Nf3 2... e6 3. d4")
    press(page, "Record")
    expect(page.locator(".moves a")).to_have_text(["1. Nc3", "1... d5", "2. Nf3", "2... e6", "3. d4"])
    expect(page.locator(".rows")).to_contain_text("In place of 1. Nf3 d5 2. Nc3: 1. Nc3 d5 2. Nf3.")


def test_a_colleagues_result_is_not_replaced_from_a_dialog_left_open(venue, arbiter):
    venue.hands["1"].play("e4 e5")
    pages = [arbiter("board?board=1", name) for name in ("Arbiter A", "Arbiter B")]
    for page, score in zip(pages, ("1–0", "0–1"), strict=True):
        press(page, "Enter the result")
        page.get_by_label(score, exact=True).check()
    press(pages[0], "Record")
    wait_for(lambda: venue.boards()[0]["result"] == "1-0")
    press(pages[1], "Record")
    expect(pages[1].get_by_role("dialog")).to_contain_text(re.compile("has changed.*Result · Arbiter A"))
    assert venue.boards()[0]["result"] == "1-0"


def test_the_incident_page_takes_the_alert_lists_every_move_and_counts_a_double_tap_once(venue, arbiter):
    hands = venue.hands["1"]
    hands.play("e4 d5 exd5 Qxd5 Nf3")
    hands.touch("d5")
    hands.play("a6")
    page = arbiter(size=LAPTOP)
    page.locator(".alert a").click()
    press(page, "I'm on it")
    expect(page.locator(".first")).to_contain_text("Arbiter A is on it")
    permitted = venue.api("GET", "incident?board=1&ply=6")["permitted"]
    assert page.locator(".permitted strong").inner_text().count("Q") == len(permitted) > 14
    page.get_by_label("Note").fill("first offence")
    page.get_by_role("button", name="Warning").dblclick(delay=60)
    expect(page.get_by_role("button", name="Warning given")).to_be_disabled()
    assert [each["action"] for each in game(venue)["rulings"]] == ["acknowledge", "warning"]


def test_an_upheld_flag_offers_its_result(venue, arbiter):
    venue.hands["1"].play("e4 e5")
    venue.hands["1"].do("flag-white")
    page = arbiter()
    page.locator(".alert a").first.click()
    press(page, "Uphold")
    press(page, "Enter 0–1")
    expect(page.locator(".follows")).to_have_count(0)
    entry = game(venue)["rulings"][-1]
    assert (entry["result"], entry["termination"]) == ("0-1", "time-forfeit")


def test_a_second_illegal_move_offers_its_result_and_a_later_correction_shows_no_old_clocks(venue, arbiter):
    hands, page = venue.hands["1"], arbiter()
    hands.play("e4 e5")
    for count in (1, 2):
        hands.do("2 e1- 0.4 e3K 0.3 white")
        venue.floor.wait(3)
        page.evaluate("location.hash = '#/hall'")
        page.locator(".offences .alert a").click()
        press(page, "Uphold")
        expect(page.locator(".restoring")).to_contain_text("The clocks at that moment")
        expect(page.locator(".follows")).to_have_count(count - 1)
        hands.do("black 1 e3- 0.4 e1K")
        venue.floor.wait(3)
    expect(page.locator(".follows")).to_contain_text("0–1")
    venue.api("POST", "rulings", {"board": "1", "id": "c", "action": "correct-moves", "ply": 2, "moves": ["e6"]})
    expect(page.locator(".restoring")).to_contain_text("black pawn: e5 to e6")
    expect(page.locator(".restoring")).not_to_contain_text("clock")


def test_guessed_moves_are_marked_on_each_page_and_the_draw_check_warns(venue, arbiter):
    venue.start_round("Open", [("Player A", "Player B")])
    hands = venue.hands["1"]
    hands.play("Nf3 Nf6")
    venue.cables["1"].unplug()
    hands.play("Nc3 Nc6")
    venue.cables["1"].plug()
    venue.floor.connected("1")
    page = arbiter()
    page.locator(".tile", has_text="Guessed moves").click()
    expect(page.locator(".moves .guessed")).to_have_text(["2. Nc3 (guessed)", "2... Nc6 (guessed)"])
    press(page, "Check a draw claim")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"A claim by Player A \(White\).*may be missing"))
    press(page, "Cancel")
    page.locator(".moves .guessed").first.click()
    expect(page.locator(".first")).to_contain_text("This move was guessed")
    page.go_back()
    press(page, "Correct the moves")
    expect(page.locator("textarea")).to_have_value("2. Nc3 2... Nc6")
    press(page, "Record")
    expect(page.locator(".rows").last).to_contain_text("Confirmed: 2. Nc3 Nc6.")
    expect(page.locator(".moves .guessed")).to_have_count(0)


def test_with_the_disk_full_an_incident_shows_its_own_touches_and_says_what_is_missing(venue, arbiter, mocker):
    hands = venue.hands["1"]
    hands.play("e4 e5")
    page = arbiter()
    full = sqlite3.OperationalError("database or disk is full")
    full.sqlite_errorcode = sqlite3.SQLITE_FULL
    mocker.patch.object(database, "commit", side_effect=full)
    mocker.patch.object(venue.station._writer, "flush")  # the hands would wait for it
    hands.play("Nf3 Nc6")
    hands.touch("a2")
    hands.play("Bb5")
    page.locator(".offences .alert a").click()
    expect(page.locator(".first")).to_contain_text("3. Bb5")
    expect(page.locator(".timeline .text")).to_have_text(["Lifted: white pawn, a2", "Lifted: white bishop, f1"])
    expect(page.locator(".right")).to_contain_text("are not on disk")
    mocker.stopall()
    hands.play("a6")
    expect(page.locator(".timeline")).to_contain_text("Set down: white bishop, b5")
    expect(page.locator(".right")).not_to_contain_text("are not on disk")


def test_an_earlier_game_is_corrected_and_its_entries_are_withdrawn_with_their_effect(venue, arbiter):
    hands = venue.hands["1"]
    hands.play("e4 e5 Nf3 Nc6 Bb5 a6")
    hands.set_up()
    page = arbiter("board?board=1&game=1.g1", size=LAPTOP)
    press(page, "Correct the moves")
    page.get_by_label("Replace from").select_option("6")
    page.locator("textarea").fill("Nf6 4. O-O")
    press(page, "Record")
    expect(page.locator("main")).to_contain_text("In place of 3... a6: 3... Nf6 4. O-O.")
    press(page, "Enter the result")
    page.get_by_label("1–0", exact=True).check()
    press(page, "Record")
    expect(page.locator(".left")).to_contain_text("1–0")
    for entry, effect in (("Result · 1–0", "The result 1-0 no longer stands."), ("Moves corrected", ": 3... a6.")):
        page.locator("li.row", has_text=entry).get_by_role("button", name="Withdraw").click()
        expect(page.get_by_role("dialog")).to_contain_text(effect)
        press(page.get_by_role("dialog"), "Withdraw")
        expect(page.locator("s", has_text=entry)).to_be_visible()
    expect(page.locator(".moves a").last).to_have_text("3... a6")
    expect(page.locator(".left")).not_to_contain_text("1–0")


def test_a_box_that_was_ticked_counts_before_a_slow_phone_has_drawn_the_page_again(venue, arbiter):
    venue.hands["1"].offend()
    page = arbiter()
    page.locator(".alert").get_by_role("link").click()
    box = page.get_by_label("Show the ruling").element_handle()
    page.get_by_role("button", name="Uphold").evaluate("(button, box) => (box.click(), button.click())", box)
    (ruling,) = wait_for(lambda: game(venue)["rulings"])
    assert ruling["show_players"]
