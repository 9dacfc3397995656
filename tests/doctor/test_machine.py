from types import SimpleNamespace

import pytest

from firmware_bridge.doctor import machine, udev_rules
from firmware_bridge.doctor.machine import Machine
from tests.catalogues import missing

BRLTTY_RULE = 'ENV{PRODUCT}=="403/6001/*", GOTO="brltty_usb_run"\n'


def system(root, files=None, platform="linux"):
    for name, text in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Machine(str, root, platform)


def test_the_udev_rules_are_missing_then_installed_then_stale(tmp_path):
    assert system(tmp_path).udev().level == "warn"
    path = udev_rules.install(tmp_path / "etc/udev/rules.d")
    assert system(tmp_path).udev().level == "ok"
    path.write_text("# older")
    assert system(tmp_path).udev().level == "note"


def test_programs_that_grab_ports_are_named_until_the_rules_keep_them_off(tmp_path):
    checks = system(tmp_path, {"usr/lib/udev/rules.d/85-brltty.rules": BRLTTY_RULE}).grabbers({"ModemManager"})
    assert [(check.level, check.message.split()[0]) for check in checks] == [
        ("warn", "ModemManager"),
        ("warn", "brltty"),
    ]
    udev_rules.install(tmp_path / "etc/udev/rules.d")
    assert [check.level for check in system(tmp_path).grabbers({"ModemManager"})] == ["ok"]
    assert [check.level for check in system(tmp_path).grabbers({"brltty"})] == ["warn"]


def test_masked_brltty_rules_are_no_threat(tmp_path):
    files = {"usr/lib/udev/rules.d/85-brltty.rules": BRLTTY_RULE, "etc/udev/rules.d/85-brltty.rules": ""}
    assert [check.level for check in system(tmp_path, files).grabbers(set())] == ["ok"]


@pytest.mark.parametrize(
    ("main", "drop_in", "level"),
    [
        ("#HandleLidSwitch=ignore", "", "warn"),
        ("HandleLidSwitch=ignore", "", "ok"),
        ("HandleLidSwitch=suspend", "HandleLidSwitch = lock", "ok"),
        ("HandleLidSwitch=ignore", "HandleLidSwitchExternalPower=suspend", "warn"),
    ],
)
def test_sleep_on_closing_the_lid(tmp_path, main, drop_in, level):
    files = {"etc/systemd/logind.conf": f"[Login]\n{main}\n", "etc/systemd/logind.conf.d/lid.conf": drop_in}
    assert system(tmp_path, files).lid().level == "ok"
    assert system(tmp_path, {"proc/acpi/button/lid/LID0/state": "open"}).lid().level == level


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_systems_get_advice_on_sleep_and_none_on_udev(tmp_path, platform):
    checks = list(system(tmp_path, platform=platform).checks(tmp_path))
    assert [check.check for check in checks] == ["disk", "lid"]
    assert checks[-1].cure


@pytest.mark.parametrize(("free_mb", "level"), [(50, "fail"), (500, "warn"), (50_000, "ok")])
def test_free_space_where_the_journal_will_be(tmp_path, monkeypatch, free_mb, level):
    monkeypatch.setattr(machine.shutil, "disk_usage", lambda path: SimpleNamespace(free=free_mb * 10**6))
    assert system(tmp_path).disk(tmp_path / "not/yet").level == level
    assert not (tmp_path / "not").exists()


def test_a_data_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "closed").mkdir(mode=0o555)
    (tmp_path / "file").touch()
    assert [system(tmp_path).disk(tmp_path / name).level for name in ("closed", "file")] == ["fail", "fail"]


def test_a_slow_ftdi_adapter(tmp_path):
    folder = "sys/bus/usb-serial/devices"
    both = system(tmp_path, {f"{folder}/slow/latency_timer": "16\n", f"{folder}/quick/latency_timer": "1\n"})
    assert [len(list(both.latency(f"/dev/{name}"))) for name in ("slow", "quick", "other")] == [1, 0, 0]


def test_the_spanish_catalogue_is_complete():
    assert (
        missing(
            "doctor",
            "firmware_bridge/doctor",
            "firmware_bridge/cli/commands/doctor.py",
            "firmware_bridge/cli/commands/boards.py",
        )
        == []
    )
