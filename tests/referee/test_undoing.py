"""Entries that change the record, and what withdrawing them leaves."""

import random

import chess
import pytest

from firmware_bridge.ledger import GameLedger
from firmware_bridge.ledger.timeline import timeline, turn_of
from firmware_bridge.model.records import Result
from tests.referee.scenes import Scene

# White touches the a2 pawn at his third move and plays 3. Bc4.
ITALIAN = "e2e4 press:left e7e5 press:right b1c3 press:left b8c6 press:right a2- 2 a2P f1c4 press:left f8c5 press:right"
MATES = {
    "mated": "f2f3 W h7- 2 h7p e7e5 B g2g4 W d8h4 B",
    "mated by an offence": "f2f3 W e7e5 B g2g4 W h7- 2 h7p d8h4 B",
}


def record(scene):
    game = scene.game
    return (
        [(each.uci, each.at, each.fen, each.inferred) for each in game.moves],
        {ply: (each.white, each.black) for ply, each in game.presses.items()},
        game.outcome and game.outcome.score,
        game.duty and game.duty.permitted,
        [each.id for each in game.open_alerts()],
        scene.phase,
    )


GAMES = ["in play", "in mid-turn", "paused", "restoring", *MATES, "entered", "forfeited"]
ENTRIES = {
    "uphold": {"action": "uphold", "finding": "1.g1.f1"},
    "dismiss": {"action": "dismiss", "finding": "1.g1.f1"},
    "claim": {"action": "uphold", "ply": 1, "touched": ("d2",)},
    "correction": {"action": "correct-moves", "ply": 2, "moves": ("d5", "h3")},
    "shortening": {"action": "correct-moves", "ply": 3},
    "result": {"action": "result", "result": "1/2-1/2"},
    "double forfeit": {"action": "result", "score": "0-0"},
    "pause": {"action": "pause"},
}


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("restart", [False, True], ids=["", "restarted"])
def test_an_entry_and_its_withdrawal_leave_the_game_as_it_was(game, entry, restart):
    scene = Scene(MATES.get(game, ITALIAN))
    if game == "in mid-turn":
        scene.play("g1- 2 g1N 5")
    elif game == "paused":
        scene.rule("pause")
    elif game == "restoring":
        scene.rule("correct-moves", ply=6, moves=("Nf6",))
    elif game in ("entered", "forfeited"):
        scene.rule("result", score="1-0" if game == "entered" else "1/2-0")
    before = record(scene)
    if scene.rule(id="a", **entry).refusal is None:
        if restart:
            placement = scene.referee.ledger.placement
            scene.restart().play(f"board:{placement}")
        assert scene.rule("withdraw", corrects="a").refusal is None
    assert record(scene.play("5")) == before
    assert GameLedger.of("1.g1", scene.records).moves == scene.game.moves


def test_correcting_an_early_move_keeps_the_alert_the_touches_and_the_clocks_of_later_ones():
    scene = Scene(ITALIAN)
    moves, presses, *_, alerts, _ = record(scene)
    ruled = scene.rule("correct-moves", ply=3, moves=("Nf3", "Nc6", "Bc4", "Bc5"))
    assert (ruled.removed, ruled.added) == (("2. Nc3",), ("2. Nf3",))
    assert [(each.at, each.inferred) for each in scene.game.moves[3:]] == [(each[1], False) for each in moves[3:]]
    assert (record(scene)[1], record(scene)[4]) == (presses, alerts)
    scene.play("c3b1 g1f3").rule("uphold", finding=alerts[0])
    assert (scene.moves, sorted(scene.game.duty.permitted)) == ("e2e4 e7e5 g1f3 b8c6", ["a2a3", "a2a4"])


def test_an_alert_moves_with_its_move_when_missing_ones_are_put_in():
    scene = Scene(ITALIAN)
    scene.rule("correct-moves", ply=3, moves=("Nf3", "Nf6", "Ng1", "Ng8", "Nc3", "Nc6", "Bc4", "Bc5"))
    assert ([each.ply for each in scene.game.open_alerts()], scene.phase) == ([9], "playing")
    assert scene.play("d2d3 W").game.moves[-1].label == "6. d3"


def test_a_correction_leaves_a_piece_in_the_air_alone():
    scene = Scene("g1f3 W d7d5 B b1c3 W e7-")
    scene.rule("correct-moves", ply=1, moves=("Nc3", "d5", "Nf3"))
    assert (scene.play("e6p B").moves, scene.called) == ("b1c3 d7d5 g1f3 e7e6", [])


@pytest.mark.parametrize(("moves", "mending"), [(("Nc3", "d5", "Nf3"), ""), (("Nf3", "d6", "Nc3"), "d5d6")])
def test_a_correction_does_not_end_a_pause(moves, mending):
    scene = Scene("g1f3 W d7d5 B b1c3 W")
    scene.rule("pause")
    scene.rule("correct-moves", ply=1, moves=moves)
    assert (scene.play(f"{mending} 5").phase, scene.referee.ledger.state.paused_by) == ("paused", "arbiter")
    scene.rule("resume")
    assert scene.play("e7e6 B").moves.endswith("e7e6")


def test_an_illegal_move_is_entered_again_as_it_is_shown_and_a_null_move_is_refused():
    scene = Scene("e2e4 W e7e5 B g1g3 W b8c6 B")
    shown = tuple(each.san for each in scene.game.moves[2:])
    assert scene.rule("correct-moves", ply=2, moves=("e6", *shown)).refusal is None
    assert (scene.moves, len(scene.game.open_alerts())) == ("e2e4 e7e6 g1g3! b8c6", 1)
    assert scene.rule("correct-moves", ply=2, moves=("0000",)).refusal == "invalid"


def test_a_withdrawn_correction_keeps_the_moves_played_since():
    scene = Scene("g1f3 W d7d5 B b1c3 W")
    scene.rule("correct-moves", id="a", ply=1, moves=("Nc3", "d5", "Nf3"))
    scene.play("e7e6 B d2d4 W").rule("withdraw", corrects="a")
    assert (scene.moves, scene.phase) == ("g1f3 d7d5 b1c3 e7e6 d2d4", "playing")


def test_a_correction_that_a_later_one_overwrote_is_not_withdrawn_in_name_only():
    scene = Scene("e2e4 W e7e5 B")
    scene.rule("correct-moves", id="a", ply=2, moves=("e6",))
    scene.rule("correct-moves", id="b", ply=2, moves=("c5",))
    assert scene.rule("withdraw", corrects="a").refusal == "invalid"
    assert [scene.rule("withdraw", corrects=id).refusal for id in "ba"] == [None, None]
    assert scene.moves == "e2e4 e7e5"


def test_guessed_moves_are_asked_about_until_they_are_confirmed_and_upholding_removes_none():
    scene = Scene("e2e4 W e7e5 B gap board:r1bqk1nr/pppp1ppp/2n5/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQK2R 5 d2d3 W")
    (question,) = scene.game.open_questions()
    scene.rule("correct-moves", id="a", ply=3, moves=("Nf3", "Nc6", "Bc4", "Bc5", "d3"))
    assert (scene.game.open_questions(), any(each.guessed for each in scene.game.moves)) == ([], False)
    scene.rule("withdraw", corrects="a")
    assert [each.id for each in scene.game.open_questions()] == [question.id]
    assert (scene.rule("uphold", finding=question.id).removed, len(scene.game.moves)) == ((), 7)


def test_a_spoken_claim_binds_and_dismissing_it_brings_the_move_back():
    scene = Scene("e2e4 W g8f6 B")
    finding = scene.rule("uphold", id="a", ply=2, touched=("h7",)).finding
    assert "h7 pawn" in scene.game.findings[finding].message
    assert scene.play("f6g8 e7e5 B").called == ["touch-move 4.3.1"]
    assert scene.rule("dismiss", finding=finding, corrects="a").added == ("1... Nf6",)
    assert (scene.play("e5e7 g8f6 d2d3 W").moves, scene.game.open_alerts()) == ("e2e4 g8f6 d2d3", [])


def test_once_the_opponent_has_replied_the_moves_stand_and_the_entry_says_so():
    scene = Scene("e2e4 W g8f6 B")
    scene.rule("uphold", id="a", ply=2, touched=("h7",))
    ruled = scene.play("f6g8 h7h6 B d2d4 W").rule("withdraw", corrects="a")
    assert (scene.moves, "Play had gone on" in ruled.detail) == ("e2e4 h7h6 d2d4", True)


def test_withdrawing_a_changed_verdict_brings_the_first_one_back():
    scene = Scene(ITALIAN)
    scene.rule("uphold", id="a", finding="1.g1.f1")
    upheld = record(scene)
    scene.rule("dismiss", id="b", finding="1.g1.f1", corrects="a")
    assert len(scene.game.moves) == 6
    scene.rule("withdraw", corrects="b")
    assert (record(scene), scene.game.verdict("1.g1.f1").id) == (upheld, "a")


@pytest.mark.parametrize("verdicts", ["uphold dismiss accidental", "uphold uphold dismiss", "dismiss uphold dismiss"])
def test_however_often_a_verdict_is_changed_the_last_one_decides(verdicts):
    scene = Scene(MATES["mated"])
    moves = scene.moves
    for number, action in enumerate(verdicts.split()):
        scene.rule(action, id=str(number), finding="1.g1.f1", corrects=str(number - 1) if number else None)
    assert (scene.moves, scene.result, scene.phase) == (moves, "0-1", "finished")


def test_of_two_results_the_one_that_is_not_withdrawn_stands():
    scene = Scene("e2e4 W")
    scene.rule("result", id="a", result="1-0")
    assert scene.rule("result", id="b", result="0-1").replaced == "1-0"
    scene.rule("withdraw", corrects="b")
    assert (scene.of(Result)[-1].result, scene.phase) == ("1-0", "finished")


def test_an_upheld_flag_is_not_undone_by_starting_the_clock():
    scene = Scene("e2e4 W e7e5 B d1h5 W b8c6 B f1c4 W g8f6 B h5- f7- flag:white f7Q 3")
    scene.rule("uphold", finding=scene.alerts[-1].id)
    assert (scene.play("start 10 W 10").result, scene.phase) == (None, "paused")


def any_entry(rng, game):
    """One that is aimed at something in the game, so that most take effect."""
    ply, board = rng.randint(1, len(game.moves) + 1), chess.Board(game.fen)
    standing = [each.id for each in game.standing_rulings() if each.action != "withdraw"]
    verdict = rng.choice(["uphold", "uphold", "dismiss", "accidental"])
    finding = rng.choice(list(game.findings)) if game.findings else None
    changed = finding and game.verdict(finding)
    other = [each.uci() for each in chess.Board(game.fen_before(ply)).legal_moves]
    return rng.choice(
        [
            {"action": verdict, "ply": ply, "touched": (chess.square_name(rng.choice(list(board.piece_map()))),)},
            {"action": verdict, "finding": finding, "corrects": changed and changed.id},
            {"action": "correct-moves", "ply": ply, "moves": (*other[:1], *(each.san for each in game.moves[ply:]))},
            {"action": "correct-moves", "ply": ply, "moves": tuple(other[-1:])},
            {"action": "result", "score": rng.choice(["1-0", "0-0"])},
            {"action": rng.choice(["pause", "resume"])},
            *[{"action": "withdraw", "corrects": rng.choice(standing or ["none"])}] * 3,
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_entries_in_any_order_say_what_they_change_and_can_be_taken_back(seed):
    rng, scene = random.Random(seed), Scene(ITALIAN)
    for number in range(40):
        game = scene.game
        board = chess.Board(game.fen)
        plain = [each for each in board.legal_moves if not (board.is_castling(each) or board.is_en_passant(each))]
        if rng.random() < 0.5 and plain and scene.phase in ("playing", "restoring"):
            if scene.referee.ledger.placement != board.board_fen():
                scene.play(f"board:{board.board_fen()}")
            lifted = chess.square_name(rng.choice(plain).from_square)
            touch = f"{lifted}- 2 {lifted}{board.piece_at(chess.parse_square(lifted))}" * (rng.random() < 0.3)
            scene.play(f"{touch} {rng.choice(plain).uci()[:4]} press:{'left' if board.turn else 'right'}")
            continue
        moves, presses, score, *_ = record(scene)
        labels, agreed = [each.label for each in game.moves], scene.referee.ledger.placement == board.board_fen()
        ruled = scene.rule(id=f"e{number}", **any_entry(rng, game))
        now = record(scene.wait(1))
        assert [each.ply for each in game.moves] == list(range(1, len(game.moves) + 1))
        if scene.phase == "playing" and not agreed and ruled.changed_from is None:
            continue  # play was resumed with the pieces elsewhere, and the record follows them
        assert (ruled.changed_from is None) == (now[0] == moves)
        assert ruled.removed == tuple(labels[(ruled.changed_from or 1) - 1 :][: len(ruled.removed)])
        assert ruled.replaced == (score if now[2] != score else None)
        if ruled.refusal is None and rng.random() < 0.4:
            assert scene.rule("withdraw", corrects=ruled.id).refusal is None
            assert record(scene.wait(1))[:3] == (moves, presses, score)
    moments = timeline(each for each in scene.records if each.game == game.id)
    for finding in game.findings.values():
        turn = turn_of(game, moments, finding.ply, finding)
        assert turn.played is None or finding.player in (None, turn.played.player)
