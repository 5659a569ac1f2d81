"""The registry of operations and algorithms, and the way a call finds its algorithm."""
