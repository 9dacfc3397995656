"""Links to boards: opening them, reading them without blocking, and keeping them connected."""
