"""Innocent hands on a board without names: which account is believed. Each scene has a tempting wrong one."""

import chess
import pytest

from tests.referee.scenes import PROMOTES, TAKES
from tests.referee.test_occupancy import KNIGHT, TWO_VICTIMS, nameless

START = chess.STARTING_FEN
PINNED = "r2q1rk1/ppp1bppp/2np1n2/4p3/P1B1P1b1/2NP1N1P/1PP2PP1/R1BQ1RK1 b - - 0 8"
CROWDED = "8/5k2/1R4rp/4pp2/4P3/5P2/7K/8 w - - 0 67"

QUIET = {
    "the loose bishop is taken, not the guarded pawn": (
        "4k3/p7/4p3/1b1p4/8/2N5/P7/7K w - - 0 1",
        "c3- 3 a7a6",
        "c3b5 a7a6",
    ),
    "the victim shows beside its own square": (TWO_VICTIMS, "e4- 0.3 g6? 0.2 g6- 3 a7a6", "e4f5 a7a6"),
    "a slide shows which pawn was taken": (
        "5b1r/pk3ppp/2R1p1b1/1p2N1B1/6P1/1P5P/Pq3P2/3BR1K1 b - - 2 22",
        "b2- 0.2 c3? 0.3 c3- 0.1 d4? 0.2 d4- 0.7 B",
        "b2e5",
    ),
    "a rook that slides away has not captured": (
        "6k1/7p/8/p7/R7/8/7P/6K1 w - - 0 30",
        "a4- 0.1 a3? 0.1 a3- 0.1 a2? 0.1 a2- 3 h7h6 3 h2h3",
        "a4a2 h7h6 h2h3",
    ),
    "a knight is sensed before it has left": (KNIGHT, "h4? 0.1 f3- 3 a7a6", "f3h4 a7a6"),
    "the clock is stopped straight after a capture": (TAKES, "d5- e4- d5? 0.1 stop", "e4d5"),
    "a capture is centred": (TAKES, "e4- 0.8 d5- 0.6 d5? 3 g8f6", "e4d5 g8f6"),
    "victim and knight are held for long": (
        "r2q1rk1/p4ppp/2bp4/1p1P4/3N4/8/PP3PPP/R2Q1RK1 w - - 0 14",
        "c6- d4- 36 c6? 3 a7a6",
        "d4c6 a7a6",
    ),
    "an unseen exchange, and the queen shows on her way home": (
        PINNED,
        "g4- 4 d1- 2.5 c6- 0.01 d4? 0.01 f3- 0.3 e2? 0.3 c2- 0.5 c2? 0.3 e2- 0.2 d1? 0.8 c7- 0.2 c6?",
        "g4f3 d1f3 c6d4 f3d1 c7c6",
    ),
    "the queen shows on her way to recapture": (
        PINNED,
        "g4- 0.1 d1- e2? 1.2 e2- e2? 0.2 e2- 9 c6- 0.7 d4?",
        "g4f3 d1f3 c6d4",
    ),
    "the landing is the reply's, which was sensed early": (
        "6k1/8/8/3n4/4p3/4Q3/P7/6K1 w - - 0 30",
        "e3- 12 f4? 0.1 d5- 3 a2a3",
        "e3e4 d5f4 a2a3",
    ),
    "a reply that was lifted early took nothing": (
        "2b2qk1/6p1/7p/6bP/4Q3/1R6/1KP2p2/4B3 w - - 0 52",
        "e1- 0.01 f8- 0.5 W 0.1 e4- 0.01 B 0.2 e8? 0.6 W e8- 0.5 e8?",
        "e1f2 f8f2 e4e8",
    ),
    "king and knight go out and come back": (
        "8/5p2/2N5/4k3/8/8/5P1K/8 b - - 0 37",
        "e5- 0.7 d6? 9 c6- 0.01 d6- 0.6 d4? 0.2 d4- 0.3 e5? 0.01 c6?",
        "e5d6 c6d4 d6e5 d4c6",
    ),
    "two bishops go out and back in a scramble": (
        "2Q5/4q3/4B1pk/4bp1p/7P/4P1P1/5PK1/8 w - - 31 83",
        "e6- 0 d5? 0.43 e5- 0 f6? 0.02 d5- 0.01 e6? 0.02 f6- 0.01 e5? 1.3 f5- 0.19 e6- 0.24 g4? 0.26 g4- 0.19 f5?",
        "e6d5 e5f6 d5e6 f6e5 e6f5",
    ),
    "a rook goes out and back while the king walks on": (
        "8/5pk1/P3r3/5p2/1K6/1P2P3/7p/3R4 w - - 1 60",
        "b4- 0 b5? 31.5 e6- 0.24 d4? 0.08 b5- 0.22 d4- 0.14 e5? 0.05 e5- 0.32 b6? 0.03 e6? 0.02 b6- 0.71 a5?",
        "b4b5 e6e5 b5b6 e5e6 b6a5",
    ),
    "four lifts in a scramble are no fall, if nothing is stood up again": (
        "2R5/2pn1p2/4nkp1/1r2p2p/1pN1PP2/1P1NK1P1/2P4P/8 b - - 0 41",
        "e5- 0.02 d3- 0.09 b5- 0.2 f4- 0.54 f4? 0.03 b7? 0.27 g4? 0.14 g4- 12.9 c4- 0 a5? 0 b4- 0.43 b4?",
        "e5f4 d3f4 b5b7 c4a5",
    ),
    "two pawns that stay away have been exchanged": (
        "2rq1rk1/p2nnpb1/1p2p2p/P1ppPbp1/3P4/1N2BN1P/1PP1BPP1/R2QR1K1 w - - 0 14",
        "a6? 0.02 c8- 0.08 e2- 0.03 c7? 0.02 a5- 0.03 a7- 37.5 c2- 0.55 c3?",
        "e2a6 c8c7 a5b6 a7b6 c2c3",
    ),
    "three unseen captures before a press are no fallen pieces": (
        "2rr1k2/5pp1/3P1P1q/p1b4p/1pN1R3/4NPQ1/Pp5P/1K3B2 b - - 0 43",
        "f6- 0.2 h6f6 B 3 g3e5 20 f6- 0 e4- 0.05 c5- 0.2 W 0.02 d6- 0.55 d6? 1.1 B 5 c4- 0.3 d6- 0.2 d6? W",
        "h6f6 g3e5 f6e5 e4e5 c5d6 c4d6",
    ),
    "a queen lands after the reply, on a square that she had been tried over": (
        "K1Q5/8/P7/8/3q3k/8/8/8 w - - 33 154",
        "c8- 0.17 c7? 0.06 c7- 2 c8? 5.3 c7? 0.04 c7- 0.03 c8- 0.28 d4- 0 e4? 0.19 c7? 0.05 a8- 0 b8? 0.18 b4? 0.15 "
        "e4- 0.32 b8- 0 c8?",
        "c8c7 d4e4 a8b8 e4b4 b8c8",
    ),
    "a rook's move is pressed early, and the king's comes after the reply": (
        "rn1qr1k1/p4ppp/1ppb1nb1/3p4/3P1BP1/1QN1P2P/PP2NPB1/R3K2R w KQ - 4 12",
        "W 0.19 a1- 0.08 c1? 0.27 h7- 0 h6? 0.02 e1- 0.13 g1? 3.9 h1- 0.49 f1? 18.5 B 0.06 W",
        "a1c1 h7h6 e1g1",
    ),
    "a bishop that could have captured is picked up again after the press": (
        "r4rk1/p1qb2pp/4p1p1/2bpP3/2p4P/4BN2/PPP1QPP1/R3R1K1 b - - 3 17",
        "c5- 0.3 d6? 0.36 d6- 0.14 c4- 0.19 e7? 0.18 c4? 0.07 B 0.32 e7- 2.1 e7? 2.4 a1- 0.23 d1? 0.37 W",
        "c5e7 a1d1",
    ),
    "a captured queen on the last rank does not stand ready for a promotion": (
        "8/2q1nkpp/4p3/5p2/3P1P1P/4P3/Q1p2P2/1R4K1 b - - 0 35",
        "c2- 0.63 c1? 0.4 c1- 0.02 B 0.01 b1- 0.14 c1? 0.17 b1? 12.9 b1- 0.37 c2? 0.06 c2- 5.5 W",
        "c2c1q b1c1",
    ),
    "a mate that is only supposed does not end the game, if the victim may have shown instead": (
        "4B1k1/5pb1/6pp/p7/3q4/1P6/P4PPP/2Q3K1 b - - 0 25",
        "d4- 0.3 b2? 0.34 b2- 0.07 B 0.05 c1- 0.05 a1? 0.36 a1- 0.24 a1? 0.06 b1? 0.2 b1- 0.31 b2? 0.12 b2- 1.7 a1- "
        "0.74 a1? 0.34 W 21.7 a1- 0.35 g7- 0.16 d4? 0.36 d4- 0.28 a1? 0.08 b2? 0.12 b2- 0.75 B 12.5 g1- 0.41 f1? 1.2 W",
        "d4a1 c1a1 g7a1 g1f1",
    ),
    "a king that has long stood alone in the centre had moved there": (
        "8/8/1ppn1kp1/P7/P1K5/2P5/4R3/8 w - - 3 62",
        "c4- 1.4 d3? 0.02 b6- 2 d3- 0.38 d3? 0.11 d3- 0.18 b6? 0.19 b6- 38.6 d4? 29.4 d4- 0.43 f6- 0.29 e4? 0.36 d5?",
        "c4d3 b6a5 d3d4",
    ),
    "a king that was nudged before the signal has not moved": (
        "3rb1k1/6p1/R6p/7P/5N2/1N1n2K1/P5P1/8 b - - 0 31",
        "d3- 0 g3- 0.06 g4? 0.12 g4- 0.01 g3? 0.47 B 24.1 g8- 0.24 g3- 0.54 e4? 0.19 d4?",
        "d3f4",
    ),
    "a repetition is not undone": (START, "g1f3 3 g8f6 3 f3g1 3 f6g8 3 g1f3 3 g8f6", "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6"),
    "six pieces are knocked over": (
        CROWDED,
        "e5- 0.01 e4- 0.1 f5- 0.1 f3- 0.01 g6- 0.1 f7- 2 g6? 2 e4? 4 f5? 4 f7? 3 e5? 3 f3? b6b5 5 f5- e4- e4?",
        "b6b5 f5e4",
    ),
    "a square flickers while its attacker moves past": (
        TAKES,
        "0.1 d5- 0.1 d5? " * 3 + "e4- " + "0.1 d5- 0.1 d5? " * 3 + "e5? 3 g8f6",
        "e4e5 g8f6",
    ),
    "the pawn is slowly exchanged for the queen": (PROMOTES, "a7a8 2 a8- 3 a8? 3 h7g6", "a7a8q h7g6"),
    "the queen stands ready first": (PROMOTES, "a8? 3 a7- 3 h7g6", "a7a8q h7g6"),
    "a pawn shows only two moves later": (
        START,
        "f2- W 3 e7e5 B 3 g2g3 W 3 d7d6 B 3 f4? 3 h2h3 W",
        "f2f4 e7e5 g2g3 d7d6 h2h3",
    ),
    "a king nudges its rook on the way": (
        "8/8/4k3/4r1p1/8/6K1/8/R7 b - - 0 1",
        "e6- 0.1 e5- 0.2 e5? 0.2 f5? 30 a1f1",
        "e6f5 a1f1",
    ),
    "a bishop is nudged aside during the press": (
        "r1bq1rk1/pppn1pb1/3p1npp/4p3/2PPP3/2N2N2/PPQ1BPPP/R1B1R1K1 b - - 0 9",
        "f8- 0.2 e8? 0.1 g7- 0.03 d4- 0.04 h8? 0.07 B 0.06 h8- 0.1 g7? 0.3 W 0.5 d6- 0.1 B 0.1 c1e3 W",
        "f8e8 d4e5 d6e5 c1e3",
    ),
    "a false reading lasts through the press": (
        "7k/8/7p/6p1/5P2/8/4N3/7K w - - 3 19",
        "f4- 0.45 a2? 0.07 W 2 a2- 0.11 h6- 0.43 B 1 e2g1 W",
        "f4g5 h6g5 e2g1",
    ),
    "pieces are put back just before the clock is started": (
        "4n1k1/1q3ppp/1b1pb3/pQ1N4/3RPP2/6BP/BP3P1K/2r5 b - - 2 31",
        "g8f8 B 1.2 stop 2.2 e6- 0 d5- 0.02 d6- 3.5 d5? 3.4 d6? 1.4 e6? 0.7 start f4f5 W 0.3 e6- 0.7 a2- 0.2 B 0.3 W",
        "g8f8 f4f5 e6d5 a2d5",
    ),
    "two presses are forgotten in an exchange": (
        "8/3R1Qb1/6pk/p6p/P6P/1Pq3PK/8/8 w - - 12 48",
        "g7- f7- g7? W 2.5 c3- 0.5 B 0.5 d7- 2.6 h6- 2.9 h3- 0.35 g2? 0.1 W",
        "f7g7 c3g7 d7g7 h6g7 h3g2",
    ),
    "queen and rook each move twice in a scramble": (
        "8/8/6pk/K7/P1R5/2R4P/8/1q6 b - - 4 64",
        "b1- 0.4 c4- 0.35 b7? 0.2 c5? 0.55 b7- 0.25 b8? 0.25 c5- 0.4 c7? 1.1 b8b2",
        "b1b7 c4c5 b7b8 c5c7 b8b2",
    ),
    "a rook and a king each move twice, though slides would do nearly as well": (
        "7r/1p6/p1p1bkp1/P2p1p2/1P1P1P2/2PB1K2/6P1/4R3 b - - 21 51",
        "h8- 0.3 h7? 0.53 f3- 0.1 h7- 0.38 f2? 0.31 h4? 2.2 f2- 0.11 g3?",
        "h8h7 f3f2 h7h4 f2g3",
    ),
    "a pawn arrives while its own square flickers": (
        "8/5pk1/7p/8/8/5K2/6P1/8 b - - 1 42",
        "h6- 0.1 h6? 0.1 " * 4 + "h5? 0.1 " + "h6- 0.2 h6? 0.5 " * 4 + "h6- 0.6 B 3 g2g3 W",
        "h6h5 g2g3",
    ),
    "two rooks slide at once, and one goes back much later": (
        "6k1/R7/5p2/6p1/7p/4P2P/2r2PP1/4K3 w - - 4 81",
        "a7- 0.22 a8? 0.17 c2- 0.21 a8- 0.04 b7? 0.21 b2? 1 b7- 0.24 b2- 0.08 a2? 0.2 c7? 0.5 c7- 0.1 d7? 21 a2- 0 b2?",
        "a7b7 c2a2 b7d7 a2b2",
    ),
    "two kings scramble, and one is then held": (
        "8/8/8/7p/2k2PpP/6P1/1K6/8 b - - 12 113",
        "c4b4 0.6 b2- 0.5 a2? 0.54 b4- 0.02 a2- 0.17 c4? 0.03 a3? 0.24 c4- 0.48 d5? 1.5 a3- 0.27 b3? 0.1 d5- 0.17 "
        "e4? 0.18 b3- 25 c3?",
        "c4b4 b2a2 b4c4 a2a3 c4d5 a3b3 d5e4 b3c3",
    ),
    "the victim shows where the bishop passed, during the press": (
        "r3qrk1/7p/1p2p3/p2p1pp1/Pb1Pn3/1P1QPPP1/3N2KP/R1R1B3 b - - 0 22",
        "b4- 0.2 c3? 0.6 e3- 0.38 e3? 0.01 c3- 0.28 c3? 0.12 B 0.12 c3- 40 e1- 0.9 W",
        "b4d2 e1d2",
    ),
    "a nudge in a quick exchange is no fall": (
        "r1bqk2r/pp3ppp/4pn2/2bP4/1n1N4/P1N3Q1/1PP2PPP/R1B1KB1R b KQkq - 0 9",
        "d5- 0.07 c3- 0.2 b4- 0.15 c5- 0.09 d5? 0.06 e5? 0.05 c5? 0.17 e5- 0.53 d8- 0.62 f6- 0.5 f6? 1.2 d4- 0 b5?",
        "b4d5 c3d5 d8d5 d4b5",
    ),
    "the victim shows during the press, and the rook is centred": (
        "r7/N7/4pk2/R7/4p1p1/P3P1K1/5P2/1n6 w - - 3 36",
        "a7- 0.02 a8- 0.1 c6? 0.47 W 0.03 a6? 0.07 B 0.19 a6- 0.39 a5- 0.53 a5? 2.2 c6- 0.15 W",
        "a7c6 a8a5 c6a5",
    ),
    "the queen stands ready for long after an unseen capture": (
        "8/8/1K6/8/3Q3p/7P/5pk1/8 w - - 9 66",
        "d4- 0.2 f4? 0.7 f4- 0.4 g5? 0.2 g5- 1.7 f1? 45 f2- 3 h4g4",
        "d4h4 f2f1q h4g4",
    ),
    "three pieces are jolted while the clock is stopped": (
        "1k6/1P6/2q3p1/5p1p/1Q5P/6P1/5P1K/8 w - - 12 87",
        "b4- 0.54 b3? 1.2 W 18.9 stop 2.3 b8- 0.05 b7- 0.05 c6- 0.87 b7? 0.84 b8? 1.8 c6? 2.7 start 3.5 c6- 0.36 "
        "e4? 0.73 B 43.8 b3- 0.26 b6? 0.97 W",
        "b4b3 c6e4 b3b6",
    ),
    "the victim shows during the press, and the rook slides over its square": (
        "4r1k1/6r1/B2p1n2/1bpPnp2/q6p/R4P1N/1PN3P1/2Q3KR b - - 5 36",
        "a4- 0.45 a5? 0.23 B 0.09 a5- 0.25 a6- 0.36 a3- 0.13 a4? 0.64 a4- 0.24 a5? 1.2 a5- 0.09 a6? 0.3 W 1.2 e5- "
        "0.36 f3- 0.12 f3? 0.31 B",
        "a4a6 a3a6 e5f3",
    ),
    "an early press finds a nudged bishop, and the knight in the air": (
        "r1b1kb1r/p2pnppp/1qp1p3/8/4P3/8/PPP1BPPP/RNBQ1RK1 b kq - 1 8",
        "e7- 0 f8- 0.16 g8? 0.02 B 0.14 g8- 0.06 g6? 0.1 f8? 0.06 c2- 0.3 c4? 0.33 W",
        "e7g6 c2c4",
    ),
    "the pawn that takes en passant stands where the other slid, during the press": (
        "r1bq1rk1/3nbppp/2n1p3/p2pP3/Np1P1P2/3BBN2/1PP1Q1PP/R4RK1 b - - 1 14",
        "b4- 0.31 b4? 2 f7- 0.06 f6? 0.76 e5- 0.06 f6- 0.33 f5? 0.19 f6? 0.33 B 44.7 f5- 0.58 W",
        "f7f5 e5f6",
    ),
    "castling with two hands, among nudges and an early reply": (
        "r1bqk2r/ppppbppp/2n2n2/4p3/2B1P3/3P1N2/PPP2PPP/RNBQ1RK1 b kq - 2 5",
        "f7- 2.8 f7? 1.7 e8- 0.02 f1- 0.37 f7- 0.09 h8- 0.1 f8? 0.11 f2- 0 g8? 0.06 f7? 0.08 f2? 0.29 e1?",
        "e8g8 f1e1",
    ),
    "a false reading on the rank of a rook that has captured unseen": (
        "8/pR6/P3k1p1/1P3p2/1r5P/4K3/8/8 w - - 0 46",
        "b7- 0.74 b8? 0.11 b8- 8.2 g7? 3 g7- 0.3 b4- 0.06 b2? 0.1 b2- 0.04 b3?",
        "b7a7 b4b3",
    ),
    "a rook is sensed early on the file of a queen that is being lifted": (
        "r3r1k1/1p3pp1/1pn1bq2/3Q3p/4P3/1N3PP1/PP4BP/R4RK1 w - - 1 20",
        "d5- 2.3 d5? 1 d5- 0.13 e2? 0.12 e2- 0.19 d2? 14.5 d8? 0.02 d2- 0.09 e8- 1.6 d8- 0.2 d8? 0.16 e2? 1.2 e2- "
        "0.08 f2?",
        "d5d2 e8d8 d2f2",
    ),
    "a pawn is nudged aside during the press for an unseen capture": (
        "4r3/1p3k2/p2R2p1/1P6/P2Nb3/8/2P5/1K6 b - - 0 38",
        "a6- 0 b7- 0.15 b6? 0.13 B 0.02 b6- 0.07 a5? 0.09 b7? 0.41 a5-",
        "a6b5",
    ),
    "the clock is pressed in mid-castling, when the king was touched before": (
        "r1bk1b1r/pppn1p2/7p/4P1p1/2p5/2N3B1/PP2PPPP/R3KB1R w KQ - 2 11",
        "e1- 12.8 e1? 1.9 a1- 0.06 e1- 0.53 c1? 0.35 W 0.23 d1? 0.28 c1- 0.35 c1?",
        "e1c1",
    ),
    "an overshoot and a slide at once are two moves, not four": (
        "r4rk1/5ppp/1p1q2n1/p1pP1b2/P1P5/1Q3N1P/5PP1/R1B1R1K1 b - - 1 17",
        "f3- 0.28 f3? 0.05 f8- 0.2 c1- 0.08 d8? 0.06 d8- 0.1 e8? 0.25 e8- 0.11 e8? 0.22 d2? 0.9 d2- 0.34 e3?",
        "f8e8 c1e3",
    ),
    "the last pawn is taken unseen, by a king that grazed a square": (
        "8/1K6/r7/8/2Pk4/8/8/8 w - - 0 60",
        "b7- 0.05 c7? 0.5 c7- 2.4 b7? 3.7 a6- 0.28 b7- 0.44 d4- 0.09 a6? 0.09 a5? 0.13 a5- 0.06 d3? 0.17 d3- 0.31 "
        "b4? 0.37 b4-",
        "b7a6 d4c4",
    ),
    "both kings and two centre pawns are knocked over": (
        "8/8/5K2/3pP3/2k5/8/8/8 b - - 2 62",
        "d5- 0 c4- 0 e5- 0.01 f6- 1 d5? 3.1 e5? 2.7 c4? 0.96 f6? 2.2 d5- 3 d5? 3.8 d5- 0 d4?",
        "d5d4",
    ),
    "a bishop that was held long enough to capture comes down": (
        "1qnrk1br/pp1pppbp/1np3p1/8/2P1P3/1N3P2/PP1P2PP/1QNRKBBR w KQkq - 0 5",
        "g1- 7 f7- 0.08 e3? 0.19 e3- 0.22 f2? 0.28 f6? 0.16 f6- 0.14 W 0.06 B 0.07 f5? 2.5 b3- 0.06 b3? 1.4 c4- "
        "0.44 c5? 1.2 W",
        "g1f2 f7f5 c4c5",
    ),
    "a rook hovers over a square, goes home, and then captures": (
        "3r2k1/5p2/4n1pp/Q7/Br2pn2/4R2P/PP3PP1/3q2K1 w - - 0 31",
        "f2- 0.4 f2? 1.7 a4- 0.12 d2? 0.48 d2- 0.68 W 40.1 d8- 0.03 d5? 0.25 d5- 5.1 d8? 1.3 B 0.14 d8- 0.02 g1- "
        "0.01 g2- 0 h2? 0.11 f3? 0.11 f3- 0.07 e1? 0.04 g2? 0.29 e1- 0.48 W",
        "a4d1 d8d1 g1h2",
    ),
    "a pawn hovers over the square that it later goes to": (
        "8/2p2ppk/4n2p/8/2P2q2/1P3Q1P/6P1/6NK w - - 8 41",
        "b3- 0.21 b4? 0.07 b4- 0.55 b3? 1.3 b3- 0.02 f4- 0.1 b4? 0.82 b4- 0.43 b4? 0.05 g1- 0.01 e2? 0.5 e2- 0.93 "
        "f3- 0.37 f3? 0.16 g2- 0.18 g2?",
        "b3b4 f4f3 g1f3",
    ),
    "a king is held for long while a rook comes to the centre": (
        "8/5pk1/P3r3/1K3p2/8/1P2P3/7p/3R4 b - - 2 60",
        "e6- 0.23 b5- 0.45 e5? 45.4 b6?",
        "e6e5 b5b6",
    ),
}


@pytest.mark.parametrize("name", QUIET)
def test_innocent_hands_are_followed(name):
    fen, words, moves = QUIET[name]
    scene = nameless(words, fen)
    assert (scene.moves, scene.called) == (moves, [])
