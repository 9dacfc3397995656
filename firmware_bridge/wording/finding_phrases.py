"""The English of every finding, by key. Keys are stored in journals, so none is ever removed or given a new sense."""

from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.wording.language import N_

SENSED = {
    "lifted": N_("{piece} was lifted for {seconds}, then {played} was played."),
    "handled": N_("{piece} had been lifted, then {played} was played."),
    "lifted-both": N_("{piece} and {other} were lifted, then {played} was played."),
    "rook-first": N_("{piece} was lifted {seconds} before the king, then {played} was played."),
    "released": N_("{man} stood on {square} for {seconds}, then {played} was played."),
    "pressed": N_("the clock was pressed with {man} on {square}, then {played} was played."),
    "released-home": N_("{man} stood on {square} for {seconds}, then the move was taken back."),
    "pressed-home": N_("the clock was pressed with {man} on {square}, then the move was taken back."),
    "two-hands": N_("king and rook were in the air together for {played}. A board cannot count hands."),
    "out-of-turn": N_("{piece} was lifted for {seconds} on the opponent's turn ({count} in this game)."),
    "adjusted-out-of-turn": N_("{piece} was adjusted on the opponent's turn ({count} in this game)."),
    "illegal": N_("{played} was completed."),
    "in-check": N_("{played} was completed, and leaves the king in check."),
    "unpromoted": N_("the move was completed with the pawn still on {square}."),
    "no-move": N_("the clock was pressed and no move had landed."),
    "unfinished": N_("the clock was pressed on a position that is no complete move."),
    "wrong-setup": N_("play began with the wrong pieces on {squares}."),
    "misplaced": N_("the board differs from the game on {squares}."),
    "missing": N_("the game has a piece on {squares}, and the board has long shown none."),
    "half-made": N_("a move has long been left half made on {squares}."),
    "swept": N_("{count} pieces are out of place. Is the game over?"),
    "lost-track": N_("the position changed unseen, and no short line of moves explains it."),
    "taken-back": N_("the pieces went back {count} plies to an earlier position."),
    "flag-can-mate": N_("the flag has fallen, and the opponent can mate."),
    "flag-has-material": N_("the flag has fallen. The opponent has the material to mate; no mating line was sought."),
    "flag-cannot-mate": N_("the flag has fallen, and no series of legal moves lets the opponent mate."),
    "repeated": N_("this position has appeared {count} times."),
    "fifty": N_("{count} moves by each side have passed with no capture or pawn move."),
    "draw-touched": N_("a draw could be claimed, but a piece has been lifted since."),
    "fivefold": N_("the same position has appeared five times."),
    "seventy-five": N_("75 moves by each side have passed with no capture or pawn move."),
    "flicker": N_("the sensor on {square} is flickering. It gives no evidence of a touch until it settles."),
    "link": N_("{cause}. Nothing is judged until the board reports its position again."),
    "call": N_("a player is calling the arbiter."),
    "claimed": N_("an arbiter heard a claim on this turn, in which the board had found no fault."),
    "claimed-touch": N_("an arbiter heard a claim that {piece} had been touched."),
}

FOLLOWS = {
    "move": N_("it must move"),
    "capture": N_("it must be captured"),
    "take": N_("the one must capture the other"),
    "castle": N_("the king must castle on that side"),
    "king": N_("castling there is illegal, so the king must move"),
    "stay": N_("it must stay there"),
    "two-hands": N_("each move is played with one hand"),
    "out-of-turn": N_("only the player to move may adjust pieces"),
    "adjusted-out-of-turn": N_("only the player to move may adjust pieces"),
    "illegal": N_("the move is illegal"),
    "in-check": N_("the move is illegal"),
    "unpromoted": N_("the move is illegal and the pawn becomes a queen"),
    "no-move": N_("that counts as an illegal move"),
    "unfinished": N_("the move is illegal"),
    "wrong-setup": N_("the game is cancelled and begun again"),
    "wrong-setup-unsupervised": N_("it can be put right only before both players have completed ten moves"),
    "misplaced": N_("restore the position"),
    "missing": N_("restore the position"),
    "flag-can-mate": N_("the game is lost"),
    "flag-has-material": N_("the game is lost, unless no mate is possible"),
    "flag-cannot-mate": N_("the game is drawn"),
    "repeated": N_("the player to move may claim a draw"),
    "fifty": N_("the player to move may claim a draw"),
    "draw-touched": N_("by Article 9.4 a touch loses the claim for this move"),
    "fivefold": N_("the game is drawn"),
    "seventy-five": N_("the game is drawn"),
}

GAP_CAUSES = {
    "lost": N_("the link to the board is down"),
    "garbled": N_("the board sent something unreadable"),
    "silent": N_("the board does not answer"),
    "stall": N_("the referee was held up"),
    "restart": N_("the referee was restarted"),
    "unrecorded": N_("some input could not be recorded"),
}
GAP_DETAILS = (N_("the pieces are not known yet: set up the start position"),)

PIECE_ON = {
    "p": N_("the {square} pawn"),
    "n": N_("the {square} knight"),
    "b": N_("the {square} bishop"),
    "r": N_("the {square} rook"),
    "q": N_("the {square} queen"),
    "k": N_("the {square} king"),
}
THE_PIECE = {
    "p": N_("the pawn"),
    "n": N_("the knight"),
    "b": N_("the bishop"),
    "r": N_("the rook"),
    "q": N_("the queen"),
    "k": N_("the king"),
}
PIECES = {"p": N_("pawn"), "n": N_("knight"), "b": N_("bishop"), "r": N_("rook"), "q": N_("queen"), "k": N_("king")}
COLORS = {"white": N_("White"), "black": N_("Black")}
CONFIDENCE = {"certain": N_("certain"), "likely": N_("likely"), "possible": N_("possible")}
CLAIMS = {
    ("white", "open"): N_("White may claim."),
    ("black", "open"): N_("Black may claim."),
    ("white", "forfeited"): N_("White can no longer claim."),
    ("black", "forfeited"): N_("Black can no longer claim."),
}

TITLES = {
    "touch-move": N_("Touched piece"),
    "released-piece": N_("Released piece"),
    "out-of-turn": N_("Handling out of turn"),
    "two-hands": N_("Two hands?"),
    "illegal-move": N_("Illegal move"),
    "wrong-setup": N_("Wrong set-up"),
    "mismatch": N_("Position differs"),
    "flag": N_("Flag fall"),
    "draw-claim": N_("Draw may be claimed"),
    "forced-draw": N_("Drawn game"),
    "sensor-fault": N_("Sensor fault"),
    "link": N_("Link"),
    "call": N_("Arbiter called"),
}

LIMITS = {
    "hands": N_('A board cannot see a grip without a lift, whose hand it was, a spoken "I adjust" or intent.'),
    "short-lifts": N_("On this board, short lifts may be invisible."),
    "untimed": N_("This board reports changes in batches, so durations are rough."),
    "order": N_("Some lifts fell within one scan, so their order is unknown."),
    "gap": N_("Part of this turn was not seen."),
    "flicker": N_("A square was flickering, and gave no evidence."),
    "no-clock": N_("No clock was heard, so no press is known."),
}

ARTICLES = {
    Rule.ONE_HAND: N_(
        "A move is played with one hand. Under today's Laws, two hands and a clock press count as an illegal move."
    ),
    Rule.ADJUSTING: N_("The player to move may centre pieces on their squares, if he says so first."),
    Rule.OWN_PIECE: N_(
        "A player who touches his own pieces, meaning to move, must move the first of them that can move."
    ),
    Rule.ENEMY_PIECE: N_(
        "A player who touches enemy pieces, meaning to capture, must take the first of them that can be taken."
    ),
    Rule.ONE_OF_EACH: N_(
        "After touching pieces of both colours, the player must take the first enemy piece with his first own piece. "
        "If that is illegal, the first touched piece that can move or be taken binds him."
    ),
    Rule.KING_THEN_ROOK: N_("A player who touches his king and then a rook must castle on that side, if it is legal."),
    Rule.ROOK_THEN_KING: N_(
        "A player who touches a rook and then his king may not castle on that side. The first that can must move."
    ),
    Rule.CASTLING_ILLEGAL: N_(
        "If the castling he began is illegal, he must make another king move. If there is none, any move will do."
    ),
    Rule.PROMOTION_PIECE: N_("The choice of piece in a promotion is final once that piece has touched the square."),
    Rule.RELEASED: N_("A piece released on a square, as a legal move or part of one, may not go to another."),
    Rule.KING_RELEASED: N_(
        "Once the king is released on its castling square, the player must castle on that side, if it is legal."
    ),
    Rule.CLAIM_LOST: N_(
        "A player loses his claim under Article 4 once he touches a piece, meaning to move or capture."
    ),
    Rule.FLAG: N_("A player whose time runs out loses, unless no series of legal moves would let the opponent mate."),
    Rule.WRONG_SET_UP: N_("If the pieces were set up wrongly, the game is cancelled and a new one is played."),
    Rule.ILLEGAL_MOVE: N_(
        "An illegal move is complete when the clock is pressed. The position before it is restored, and the touched "
        "piece still binds. The first costs time; the second loses."
    ),
    Rule.PAWN_LEFT: N_(
        "Pressing the clock with a pawn left on the last rank is an illegal move, and the pawn becomes a queen."
    ),
    Rule.PRESS_WITHOUT_MOVE: N_("Pressing the clock without moving counts as an illegal move."),
    Rule.DISPLACED: N_("If a piece is found off its proper square, the position before that is restored."),
    Rule.REPETITION: N_(
        "The player to move may claim a draw if the position has appeared, or is about to appear, a third time."
    ),
    Rule.FIFTY_MOVES: N_(
        "The player to move may claim a draw after fifty moves by each side with no capture or pawn move."
    ),
    Rule.DRAW_CLAIM_LOST: N_("A player who touches a piece before claiming a draw loses the claim for that move."),
    Rule.FIVEFOLD: N_("The game is drawn, with no claim, when the same position has appeared five times."),
    Rule.SEVENTY_FIVE_MOVES: N_(
        "The game is drawn, with no claim, after 75 moves by each side with no capture or pawn move."
    ),
}
