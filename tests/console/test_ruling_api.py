"""Entries through the API: revisions, previews, and two arbiters at once."""

import asyncio

import pytest

from tests.console.conftest import open_room


async def revision(client, board="1"):
    return next(each["revision"] for each in (await client.get("hall"))["boards"] if each["board"] == board)


async def moves(client, **query):
    return " ".join(each["uci"] for each in (await client.get("game", board="1", **query))["moves"])


async def test_a_correction_from_an_old_page_is_stale_only_if_it_would_remove_a_new_move(room):
    await room.play("Nf3 d5 Nc3")
    seen = await revision(room.arbiter)
    await room.play("e6")
    status, answer = await room.arbiter.rule("correct-moves", ply=1, moves=["Nc3", "d5", "Nf3"], revision=seen)
    assert (status, answer["error"], await moves(room.arbiter)) == (409, "stale", "g1f3 d7d5 b1c3 e7e6")
    assert (await room.arbiter.rule("uphold", ply=3, revision=seen))[1]["error"] == "stale"
    assert (await room.arbiter.rule("warning", player="white", revision=seen))[0] == 200
    whole = ["Nc3", "d5", "Nf3", "e6"]
    assert (await room.arbiter.rule("correct-moves", ply=1, moves=whole, revision=seen))[0] == 200


@pytest.mark.parametrize("set_up_again", [False, True], ids=["on the board", "an earlier game"])
async def test_of_two_results_entered_at_once_one_is_stale_and_a_retry_is_not(room, set_up_again):
    await room.play("e4 e5 Nf3 Nc6 Bb5 a6")
    if set_up_again:
        await room.hands["1"].set_up()
    colleague, common = room.client("arbiter", "Arbiter B"), {"game": "1.g1", "revision": await revision(room.arbiter)}
    entries = [(room.arbiter, "a", "1-0"), (colleague, "b", "0-1")]

    def send_both():
        return asyncio.gather(*(who.rule("result", id=id, result=score, **common) for who, id, score in entries))

    for answers in (await send_both(), await send_both()):
        (_, first), (_, second) = sorted(answers, key=lambda each: each[0])
        assert (first["status"], second["error"]) == ("recorded", "stale")
        assert second["others"][0]["id"] == first["ruling"]["id"]
    game = await room.arbiter.get("game", board="1", game="1.g1")
    assert game["result"]["result"] == first["ruling"]["result"]


async def test_a_second_tap_is_stale_and_another_sort_of_entry_is_not(room):
    finding = (await room.offend())["finding"]
    common = {"finding": finding, "revision": await revision(room.arbiter)}
    await room.client("arbiter", "Arbiter B").rule("acknowledge", finding=finding)
    statuses = [(await room.arbiter.rule(each, **common))[0] for each in ("warning", "warning", "time-penalty")]
    assert statuses == [200, 409, 200]


async def test_a_revision_from_before_a_restart_still_tells_what_was_seen(tmp_path, floor):
    async with open_room(tmp_path, floor) as room:
        await room.play("e4 e5")
        old = await revision(room.arbiter)
        await room.play("Nf3")
        recent = await revision(room.arbiter)
    async with open_room(tmp_path, floor) as room:
        assert (await room.arbiter.rule("correct-moves", ply=2, moves=["c5"], revision=old))[1]["error"] == "stale"
        assert (await room.arbiter.rule("correct-moves", ply=2, moves=["c5"], revision=recent))[0] == 200


async def test_a_preview_names_what_would_go_and_changes_nothing(room):
    await room.play("f3")
    await room.hands["1"].touch("h7")
    await room.play("e5 g4 Qh4#")
    entry = {"board": "1", "id": "a", "action": "uphold", "finding": "1.g1.f1"}
    answer = await room.arbiter.ok("POST", "rulings", entry, preview="true")
    assert answer["ruling"]["effects"] == [
        "Taken off the record: 1... e5 2. g4 Qh4#.",
        "The result 0-1 no longer stands.",
    ]
    game = await room.arbiter.get("game", board="1")
    assert (len(game["moves"]), game["rulings"], game["result"]["result"]) == (4, [], "0-1")
    entry = {"board": "1", "id": "b", "action": "correct-moves", "ply": 2, "moves": ["0000"]}
    status, answer = await room.arbiter.send("POST", "rulings", entry, preview="true", lang="es")
    assert (status, answer["cause"]) == (409, "«0000» no puede ser la jugada 1 de las negras.")


async def test_a_verdict_on_a_move_makes_a_finding_that_keeps_its_turn(room):
    await room.play("e4")
    await room.hands["1"].touch("h7", 0.3)
    await room.play("Nf6")
    before = {each["finding"] for each in (await room.arbiter.get("game", board="1"))["findings"]}
    _, answer = await room.arbiter.rule("uphold", ply=2, touched=["h7"])
    finding = answer["ruling"]["finding"]
    status, second = await room.client("arbiter", "Arbiter B").rule("dismiss", ply=2)
    assert (status, second["error"]) == (409, "already-ruled")
    await room.floor.wait(2)
    await room.hands["1"].take_back(1)
    await room.play("h6 d4")

    assert {each["finding"] for each in (await room.arbiter.get("game", board="1"))["findings"]} - before == {finding}
    found = await room.arbiter.get("incident", board="1", finding=finding)
    assert (found["played"]["label"], found["taken_back"], found["permitted_text"]) == ("1... Nf6", True, "h6 or h5")
    assert [each["square"] for each in found["steps"] if each["kind"] == "lift"] == ["h7", "g8"]
    replacement = await room.arbiter.get("incident", board="1", ply=2)
    assert (replacement["played"]["label"], replacement["finding"], replacement["rulings"]) == ("1... h6", None, [])
    query = {"kind": "report", "game": "1.g1"}
    async with room.session.get(room.arbiter.api("export"), params=query, headers=room.arbiter.headers) as response:
        assert "Touched piece: 1... Nf6" in await response.text()


async def test_opposite_verdicts_on_an_earlier_game_do_not_both_stand(room):
    finding = (await room.offend())["finding"]
    await room.play("e5 Nd5 d4 d6")
    await room.hands["1"].set_up()
    colleague = room.client("arbiter", "Arbiter B")
    for subject in ({"finding": finding}, {"game": "1.g1", "ply": 5}):
        assert (await room.arbiter.rule("dismiss", **subject))[0] == 200
        assert (await colleague.rule("uphold", **subject))[1]["error"] == "already-ruled"


async def test_an_unanswered_call_outlasts_a_new_set_up_and_a_restart(tmp_path, floor):
    async with open_room(tmp_path, floor) as room:
        await room.play("e4 e5 Nf3 Nc6 Bb5 a6")
        await room.arbiter.rule("call")
        (call,) = await room.arbiter.open_alerts()
        await room.hands["1"].set_up()
        assert room.station.boards["1"].game.id == "1.g2"
        assert [(each["id"], each["since"]) for each in await room.arbiter.open_alerts()] == [
            (call["id"], call["since"])
        ]
    async with open_room(tmp_path, floor) as room:
        assert [each["id"] for each in await room.arbiter.open_alerts()] == [call["id"]]
        _, answer = await room.arbiter.rule("dismiss", finding=call["finding"], game=call["game"])
        assert (answer["ruling"]["label"], await room.arbiter.open_alerts()) == ("Attended to", [])


async def test_a_draw_check_says_when_moves_may_be_missing(room):
    await room.play("Nf3 Nf6")
    assert (await room.arbiter.get("draw", board="1"))["doubts"] == []
    room.floor.cables["1"].unplug()
    await room.hands["1"].play("Ng1 Ng8 Nf3 Nf6")
    room.floor.cables["1"].plug()
    await room.floor.connected("1")
    assert "out of contact" in " ".join((await room.arbiter.get("draw", board="1"))["doubts"])
