"""From emulator bytes through the station to the pages, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.venue import LAPTOP, assert_fits, download, open_run, press, sign, wait_for

pytestmark = pytest.mark.browser

SCRIPT = "<script>alert(1)</script>"
WORDS = {
    "en": {
        "name": "Your name",
        "table": "Table 1",
        "move": "Nf6",
        "take": "I'm on it",
        "next": "Next step",
        "lifted": "Lifted: black pawn, h7",
        "show": "Show the ruling",
        "uphold": "Uphold",
        "put back": "black knight: f6 to g8",
        "must": "Must move: black pawn, h7",
        "lost": "Connection lost",
        "call": "Call the arbiter",
        "called": "has been called",
        "adjust": "I adjust",
        "noted": "is noted",
    },
    "es": {
        "name": "Su nombre",
        "table": "Mesa 1",
        "move": "Cf6",
        "take": "Voy yo",
        "next": "Paso siguiente",
        "lifted": "Se levanta: peón negro, h7",
        "show": "Mostrar la decisión",
        "uphold": "Estimar",
        "put back": "caballo negro: de f6 a g8",
        "must": "Debe mover: peón negro, h7",
        "lost": "Sin conexión",
        "call": "Llamar al árbitro",
        "called": "Se ha llamado",
        "adjust": "Compongo",
        "noted": "queda anotado",
    },
}
RECORD_VIBRATION = "window.shaken = []; navigator.vibrate = (pattern) => shaken.push(pattern)"


def test_from_a_lifted_pawn_to_the_display_across_a_restart_of_the_real_command(tmp_path, visit):
    with open_run(tmp_path, 3) as venue:
        follow_a_lifted_pawn(venue, visit, "en")


def test_from_a_lifted_pawn_to_the_display_across_a_restart_in_spanish(venue, visit):
    follow_a_lifted_pawn(venue, visit, "es")


def follow_a_lifted_pawn(venue, visit, language):
    words, hands = WORDS[language], venue.hands["1"]
    venue.start_round("Open", [("Player A", SCRIPT)])
    phone = visit(venue.link, language=language)
    sign(phone, "<b>Arbiter</b>", words["name"])
    assert "join" not in phone.url
    display = visit(venue.api("POST", "credentials", {"role": "display", "board": "1"})["link"], language=language)
    expect(display.locator(".stage")).to_contain_text(SCRIPT)
    expect(phone.locator(".tile").first).to_contain_text(SCRIPT)

    hands.offend()
    alert = phone.locator(".alert.urgency-1")
    expect(alert).to_contain_text(re.compile(f"{words['table']}.*h7.*{words['move']}.*4.3.1"))
    expect(display.locator(".stage")).not_to_contain_text("h7")
    press(phone, words["take"])
    expect(alert).to_contain_text("<b>Arbiter</b>")
    assert_fits(phone)

    venue.stop()
    expect(phone.get_by_role("alert")).to_contain_text(words["lost"])
    expect(display.get_by_role("button", name=words["call"])).to_be_disabled()
    venue.start()
    expect(phone.get_by_role("alert")).to_be_empty()

    alert.get_by_role("link").click()
    expect(phone.locator(".first")).to_contain_text(SCRIPT)
    expect(phone.locator(".diagram .number").first).to_have_text("1")
    phone.get_by_role("button", name=words["lifted"]).click()
    expect(phone.locator(".left use")).to_have_count(31)
    press(phone, words["next"])
    expect(phone.locator(".left use")).to_have_count(32)
    assert_fits(phone)
    phone.get_by_label(words["show"]).check()
    press(phone, words["uphold"])
    expect(phone.locator(".restoring")).to_contain_text(words["put back"])
    expect(display.locator(".stage")).to_contain_text(words["must"])
    assert_fits(display)

    hands.take_back(1)
    expect(phone.locator(".restoring")).to_have_count(0)
    hands.play("h6")
    expect(display.locator(".stage")).to_contain_text(SCRIPT)
    press(display, words["adjust"])
    expect(display.locator("main")).to_contain_text(words["noted"])
    press(display, words["call"])
    expect(display.locator("main")).to_contain_text(words["called"])
    expect(phone.locator(".count")).to_have_text("1")


def test_sections_duty_and_a_phone_that_was_out_of_range(venue, visit):
    venue.start_round("Open", [("Player A", "Player B")])
    venue.start_round("Juniors", [("Player C", "Player D"), ("Player E", "Player F")], first_board=2)
    phone = visit(venue.link, script=RECORD_VIBRATION)
    phone.get_by_role("link", name="Settings").click()
    phone.get_by_label("Juniors").check()
    phone.get_by_role("link", name="Hall").click()
    expect(phone.locator(".tile")).to_have_count(2)
    laptop = visit(venue.link, LAPTOP, script=RECORD_VIBRATION)
    sign(laptop, "Arbiter B")
    press(phone, "Off duty")

    venue.hands["1"].offend()
    laptop.locator(".alert").get_by_role("button").click()
    venue.hands["2"].offend()
    expect(laptop.locator(".alert")).to_have_count(2)
    expect(phone.locator(".alert")).to_have_text([re.compile("Juniors")])
    assert (len(phone.evaluate("shaken")), laptop.evaluate("shaken")) == (1, [])

    phone.context.set_offline(True)
    expect(phone.get_by_role("alert")).to_contain_text("Connection lost")
    venue.hands["3"].offend()
    laptop.get_by_role("link", name="Table 2").click()
    press(laptop, "Dismiss")
    expect(laptop.locator(".first")).to_contain_text("Dismissed")
    phone.context.set_offline(False)
    expect(phone.locator(".alert.closed")).to_contain_text("While you were away")


def test_a_round_is_set_up_and_a_claim_is_checked_on_a_laptop(venue, visit):
    page = visit(venue.link, LAPTOP)
    sign(page, "Arbiter A")
    page.get_by_role("link", name="Round").click()
    press(page, "New section")
    page.get_by_role("textbox").fill("Open/A & B")
    page.keyboard.press("Enter")
    press(page, "Import pairings")

    def choose(text):
        page.get_by_label("PGN or CSV").set_input_files({"name": "r.csv", "mimeType": "text/csv", "buffer": text})

    choose(b"round,board,white,black\n1,1,Player A,Player B\n1,1,Player C,Player D\n")
    expect(page.get_by_role("dialog")).to_contain_text("Line 3")
    choose(b"round,board,white,black\n1,1,Player A,Player B\n1,2,Player C,Player D\n")
    expect(page.get_by_role("cell", name="Player D")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_role("heading", name="Ready: 2 of 2")).to_be_visible()
    press(page, "Start round 1")
    press(page, "Start")
    press(page, "Repair")
    page.get_by_label("Two pairs sat").check()
    page.get_by_label("The other table").select_option("1")
    press(page.get_by_role("dialog"), "Repair")
    wait_for(lambda: venue.boards()[0]["pairing"]["white"]["name"] == "Player C")

    venue.hands["1"].play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8")
    page.get_by_role("link", name="Hall").click()
    expect(page.locator(".tile").first).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("player d")
    expect(page.locator(".tile")).to_have_count(1)
    expect(page.locator(".tile")).to_contain_text("Ng8")  # until the page hears of the repair, it is the other board
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".moves a")).to_have_count(8)
    press(page, "Check a draw claim")
    expect(page.get_by_role("dialog")).to_contain_text("A claim by Player C (White) is correct")
    expect(page.locator("dialog figure")).to_have_count(3)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="A player claims").click()
    expect(page.locator(".timeline")).to_contain_text("Lifted: black knight, f6")
    press(page, "Previous move")
    expect(page.locator(".first")).to_contain_text("4. Ng1")
    assert "Player D" in download(page, "Dispute report")

    page.get_by_role("link", name="Game", exact=True).click()
    press(page, "Enter the result")
    page.get_by_label("½–½").check()
    press(page, "Record")
    wait_for(lambda: venue.boards()[0]["result"] == "1/2-1/2")


def test_two_arbiters_see_each_other_and_mend_their_entries(venue, visit):
    phone, laptop = visit(venue.link), visit(venue.link, LAPTOP)
    sign(phone, "Arbiter A")
    sign(laptop, "Arbiter B")
    display = visit(venue.api("POST", "credentials", {"role": "display", "board": "1"})["link"])
    venue.hands["1"].offend()
    for page in (phone, laptop):
        page.locator(".alert a").click()

    phone.get_by_label("Note").fill(SCRIPT)
    press(phone, "Said “I adjust”")
    expect(laptop.locator(".banner.good")).to_have_text(f"Said “I adjust” · Arbiter A{SCRIPT}")
    expect(laptop.get_by_role("button", name="Uphold")).to_have_count(0)
    press(laptop, "Change the ruling")
    press(laptop, "Accidental")
    expect(phone.locator("s")).to_contain_text("Said “I adjust”")
    press(phone, "Tell the players")
    press(phone, "Send")
    expect(display.locator(".stage")).to_contain_text("Accidental")
    for page in (laptop, phone):
        expect(page.locator(".rows li")).to_have_count(2 if page is laptop else 3)
        press(page, "Time penalty")
        press(page, "Record")
        expect(page.get_by_role("dialog")).to_have_count(0)
    expect(phone.locator("#toasts")).to_contain_text("a colleague came first. Time penalty · Arbiter B")
    expect(laptop.locator(".rows li")).to_have_count(4)  # or its withdrawal would be refused as stale
    laptop.locator("li", has_text=re.compile("Time penalty.*Arbiter B")).get_by_role("button").click()
    press(laptop.get_by_role("dialog"), "Withdraw")
    expect(phone.locator("s")).to_have_count(2)

    laptop.get_by_role("link", name="Game", exact=True).click()
    press(laptop, "Pause")
    press(laptop, "Resume")
    expect(laptop.locator(".rows li", has_text="Play resumed")).to_be_visible()  # until then the buttons may still move
    press(laptop, "Mute alerts")
    laptop.get_by_label("Touched piece").check()
    press(laptop, "Save")
    wait_for(lambda: venue.boards()[0]["muted"] == ["touch-move"])
    venue.hands["1"].put("a2", None)
    press(laptop, "Accept the position")
    laptop.get_by_role("radio", name="Black").check()
    press(laptop, "Record")
    wait_for(lambda: "/1PPP1PPP/RNBQKBNR b" in venue.api("GET", "game?board=1")["fen"])


def test_moves_are_corrected_in_spanish_notation(venue, visit):
    venue.hands["1"].play("Nf3 d5 Nc3")
    page = visit(venue.link, language="es")
    sign(page, "Árbitro A", "Su nombre")
    page.locator(".tile").first.click()
    expect(page.locator(".moves a")).to_have_text(["1. Cf3", "1... d5", "2. Cc3"])
    press(page, "Corregir las jugadas")
    page.get_by_label("Sustituir desde").select_option("1")
    expect(page.locator("textarea")).to_have_value("1. Cf3 1... d5 2. Cc3")
    page.locator("textarea").fill("1. Cc3 d5 2. Cf3")
    press(page, "Anotar")
    expect(page.locator(".moves a")).to_have_text(["1. Cc3", "1... d5", "2. Cf3"])


def test_a_plain_http_phone_is_told_its_limits_and_a_revoked_one_is_shut_out(venue, visit):
    insecure = "delete Navigator.prototype.wakeLock; delete Navigator.prototype.vibrate; window.isSecureContext = false"
    page = visit(venue.link, script=insecure)
    press(page, "Off duty")
    expect(page.locator(".notices")).to_contain_text(re.compile("keep the screen awake.*cannot vibrate"))
    joined = next(each for each in venue.api("GET", "credentials")["credentials"] if each["role"] == "arbiter")
    venue.api("DELETE", "credentials", {"id": joined["id"]})
    expect(page.get_by_role("heading", name="Join the console")).to_be_visible()
    expect(page.locator(".tile")).to_have_count(0)
