"""The page that learns from rulings, in Chromium."""

import tomllib
import zipfile

import pytest
from playwright.sync_api import expect

from tests.console.venue import assert_fits, open_venue, press
from tests.tuning.event import hold_event, journal

pytestmark = pytest.mark.browser


def test_verdicts_are_plotted_and_the_suggestion_and_the_incidents_can_be_saved(tmp_path, visit):
    journal(tmp_path / "data", hold_event)
    with open_venue(tmp_path, 1) as venue:
        page = visit(venue.link)
        page.get_by_role("link", name="Settings").click()
        page.get_by_role("link", name="Learn from rulings").click()
        press(page, "Replay the verdicts")
        first = page.locator(".plots .card").first
        expect(first).to_contain_text("Try 2.2 s in place of 1.5 s", timeout=120_000)
        expect(first.locator("polyline")).to_have_count(2)
        assert_fits(page)
        with page.expect_download() as settings:
            page.get_by_role("link", name="Save the suggested settings").click()
        assert tomllib.loads(settings.value.path().read_text()) == {"thresholds": {"touch_ms": 2200}}
        with page.expect_download() as incidents:
            press(page, "Save the incidents without names")
        assert len(zipfile.ZipFile(incidents.value.path()).namelist()) == 21
