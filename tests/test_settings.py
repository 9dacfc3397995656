import tomllib

import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.model.settings import PRESETS, Settings, Thresholds
from firmware_bridge.model.settings_file import load_settings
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
    ("text", "line", "named"),
    [
        ("[thresholds]\ntuoch_ms = 900", 2, "'tuoch_ms'; did you mean 'touch_ms'"),
        ("[thresholds]\n# touch_ms = 5\ntouch_ms = -5", 3, "touch_ms = -5"),
        ("[thresholds]\ntouch_ms = 1.5", 2, "touch_ms = 1.5 is refused: it must be a whole number"),
        ("[thresholds]\ntouch_ms = 900\n[presets.blitz]\ntouch_ms = 300", 4, "must be less than touch_ms (300)"),
        ("[thresholds]\nrest_ms = 1400\n[presets.blitz]\nrest_ms = 99999999", 4, "rest_ms = 99999999"),
        ("\n[presets.bullet]", 2, "unknown preset 'bullet'"),
        ("touch_ms = 900", 1, "touch_ms belongs under"),
        ('[thresholds]\nplay = "rapid"', 2, "play belongs at the top"),
        ("thresholds = 5", 1, "write [thresholds]"),
        ('play = "rapid"\nrules = "fide-2018"', 2, "unknown rules 'fide-2018'"),
        ('muted = ["flags"]', 1, "did you mean 'flag'"),
        ('muted = "flag"', 1, "a list in square brackets"),
        ('chess960 = "true"', 1, "without quotation marks"),
        ("chess960 = True", 1, "in small letters"),
        ("play = blitz", 1, "needs quotation marks"),
        ("# el “blitz”\r\nplay = “blitz”", 2, "curly quotation marks"),
        ("play\xa0= 'blitz'", 1, "a special space"),
        ('play = "blitz', 1, "not closed"),
        ('play: "blitz"', 1, "a colon"),
        ('play = "blitz"\nplay = "rapid"', 2, "given twice"),
        ("[thresholds]\ntouch_ms = 1,500", 2, "digits alone"),
        ("[thresholds]\ntouch_ms = 900 ms", 2, "digits alone"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_mistake_is_named_with_its_line(tmp_path, text, line, named, encoding):
    (tmp_path / "s.toml").write_bytes(text.encode(encoding))
    with pytest.raises(InputError) as refusal:
        load_settings(tmp_path / "s.toml")
    assert f"s.toml, line {line}: " in str(refusal.value) and named in str(refusal.value)
