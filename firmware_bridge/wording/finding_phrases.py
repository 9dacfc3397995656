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
    "taken-back": N_("the pieces went back {count} half-moves to an earlier position."),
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
    "run": N_(
        "the pieces on {squares} were lifted and put back one after another. That looks like adjusting, and binds "
        "nobody."
    ),
    "second-move": N_("{played} was a second move in a row."),
    "sideways": N_("play began on a board that is turned a quarter round, so the moves cannot be followed."),
    "unsensed": N_(
        "a piece was moved and is not sensed on its new square, which may be {squares}. Please have it centred."
    ),
    "pieces-down": N_("the clock was pressed with the pieces from {squares} off the board."),
    "knocked-over": N_("{count} pieces are off their squares. Is the game over?"),
    "going-home": N_("pieces are going back to their starting squares. Is the game over?"),
    "gone-back": N_(
        "the players have gone back to an earlier position. Is the game over? Their moves are recorded again when "
        "they press the clock, or when you say that play goes on."
    ),
    "moves-in-a-pause": N_(
        "moves are being made while the game is stopped. Are they play or analysis? They go on the record if play "
        "goes on."
    ),
    "not-recorded": N_(
        "a game is being played on this board, and its moves are not going on the record. They have been kept, and"
        " are recorded if you say that play goes on."
    ),
    "no-start": N_(
        "a game is being played, and its moves are not going on the record. This board cannot name its pieces and "
        "has not seen the start position. Please enter the position that now stands."
    ),
    "no-result": N_("the pieces were set up again, and the game has no result. Is it over?"),
    "played-again": N_(
        "a new game is being played with the clock, and this table's own game has no result. The new game does not"
        " count unless you say so on the Round page."
    ),
    "skipped": N_(
        "some moves were not seen, so the record skips to a later position. Please enter them from a scoresheet."
    ),
    "guessed": N_("the record from move {number} was worked out, not seen. Please check it against a scoresheet."),
    "in-doubt": N_(
        "the board cannot tell whether {played} or {instead} was played. Later moves may show which; if not, "
        "please check a scoresheet."
    ),
    "mate-at-the-flag": N_("the player gave mate with the move during which his flag fell. Which came first?"),
    "illegal-position": N_(
        "both kings are in check, or a pawn stands on the last rank, and the next move has not changed that."
    ),
    "blinking": N_(
        "{piece} drops out again and again, whoever is to move. It gives no evidence of a touch. Please have it "
        "centred."
    ),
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
    "second-move": N_("the move is illegal"),
    "illegal-position": N_("the game is drawn"),
    "sideways": N_("copy the position to a board that is placed correctly, and play on"),
    "pieces-down": N_("restore the position"),
}

EXCUSES = {
    "before-the-game": N_("It is excused, because the game had not begun."),
    "knocked": N_("It is excused, because other pieces left at the same moment, as when they are knocked over."),
    "run": N_(
        "It is excused, because the pieces on {squares} were put back one after another, as when a player adjusts them."
    ),
    "toppled": N_("It is excused, because it left just as a move landed, as when the moving hand topples a piece."),
    "set-straight": N_(
        "It is excused, because that piece had only just been moved, and was most likely being centred."
    ),
}
REMARKS = {
    "stands_on": N_("It is {piece}, which stands on {stands_on}."),
    "either": N_("Either player may have lifted it."),
    "stopped": N_("The clock was then stopped, so the opponent may be claiming."),
}
"""By the value that calls for each."""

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
PIECES = {
    "?": N_("unknown piece"),
    "p": N_("pawn"),
    "n": N_("knight"),
    "b": N_("bishop"),
    "r": N_("rook"),
    "q": N_("queen"),
    "k": N_("king"),
}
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
    "adjustment": N_("Pieces adjusted"),
}

LIMITS = {
    "hands": N_('A board cannot see a grip without a lift, whose hand it was, a spoken "I adjust" or intent.'),
    "short-lifts": N_("On this board, short lifts may be invisible."),
    "untimed": N_("This board reports changes in batches, so durations are rough."),
    "order": N_("Some lifts fell within one scan, so their order is unknown."),
    "gap": N_("Part of this turn was not seen."),
    "flicker": N_("A square was flickering, and gave no evidence."),
    "no-clock": N_("No clock was heard, so no press is known."),
    "unnamed": N_("This board cannot name its pieces, so each was inferred from the game."),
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
    Rule.BOARD_TURNED: N_(
        "If the board was placed wrongly, the position is copied to a board that is placed correctly."
    ),
    Rule.ILLEGAL_POSITION: N_(
        "In unsupervised play, if both kings are in check or a pawn stands on the last rank, and that is still so "
        "after the next move, the game is drawn."
    ),
}
