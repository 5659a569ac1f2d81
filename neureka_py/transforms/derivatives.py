"""Derivatives of Python functions: `grad`, `value_and_grad`, `vjp` and `jvp`. They nest to any order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Protocol, TypeVar, overload

from neureka_py.base import trees
from neureka_py.base.dtypes import is_float
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import integers
from neureka_py.core.engine import conversion, tape
from neureka_py.core.registry.mode import DIFFERENTIATING, enable_grad, is_grad_enabled, switched
from neureka_py.core.tensors.tensor import Edge, Tensor
from neureka_py.runtime.device import HostArray

T = TypeVar("T")


class Gradient(Protocol):
    """Gives the gradient by its first argument, in the structure of that argument."""

    @overload
    def __call__(self, first: float | HostArray, /, *args: object, **kwargs: object) -> Tensor: ...
    @overload
    def __call__(self, first: T, /, *args: object, **kwargs: object) -> T: ...


class ValueAndGradient(Protocol):
    @overload
    def __call__(
        self, first: float | HostArray, /, *args: object, **kwargs: object
    ) -> tuple[Tensor, Tensor]: ...
    @overload
    def __call__(self, first: T, /, *args: object, **kwargs: object) -> tuple[Tensor, T]: ...


@overload
def value_and_grad(fn: Callable[..., object]) -> ValueAndGradient: ...
@overload
def value_and_grad(
    fn: Callable[..., object], argnums: int | Sequence[int]
) -> Callable[..., tuple[Tensor, Any]]: ...
def value_and_grad(
    fn: Callable[..., object], argnums: int | Sequence[int] = 0
) -> Callable[..., tuple[Tensor, object]]:
    """A function that returns `fn`'s single value, and its gradient by the arguments at `argnums`.

    An argument may be a tensor, or lists, tuples and dicts of them. No `.grad` is touched.
    """
    if not callable(fn):
        raise ArgumentError(
            f"grad differentiates a function, not a {type(fn).__name__}; for a tensor, call its backward()"
        )

    @wraps(fn, updated=())
    def with_gradient(*args: object, **kwargs: object) -> tuple[Tensor, object]:
        positions = integers(argnums)
        if not all(-len(args) <= position < len(args) for position in positions):
            raise ArgumentError(f"argnums is {argnums}, but there are {len(args)} positional arguments")

        def of_chosen(*chosen: object) -> Tensor:
            replaced = list(args)
            for position, argument in zip(positions, chosen, strict=True):
                replaced[position] = argument
            value = fn(*replaced, **kwargs)
            if not isinstance(value, Tensor) or value.size != 1:
                found = f"shape {value.shape}" if isinstance(value, Tensor) else type(value).__name__
                raise ShapeError(f"a gradient needs a tensor with one value, not {found}; add .sum()")
            return value

        if len({position % len(args) for position in positions}) < len(positions):
            raise ArgumentError(f"argnums {argnums} names one argument twice")
        recording = _TapedRun(of_chosen, [args[position] for position in positions])
        gradients = recording.pull_back(None, retain=False)
        return recording.value(), gradients[0] if isinstance(argnums, int) else gradients

    return with_gradient


@overload
def grad(fn: Callable[..., object]) -> Gradient: ...
@overload
def grad(fn: Callable[..., object], argnums: int | Sequence[int]) -> Callable[..., Any]: ...
def grad(fn: Callable[..., object], argnums: int | Sequence[int] = 0) -> Callable[..., object]:
    """A function that returns the gradient of `fn` by the arguments at `argnums`."""
    both = value_and_grad(fn, argnums)
    return wraps(fn, updated=())(lambda *args, **kwargs: both(*args, **kwargs)[1])


def vjp(fn: Callable[..., T], *primals: object) -> tuple[T, Callable[[object], tuple[Any, ...]]]:
    """`fn(*primals)`, and a function from an error on that result to the gradient of each primal."""
    recording = _TapedRun(fn, primals)
    return recording.value(), lambda error: recording.pull_back(error, retain=True)


def jvp(fn: Callable[..., T], primals: object, tangents: object) -> tuple[T, T]:
    """`fn(*primals)`, and how it changes as the primals move along `tangents`."""
    if not isinstance(primals, tuple | list):
        primals, tangents = (primals,), (tangents,)
    if not isinstance(tangents, tuple | list) or len(tangents) != len(primals):
        raise ArgumentError(f"jvp needs one tangent for each of its {len(primals)} primals")
    recording = _TapedRun(fn, primals)
    return recording.value(), recording.push_forward(tuple(tangents))


class _TapedRun:
    """One run of a function, with a fresh leaf on the tape for each tensor among its arguments."""

    def __init__(self, fn: Callable[..., object], arguments: Sequence[object]) -> None:
        given, self._structure = trees.flatten(tuple(arguments))
        device = next((each.device for each in given if isinstance(each, Tensor)), None)
        tensors = [conversion.operand(each, device, copy=True) for each in given]
        if wrong := [each.dtype for each in tensors if not is_float(each.dtype)]:
            raise DTypeError(f"gradients are for real floats, and an argument is {wrong[0]}")
        self._is_inside = is_grad_enabled()
        self._leaves = [tape.Leaf(None, tape.edge_of(each) if self._is_inside else None) for each in tensors]
        self._inputs = [
            tape.rerouted(each, (leaf, 0)) for each, leaf in zip(tensors, self._leaves, strict=True)
        ]
        with enable_grad():
            outside = DIFFERENTIATING.get()
            try:
                DIFFERENTIATING.set(True)
                returned = fn(*trees.unflatten(self._structure, self._inputs))
            finally:
                DIFFERENTIATING.set(outside)
            results, self._result_structure = trees.flatten(returned)
            self._outputs = [conversion.operand(each, device) for each in results]
        self._edges = list(map(tape.edge_of, self._outputs))
        self._path, reaches_further = tape.between(self._leaves, self._edges)
        # An outer gradient may want to see through this one.
        self._is_inside = self._is_inside and reaches_further

    def value(self) -> Any:
        outputs = self._outputs if self._is_inside else [tape.rerouted(each, None) for each in self._outputs]
        return trees.unflatten(self._result_structure, outputs)

    def pull_back(self, error: Any, retain: bool) -> tuple[Any, ...]:
        errors = trees.flatten_like(self._result_structure, error)
        with switched(grad=self._records(errors)):
            seeds = [
                (edge, tape.seed_for(output, each))
                for edge, output, each in zip(self._edges, self._outputs, errors, strict=True)
                if edge is not None
            ]
            arrived = tape.pull_back(seeds, retain or is_grad_enabled(), within=self._path)
            found = _owned([arrived.get(leaf) for leaf in self._leaves], self._inputs, errors)
        return trees.unflatten(self._structure, found)  # type: ignore[no-any-return]

    def push_forward(self, tangents: tuple[Any, ...]) -> Any:
        given = trees.flatten_like(self._structure, tangents)
        with switched(grad=self._records(given)):
            seeds: dict[Edge, Tensor] = {
                (leaf, 0): tape.seed_for(primal, tangent)
                for leaf, primal, tangent in zip(self._leaves, self._inputs, given, strict=True)
            }
            reached = tape.push_forward(seeds, self._path)
            found = _owned(
                [reached.get(edge) if edge else None for edge in self._edges], self._outputs, given
            )
        return trees.unflatten(self._result_structure, found)

    def _records(self, seeds: Sequence[object]) -> bool:
        return is_grad_enabled() and (self._is_inside or tape.edges_of(seeds) is not None)


def _owned(found: Sequence[Tensor | None], like: Sequence[Tensor], seeds: Sequence[object]) -> list[Tensor]:
    taken = set(map(id, seeds))
    return [
        template.zeros_like() if each is None else tape.owned(each, taken)._as_weak_as(template)
        for each, template in zip(found, like, strict=True)
    ]
