"""A touch-move referee for electronic chessboards."""
