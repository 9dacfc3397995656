import pytest

from firmware_bridge.feeds import pusher
from tests.console.first_tournament import BOARDS, Weekend
from tests.console.venue import open_venue
from tests.lichess import StandIn


@pytest.mark.browser
def test_the_guide_leads_through_two_rounds(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(pusher, "PERIOD_S", 0.3)
    with StandIn() as lichess, open_venue(tmp_path, BOARDS, lichess=lichess.url) as venue:
        Weekend(venue, lichess, visit).run()
