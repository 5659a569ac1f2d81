"""The built-in operations. Importing a module registers those that it declares."""

from neureka_py.operations import (  # noqa: F401
    activations,
    arithmetic,
    comparison,
    conversion,
    creation,
    indexing,
    joining,
    products,
    reductions,
    transcendental,
    views,
)
