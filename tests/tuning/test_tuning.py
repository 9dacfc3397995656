import hashlib
import json
import zipfile

import pytest
from click.testing import CliRunner

from firmware_bridge.cli import cli
from firmware_bridge.errors import InputError
from firmware_bridge.model.inputs import Pair, Pairing, Player, Regime, Regulate, Ruling
from firmware_bridge.model.records import Finding, Ruled
from firmware_bridge.model.settings import Settings, Thresholds
from firmware_bridge.model.settings_file import load_settings
from firmware_bridge.traces import replay_file
from firmware_bridge.tuning import incident_archive, tune
from firmware_bridge.tuning.dials import DIALS
from tests.catalogues import missing
from tests.tuning.event import DISMISSED_S, UPHELD_S, hold_event, journal, rule_on_a_touch

SETTINGS = Settings(muted=("flag",), thresholds={"link_alert_ms": 20_000}, presets={"standard": {"touch_ms": 1200}})


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    return journal(tmp_path_factory.mktemp("event"), hold_event, SETTINGS)


@pytest.fixture(scope="module")
def tuning(event):
    return tune(event)


def curve_of(tuning, threshold):
    return next(each for each in tuning.curves if each.threshold == threshold)


def command(*arguments):
    return CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)


def test_the_curve_counts_what_each_value_would_have_kept_and_spared(tuning):
    points = curve_of(tuning, "touch_ms").points
    assert len(points) > 8
    for point in (each for each in points if each.ms / 1000 not in DISMISSED_S + UPHELD_S):
        assert point.kept == sum(1000 * each > point.ms for each in UPHELD_S)
        assert point.spared == sum(1000 * each < point.ms for each in DISMISSED_S)


def test_the_nearest_value_that_spares_most_and_loses_nothing_is_suggested(tuning, tmp_path):
    assert {each.threshold: each.suggested_ms for each in tuning.curves if each.advice == "change"} == {
        "touch_ms": 2100
    }
    assert "loses no upheld alert, and spares 10 dismissed" in curve_of(tuning, "touch_ms").text
    assert (curve_of(tuning, "centring_ms").advice, curve_of(tuning, "release_ms").advice) == ("keep", "too-few")
    (tmp_path / "new.toml").write_text(tuning.settings_file)
    suggested = load_settings(tmp_path / "new.toml")
    thresholds = suggested.thresholds_for("standard")
    assert (thresholds.touch_ms, thresholds.link_alert_ms, suggested.muted) == (2100, 20_000, ("flag",))


def test_the_command_plots_and_changes_nothing_unasked(event, tmp_path):
    before = hashlib.sha256((event / "journal.sqlite").read_bytes()).digest()
    printed = command("tune", "--data", event, "-o", tmp_path / "new.toml").stdout
    assert "2.1 s #################### 10/10 ##################.. 10/11 suggested" in " ".join(printed.split())
    assert load_settings(tmp_path / "new.toml").thresholds["touch_ms"] == 2100
    assert hashlib.sha256((event / "journal.sqlite").read_bytes()).digest() == before
    with pytest.raises(InputError, match="exists already"):
        command("tune", "--data", event, "-o", tmp_path / "new.toml")
    with pytest.raises(InputError, match="no game was played in a section 'Opne'"):
        command("tune", "--data", event, "--section", "Opne")


def test_few_verdicts_suggest_nothing_and_a_withdrawn_one_does_not_count(tmp_path):
    async def play(hall, hands):
        await hold_event(hall, hands, [(1.6, "dismiss")] * 4 + [(0.9, "uphold"), (4, "warning"), (4, "dismiss")])
        game = hall.boards["1"].game.id
        await hall.submit("1", Ruling(0, "oops", "withdraw", corrects=f"{game} verdict"))

    data = journal(tmp_path / "data", play)
    tuning = json.loads(command("tune", "--data", data, "--json", "--lang=es", "-o", tmp_path / "new.toml").stdout)
    assert (tuning["upheld"], tuning["dismissed"], tuning["settings_file"]) == (2, 4, None)
    assert "muy pocas" in tuning["text"]
    assert not (tmp_path / "new.toml").exists()
    # The brief touch was upheld on a claim. Only a lower threshold would have called anybody, stopped clock or not.
    kept = {each["ms"]: each["kept"] for each in tuning["curves"][0]["points"]}
    assert (kept[800], kept[1200]) == (2, 1)


def test_with_no_verdict_there_is_nothing_to_learn_or_send(tmp_path):
    data = journal(tmp_path, lambda hall, hands: hands.offend())
    assert "nothing to learn from" in tune(data).text
    with pytest.raises(InputError, match="nothing to send"):
        incident_archive(data)


def test_exported_incidents_replay_with_their_verdicts_and_hold_no_typed_text(tmp_path):
    secret = "Zelda"

    async def play(hall, hands):
        players = [Player(secret, secret, 2345, secret, secret, 77)] * 2
        await hall.submit("1", Regulate(0, Regime(secret, play="rapid")))
        await hall.submit(
            "1", Pair(0, Pairing(secret, secret, secret, secret, *players, secret, secret, secret, secret))
        )
        await hall.submit("1", Ruling(0, f"{secret} 1", "message", secret, secret))
        await hall.submit("1", Ruling(0, f"{secret} 2", "correct-moves", ply=1, moves=(secret,)))
        await hall.submit("1", Ruling(0, f"{secret} 3", "warning", secret, secret, player="white", fen=secret))
        await rule_on_a_touch(hall, hands, 2, "accidental", arbiter=secret, note=secret)

    data = journal(tmp_path / secret, play)
    assert "without names or notes: 1." in command("export", "incidents", "--data", data, "-o", tmp_path).stdout
    with zipfile.ZipFile(tmp_path / "incidents.zip") as archive:
        (name,) = archive.namelist()
        text = archive.read(name).decode()
    assert secret.lower() not in text.lower()
    assert "serial" not in text
    assert "2345" not in text
    assert "# Verdict: dismissed (accidental) on ply 6, touch-move, 4.3.1, black, alert\n" in text
    (tmp_path / name).write_text(text)
    records = list(replay_file(tmp_path / name))
    alert = next(each for each in records if isinstance(each, Finding) and each.alert)
    verdict = next(each for each in records if isinstance(each, Ruled) and each.action == "accidental")
    assert (alert.ply, verdict.finding, verdict.refusal) == (6, alert.id, None)


def test_every_dial_is_a_threshold_and_every_message_has_its_spanish():
    assert {dial.key for dial in DIALS} <= set(Thresholds.__struct_fields__)
    assert missing("tuning", "firmware_bridge/tuning", "firmware_bridge/cli/commands/tune.py") == []
