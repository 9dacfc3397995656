from tests.support import until

ROUND_1 = "Mesa;Blancas;Negras\r\n1;Muñoz, A;Player B\r\n2;Player C;Player D\r\n".encode("cp1252")
ROUND_2 = b"board,white,black\n1,Player D,Player C\n2,Player B,Player E\n"


async def start(room, round, file):
    await room.arbiter.ok("PUT", "sections", {"section": "Open", "terms": {"play": "rapid"}})
    await room.arbiter.ok("POST", "pairings", file, section="Open", round=round)
    await room.arbiter.ok("POST", "rounds", {"section": "Open", "round": round})


async def whites(room):
    boards = (await room.arbiter.get("hall"))["boards"]
    return {each["board"]: each["pairing"]["white"]["name"] for each in boards if each["pairing"]}


async def test_a_preview_and_a_bad_file_change_nothing(room):
    await room.arbiter.ok("PUT", "sections", {"section": "Open"})
    before = await room.arbiter.get("event")
    preview = await room.arbiter.ok("POST", "pairings", ROUND_1, section="Open", round="1", preview="true")
    assert preview["rows"][0]["white"]["name"] == "Muñoz, A"
    twice = ROUND_1 + b"2;Player E;Player F\r\n"
    status, answer = await room.arbiter.send("POST", "pairings", twice, section="Open", round="1", lang="es")
    assert (status, answer["line"]) == (400, 4) and answer["message"].startswith("Línea 4")
    assert await room.arbiter.get("event") == before


async def test_a_round_is_started_and_repaired(room):
    await start(room, "1", ROUND_1)
    assert [each["ready"] for each in (await room.arbiter.get("readiness", section="Open"))["tables"]] == [True, True]
    assert await whites(room) == {"1": "Muñoz, A", "2": "Player C"}
    await room.play("e4")
    repair = {"section": "Open", "table": "1"}
    await room.arbiter.ok("POST", "repairs", repair | {"action": "swap-tables", "to": "2"})
    assert await whites(room) == {"1": "Player C", "2": "Muñoz, A"}
    await room.arbiter.ok("POST", "repairs", repair | {"action": "move-game", "table": "2", "to": "3"})
    moved = await room.arbiter.get("game", board="3")
    assert moved["pairing"]["white"]["name"] == "Player C" and [each["uci"] for each in moved["moves"]] == ["e2e4"]


async def test_a_muted_offence_is_recorded_and_calls_nobody(room):
    await start(room, "1", ROUND_1)
    await room.arbiter.ok("PUT", "mutes", {"section": "Open", "mutes": {"kinds": ["touch-move"]}})
    await room.hands["1"].offend()
    await until(lambda: room.station.boards["1"].game.findings)
    assert await room.arbiter.open_alerts() == []
    assert (await room.arbiter.get("incident", board="1"))["finding"]["muted"]


async def test_a_players_incidents_follow_him_to_another_board_and_colour(room):
    await start(room, "1", ROUND_1)
    alert = await room.offend("1")
    assert (await room.arbiter.get("earlier", board="2", player="white"))["findings"] == []
    await start(room, "2", ROUND_2)
    (found,) = (await room.arbiter.get("earlier", board="2", player="white"))["findings"]
    assert (found["finding"], found["round"]) == (alert["finding"], "1")
    assert (await room.arbiter.get("earlier", board="2", player="black"))["findings"] == []
