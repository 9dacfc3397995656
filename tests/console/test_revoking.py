"""Access ends when it is revoked, and only then: whatever the disk does."""

import asyncio
import os
import re
import shutil
import sqlite3
import subprocess

import pytest

from firmware_bridge.console.credentials import Credentials, token_hash
from firmware_bridge.errors import InputError
from tests.console.conftest import Client, next_message, until
from tests.console.venue import open_run, wait_for
from tests.support import COMMAND, firmware_bridge


def holder(room, token):
    return Client(room.session, room.console.url, token)


async def join(room, token):
    """A new browser opens the link. None if it is refused."""
    link = holder(room, token)
    async with room.session.post(link.api("session"), headers=link.headers) as response:
        room.session.cookie_jar.clear()
        return holder(room, next(iter(response.cookies.values())).value) if response.ok else None


async def invite(client):
    return (await client.ok("POST", "credentials", {"role": "link"}))["token"]


async def revoke(room, client):
    return await room.arbiter.ok("DELETE", "credentials", {"id": (await client.get("session"))["id"]})


async def admitted(client):
    return (await client.send("GET", "session"))[0] == 200


async def test_a_revoked_arbiter_has_no_way_back_and_his_colleagues_stay(room):
    invitation = await invite(room.arbiter)
    leaver, colleague = await join(room, invitation), await join(room, invitation)
    his_own, unrelated = await invite(leaver), await invite(room.arbiter)
    display = holder(room, (await leaver.ok("POST", "credentials", {"role": "display", "board": "1"}))["token"])

    assert len((await revoke(room, leaver))["ended"]) == 2
    assert [await join(room, each) for each in (invitation, his_own)] == [None, None]
    assert [await admitted(each) for each in (leaver, colleague, await join(room, unrelated))] == [False, True, True]
    assert (await display.get("display/state"))["board"] == "1"

    listed = (await room.arbiter.get("credentials"))["credentials"]
    links = [each for each in listed if each["role"] == "link"]
    assert [each["lapsed"] for each in links] == [True, True, False]
    assert links[0]["made_by"] == (await room.arbiter.get("session"))["id"]


async def test_signing_out_leaves_the_link_open(room):
    invitation = await invite(room.arbiter)
    await (await join(room, invitation)).ok("DELETE", "session")
    assert await join(room, invitation)


async def test_deleting_the_store_revokes_everything_and_the_command_lets_one_in_again(room):
    assert await admitted(room.arbiter)
    room.console.credentials.path.unlink()
    await until(lambda: not room.console.keyring.all() and room.console.credentials.address())
    assert not await admitted(room.arbiter)
    printed = await asyncio.to_thread(firmware_bridge, "access", "join", "--data", room.station.data)
    assert await admitted(await join(room, re.search(r"#join=(\S+)", printed.stdout)[1]))


async def test_losing_the_whole_folder_shuts_nobody_out(room):
    assert await admitted(room.arbiter)
    shutil.rmtree(room.console.credentials.path.parent)
    await room.console.keyring.refresh()
    assert await admitted(room.arbiter)
    assert token_hash(room.arbiter.token) in room.console.credentials.by_hash()


async def test_changes_hold_while_the_store_cannot_be_written_and_are_saved_later(room, mocker):
    invitation = await invite(room.arbiter)
    leaver = await join(room, invitation)
    full = mocker.patch.object(Credentials, "change", side_effect=InputError("database or disk is full"))
    newcomer = await join(room, invitation)
    await newcomer.ok("PUT", "session", {"name": "Arbiter B"})
    assert not (await revoke(room, leaver))["saved"]
    await room.console.keyring.refresh()
    assert (await admitted(leaver), await join(room, invitation)) == (False, None)
    assert (await newcomer.get("session"))["name"] == "Arbiter B"

    mocker.stop(full)
    await until(lambda: room.console.keyring.saved)
    stored = room.console.credentials.by_hash()
    assert token_hash(leaver.token) not in stored and stored[token_hash(newcomer.token)].name == "Arbiter B"


def test_the_command_revokes_with_no_room_for_a_rollback_file(tmp_path):
    store = Credentials(tmp_path)
    store.remember_address("http://127.0.0.1:8743")
    credential, _ = store.issue("arbiter")
    store.path.with_name("access.sqlite-journal").symlink_to(tmp_path / "no room" / "journal")
    with pytest.raises(sqlite3.Error), sqlite3.connect(store.path) as db:
        db.execute("DELETE FROM credentials")
    assert firmware_bridge("access", "revoke", credential.id, "--data", tmp_path).returncode == 0
    assert store.by_hash() == {}


def test_joining_by_command_works_in_a_pipe_with_a_code_page(tmp_path):
    store = Credentials(tmp_path)
    store.remember_address("http://127.0.0.1:8743")
    store.issue("arbiter", "Łukasz")
    for action, wanted in [("join", "#join="), ("list", "?ukasz")]:
        command, environment = [*COMMAND, "access", action, "--data", tmp_path], {"PYTHONIOENCODING": "cp1252"}
        printed = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True).stdout.decode()
        assert wanted in printed and "??" not in printed


async def test_an_open_display_follows_its_table_to_another_board(room):
    display = room.client("display", board="1")
    async with display.socket("display/live") as live:
        await room.console.keyring.move_displays("1", "3")
        await next_message(live, lambda each: each["board"] == "3")
    await display.ok("POST", "display/call", {"id": "a"})
    assert [each["board"] for each in await room.arbiter.open_alerts()] == ["3"]


def test_a_club_evening_takes_one_option_and_its_terminal_always_has_a_link_that_works(tmp_path):
    with open_run(tmp_path, 1, "--club") as venue:
        assert venue.api("GET", "table?board=1")["manner"] == "club"
        assert '"alerts":"possible"' in firmware_bridge("log", "--json", "--data", venue.data).stdout
        (venue.data / "console/access.sqlite").unlink()
        wait_for(lambda: len(set(re.findall("#join=.*", (tmp_path / "output.txt").read_text()))) == 2)
        token = re.findall("#join=(.*)", (tmp_path / "output.txt").read_text())[1]
        assert token_hash(token) in Credentials(venue.data).by_hash()
