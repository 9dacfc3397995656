import hashlib
import json
import os
import re
import shlex
import shutil
import time
from html.parser import HTMLParser

import chess
import pytest

from firmware_bridge import exports, wording
from firmware_bridge.errors import InputError
from firmware_bridge.journal import Reader
from firmware_bridge.model.inputs import Configure
from firmware_bridge.model.settings import Settings
from firmware_bridge_drivers.readings import Capabilities, Described, Gap, Position
from tests import catalogues
from tests.exports.support import pairing
from tests.support import firmware_bridge, in_process, wait_for

HOSTILE = '<script>alert(1)</script><img src="x">{{ 7*7 }}\u202e'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self._parts = [], [], []
        self.feed(html)
        self.text = " ".join("".join(self._parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self._parts.append(" " if tag in ("dd", "td", "br", "p") else "")

    def handle_data(self, data):
        if self.cdata_elem != "style":
            self._parts.append(data)


@pytest.fixture(autouse=True)
def time_zone(monkeypatch):
    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    move_to("UTC")
    yield move_to
    monkeypatch.undo()
    time.tzset()


def dispute(room, name="1", **players):
    table = room.table(name)
    table.pair(pairing(name, **players))
    table.start_clock()
    table.play("e4 e6 d4")
    table.touch("h7")
    table.play("d5")
    table.wait(20)
    return table


def page(room, game="1.g1", *arguments, **options):
    return Page(exports.build_report(room.close(), game, *arguments, **options).html)


def test_the_report_has_all_that_a_committee_needs(room):
    table = dispute(room)
    table.rule("uphold", finding=table.last_alert(), note="Both players agree")
    table.send(Gap, "lost", "the cable was pulled")
    table.wait(8)
    table.send(Position, table.board.board_fen())
    table.wait(2)
    report = page(room)
    for fact in (
        "White White 1 Black Black 1 Event Club Open, Open Round 1, table 1",
        "Began 2026-01-01 12:00 UTC",
        "Article 4.3.1 " + wording.article_text("4.3.1", "en"),
        "Permitted moves h6 or h5",
        "Move played 2... d5 (later taken back)",
        "1. Lifted from h7: pawn (Black), 2.1 s",
        "White may claim.",
        "When the turn began: White 0:04:46, Black 0:04:53",
        "After the press: White 0:04:46, Black 0:04:46",
        "(Arbiter A): Both players agree",
        "Set on h7: pawn (Black)",
        "The link to the board is down",
        "Laws: FIDE 2023",
        "A piece that stands on a square for 2.5 s was released there.",
        wording.limit_text("hands", "en"),
        "Whoever holds the key can rewrite everything",
        "Chief arbiter or appeals committee",
    ):
        assert fact in report.text
    assert report.tags.count("figure") == 3
    assert wording.limit_text("short-lifts", "en") not in report.text


def test_the_spanish_report_has_spanish_words_and_piece_letters(room):
    dispute(room).play("Nc3")
    text = page(room, "1.g1", "es").text
    for fact in ("Informe de reclamación", "Artículo 4.3.1", "2,1 s", "3. Cc3", "Resolución y firmas"):
        assert fact in text
    assert not re.search(r"\b(the|lifted|pawn)\b", text)


def test_it_gives_local_time_and_nothing_meant_for_a_programmer(room, time_zone):
    table = room.table(fen="4k3/7p/8/8/8/8/4P3/4K3 w - - 0 1")
    table.play("e4")
    table.touch("h7")
    table.play("Kd7")
    time_zone("IST-5:30")
    html = exports.build_report(room.close(), "1.g1", ply=2).html
    text = Page(html).text
    assert "Began 2026-01-01 17:30 (2026-01-01 12:00 UTC)" in text and "local times (UTC+05:30)" in text
    assert "An arbiter was alerted at 17:30:" in text and "The position from which the game began" in text
    assert not re.search(r"\bpl(y|ies)|_ms|firmware-bridge |--[a-z]", text) and "4k3/" not in html


def test_guessed_moves_are_named_at_the_top_and_marked(room):
    table = room.table()
    table.play("e4 e5")
    table.send(Gap)
    for san in ("Nf3", "Nc6"):
        table.board.push_san(san)
    table.wait(5)
    table.send(Position, table.board.board_fen())
    table.wait(5)
    table.play("Bb5")
    text = page(room).text
    assert "The board did not see these moves: 2. Nf3, 2... Nc6." in text and "2. Nf3°" in text


def test_the_catalogue_is_complete():
    commands = [f"firmware_bridge/cli/{name}.py" for name in ("commands/report", "commands/export", "services/feeds")]
    assert catalogues.missing("report", "firmware_bridge/exports") == []
    lacking = (catalogues.missing(each, "firmware_bridge/feeds", *commands) for each in ("report", "feeds", "tuning"))
    assert set.intersection(*map(set, lacking)) == set()


def test_it_is_one_file_in_which_users_text_stays_text(room):
    table = dispute(room, white=HOSTILE, event=HOSTILE)
    table.rule("dismiss", finding=table.last_alert(), arbiter=HOSTILE, note=HOSTILE)
    report = page(room)
    assert not {"script", "img", "link"} & set(report.tags)
    assert {link[0] for link in report.links} == {"#"}
    assert HOSTILE[:-1] in report.text
    assert HOSTILE[-1] not in report.text


def test_it_says_when_short_lifts_may_be_invisible_even_with_no_finding(room):
    table = room.table()
    table.send(Described, "dgt-bus", capabilities=Capabilities(short_lifts=False))
    table.play("e4")
    text = page(room).text
    assert text.index(wording.limit_text("short-lifts", "en")) < text.index("No alert was raised")


def test_it_can_be_centred_on_one_finding(room):
    table = dispute(room)
    table.touch("a2")
    table.play("Nc3")
    assert page(room).text.count("Permitted moves") == 2
    for name in (table.last_alert(), table.last_alert().rpartition(".")[2]):
        assert re.findall(r"Permitted moves (\w+)", page(room, finding=name).text) == ["a3"]
    with pytest.raises(InputError, match=re.escape(table.last_alert())):
        page(room, finding="f99")


def test_it_can_be_centred_on_a_move_with_no_finding_or_on_the_turn_in_progress(room):
    table = room.table()
    table.play("e4 e5")
    table.touch("g1")
    table.wait(3)
    assert "Move in question: 1... e5" in page(room, ply=2).text
    assert "Lifted from g1: knight (White) 2.1 s" in page(room, ply=3).text
    with pytest.raises(InputError, match=re.escape("Its last move is 1... e5")):
        page(room, ply=4)


def test_an_upheld_release_shows_the_move_and_press_that_were_judged_not_those_made_since(room):
    table = room.table()
    table.play("e4 e5")
    table.lift("g1")
    table.put("f3", "N", then=4)
    table.lift("f3")
    table.put("e2", "N")
    table.press(chess.WHITE)
    table.rule("uphold", finding=table.last_alert())
    table.lift("e2")
    table.put("g1", "N", then=4)
    table.play("Nf3 Nc6")
    text = page(room).text
    for fact in ("Move played 2. Ne2", "Left on f3: knight (White), 4.0 s", "After the press: White 0:04:46"):
        assert fact in text
    assert "↑Ng1 ↓Nf3 ↑Nf3 ↓Ne2" in text


def test_a_forfeited_claim_and_a_corrected_ruling_are_both_shown(room):
    table = dispute(room)
    table.play("Nc3")
    table.rule("withdraw", corrects=table.rule("dismiss", finding=table.last_alert()))
    text = page(room).text
    assert wording.claim_text(table.game.claims[table.last_alert()], "en") in text
    assert "Dismissed (corrected later)" in text


def test_a_change_of_settings_and_a_jump_of_the_clock_are_shown(room):
    table = dispute(room)
    room.machine.jump_ms = 3_600_000
    with Reader(room.data) as reader:
        wait_for(lambda: reader.notes("clock-jump"))
    table.send(Configure, Settings(rules="fide-2001"), "0.1.0")
    table.play("Nc3")
    text = page(room).text
    assert re.search(r"Changed at 13:\S+ Laws: FIDE 2001", text)
    assert "clock jumped by 3600.0 s" in text


def test_an_illegal_move_and_a_board_with_no_game_both_give_a_report(room):
    table, waiting = room.table(), room.table("2", placement="4k3/8/8/8/8/8/4P3/4K3")
    table.make(chess.Move.from_uci("g1g3"))
    waiting.lift("e2", then=3)
    assert "Article 7.5.1" in page(room).text
    assert "↑e2" in page(room, "2.g0").text


def test_the_printed_command_verifies_the_evidence_elsewhere_and_catches_an_edit(room, tmp_path):
    dispute(room, "2", white="Other Player")
    dispute(room).play("Nc3")
    out = tmp_path / "appeal"
    done = firmware_bridge("report", "--data", room.close(), "--board", "1", "-o", out)
    assert done.returncode == 0, done.stderr
    shutil.rmtree(room.data)
    text, evidence = Page((out / "report-1-g1-en.html").read_text("utf-8")).text, out / "report-1-g1-en.evidence"
    assert hashlib.sha256(evidence.read_bytes()).hexdigest() in text
    assert b"Other Player" not in evidence.read_bytes()
    command = shlex.split(re.search(r"firmware-bridge (verify .*)", done.stdout)[1])
    assert f"Key fingerprint {command[3]}" in text and f"Signed head {command[5]}" in text
    assert firmware_bridge(*command, cwd=out).returncode == 0
    trace = firmware_bridge("log", evidence, "--trace")
    (out / "game.trace").write_text(trace.stdout)
    lines = map(json.loads, firmware_bridge("replay", "game.trace", "--json", cwd=out).stdout.splitlines())
    assert {line["article"] for line in lines if line["type"] == "finding"} == {"4.3.1"}
    evidence.write_bytes(evidence.read_bytes().replace(b"h7h6", b"h7h4"))
    assert firmware_bridge(*command, cwd=out).returncode == 1


def test_by_default_it_is_on_the_last_game_played_and_not_the_pieces_set_up_since(room, tmp_path):
    table = dispute(room)
    table.play("Nc3 Nf6")
    table.begin_again()
    table.play("a4")
    done = in_process("report", "--data", room.close(), "--move", "2b", "-o", tmp_path / "case 1.html")
    assert done.stdout.startswith("1.g1 ")
    assert "Move played 2... d5" in Page((tmp_path / "case 1.html").read_text("utf-8")).text
    assert (tmp_path / "case 1.evidence").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "2.g1  2026-01-01 12:00 UTC  round 1, table 2  White 2 - Black 2"),
        (("--board", "9"), "Its boards are: 1, 2"),
        (("--game", "1.g7"), "there is no game 1.g7"),
        (("--game", "nonsense"), "not a game id"),
        (("--board", "2", "--game", "1.g1"), "not played on board '2'"),
        (("--board", "1", "--move", "2"), "12w for White"),
        (("--board", "1", "-o", "case.pdf"), "print it"),
        (("--board", "1", "-o", "data/journal.sqlite/x"), "cannot write"),
    ],
)
def test_an_unclear_request_gets_one_helpful_message(room, tmp_path, arguments, said):
    dispute(room, "1")
    dispute(room, "2")
    done = in_process("report", "--data", room.close(), *arguments, cwd=tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert said in done.stderr


@pytest.mark.browser
@pytest.mark.parametrize("language", ["en", "es"])
def test_chromium_prints_it_on_a_few_a4_pages_with_nothing_cut_off(room, language):
    from playwright.sync_api import sync_playwright

    dispute(room, white="W" * 150)
    html = exports.build_report(room.close(), "1.g1", language).html
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--no-sandbox"] if os.geteuid() == 0 else [],
        )
        tab = browser.new_page(viewport={"width": 680, "height": 1000})  # the 180 mm between the margins
        tab.emulate_media(media="print")
        tab.set_content(html)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 680
        pdf = tab.pdf(prefer_css_page_size=True)
    sizes = re.findall(rb"/MediaBox \[0 0 (\d+)[.\d]* (\d+)", pdf)
    assert 2 <= len(sizes) <= 4
    assert all(abs(int(width) - 595) <= 1 and abs(int(height) - 842) <= 1 for width, height in sizes)
