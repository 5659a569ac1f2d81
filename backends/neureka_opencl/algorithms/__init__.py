"""The algorithms that this backend adds to the registry, for operations that are not fused."""
