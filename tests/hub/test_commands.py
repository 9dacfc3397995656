"""`hub setup`, the files under hardware/hub, and what the commands say to a mistake."""

import re
import stat
import subprocess
import sys

import pytest

from firmware_bridge.hub.credentials import hub_logins, station_login
from firmware_bridge.journal import Writer
from firmware_bridge_drivers.readings import Gap
from tests import catalogues
from tests.hub.network import entries
from tests.support import ROOT, firmware_bridge, in_process


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub") / 'a "sala" ñ'
    result = in_process("hub", "setup", folder, "north", "south", "--server", "hub.local")
    assert result.returncode == 0, result.stderr
    return folder


def test_setup_writes_private_files_and_no_station_learns_anothers_password(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    north = station_login(folder / "stations/north.toml")
    others = [station_login(folder / "stations/south.toml"), *hub_logins(folder / "hub.toml").values()]
    text = (folder / "stations/north.toml").read_text()
    assert (north.server, north.user) == ("nats://hub.local:4222", "north")
    assert not any(secret in text for secret in ["PRIVATE KEY", *(login.password for login in others)])


def test_the_configuration_under_hardware_is_what_setup_writes(folder):
    def settings(text):
        lines = [line for line in text.splitlines() if line and not line.startswith("#")]
        return re.sub(r'(password|_file|_dir): (\$\w+|"(\\"|[^"])*")', r"\1", "\n".join(lines))

    assert settings((ROOT / "hardware/hub/server.conf").read_text()) == settings((folder / "server.conf").read_text())


def test_adding_a_station_keeps_what_was_chosen_before(tmp_path):
    in_process("hub", "setup", tmp_path, "north", "--server", "hub.local:5000", "--store", tmp_path / "streams")
    north = station_login(tmp_path / "stations/north.toml")
    in_process("hub", "setup", tmp_path, "south")
    assert station_login(tmp_path / "stations/north.toml") == north
    assert station_login(tmp_path / "stations/south.toml").server == "nats://hub.local:5000"
    assert f'store_dir: "{tmp_path / "streams"}"' in (tmp_path / "server.conf").read_text()


def test_a_hub_leaves_a_stations_folder_alone(folder, tmp_path):
    with Writer(tmp_path) as writer:
        writer.append("1", [Gap(0)])
    before = entries(tmp_path)
    result = firmware_bridge("hub", "--credentials", folder / "hub.toml", "--data", tmp_path)
    assert (result.returncode, entries(tmp_path)) == (2, before)
    assert "holds a station's journal" in result.stderr


@pytest.mark.nats
def test_the_server_accepts_a_folder_with_an_awkward_name(folder):
    assert subprocess.run(["nats-server", "-t", "-c", folder / "server.conf"], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hub", "needs --credentials"),
        ("hub --credentials {folder}/none.toml", "none.toml: No such file"),
        ("hub --credentials {folder}/stations/north.toml", "a station's credentials"),
        ("hub --credentials {folder}/server.conf", "line 2"),
        ("hub --credentials {folder}/hub.toml --server http://x", "not a server's address"),
        ("hub setup new", "at least one station"),
        ("hub setup new Hall.A", "cannot name a station"),
        ("hub setup {folder} --revoke east", "no station 'east'"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing_behind(folder, tmp_path, arguments, cause):
    result = firmware_bridge(*(each.format(folder=folder) for each in arguments.split()), cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert cause in result.stderr


def test_without_nats_py_the_extra_is_named(folder):
    program = "import sys; sys.modules['nats'] = None; from firmware_bridge.cli import main; main()"
    arguments = ["hub", "--credentials", folder / "hub.toml"]
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "pip install '.[hub]'" in result.stderr


def test_the_spanish_catalogue_is_complete():
    assert catalogues.missing("hub", "firmware_bridge/hub", "firmware_bridge/cli/commands/hub.py") == []
