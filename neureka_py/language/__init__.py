"""The meaning of expression strings."""
