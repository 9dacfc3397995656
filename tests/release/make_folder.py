"""How `data/` was made. It runs against a checkout of release 979711b, whose own test helpers it uses:

    cd RELEASE && PYTHONPATH=.:drivers python PROJECT/tests/release/make_folder.py

The signing key is left out, so that no private key is published.
"""

import shutil
import tempfile
from pathlib import Path
from unittest import mock

from firmware_bridge.console.credentials import Credentials
from tests.console.venue import open_venue, wait_for


def alert_on(venue, board):
    return wait_for(lambda: [each for each in venue.api("GET", "hall")["alerts"] if each["board"] == board])[0]


with tempfile.TemporaryDirectory() as folder:
    with open_venue(Path(folder), 2) as venue:
        venue.start_round("Open", [("Player A", "Player B"), ("Player C", "Player D")])
        venue.api("POST", "pairings?section=Open&round=2", b"board,white,black\n1,Player D,Player A\n")
        for hands in venue.hands.values():
            hands.offend()
        ruling = {"id": "first", "action": "dismiss", "note": "He was adjusting", "arbiter": "Arbiter A"}
        venue.api("POST", "rulings", ruling | {"board": "1", "finding": alert_on(venue, "1")["finding"]})
        venue.hands["1"].play("e5 Nd5")
        alert_on(venue, "2")
        wait_for(lambda: len(venue.api("GET", "game?board=1")["moves"]) == 4)
    with mock.patch("secrets.token_urlsafe", return_value="sample-token"):
        Credentials(venue.data).issue("arbiter", "Arbiter A")
    for name in ("journal.sqlite", "console/access.sqlite"):
        target = Path(__file__).parent / "data" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(venue.data / name, target)
