"""Character LCDs on a serial or USB backpack that takes Matrix Orbital's commands."""
