"""Lazy chains. Steps are checked as they are added, and `run` computes them all as one fused Program."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from neureka_py.base import trees
from neureka_py.base.errors import ArgumentError, AxisError, ShapeError, TraceError, WriteError
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.engine import calls, conversion, resolution, tape
from neureka_py.core.engine.program import Program
from neureka_py.core.engine.writes import Snapshot
from neureka_py.core.registry.implementations import Results
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.scope import ScopedCache
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.fluent.steps import Steps
from neureka_py.inspection.explain import explain
from neureka_py.inspection.traced_calls import PendingCall
from neureka_py.interop.numpy_functions import inverse

_RECIPES: ScopedCache[Hashable, _Recipe] = ScopedCache()
_SO_FAR = object()
_INTEGERS = frozenset({int})


class _Link(NamedTuple):
    """`body(request, value so far, *operands)`, with the chain's operands at `slots`."""

    body: calls.Body
    request: Hashable
    slots: tuple[int, ...]


class _Recipe:
    """All steps so far. Equal chains share one object, so a cache finds it without looking inside."""

    def __init__(
        self, previous: _Recipe | None, step: _Link | None, spec: Spec | None, has_several: bool = False
    ) -> None:
        self.previous, self.step, self.has_several = previous, step, has_several
        self.spec = spec
        """That of the result, unless it depends on values."""

    def steps(self) -> list[_Link]:
        steps, recipe = [], self
        while recipe.previous is not None and recipe.step is not None:
            steps.append(recipe.step)
            recipe = recipe.previous
        return steps[::-1]


class Chain(Steps, PendingCall):
    """Steps to apply to a tensor. Each method adds one and returns this chain.

    Every registered operation is a step too, and reductions keep their axes.
    """

    def __init__(self, source: Tensor) -> None:
        self._recipe = _RECIPES.get(current_mode().scope, source._spec, _Recipe, None, None, source._spec)
        self._operands: list[Any] = [Snapshot(source)]
        self._slots = {id(source._array): 0}

    @property
    def shape(self) -> Shape:
        """The shape that `run` will give."""
        if self._recipe.spec is None:
            raise TraceError("this chain has several results, or a shape that depends on values; run() it")
        return self._recipe.spec.shape

    def add_i(self, other: TensorLike, alpha: TensorLike | None = None) -> Self:
        """x + alpha * other, with `other` broadcast to x."""
        if alpha is None:
            return self._add(_keeping_shape, "add", (other,))
        return self._add(_keeping_shape, "add", (other, alpha))

    def subtract_i(self, other: TensorLike) -> Self:
        """x - other, with `other` broadcast to x."""
        return self._add(_keeping_shape, "subtract", (other,))

    def multiply_i(self, other: TensorLike) -> Self:
        """x * other, with `other` broadcast to x."""
        return self._add(_keeping_shape, "multiply", (other,))

    def divide_i(self, other: TensorLike) -> Self:
        """x / other, with `other` broadcast to x."""
        return self._add(_keeping_shape, "divide", (other,))

    def dot(self, other: TensorLike) -> Self:
        """One matrix product, in which all axes of `other` but the last count as its rows."""
        return self._add(_dot, None, (other,))

    def transpose(self, *axes: int | Sequence[int] | str) -> Self:
        """A string such as "0:2:1" permutes the last axes. Other arguments go to the operation."""
        if len(axes) == 1 and isinstance(axes[0], str):
            return self._add(_permute_last_axes, axes[0], ())
        return self.apply("transpose", *axes)

    def where(self, condition: TensorLike, other: TensorLike) -> Self:
        """x where `condition` holds, else `other`."""
        return self._add(_where, None, (condition, other))

    def inverse(self) -> NoReturn:
        """Refused, since it is the inverse matrix in PyTorch and 1 / x in expressions."""
        inverse(self)

    def sum_by_batch(self) -> Self:
        """The sum within each sample: over all axes but the first."""
        return self._add(_sum_by_batch, None, ())

    def apply(self, name: str, /, *args: object, **kwargs: object) -> Self:
        """Add the registered operation `name`, with the value so far as its first operand."""
        scope = current_mode().scope
        # A step such as tanh() or sum(0) is found again without reading its arguments.
        key = (self._recipe, name, args) if not kwargs and _INTEGERS.issuperset(map(type, args)) else None
        if known := _RECIPES.entries(scope).get(key):
            self._recipe = known
            return self
        operation = scope.operation(name)
        if operation.pairwise and args and isinstance(args[0], Tensor):
            return self.apply(operation.pairwise, *args, **kwargs)
        parameters = operation.parameters
        if "keepdims" in parameters.signature.parameters and "keepdim" not in kwargs:
            kwargs.setdefault("keepdims", True)
        operands, pattern = parameters.split(parameters.packed((_SO_FAR, *args)), kwargs)
        if not operands or operands[0] is not _SO_FAR:
            raise ArgumentError(f"{name} cannot be a step: its first argument is not a tensor")
        self._add(resolution.resolve, (name, pattern), operands[1:])
        if key and len(operands) == 1:
            _RECIPES.get(scope, key, lambda: self._recipe)
        return self

    def fork(self) -> Chain:
        """A chain with the same steps so far, which goes on by itself."""
        twin = object.__new__(Chain)
        twin._recipe, twin._operands, twin._slots = self._recipe, [*self._operands], {**self._slots}
        return twin

    __copy__ = fork

    def run(self) -> Tensor:
        """Compute the result, in memory of its own. A chain can be run any number of times."""
        result: Tensor = calls.run(replay, self._recipe, self._values())
        return result

    def explain(self) -> str:
        """`nk.explain` of this chain: the algorithms chosen, and the kernels."""
        return explain(self)

    def __repr__(self) -> str:
        return f"<chain of {len(self._recipe.steps())} steps from {self._operands[0].tensor._spec}>"

    def pending(self) -> tuple[calls.Body, Hashable, Sequence[object]]:
        return replay, self._recipe, self._values()

    def _values(self) -> list[object]:
        return [each.tensor if type(each) is Snapshot else each for each in self._operands]

    def _add(self, body: calls.Body, request: Hashable, operands: Sequence[object]) -> Self:
        scope, count = current_mode().scope, len(self._operands)
        try:
            places = tuple(map(self._keep, operands))
            key = (self._recipe, body, request, places)
            self._recipe = _RECIPES.get(scope, key, _extended, *key)
        except BaseException:
            del self._operands[count:]
            self._slots = {data: slot for data, slot in self._slots.items() if slot < count}
            raise
        return self

    def _keep(self, operand: object) -> tuple[int, Spec]:
        """Keep the operand's present value, and return its slot and spec."""
        kept, slot = self._operands, len(self._operands)
        if type(operand) in NUMBER_SPECS:
            kept.append(operand)
            return slot, NUMBER_SPECS[type(operand)]
        if not isinstance(operand, Tensor):
            return self._keep(self._converted(operand))
        # A tensor that comes again unchanged is passed once, so that the kernel reads it once.
        earlier = self._slots.get(id(operand._array))
        if earlier is not None and _still_holds(kept[earlier], operand):
            return earlier, operand._spec
        kept.append(Snapshot(operand))
        self._slots[id(operand._array)] = slot
        return slot, kept[slot].tensor._spec

    def _converted(self, operand: object) -> object:
        if isinstance(operand, Chain):
            raise ArgumentError("a chain is not an operand; pass the result of its run()")
        if isinstance(operand, np.number | np.bool_):
            return operand.item()
        return conversion.borrow(operand, self._operands[0].tensor.device)


def _still_holds(snapshot: Snapshot, tensor: Tensor) -> bool:
    """Whether `tensor` is unchanged since the snapshot, which a write would have moved to a copy."""
    held = snapshot.tensor
    return (
        held._array is tensor._array and held._spec is tensor._spec and snapshot.edge is tape.edge_of(tensor)
    )


def _extended(
    recipe: _Recipe, body: calls.Body, request: Hashable, places: Sequence[tuple[int, Spec]]
) -> _Recipe:
    """`recipe` and one more step, which is traced, and so checked, but not run."""
    step = _Link(body, request, tuple(slot for slot, _ in places))
    if recipe.has_several:
        raise ArgumentError("the last step has several results, so no step can follow it; run() the chain")
    if recipe.spec is None:
        return _Recipe(recipe, step, None)
    program = calls.program_for(body, request, [recipe.spec, *(spec for _, spec in places)])
    if not isinstance(program, Program):
        return _Recipe(recipe, step, None)
    if program.graph.writes:
        raise WriteError("a chain leaves its tensors untouched, so an operation that writes cannot be a step")
    if program.pack is not None:
        return _Recipe(recipe, step, None, has_several=True)
    return _Recipe(recipe, step, program.result_specs[0])


def replay(recipe: _Recipe, *operands: Tensor) -> Results:
    def separate(result: Tensor) -> Tensor:
        is_view = any(result._shared_storage() is each._storage for each in operands)
        return result.clone() if is_view else result

    value: Any = operands[0]
    for body, request, slots in recipe.steps():
        value = calls.run(body, request, [value, *(operands[slot] for slot in slots)])
    if isinstance(value, Tensor):
        return separate(value)
    results: Results = trees.packer(value)(map(separate, value))
    return results


def _keeping_shape(name: str, x: Tensor, other: Tensor, alpha: Tensor | None = None) -> Tensor:
    result: Tensor = calls.apply_named(name, x, other if alpha is None else alpha * other)
    if result.shape != x.shape:
        raise ShapeError(
            f"{name}_i: it would stretch shape {x.shape} to {result.shape}; use the step {name} for that"
        )
    return result


def _dot(_: None, x: Tensor, other: Tensor) -> Tensor:
    return x @ (other.flatten(0, -2) if other.ndim > 2 else other)


def _where(_: None, x: Tensor, condition: Tensor, other: Tensor) -> Tensor:
    return x.where(condition, other)


def _permute_last_axes(direction: str, x: Tensor) -> Tensor:
    digits = direction.split(":")
    kept = x.ndim - len(digits)
    if kept < 0 or set(digits) != set(map(str, range(len(digits)))):
        raise AxisError(
            f"transpose: {direction!r} is no permutation of the last axes of shape {x.shape}; "
            "'0:2:1' swaps the last two of three"
        )
    return x.permute_dims([*range(kept), *(kept + int(digit) for digit in digits)])


def _sum_by_batch(_: None, x: Tensor) -> Tensor:
    return x.sum(tuple(range(1, x.ndim)), keepdims=True)
