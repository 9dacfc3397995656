"""The console's main tests again, in Firefox."""

import pytest

from tests.console import test_browser, test_lichess
from tests.console.test_lichess import lichess  # noqa: F401
from tests.console.venue import firefox

pytestmark = pytest.mark.firefox


@pytest.fixture(scope="module")
def browser():
    with firefox() as launched:
        yield launched


def test_from_a_lifted_pawn_to_the_display_across_a_restart(venue, visit):
    test_browser.follow_a_lifted_pawn(venue, visit, "en")


def test_a_round_is_set_up_and_a_claim_is_checked_on_a_laptop(venue, visit):
    test_browser.test_a_round_is_set_up_and_a_claim_is_checked_on_a_laptop(venue, visit)


def test_two_arbiters_see_each_other_and_mend_their_entries(venue, visit):
    test_browser.test_two_arbiters_see_each_other_and_mend_their_entries(venue, visit)


def test_a_round_is_sent_to_lichess(tmp_path, visit, lichess):  # noqa: F811
    test_lichess.test_an_arbiter_pastes_the_address_and_sees_how_it_goes(tmp_path, visit, lichess)
