"""`nk.profile`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from neureka_py.compiler.profiling import Profile
from neureka_py.core.registry.mode import current_mode, switched
from neureka_py.core.registry.scope import Scope


@contextmanager
def profile() -> Iterator[Profile]:
    """Time every kernel in the block, waiting for each. The block is a registry scope, and plans anew."""
    measurements, scope = Profile(), Scope(current_mode().scope)
    scope.profile = measurements
    with switched(scope=scope):
        yield measurements
