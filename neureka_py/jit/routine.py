"""The usual replay, in few steps of Python: only the arguments are new, and no gradient leads out."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import Any

from neureka_py.compiler.program import Program
from neureka_py.jit.surroundings import Surroundings
from neureka_py.runtime.device import REPLAYING
from neureka_py.tensors import trees, writes
from neureka_py.tensors.tensor import Tensor

DECLINED = object()
_data_of, _storage_of, _state_of = attrgetter("_data"), attrgetter("_storage"), attrgetter("_spec", "_edge")
_is_borrowed = attrgetter("is_borrowed")


class Routine:
    """Does what `Recording.replay` would, or declines before it has done anything.

    It finds each value by its position among the arguments, then the program's results, then `fixed`.
    """

    def __init__(
        self,
        program: Program,
        around: Surroundings,
        held: Collection[Tensor],
        arguments: Sequence[Tensor],
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        gradients: Sequence[tuple[Tensor, Tensor | None]],
        returned: tuple[Sequence[Any], trees.Structure],
    ) -> None:
        self._program, self._around, self._structure = program, around, returned[1]
        self._held = {*held, *inputs} - {*arguments}
        self._states = [*map(_state_of, self._held)]
        self._targets = [inputs[position] for position in program.written]
        self._fixed: list[Any] = []
        places = {id(each): k for k, each in reversed([*enumerate([*arguments, *outputs])])}

        def place(value: Any) -> int:
            if id(value) not in places:
                places[id(value)] = len(arguments) + len(outputs) + len(self._fixed)
                self._fixed.append(value)
            return places[id(value)]

        self._inputs, self._returned = [*map(place, inputs)], [*map(place, returned[0])]
        self._gradients = [(place(owner), place(gradient)) for owner, gradient in gradients]
        self._no_results = [None] * len(outputs)

    def __call__(self, arguments: Sequence[Tensor]) -> Any:
        held = self._held
        if (
            not self._around.is_unchanged()
            or [*map(_state_of, held)] != self._states
            or not held.isdisjoint(arguments)
        ):
            return DECLINED
        values: list[Any] = [*arguments, *self._no_results, *self._fixed]
        inputs = [*map(values.__getitem__, self._inputs)]
        if self._targets:
            storages = [*filter(None, map(_storage_of, inputs))]
            if len({*storages}) < len(storages) or any(map(_is_borrowed, storages)):
                return DECLINED
            writes.announce(*self._targets)
        for owner, _ in self._gradients:
            values[owner]._grad = None  # What is about to be replaced need not be held meanwhile.
        outside = REPLAYING.get()
        try:
            REPLAYING.set(True)
            results = self._program.evaluate([*map(_data_of, inputs)])
        finally:
            REPLAYING.set(outside)
        values[len(arguments) : len(arguments) + len(results)] = results
        for owner, gradient in self._gradients:
            values[owner]._grad = values[gradient]
        if self._structure is None:
            return values[self._returned[0]]
        return trees.unflatten(self._structure, map(values.__getitem__, self._returned))
