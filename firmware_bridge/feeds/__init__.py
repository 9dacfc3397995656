"""Live feeds: round PGN files, the same over HTTP, and the LiveChess API. All carry final moves and nothing else."""
