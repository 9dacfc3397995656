"""An arbiter who does what docs/first-tournament.md says, on four tables with boards, one without, and a spare.

The test checks each step, and docs/screenshots.py takes the guide's pictures on the way.
"""

import csv
import io
import re

from playwright.sync_api import expect

from tests.console.venue import LAPTOP, PHONE, assert_fits, download, press, wait_for
from tests.lichess import OTHER_ROUND, TOKEN
from tests.support import ROOT
from tests.tournament.samples import xlsx

BOARDS = 5
ROUNDS = {"1": ["AF", "GB", "CH", "ID", "EJ"], "2": ["FC", "BA", "DE", "HG", "JI"]}
RESULTS = ["1-0", "0-1", "1-0", "1-0", "1/2-1/2"]
_PROGRAMMERS_WORDS = re.compile(r"\bpl(y|ies)\b|\w+/\w+/\w+/\w+/\w+/\w+/\w+/\w+ [wb]|\$\.\w|\s--\w|undefined|\bnull\b")


def workbook(round):
    rows = [[table, f"Sample {white}", "", f"Sample {black}"] for table, (white, black) in enumerate(ROUNDS[round], 1)]
    return xlsx({"Pairings": [["Sample Open"], [f"Round {round}"], ["Bo.", "White", "Result", "Black"], *rows]})


class Reader:
    """Uses the controls that the guide has in bold: every one, in its order, and no other."""

    def __init__(self):
        text = (ROOT / "docs/first-tournament.md").read_text("utf-8")
        self.left = [" ".join(each.split()) for each in re.findall(r"\*\*(.+?)\*\*", text, re.DOTALL)]

    def reads(self, words):
        assert self.left and self.left.pop(0) == words, f"the guide does not say {words!r} here"
        return words

    def press(self, place, *names):
        for name in names:
            press(place, self.reads(name))

    def follow(self, page, name):
        assert not _PROGRAMMERS_WORDS.search(page.locator("body").inner_text())
        page.get_by_role("link", name=self.reads(name)).first.click()

    def fill(self, page, label, text):
        page.get_by_role("dialog").get_by_label(self.reads(label)).first.fill(text)

    def choose(self, page, label):
        page.get_by_label(self.reads(label)).check()


class Weekend:
    def __init__(self, venue, lichess, visit, picture=lambda name, place: None):
        self.venue, self.hands, self.lichess, self.picture = venue, venue.hands, lichess, picture
        self.laptop, self.phone = visit(venue.link, LAPTOP), visit(venue.link, PHONE)
        self.arbiter = Reader()

    def run(self):
        self.join()
        self.bring_in_the_pairings()
        self.start()
        self.forfeit()
        self.dispute()
        self.claims()
        self.flag()
        self.failed_board()
        self.failed_clock()
        self.results()
        self.result_files()
        self.next_round()
        assert self.arbiter.left == []

    def row(self, table):
        return self.laptop.locator(".table-row", has_text=f"Table {table}")

    def closed(self, page):
        expect(page.get_by_role("dialog")).to_have_count(0)

    def join(self):
        label = self.arbiter.reads("Your name")
        for page in (self.laptop, self.phone):
            page.get_by_placeholder(label).fill("Arbiter A")
            page.keyboard.press("Enter")
            expect(page.get_by_placeholder(label)).to_have_count(0)
        self.arbiter.press(self.phone, "Off duty")
        self.next_step_is("Make a section")
        self.picture("steps", self.laptop)

    def next_step_is(self, title):
        expect(self.laptop.locator(".first-steps [aria-current]")).to_contain_text(title)

    def import_round(self, round):
        self.arbiter.press(self.laptop, "Import pairings")
        file = {"name": f"round-{round}.xlsx", "mimeType": "application/octet-stream", "buffer": workbook(round)}
        self.laptop.locator("input[type=file]").set_input_files(file)
        expect(self.laptop.get_by_role("dialog")).to_contain_text(f"Round {round}. Pairings: 5.")
        if round == "1":
            self.picture("import", self.laptop.get_by_role("dialog"))
        self.arbiter.press(self.laptop, "Import")
        self.closed(self.laptop)

    def bring_in_the_pairings(self):
        arbiter, laptop = self.arbiter, self.laptop
        arbiter.follow(laptop, "Round")
        arbiter.press(laptop, "New section")
        arbiter.fill(laptop, "Name", "Open")
        arbiter.press(laptop, "Save")
        self.next_step_is("Bring in the pairings")
        self.import_round("1")
        assign, save = arbiter.reads("Assign"), arbiter.reads("Save")
        for board, hands in list(self.hands.items())[:4]:
            press(self.row(board), assign)
            hands.put("a1", None)
            self.venue.floor.wait(1)
            expect(laptop.get_by_role("dialog").locator(".banner.good")).to_contain_text(f"Board {board}")
            hands.put("a1", "R")
            press(laptop, save)
            self.closed(laptop)
            self.venue.floor.wait(10)  # the walk to the next table
        # Boards that are named 1, 2, ... go to those tables unasked, and this one is to be the spare.
        press(self.row(5), assign)
        laptop.get_by_role("dialog").get_by_role("combobox").select_option("")
        press(laptop, save)
        wait_for(lambda: self.venue.api("GET", "event")["spares"] == ["5"])
        self.next_step_is("Begin play")

    def start(self):
        arbiter, laptop = self.arbiter, self.laptop
        arbiter.press(laptop, "Send to Lichess")
        arbiter.fill(laptop, "Address of the round", self.lichess.address())
        arbiter.fill(laptop, "Lichess token", TOKEN)
        arbiter.press(laptop, "Send")
        self.closed(laptop)
        self.venue.floor.wait(60)
        expect(laptop.get_by_role("heading", name="Ready: 4")).to_be_visible()
        arbiter.press(laptop, "Start round 1", "Start")
        expect(laptop.locator(".first-steps")).to_have_count(0)
        wait_for(lambda: all(each["pairing"] for each in self.venue.boards()[:4]))
        for board, moves in {"1": "e4", "2": "d4 d5 c4 e6", "3": "c4 e5"}.items():
            self.hands[board].play(moves)
        expect(laptop.get_by_role("heading", name="In play: 3")).to_be_visible()
        self.picture("round", laptop)

    def forfeit(self):
        self.arbiter.press(self.laptop, "Enter results")
        self.arbiter.press(self.row(4), "Other…")
        self.arbiter.choose(self.laptop, "White wins by forfeit")
        self.arbiter.press(self.laptop, "Record", "Done")
        expect(self.row(4)).to_contain_text("1–0 · Forfeit")

    def go_to_the_hall(self):
        self.phone.locator(".top nav").get_by_role("link", name="Hall").click()

    def open_alert(self, place, words):
        self.go_to_the_hall()
        alert = self.phone.locator(".alert:not(.closed)", has_text=place)
        expect(alert).to_contain_text(words)
        alert.get_by_role("link").first.click()

    def dispute(self):
        arbiter, phone, hands = self.arbiter, self.phone, self.hands["1"]
        hands.touch("h7", 2.1)
        hands.play("Nf6")
        arbiter.press(phone, "I'm on it")
        self.open_alert("Table 1", "Arbiter A is on it")
        expect(phone.locator(".timeline")).to_contain_text("Lifted: black pawn, h7")
        assert_fits(phone)
        self.picture("incident", phone)
        arbiter.press(phone, "Uphold")
        expect(phone.locator(".restoring")).to_contain_text("black knight: f6 to g8")
        hands.take_back(1)
        hands.play("h6 Bc4 a6")
        report = self.download(phone, "Dispute report")
        assert all(each in report for each in ("Sample F", "h7", "Upheld"))

    def claims(self):
        arbiter, phone = self.arbiter, self.phone
        arbiter.follow(phone, "Hall")
        phone.locator(".tile", has_text="Sample G").click()
        arbiter.follow(phone, "A player claims")
        expect(phone.locator(".timeline")).to_contain_text("Lifted: black pawn, e7")
        arbiter.follow(phone, "Back")
        arbiter.press(phone, "Check a draw claim")
        expect(phone.get_by_role("dialog")).to_contain_text("not correct")
        phone.keyboard.press("Escape")

    def flag(self):
        self.hands["2"].do("5 flag-white")
        self.venue.floor.wait(3)
        self.open_alert("Table 2", "Flag")
        self.arbiter.press(self.phone, "Uphold", "Enter 0–1")
        expect(self.row(2)).to_contain_text("0–1")

    def failed_board(self):
        arbiter, laptop, spare = self.arbiter, self.laptop, self.hands["5"]
        self.venue.cables["3"].unplug()
        self.venue.floor.wait(15)
        spare.set_up(self.hands["3"].position)
        arbiter.press(self.row(3), "Repair")
        arbiter.choose(laptop, "Move the game to a spare board")
        laptop.get_by_label(arbiter.reads("The spare board")).select_option("5")
        arbiter.press(laptop.get_by_role("dialog"), "Repair")
        expect(self.row(3)).to_contain_text("Board 5")
        self.venue.floor.wait(5)
        spare.play("Nc3 Nf6")
        self.open_alert("Board 3", "Link")
        arbiter.press(self.phone, "Attended to")

    def failed_clock(self):
        self.hands["1"].do("5 stop")
        self.hands["1"].play("Qh5 b6", press=False)
        self.venue.floor.wait(15)
        self.go_to_the_hall()
        self.arbiter.press(self.phone, "Play goes on")
        expect(self.row(1)).to_contain_text("Moves: 3")

    def results(self):
        arbiter, laptop = self.arbiter, self.laptop
        self.hands["1"].play("Qxf7#", press=False)
        self.venue.floor.wait(5)
        arbiter.press(laptop, "Enter results")
        arbiter.press(self.row(3), "1–0")
        press(self.row(5), "½–½")
        expect(laptop.get_by_role("heading", name="Results: 5 of 5")).to_be_visible()
        arbiter.press(laptop, "Done")
        games = ["e4 h6 Bc4 a6 Qh5 b6 Qxf7#", "d4 d5 c4 e6", "c4 e5 Nc3 Nf6", "", ""]
        wait_for(lambda: self.lichess.moves() == games)
        wait_for(lambda: [each.headers["Result"] for each in self.lichess.games()] == RESULTS)

    def download(self, page, name):
        return download(page, self.arbiter.reads(name)).removeprefix("\ufeff")

    def result_files(self):
        rows = list(csv.DictReader(io.StringIO(self.download(self.laptop, "Spreadsheet (CSV)"))))
        assert [(row["white"], row["result"]) for row in rows] == [
            (f"Sample {white}", result) for (white, _), result in zip(ROUNDS["1"], RESULTS, strict=True)
        ]
        assert [row["termination"] for row in rows[1:4:2]] == ["time-forfeit", "forfeit"]
        assert "Sample J" in self.download(self.laptop, "Printable list")

    def next_round(self):
        arbiter, laptop = self.arbiter, self.laptop
        self.import_round("2")
        arbiter.press(laptop, "Send to Lichess")
        arbiter.fill(laptop, "Address of the round", self.lichess.address(OTHER_ROUND))
        arbiter.press(laptop, "Send")
        self.closed(laptop)
        openings = {"1": "Nf3 d5", "2": "b3 e5", "5": "g3 c5", "4": "f3 e5 g4 Qh4#"}
        for board in ("1", "2", "5"):  # the forfeit's pieces still stand
            self.hands[board].set_up()
        self.venue.floor.wait(60)
        arbiter.press(laptop, "Start round 2", "Start")
        wait_for(lambda: sum((each["pairing"] or {}).get("round") == "2" for each in self.venue.boards()) == 4)
        for board, moves in openings.items():
            self.hands[board].play(moves)
        expect(self.row(4)).to_contain_text(re.compile("Sample H.*Sample G.*0–1"))
        wait_for(lambda: self.lichess.moves(OTHER_ROUND) == [*openings.values(), ""])
        self.go_to_the_hall()
        expect(self.phone.locator(".alerts")).to_contain_text("No board needs you")
