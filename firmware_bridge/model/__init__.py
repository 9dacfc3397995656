"""What goes into a referee and what comes out. Every other package speaks in these terms."""
