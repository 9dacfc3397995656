"""Which moves were played? Functions from a history of changes to lines of play. Nothing here keeps state."""
