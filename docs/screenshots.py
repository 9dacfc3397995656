"""Makes the pictures in docs/images from a station on emulated boards: `python -m docs.screenshots`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page

from firmware_bridge.model.settings import Settings
from tests.console.first_tournament import BOARDS, Weekend
from tests.console.venue import LAPTOP, PHONE, Venue, chromium, open_venue, press, sign
from tests.lichess import StandIn
from tests.tuning.event import hold_event, journal

IMAGES = Path(__file__).parent / "images"
OPENINGS = [
    "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 d3 b5 Bb3 Be7",
    "d4 Nf6 c4 e6 Nc3 Bb4 e3 c5 Bd3 Nc6 Nf3",
    "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Bf5 Ng3 Bg6 h4",
    "c4 e5 Nc3 Nf6 g3 d5 cxd5 Nxd5 Bg2 Nb6",
    "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Be3",
    "d4 d5 c4 c6 Nf3 Nf6 Nc3 dxc4 a4 Bf5",
    "e4 e6 d4 d5 e5 c5 c3 Nc6 Nf3 Qb6 a3",
    "Nf3 d5 g3 Nf6 Bg2 c6 d3 Bg4 Nbd2 e6",
]


def stage(venue: Venue) -> None:
    """A round under way, with touched pieces at tables 3 and 6."""
    venue.start_round("Open", [(f"White {table}", f"Black {table}") for table in range(1, len(OPENINGS) + 1)])
    for hands, moves in zip(venue.hands.values(), OPENINGS, strict=True):
        hands.play(moves)
    venue.hands["3"].touch("h7", 2.0)
    venue.hands["3"].play("Nd7")
    venue.hands["6"].touch("f5", 1.7)
    venue.hands["6"].touch("c1", 1.7)
    venue.hands["6"].play("Ne5")


def console(folder: Path, browser: Browser) -> None:
    with open_venue(folder, len(OPENINGS)) as venue:
        stage(venue)
        page = browser.new_page(**LAPTOP)
        page.goto(venue.link)
        sign(page, "Arbiter A")
        page.set_viewport_size({"width": 1200, "height": 700})
        page.locator(".tile canvas").first.wait_for()
        page.screenshot(path=IMAGES / "hall.png")

        page = browser.new_page(**PHONE)
        page.goto(venue.link)
        page.get_by_role("link", name="Table 3").click()
        page.locator(".timeline").wait_for()
        page.screenshot(path=IMAGES / "incident.png")


def club(folder: Path, browser: Browser) -> None:
    with open_venue(folder, 2, Settings(manner="club", alerts="possible")) as venue:
        display = browser.new_page(viewport={"width": 800, "height": 500})
        display.goto(venue.api("POST", "credentials", {"role": "display", "board": "1"})["link"])
        venue.hands["1"].play("e4 e5")
        venue.hands["1"].touch("g1")
        venue.floor.wait(2)
        display.locator(".advice").wait_for()
        display.screenshot(path=IMAGES / "club-display.png")

        page = browser.new_page(**LAPTOP)
        page.goto(venue.link)
        sign(page, "Coach")
        page.locator(".tile").last.click()
        for name in ("Start from a position", "Empty board", "e1", "black king", "e5", "white rook", "a1"):
            press(page, name)
        page.get_by_role("button", name="a1 white rook").wait_for()
        page.get_by_role("dialog").screenshot(path=IMAGES / "club-position.png")


def guide(folder: Path, browser: Browser) -> None:
    def visit(link: str, device: dict[str, Any]) -> Page:
        page = browser.new_page(**device)
        page.goto(link)
        return page

    with StandIn() as lichess, open_venue(folder, BOARDS, lichess=lichess.url) as venue:
        Weekend(venue, lichess, visit, lambda name, place: place.screenshot(path=IMAGES / f"guide-{name}.png")).run()


def tuning(folder: Path, browser: Browser) -> None:
    journal(folder / "data", hold_event)
    with open_venue(folder, 1) as venue:
        page = browser.new_page(**LAPTOP)
        page.goto(venue.link)
        page.get_by_role("link", name="Settings").click()
        page.get_by_role("link", name="Learn from rulings").click()
        press(page, "Replay the verdicts")
        page.locator(".plots .card").first.wait_for(timeout=120_000)
        page.screenshot(path=IMAGES / "tuning.png")


def main() -> None:
    """Arguments name the sets of pictures to make. With none it makes them all."""
    with chromium() as browser:
        for pictures in (console, club, guide, tuning):
            if pictures.__name__ in sys.argv[1:] or not sys.argv[1:]:
                with tempfile.TemporaryDirectory() as folder:
                    pictures(Path(folder), browser)


if __name__ == "__main__":
    main()
