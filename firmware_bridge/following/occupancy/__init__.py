"""Following a game on a board that senses only whether a square is occupied. `accounts` says how."""
