"""A table's display, a club evening and the Settings page, in Chromium."""

import re

import chess
import pytest
from playwright.sync_api import expect

from firmware_bridge.model.settings import Settings
from tests.console.venue import LAPTOP, assert_fits, open_venue, press, sign, wait_for

pytestmark = pytest.mark.browser

# Chromium has no voices here, so these stand in for the device's.
VOICES = """
window.heard = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [{ lang: "en-GB", localService: true }, { lang: "es-ES", localService: true }];
speechSynthesis.speak = (utterance) => heard.push([utterance.lang, utterance.text]);
"""
NO_VOICES = """
window.heard = [];
speechSynthesis.getVoices = () => [];
OscillatorNode.prototype.stop = () => heard.push("a note");
"""


@pytest.fixture
def club(tmp_path):
    with open_venue(tmp_path, 1, Settings(manner="club", alerts="possible")) as opened:
        yield opened


def display_link(venue):
    return venue.api("POST", "credentials", {"role": "display", "board": "1"})["link"]


def board_page(venue, visit):
    page = visit(venue.link, LAPTOP)
    sign(page, "Coach")
    page.locator(".tile").first.click()
    return page


def test_a_club_display_speaks_or_chimes_and_the_coach_sees_what_it_shows(club, visit):
    english = visit(display_link(club), script=VOICES)
    spanish = visit(display_link(club), language="es", script=VOICES)
    voiceless, silent = visit(display_link(club), script=NO_VOICES), visit(display_link(club), script=VOICES)
    for page in (english, spanish, voiceless):
        page.get_by_role("combobox").select_option("speak")
        page.evaluate("heard.length = 0")
    coach = board_page(club, visit)

    club.hands["1"].touch("g1")
    club.floor.wait(2)
    for page in (english, silent, coach):
        expect(page.locator(".stage")).to_contain_text("You touched your knight, so it must move.")
    press(english, "Call the arbiter")
    expect(coach.locator("main")).to_contain_text("The arbiter has been called.")
    expect(english.locator(".stage")).to_contain_text("Must move: white knight, g1")
    assert english.evaluate("heard") == [["en-GB", "You touched your knight, so it must move."]]
    assert spanish.evaluate("heard") == [["es-ES", "Has tocado tu caballo, así que tienes que mover esa pieza."]]
    assert voiceless.evaluate("heard") and not silent.evaluate("heard")
    assert_fits(spanish)


def test_a_game_starts_from_a_position_that_is_built_or_pasted(club, visit):
    coach, display = board_page(club, visit), visit(display_link(club))
    press(coach, "Start from a position")
    press(coach, "Empty board")
    press(coach, "e1")
    press(coach, "Start")
    expect(coach.get_by_role("dialog")).to_contain_text("Each side needs one king.")
    for piece, square in [("black king", "e8"), ("white rook", "h1")]:
        press(coach, piece)
        press(coach, square)
    assert "/" not in coach.get_by_role("dialog").inner_text()
    press(coach, "Start")
    expect(display.locator(".stage")).to_contain_text("Put the pieces as they are in the picture.")
    expect(display.locator(".stage use")).to_have_count(3)
    club.hands["1"].set_up(chess.Board("4k3/8/8/8/8/8/8/4K2R w K - 0 1"))
    club.hands["1"].play("O-O Ke7")
    expect(coach.locator(".moves a")).to_have_text(["1. O-O", "1... Ke7"])

    press(coach, "Start from a position")
    coach.get_by_label("Or paste").fill("1. e4 e5")
    expect(coach.get_by_role("dialog")).to_contain_text("That text is not a position.")
    coach.get_by_label("Or paste").fill(fen := "4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 31")
    expect(coach.get_by_label("Who moves first")).to_have_value("black")
    press(coach, "Start")
    wait_for(lambda: club.api("GET", "game?board=1")["fen"] == fen)


def test_a_tournament_display_names_who_adjusts_and_changes_language_with_the_computer_away(venue, visit):
    venue.start_round("Open", [("Player A", "Player B")])
    venue.hands["1"].play("e4")
    display = visit(display_link(venue))
    press(display, "I adjust")
    expect(display.locator("main")).to_contain_text(re.compile(r"for Player B \(Black\).*within 5 seconds.*3 seconds"))
    expect(display.get_by_role("combobox")).to_have_count(0)

    venue.stop()
    expect(display.locator("main")).to_contain_text("No connection")
    press(display, "Español")
    expect(display.locator("main")).to_contain_text(re.compile("Mesa 1.*Player A.*Sin conexión"))
    venue.start()
    expect(display.get_by_role("button", name="Llamar al árbitro")).to_be_enabled()


def test_changing_language_keeps_the_arbiter_on_duty(venue, visit):
    page = visit(venue.link, script="window.shaken = []; navigator.vibrate = (pattern) => shaken.push(pattern)")
    press(page, "Off duty")
    page.get_by_role("link", name="Settings").click()
    with page.expect_navigation():
        page.get_by_label("Language").select_option("es")
    expect(page.get_by_role("checkbox", name="De guardia")).to_be_checked()
    venue.hands["1"].offend()
    wait_for(lambda: page.evaluate("shaken"))


def test_settings_tell_who_made_and_used_each_link_and_a_revoked_arbiter_stays_out(venue, visit):
    chief = visit(venue.link, LAPTOP)
    sign(chief, "Chief")
    chief.get_by_role("link", name="Settings").click()
    press(chief, "Invite an arbiter")
    invitation = chief.locator("dialog a").inner_text()
    press(chief, "Close")
    leaver = visit(invitation)
    sign(leaver, "Leaver")
    link = chief.locator("li", has_text="Made by Chief")
    expect(link).to_contain_text(re.compile("Used by Leaver.*can be used until"))

    chief.locator("li", has_text="Arbiter · Leaver").get_by_role("button").click()
    press(chief.get_by_role("dialog"), "Revoke")
    expect(link).to_contain_text("Lapsed")
    leaver.goto(invitation)
    expect(leaver.locator("main")).to_contain_text("That link has lapsed or was revoked.")


def test_a_refusal_in_a_programmers_english_is_put_in_an_arbiters_spanish(venue, visit):
    page = visit(venue.link, language="es")
    page.get_by_role("link", name="Ajustes").click()
    page.get_by_role("heading", name="Usted").wait_for()  # the hall, which is on its way out, has the same field
    name = page.get_by_label("Su nombre")
    name.evaluate("(input) => (input.value = 'x'.repeat(81), input.form.noValidate = true, input.form.requestSubmit())")
    expect(page.locator("#toasts")).to_have_text(re.compile("^Falta algún dato"))


def test_a_failed_save_is_told_where_it_can_be_seen(venue, visit):
    page = visit(venue.link)
    page.set_viewport_size({"width": 360, "height": 400})
    sign(page, "Coach")
    page.locator(".tile").first.click()
    press(page, "Start from a position")
    press(page, "Empty board")
    press(page, "Start")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_in_viewport(ratio=1)

    page.evaluate("import('/static/widgets.js').then(({ toast }) => toast('Not saved', 'bad'))")
    page.get_by_text("Not saved").click()  # which fails if the dialog covers it
    press(page, "Cancel")
    expect(page.locator("body > #toasts")).to_have_count(1)
