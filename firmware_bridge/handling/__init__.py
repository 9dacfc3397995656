"""What did the hands mean? Functions from one turn's changes to touches, releases and excuses. No state."""
