"""The check before a round: the machine, each port and each board, every fault with its cure."""
