"""Electronic chessboards: their protocols, their emulators and the links that reach them."""
