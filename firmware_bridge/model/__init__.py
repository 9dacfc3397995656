"""What goes into a referee, what comes out, and how records add up. Every other package speaks in these terms."""
