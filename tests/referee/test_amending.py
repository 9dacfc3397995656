import chess
import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.ledger.amending import corrected, difference, undone
from firmware_bridge.model.records import Game, Move

START = Game("1", 0, "1.g1", "1.g1", chess.STARTING_FEN, 1)


def sensed(sans):
    """Move n lands at 10 n seconds."""
    board, moves = chess.Board(), []
    for ply, san in enumerate(sans.split(), 1):
        player, uci = chess.COLOR_NAMES[board.turn], board.push_san(san).uci()
        moves.append(Move("1", 10 * ply, "1.g1", ply, uci, True, san, player, board.fen(), 10 * ply))
    return moves


def outline(moves):
    return " ".join(f"{each.san}@{each.at}{'*' * each.entered}" for each in moves)


def test_unchanged_moves_keep_their_time_and_a_replacement_takes_its_turn():
    old = sensed("e4 e5 Nc3 Nc6 Bc4 Bc5")
    new = corrected(START, old, 3, ["Nf3", "Nc6", "Bc4", "Bc5", "c3"], t=99)
    assert outline(new) == "e4@10 e5@20 Nf3@30* Nc6@40 Bc4@50 Bc5@60 c3@99*"
    assert new[5].fen == sensed("e4 e5 Nf3 Nc6 Bc4 Bc5")[5].fen


def test_moves_in_another_order_change_places():
    assert outline(corrected(START, sensed("Nf3 d5 Nc3"), 1, ["Nc3", "d5", "Nf3"])) == "Nc3@10* d5@20 Nf3@30*"


def test_moves_put_in_between_shift_the_later_ones():
    old = sensed("e4 e5 Bc4 Bc5")
    new = corrected(START, old, 1, ["e4", "e5", "Nf3", "Nc6", "Bc4", "Bc5"], t=99)
    assert outline(new) == "e4@10 e5@20 Nf3@20* Nc6@20* Bc4@30 Bc5@40"
    assert [each.ply for each in new] == [1, 2, 3, 4, 5, 6]
    assert difference(old, new) == (3, [], new[2:4])
    assert [(each.ply, each.fen) for each in undone(START, new, 3, 2, [])] == [(each.ply, each.fen) for each in old]


@pytest.mark.parametrize("text", ["Ke1-e3", "e1e3", "Ke1e3"])
def test_an_illegal_move_is_entered_with_both_squares(text):
    move = corrected(START, sensed("e4 e5"), 3, [text])[-1]
    assert (move.uci, move.legal, move.san) == ("e1e3", False, "Ke1-e3")


@pytest.mark.parametrize("text", ["0000", "--", "Ke3", "e5e4", "", "Z0", "d1e8"])
def test_what_is_no_move_is_refused_by_name(text):
    with pytest.raises(InputError, match="cannot be White's move 2"):
        corrected(START, sensed("e4 e5"), 3, [text])


def test_undoing_keeps_later_moves_that_depend_on_the_correction():
    played = sensed("e4 e5 Nf3 Nc6 Nxe5")
    line = undone(START, played, 3, 1, sensed("e4 e5 Nc3")[2:])
    assert [each.san for each in line] == ["e4", "e5", "Nc3", "--", "Nc6", "Nxe5"]
    assert line[-1].fen.split()[:2] == played[-1].fen.split()[:2]
