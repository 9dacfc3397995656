"""What the server that `hub setup` configures lets a station do."""

import asyncio
import contextlib
import json
import re
import subprocess

import nats
import pytest
from msgspec.structs import replace

from firmware_bridge.hub import wire
from firmware_bridge.hub.credentials import trusting
from firmware_bridge.hub.downlink import prepare_streams
from firmware_bridge.hub.session import Session
from firmware_bridge.hub.setup import SERVER_FILE, write_setup
from tests.hub.network import Server
from tests.support import until

pytestmark = pytest.mark.nats


@contextlib.asynccontextmanager
async def connected(login, inbox):
    """A client, and the errors that the server sends it."""
    errors = []

    async def keep(error):
        errors.append(str(error))

    tls = trusting(login.certificate)
    options = {"user": login.user, "password": login.password, "inbox_prefix": inbox, "error_cb": keep}
    async with await nats.connect(login.server, tls=tls, allow_reconnect=False, **options) as client:
        yield client, errors


async def failure_of(login):
    session = Session(login, wire.STATION_INBOX)
    task = asyncio.create_task(session.keep(lambda client: asyncio.Event().wait()))
    try:
        return await until(lambda: session.trouble(str))
    finally:
        task.cancel()


async def test_a_station_reaches_only_its_own_entries_and_orders(server):
    hubs = server.hub_logins()
    async with (
        connected(hubs["north"], wire.HUB_INBOX) as (north_hub, _),
        connected(hubs["south"], wire.HUB_INBOX) as (south_hub, _),
        connected(server.station_login("north"), wire.STATION_INBOX) as (north, errors),
        connected(server.station_login("south"), wire.STATION_INBOX) as (south, _),
    ):
        overheard = [await north.subscribe(each) for each in (f"{wire.STATION_INBOX}.>", wire.POLL, wire.SHOW)]
        await north.flush()
        for hub in (north_hub, south_hub):
            await prepare_streams(hub.jetstream())
        await south_hub.jetstream().publish(wire.ORDERS, b"for south")
        await south_hub.publish(wire.POLL, b"for south")
        await south_hub.publish(wire.SHOW, b"for south")
        orders = await south.jetstream().pull_subscribe_bind(wire.CONSUMER, wire.ORDERS)
        assert [each.data for each in await orders.fetch(1, 30)] == [b"for south"]
        await south.jetstream().publish(wire.ENTRIES, b"from south", headers={"Nats-Msg-Id": "1"})
        await north.flush()
        assert [each.pending_msgs for each in overheard] == [0, 0, 0]

        # The same subject and the same id stay in north's own stream.
        assert not (
            await north.jetstream().publish(wire.ENTRIES, b"from north", headers={"Nats-Msg-Id": "1"})
        ).duplicate
        for hub, data in ((north_hub, b"from north"), (south_hub, b"from south")):
            assert (await hub.jetstream().stream_info(wire.ENTRIES)).state.messages == 1
            assert (await hub.jetstream().get_msg(wire.ENTRIES, 1)).data == data
        pull = f"$JS.API.CONSUMER.MSG.NEXT.{wire.ORDERS}.{wire.CONSUMER}"
        assert (await north.request(pull, json.dumps({"no_wait": True}).encode(), 30)).headers["Status"] == "404"

        writes = [wire.ORDERS, wire.POLL, f"$JS.API.STREAM.PURGE.{wire.ENTRIES}", f"{wire.HUB_INBOX}.x", "$SYS.REQ.x"]
        reads = [">", "_INBOX.>", f"{wire.HUB_INBOX}.>", wire.ENTRIES]
        for subject in writes:
            await north.publish(subject, b"")
        for subject in reads:
            await north.subscribe(subject)
        await until(lambda: len(errors) == len(writes + reads))
        assert all("permissions violation" in error for error in errors)


async def test_a_station_may_acknowledge_its_orders_under_the_longer_subject_and_no_others(server):
    version = subprocess.run(["nats-server", "-v"], capture_output=True, text=True).stdout
    longer = tuple(map(int, re.findall(r"\d+", version)[:2])) >= (2, 14)
    if longer:
        server.kill()
        with (server.folder / SERVER_FILE).open("a") as configuration:
            configuration.write("feature_flags { js_ack_fc_v2: true }\n")
        await server.start()
    async with (
        connected(server.hub_logins()["north"], wire.HUB_INBOX) as (hub, _),
        connected(server.station_login("north"), wire.STATION_INBOX) as (north, errors),
    ):
        await prepare_streams(hub.jetstream())
        await hub.jetstream().publish(wire.ORDERS, b"order")
        [order] = await (await north.jetstream().pull_subscribe_bind(wire.CONSUMER, wire.ORDERS)).fetch(1, 30)
        assert order.reply.split(".").index(wire.ORDERS) == (4 if longer else 2)
        await order.ack_sync(10)
        assert (await hub.jetstream().consumer_info(wire.ORDERS, wire.CONSUMER)).num_ack_pending == 0
        for stream in (wire.ORDERS, wire.ENTRIES):
            await north.publish(f"$JS.ACK._.HASH.{stream}.{wire.CONSUMER}.1.1.1.1.0", b"")
        await until(lambda: errors)
        assert [wire.ENTRIES in error for error in errors] == [True]


async def test_one_stations_password_opens_no_other_account(server):
    north = server.station_login("north")
    for user in ("south", "hub@south", "hub@north", ""):
        assert "refuses these credentials" in await failure_of(replace(north, user=user))


async def test_a_revoked_station_is_refused_and_the_others_keep_their_credentials(server):
    north, south = server.station_login("north"), server.station_login("south")
    server.kill()
    assert write_setup(server.folder, ["east"], revoked=["south"]) == ["north", "east"]
    await server.start()
    assert "refuses these credentials" in await failure_of(south)
    async with connected(north, wire.STATION_INBOX) as (client, _):
        assert client.is_connected


async def test_a_station_trusts_only_its_own_servers_certificate(server, tmp_path):
    stranger = Server(tmp_path / "other").station_login("north")
    login = replace(server.station_login("north"), certificate=stranger.certificate)
    assert "does not have the certificate" in await failure_of(login)


async def test_no_password_crosses_the_network_in_the_clear(server, relay):
    login = server.station_login("north", via=relay)
    async with connected(login, wire.STATION_INBOX) as (client, _):
        await client.flush()
    assert relay.seen.startswith(b"INFO")
    assert login.password.encode() not in relay.seen
