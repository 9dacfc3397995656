"""What boards that send all 64 squares in every frame have in common."""
