from firmware_bridge.model.settings import Settings
from tests.console.conftest import next_message, open_room


async def test_in_a_tournament_players_see_only_what_the_arbiter_sends(room):
    display, neighbour = room.client("display", board="1"), room.client("display", board="2")
    idle = await display.get("display/state")
    finding = (await room.offend())["finding"]
    await room.arbiter.rule("warning", finding=finding, player="black")
    assert await display.get("display/state") == idle

    async with display.socket("display/live") as live:
        await room.arbiter.rule("uphold", finding=finding, show_players=True, note="for the record only")
        shown = await next_message(live, lambda each: each["ruling"])
    assert (shown["ruling"]["action"], shown["obligation"]["square"]) == ("uphold", "h7") and shown["ruling"]["target"]
    assert "for the record" not in str(shown)
    assert await neighbour.get("display/state", board="1") == idle | {"board": "2"}


async def test_in_a_club_players_see_the_alert(tmp_path, floor):
    async with open_room(tmp_path / "data", floor, Settings(manner="club")) as room:
        await room.offend()
        shown = await room.client("display", board="1").get("display/state")
    assert (shown["alert"]["article"], shown["obligation"]["piece"]) == ("4.3.1", "p")


async def test_calling_twice_is_one_alert_and_the_table_hears_back(room):
    display = room.client("display", board="2")
    for id in "ab":
        assert (await display.ok("POST", "display/call", {"id": id}))["called"]
    (alert,) = await room.arbiter.open_alerts()
    assert (alert["kind"], alert["board"]) == ("call", "2")
    assert (await display.send("POST", "display/call", {"id": "c", "board": "1"}))[0] == 400
    for action, heard in [("acknowledge", "taken"), ("dismiss", None)]:
        await room.arbiter.rule(action, "2", finding=alert["finding"])
        assert (await display.get("display/state"))["call"] == heard


async def test_a_call_that_alerts_nobody_says_so(room):
    await room.arbiter.ok("PUT", "mutes", {"board": "1", "mutes": {"record_only": True}})
    assert not (await room.client("display", board="1").ok("POST", "display/call", {"id": "a"}))["called"]
