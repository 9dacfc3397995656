import tomllib

import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.model.settings import PRESETS, Settings, Thresholds, load_settings
from tests.support import firmware_bridge


def test_the_printed_file_names_every_threshold_with_its_default(tmp_path):
    text = firmware_bridge("settings").stdout
    table = tomllib.loads(text)
    assert {*table["thresholds"], *table["presets"]["standard"]} == set(Thresholds.__struct_fields__)
    (tmp_path / "all.toml").write_text(text)
    printed = load_settings(tmp_path / "all.toml")
    assert all(printed.thresholds_for(play) == Settings().thresholds_for(play) for play in PRESETS)


def test_a_preset_overrides_the_general_value(tmp_path):
    (tmp_path / "s.toml").write_text("[thresholds]\ntouch_ms = 900\n[presets.blitz]\ntouch_ms = 700\n", "utf-16")
    settings = load_settings(tmp_path / "s.toml")
    assert [settings.thresholds_for(play).touch_ms for play in ("rapid", "blitz")] == [900, 700]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[thresholds]\ntuoch_ms = 900", "'tuoch_ms'; did you mean 'touch_ms'"),
        ("[thresholds]\ntouch_ms = -5", "touch_ms = -5"),
        ("[thresholds]\ntouch_ms = 1.5", "touch_ms = 1.5"),
        ("[thresholds]\ntouch_ms = 300", "dropout_ms (500) must be less than touch_ms (300)"),
        ("[presets.blitz]\nrest_ms = 99999999", "rest_ms = 99999999"),
        ("[presets.bullet]", "unknown preset 'bullet'"),
        ("touch_ms = 900", "touch_ms belongs under"),
        ('rules = "fide-2018"', "unknown rules 'fide-2018'"),
        ('muted = ["flags"]', "muted"),
        ("play = blitz", "line 1"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, text, named):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError) as refusal:
        load_settings(tmp_path / "s.toml")
    assert "s.toml" in str(refusal.value) and named in str(refusal.value)
