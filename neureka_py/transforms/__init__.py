"""Functions of functions: derivatives, `compile` and loops."""
