"""What did the sensors show? As far as that can be told without knowing chess."""
