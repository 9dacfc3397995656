import asyncio

import chess
import pytest

from tests.support import firmware_bridge, until

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR"


def outline(incident):
    return [(each["kind"], each["square"] or each["player"]) for each in incident["steps"] if not each["reply"]]


async def test_an_incident_from_its_touches_to_its_restored_position(room):
    alert = await room.offend()
    await room.play("e5 Nd5")

    def incident():
        return room.arbiter.get("incident", board="1", finding=alert["finding"])

    found = await incident()
    turn = [("lift", "h7"), ("place", "h7"), ("lift", "g8"), ("place", "f6"), ("press", "black")]
    assert outline(found) == [("press", "white"), *turn]
    lift = found["steps"][1]
    assert lift["number"] == 1 and lift["duration"] >= 1.5 and lift["placement"].startswith("rnbqkbnr/ppppppp1/")
    assert next(each for each in found["steps"] if each["reply"])["square"] == "e4"
    assert found["fen"].startswith(AFTER_E4) and found["played"]["label"] == "1... Nf6"
    assert sorted(found["permitted"]) == ["h7h5", "h7h6"] and "h6" in found["permitted_text"]
    assert found["article_text"] and found["limits"]
    assert found["finding"]["claim"]["state"] == "forfeited"

    await room.arbiter.rule("claim-in-time", finding=alert["finding"])
    assert (await incident())["finding"]["claim"]["state"] == "open"
    _, answer = await room.arbiter.rule("uphold", finding=alert["finding"], note="<b>seen</b>")
    assert answer["ruling"]["arbiter"] == "Arbiter A" and answer["ruling"]["black"] == pytest.approx(5400, abs=2)
    found = await incident()
    assert (found["state"]["phase"], found["state"]["target"]) == ("restoring", AFTER_E4)
    assert found["finding"]["verdict"]["note"] == "<b>seen</b>"

    await room.hands["1"].take_back(3)
    await until(lambda: room.station.boards["1"].state.phase == "playing")
    await room.play("h6")
    assert outline(await incident())[1:] == turn, "the incident still shows what was played then"
    now = await room.arbiter.get("incident", board="1", ply=2)
    assert [each for each in outline(now) if each[0] != "press"] == [("lift", "h7"), ("place", "h6")]


async def test_a_ruling_is_safe_twice_and_the_second_arbiter_is_told(room):
    finding = (await room.offend())["finding"]
    colleague = room.client("arbiter", "Arbiter B")
    first = await room.arbiter.rule("dismiss", id="same", finding=finding)
    assert first[0] == 200 and await room.arbiter.rule("dismiss", id="same", finding=finding) == first

    status, answer = await colleague.rule("uphold", finding=finding)
    assert (status, answer["error"], answer["others"][0]["arbiter"]) == (409, "already-ruled", "Arbiter A")
    assert (await colleague.rule("accidental", finding=finding, corrects="same"))[0] == 200
    rulings = (await colleague.get("incident", board="1", finding=finding))["rulings"]
    fates = [(each["action"], each["standing"]) for each in rulings]
    assert fates == [("dismiss", False), ("uphold", False), ("accidental", True)]


async def test_a_claim_with_no_alert_shows_the_touches_and_the_announcement(room):
    await room.play("e4")
    await room.arbiter.ok("POST", "adjust", {"board": "1"})
    await room.hands["1"].touch("a7")
    await room.play("e5")
    assert await room.arbiter.open_alerts() == []
    found = await room.arbiter.get("incident", board="1")
    assert found["ply"] == 2 and found["finding"] is None and found["limits"]
    assert outline(found)[1:4] == [("adjust", None), ("lift", "a7"), ("place", "a7")]
    assert [each["square"] for each in found["steps"] if each["number"]] == ["a7", "e7"]


async def test_a_draw_claim_shows_the_repeated_positions(room):
    await room.play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1")
    assert not (await room.arbiter.get("draw", board="1"))["valid"]
    claim = await room.arbiter.get("draw", board="1", move="Ng8")
    assert (claim["valid"], claim["article"], claim["claimant"]) == (True, "9.2", "black")
    assert [each["label"] for each in claim["positions"]] == ["The start", "2... Ng8", "4... Ng8"]
    assert {each["fen"].split()[0] for each in claim["positions"]} == {chess.STARTING_BOARD_FEN}
    status, answer = await room.arbiter.send("GET", "draw", board="1", move="Qh4")
    assert status == 400 and "Qh4" in answer["message"]


async def test_bad_requests_name_their_cause(room):
    ruling = {"board": "1", "id": "a", "action": "pause"}
    for method, path, body, query, expected, word in [
        ("GET", "game", None, {}, 400, "board"),
        ("GET", "game", None, {"board": "../1"}, 404, "../1"),
        ("GET", "game", None, {"board": "1", "game": "2.g1"}, 404, "game"),
        ("GET", "game", None, {"board": "1", "game": "x"}, 400, "game id"),
        ("GET", "incident", None, {"board": "1", "ply": "0"}, 400, "ply"),
        ("GET", "incident", None, {"board": "1", "finding": "1.g1.f9"}, 404, "finding"),
        ("GET", "export", None, {"kind": "report", "game": "1.g9"}, 400, "1.g9"),
        ("GET", "live", None, {}, 400, "WebSocket"),
        ("GET", "nothing", None, {}, 404, "nothing"),
        ("POST", "rulings", b"\xff{", {}, 400, "JSON"),
        ("POST", "rulings", ruling | {"action": "expel"}, {}, 400, "expel"),
        ("POST", "rulings", ruling | {"note": "x" * 2001}, {}, 400, "note"),
        ("POST", "rulings", ruling | {"notes": ""}, {}, 400, "notes"),
        ("POST", "rulings", ruling | {"action": "dismiss", "finding": "1.g1.f9"}, {}, 409, "finding"),
    ]:
        status, answer = await room.arbiter.send(method, path, body, **query)
        assert status == expected and word in answer["message"], (path, body, query, answer)


async def test_reports_and_exports_download(room, tmp_path):
    alert = await room.offend()

    async def download(kind, **query):
        query |= {"kind": kind, "game": alert["game"]}
        async with room.session.get(room.arbiter.api("export"), params=query, headers=room.arbiter.headers) as response:
            assert response.status == 200, await response.text()
            return await response.read()

    report, evidence, pgn, touches = await asyncio.gather(
        download("report", finding=alert["finding"], lang="es"), *map(download, ["evidence", "game-pgn", "touches"])
    )
    assert b"Cf6" in report and b"Nf6" in pgn and b"h7" in touches
    (tmp_path / "evidence").write_bytes(evidence)
    assert (await asyncio.to_thread(firmware_bridge, "verify", tmp_path / "evidence")).returncode == 0
    assert (await room.arbiter.get("export", kind="summary"))["total"]["alerts"] == 1
