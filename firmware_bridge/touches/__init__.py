"""What hands did, from what sensors read, as far as that can be told without knowing chess."""
