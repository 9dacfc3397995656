import asyncio
import re
import socket
import ssl
import stat
import time

import aiohttp
import pytest

from firmware_bridge.console import address, credentials, tls
from firmware_bridge.console.address import Address
from firmware_bridge.console.guard import RateLimit
from firmware_bridge.console.server import Listening
from firmware_bridge.errors import InputError
from tests.console.conftest import Client, next_message, open_room
from tests.support import DEADLINE_S, ROOT, firmware_bridge


async def closed_with(socket):
    """The code that the server sent. aiohttp's own `close_code` turns to 1006 if its answer comes too late."""
    while (message := await socket.receive(DEADLINE_S)).type is aiohttp.WSMsgType.TEXT:
        pass
    return message.data


def documented_routes():
    manual = (ROOT / "docs/console-api.md").read_text()
    return re.findall(r"^\| `(GET|POST|PUT|DELETE) /([a-z/]+)`", manual, re.MULTILINE)


def test_the_manual_names_every_route():
    source = "".join(path.read_text() for path in (ROOT / "firmware_bridge/console").glob("*_api.py"))
    served = re.findall(r'web\.(get|post|put|delete)\("/([a-z/]+)"', source)
    assert sorted(documented_routes()) == sorted((method.upper(), path) for method, path in served)


async def test_no_route_answers_without_a_credential(room, mocker):
    mocker.patch.object(RateLimit, "spend")  # there are more routes than guesses allowed
    routes = documented_routes()
    assert len(routes) > 20
    for method, path in routes:
        status, answer = await room.client().send(method, path, board="1")
        assert (status, set(answer)) == (401, {"error", "message"}), path


async def test_a_display_can_use_only_the_display_routes(room, mocker):
    mocker.patch.object(RateLimit, "spend")  # there are more routes than one arbiter may call at once
    for method, path in documented_routes():
        client = room.arbiter if path.startswith("display/") else room.client("display", board="1")
        assert (await client.send(method, path, board="1"))[1]["error"] == "role", path


async def test_a_link_is_exchanged_for_a_cookie_that_scripts_cannot_read(room):
    link = room.client("link")
    async with room.session.post(link.api("session"), headers=link.headers) as response:
        (cookie,) = response.cookies.values()
        assert (await response.json())["role"] == "arbiter"
    assert cookie["httponly"] and cookie["samesite"] == "Strict" and cookie.value != link.token
    status, _ = await room.client().send("GET", "hall", headers={"Cookie": f"{cookie.key}={cookie.value}"})
    assert status == 200


async def test_a_link_lapses_and_those_who_joined_by_it_stay(room, mocker):
    link, token = room.console.credentials.issue("link")
    joined = room.client("arbiter", link=link.id)
    mocker.patch.object(credentials, "time").time.return_value = time.time() + 25 * 3600
    assert (await Client(room.session, room.console.url, token).send("GET", "hall"))[0] == 401
    assert (await joined.send("GET", "hall"))[0] == 200


async def test_tokens_are_stored_hashed_and_private(room):
    path = room.station.data / "console/access.sqlite"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert room.arbiter.token.encode() not in path.read_bytes()


async def test_the_command_invites_lists_and_revokes_while_serving(room):
    def access(*arguments):
        return asyncio.to_thread(firmware_bridge, "access", *arguments, "--data", room.station.data)

    printed = (await access("join")).stdout
    assert "▄" in printed
    token, link = re.search(rf"{room.console.url}/#join=(\S+)\n.* id is (\w+)", printed).groups()
    assert (await Client(room.session, room.console.url, token).get("session"))["id"] == link
    phone = room.client("arbiter", "Arbiter \x1b[2JB", link=link)
    listed = (await access("list")).stdout
    assert f"by link {link}" in listed and "\x1b" not in listed

    async with phone.socket() as live:
        assert (await access("revoke", link)).returncode == 0
        assert await closed_with(live) == 4401
    assert (await phone.send("GET", "hall"))[0] == 401
    assert (await room.arbiter.send("GET", "hall"))[0] == 200

    token = re.search(r"/display#join=(\S+)", (await access("display", "2")).stdout)[1]
    assert (await Client(room.session, room.console.url, token).get("display/state"))["board"] == "2"
    refused = await access("display", "9")
    assert refused.returncode == 2 and "no board named '9'" in refused.stderr


def test_the_command_leaves_a_strange_folder_alone(tmp_path):
    refused = firmware_bridge("access", "join", "--data", tmp_path)
    assert refused.returncode == 2 and "no console has been served" in refused.stderr
    assert list(tmp_path.iterdir()) == []


async def test_a_foreign_host_or_origin_is_refused(room):
    for header, value in [("Host", "elsewhere.invalid"), ("Origin", "http://elsewhere.invalid"), ("Origin", "null")]:
        status, answer = await room.arbiter.send("GET", "hall", headers={header: value})
        assert (status, answer["error"]) == (403, header.lower())
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await room.session.ws_connect(room.arbiter.api("live"), headers=room.arbiter.headers | {header: value})
    assert (await room.arbiter.send("GET", "hall", headers={"Origin": "http://127.0.0.1:1"}))[0] == 403
    assert (await room.arbiter.send("GET", "hall", headers={"Origin": room.console.url}))[0] == 200


async def test_bodies_are_limited_whether_or_not_they_state_their_size(room):
    assert (await room.arbiter.send("POST", "rulings", b" " * 70_000))[0] == 413

    async def chunks():
        for _ in range(70):
            yield b" " * 1000

    async with room.session.post(room.arbiter.api("rulings"), data=chunks(), headers=room.arbiter.headers) as response:
        assert response.status == 413


async def test_guessing_is_slowed_and_locks_nobody_out(room):
    await room.arbiter.get("session")
    guesser = Client(room.session, room.console.url, "wrong")
    statuses = {(await guesser.send("GET", "hall"))[0] for _ in range(100)}
    assert statuses == {401, 429}
    assert (await room.arbiter.send("GET", "hall"))[0] == 200


async def test_one_credential_cannot_flood(room):
    display = room.client("display", board="1")
    assert {(await display.send("GET", "display/state"))[0] for _ in range(100)} == {200, 429}


@pytest.mark.parametrize("text", ["", "{", "[]", '{"type": "watch", "boards": 3}'])
async def test_a_bad_message_closes_only_its_socket(room, text):
    async with room.arbiter.socket() as bad, room.arbiter.socket() as good:
        await bad.send_str(text)
        assert await closed_with(bad) == 1008
        await next_message(good, lambda each: each["type"] == "synced")


async def test_a_malformed_request_is_refused_without_a_traceback(room, caplog):
    reader, writer = await asyncio.open_connection("127.0.0.1", int(room.console.url.rpartition(":")[2]))
    writer.write(b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nno header\r\n\r\n")
    assert b" 400 " in await reader.readline()
    writer.close()
    assert caplog.records == []


async def test_pages_forbid_inline_code_and_framing(room):
    async with room.session.get(room.console.url) as response:
        policy, page = response.headers["Content-Security-Policy"], await response.text()
    assert "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert 'id="white-king"' in page and "style=" not in page and "Burnett" in page


async def test_a_self_signed_certificate_and_credentials_survive_a_restart(tmp_path, floor):
    listening = Listening(Address("127.0.0.1", 0), self_signed=True)
    async with open_room(tmp_path / "data", floor, listening=listening) as room:
        fingerprint, headers = room.console.fingerprint, room.arbiter.headers
    certificate = tmp_path / "data/console/tls.pem"
    assert stat.S_IMODE(certificate.stat().st_mode) == 0o600
    async with open_room(tmp_path / "data", floor, listening=listening) as room:
        assert room.console.fingerprint == fingerprint and room.console.url.startswith("https://")
        trusting = ssl.create_default_context(cafile=certificate)
        async with room.session.post(room.arbiter.api("session"), headers=headers, ssl=trusting) as response:
            assert response.status == 200 and all(each["secure"] for each in response.cookies.values())


def test_a_bad_certificate_is_named(tmp_path):
    tls.self_signed(tmp_path, ["localhost"])
    key, _, certificate = (tmp_path / "console/tls.pem").read_text().partition("-----BEGIN CERT")
    (tmp_path / "key.pem").write_text(key)
    (tmp_path / "cert.pem").write_text("-----BEGIN CERT" + certificate)
    assert tls.load(tmp_path / "cert.pem", tmp_path / "key.pem").names == ["localhost"]
    for name, cause in [("cert.pem", "no private key"), ("key.pem", "no PEM certificate"), ("none", "No such file")]:
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            tls.load(tmp_path / name)


def test_only_the_default_port_gives_way(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(address, "DEFAULT_PORT", port)
        with address.listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1" and listener.getsockname()[1] != port
        with pytest.raises(InputError, match=f"{port}: Address already in use"):
            address.listen(Address("127.0.0.1", port))


@pytest.mark.parametrize("text", ["8743", ":8743", "host", "host:", "host:70000", "http://host:80", "::1:80", "a b:1"])
def test_a_malformed_address_is_refused(text):
    with pytest.raises(InputError, match="HOST:PORT"):
        Address.parse(text)
