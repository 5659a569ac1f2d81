"""A tensor as data: its array, its spec, and the memory that it shares."""
