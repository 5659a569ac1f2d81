"""`nk.compile`: Python functions traced into the same Graph and Plan as expression strings."""
