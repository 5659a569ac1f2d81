"""Every registered operation as a step of a chain. The generated stub beside this file lists them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Self

from neureka_py.base.errors import suggest
from neureka_py.core.engine.registration import find, registry


class Steps:
    apply: Callable[..., Self]

    def __getattr__(self, name: str) -> Callable[..., Self]:
        if find(name) is None:
            hint = "" if name.startswith("_") else suggest(name, [*registry.names(), *vars(type(self))])
            raise AttributeError(f"a chain has no step '{name}'{hint}")
        return partial(self.apply, name)
