"""Where a hall's state is shown without a browser: the terminal, character LCDs, clock text and the boards' LEDs."""
