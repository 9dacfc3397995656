"""The arbiter's console and the board displays: web pages, and the API under /api/v1 that they use."""
