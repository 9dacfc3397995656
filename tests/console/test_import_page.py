"""Pairing files in and result files out, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.console.venue import LAPTOP, PHONE, assert_fits, press
from tests.tournament.samples import SWISS_MANAGER_PAIRINGS, SWISS_MANAGER_PLAYERS, TRF_PLAYERS, trf, xlsx

pytestmark = pytest.mark.browser


@pytest.fixture
def importing(venue, visit, tmp_path):
    """Opens the dialog, and returns the page and a function that saves a file and picks it."""

    def open_dialog(device):
        venue.api("PUT", "sections", {"section": "Open"})
        page = visit(venue.link, device)
        page.get_by_role("link", name="Round").click()
        press(page, "Import pairings")

        def pick(content, name="round.csv"):
            (tmp_path / name).write_bytes(content)
            page.get_by_label("PGN or CSV").set_input_files(tmp_path / name)

        return page, pick

    return open_dialog


def rounds(venue):
    return {each["name"]: each["pairings"] for each in venue.api("GET", "event")["sections"][0]["rounds"]}


def test_a_warning_must_be_answered_and_a_mended_file_is_read_again(venue, importing):
    page, pick = importing(PHONE)
    pick(b"board,white,black\n1,<b>Player A</b>,Player B\n2,Player B,Player C\n")
    expect(page.get_by_role("dialog")).to_contain_text("Line 3: Player B is at two tables, 1 and 2.")
    expect(page.get_by_role("cell", name="<b>Player A</b>")).to_be_visible()
    assert_fits(page)
    press(page, "Import")
    expect(page.get_by_label("I have checked this")).to_be_focused()
    page.get_by_label("I have checked this").check()
    pick(b"board,white,black\n1,Player A,Player B\n2,#REF!,Player C\n")
    expect(page.get_by_role("dialog")).to_contain_text("“#REF!” is a spreadsheet's error")
    expect(page.get_by_label("I have checked this")).not_to_be_checked()
    assert rounds(venue) == {}
    page.get_by_label("I have checked this").check()
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert rounds(venue) == {"1": 2}


def test_a_game_that_begins_during_the_preview_is_not_renamed_unasked(venue, importing):
    venue.start_round("Open", [("Player A", "Player B")])
    page, pick = importing(LAPTOP)
    pick(b"round,board,white,black\n1,1,Player C,Player B\n")
    expect(page.get_by_role("cell", name="Changed")).to_be_visible()
    venue.hands["1"].play("e4")
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_contain_text("has begun as Player A – Player B")
    assert venue.boards()[0]["pairing"]["white"]["name"] == "Player A"


def test_unknown_headings_are_met_with_an_encoding_or_with_picked_columns(venue, importing):
    page, pick = importing(LAPTOP)
    pick("Стол;Белые;Чёрные\n1;Первый;Второй\n".encode("cp1251"))
    expect(page.get_by_role("dialog")).to_contain_text("The headings look garbled")
    page.get_by_label("Encoding").select_option(label="Cyrillic")
    expect(page.get_by_role("row")).to_have_text(["TableWhiteBlackBoardEffect", "1ПервыйВторой1New"])
    pick(xlsx({"1": [["Kierros 4"], ["Pöytä", "Musta", "Valkea"], [7, "Player B", "Player A"]]}), "round.xlsx")
    for name, column in (("Table", "1 · Pöytä"), ("Black", "2 · Musta"), ("White", "3 · Valkea")):
        page.get_by_role("dialog").get_by_role("combobox", name=name).select_option(label=column)
    expect(page.get_by_role("row").last).to_have_text("7Player APlayer B–New")
    page.get_by_label("Round, if the file").fill("4")
    page.keyboard.press("Tab")
    expect(page.get_by_role("dialog")).to_contain_text("Round 4. Pairings: 1.")
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert rounds(venue) == {"4": 1}


def test_a_team_lists_colours_are_reversed_and_swiss_managers_files_come_one_by_one(venue, importing):
    page, pick = importing(LAPTOP)
    pick(b"Bo.,3,North,Rtg,-,1,East,Rtg,0 : 0\n1.1,,Player N,1608,-,FM,Player E,2246,\n")
    expect(page.get_by_role("dialog")).to_contain_text("White on odd boards")
    page.get_by_label("Reverse the colours").check()
    expect(page.get_by_role("row").last).to_contain_text("1.1Player EPlayer N")
    pick(SWISS_MANAGER_PAIRINGS, "pairings.txt")
    expect(page.get_by_role("dialog")).to_contain_text("Choose its list of players too")
    pick(SWISS_MANAGER_PLAYERS, "players.txt")
    expect(page.get_by_role("row").last).to_contain_text("2Player, CPeña, A")
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert rounds(venue) == {"2": 2}


def test_a_trf_goes_in_and_comes_out_filled_in(venue, importing):
    page, pick = importing(PHONE)
    pick(trf(*TRF_PLAYERS), "open.trf")
    expect(page.get_by_role("dialog")).to_contain_text("A TRF file has no table numbers")
    press(page, "Import")
    expect(page.get_by_role("heading", name="Results of round 2 as a file")).to_be_visible()
    assert_fits(page)
    venue.api("POST", "rounds", {"section": "Open", "round": "2"})
    venue.api("POST", "results", {"section": "Open", "table": "1", "score": "1-0"})
    for button, suffix, shown in (("TRF, filled in", "trf", "4 w 1"), ("Printable list", "html", "1 : 0")):
        with page.expect_download() as download:
            press(page, button)
        assert download.value.suggested_filename == f"results-open-round-2.{suffix}"
        assert shown in download.value.path().read_text("utf-8")
