"""How the registry resolved one call. To the compiler it is a Primitive, whose questions its implementation answers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from neureka_py.base.dtypes import DType, Number, is_signed
from neureka_py.base.errors import DispatchError, NumberRangeError
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import Spec
from neureka_py.core.engine import calls, host, resolution
from neureka_py.core.registry.algorithm import ADAgent, Algorithm, ExecutionCall, Verdict
from neureka_py.core.registry.arguments import Pattern
from neureka_py.core.registry.implementations import Assembly, Prepared, Results
from neureka_py.core.registry.mode import current_mode, keeping_mode, switched
from neureka_py.core.tensors.tensor import Tensor, symbolic, wrap
from neureka_py.ir.forms import Elementwise, Layout, Reduction, View
from neureka_py.ir.graph import Graph, Node
from neureka_py.ir.kernel import Array, Kernel, Launcher
from neureka_py.ir.primitive import Primitive, Region


class Choice(Primitive):
    def __init__(
        self,
        call: ExecutionCall,
        pattern: Pattern,
        algorithm: Algorithm,
        verdicts: tuple[Verdict, ...],
        operand_dtypes: tuple[DType, ...],
    ) -> None:
        self.operation, self.device, self.pattern = call.operation, call.device, pattern
        self.algorithm, self.verdicts = algorithm, verdicts
        self.implementation = implementation = algorithm.implementation_for(call.device)
        self.name, self.is_cheap = self.operation.name, self.operation.is_cheap
        self.specs, self.operand_dtypes = tuple([each._spec for each in call.inputs]), operand_dtypes
        self.has_effects, self.body = self.operation.has_effects, None
        # A plain function may give something else on each call.
        self.key = None if callable(implementation) else (self.operation, algorithm, pattern)
        self.fused = implementation if isinstance(implementation, Elementwise | Reduction) else None
        self.only_launches = isinstance(implementation, Prepared) and implementation.only_launches
        self.takes_epilogue = isinstance(implementation, Prepared) and implementation.followed_by is not None
        self._gives_integer = isinstance(call.result, Tensor) and is_signed(call.result.dtype)
        self._scope = current_mode().scope

    @property
    def ad_agent(self) -> ADAgent | None:
        return self.algorithm.ad_agent or self.operation.ad_agent

    def call_on(self, inputs: Sequence[Tensor], result: Results | None) -> ExecutionCall:
        """The call that was resolved, on other tensors."""
        params = self.operation.parameters.join(inputs, self.pattern)
        return ExecutionCall(self.operation, tuple(inputs), params, self.device, result)

    def call_at(self, node: Node) -> ExecutionCall:
        """The call that `node` records, on tensors that stand for its inputs and results."""
        return self.call_on([*map(symbolic, node.inputs)], _results_of(node))

    @keeping_mode
    def evaluate(self, *numbers: Number) -> Number:
        with switched(scope=self._scope):
            value = host.evaluate(self.name, self.pattern, numbers)
        # The kind of the result was settled before the operands were known.
        if isinstance(value, float) and self._gives_integer:
            raise NumberRangeError(
                f"{self.name}{numbers} is {value}, which is no 64-bit integer; pass floats"
            )
        return value

    def shortcut(self, position: int, number: Number, specs: Sequence[Spec]) -> Graph | None:
        simpler = self.operation.shortcuts.get((position, number))
        return simpler and calls.graph_for(_apply, simpler, specs)

    def for_specs(self, specs: Sequence[Spec]) -> Graph:
        return calls.graph_for(resolution.resolve, (self.name, self.pattern), specs)

    def layout(self, source: Spec, shape: Shape) -> Layout | None:
        assert isinstance(self.implementation, View)
        return self.implementation.layout(source, shape, self.operation.parameters.join([None], self.pattern))

    def regions(self, node: Node) -> Sequence[Region]:
        assert isinstance(self.implementation, Assembly)
        return self.implementation.regions(self.call_at(node))

    def prepare(self, node: Node) -> Callable[..., Array]:
        if isinstance(self.implementation, Prepared):
            return self.implementation.prepare(self.call_at(node))
        if not callable(self.implementation):
            raise DispatchError(
                f"algorithm '{self.algorithm.name}' of {self.name} has no usable implementation"
            )
        return partial(self._run_plain, node)

    def with_epilogue(self, node: Node, epilogue: Kernel, position: int) -> Launcher | None:
        assert isinstance(self.implementation, Prepared) and self.implementation.followed_by is not None
        return self.implementation.followed_by(self.call_at(node), epilogue, position)

    def in_place(self) -> Choice | None:
        if not isinstance(self.implementation, Prepared) or self.implementation.in_place is None:
            return None
        twin = copy(self)
        twin.implementation = replace(self.implementation, prepare=self.implementation.in_place)
        return twin

    @keeping_mode
    def _run_plain(self, node: Node, *arrays: Array) -> Array:
        assert callable(self.implementation)
        inputs = [wrap(array, each.spec) for array, each in zip(arrays, node.inputs, strict=True)]
        with switched(scope=self._scope, grad=False):
            returned = self.implementation(self.call_on(inputs, _results_of(node)))
            if node.parts is None:
                return self._copy_of(returned, node.spec)
            results = () if returned is None else returned
            if not isinstance(results, tuple | list) or len(results) != len(node.parts):
                raise DispatchError(
                    f"algorithm '{self.algorithm.name}' of {self.name} must return {len(node.parts)} tensors"
                )
            return [self._copy_of(each, part.spec) for each, part in zip(results, node.parts, strict=True)]

    def _copy_of(self, result: object, promised: Spec) -> Array:
        """A copy, since a plain function may have returned an input, or a tensor that it keeps."""
        if isinstance(result, Tensor) and (result.shape, result.device) == (promised.shape, promised.device):
            return result.astype(promised.dtype, order="C")._array
        found = f"{result._spec} on {result.device}" if isinstance(result, Tensor) else type(result).__name__
        raise DispatchError(
            f"algorithm '{self.algorithm.name}' of {self.name} returned {found}, "
            f"not a {promised} tensor on {promised.device}"
        )


def choice_of(node: Node) -> Choice:
    assert isinstance(node.choice, Choice)
    return node.choice


def choices_of(graph: Graph) -> list[Choice]:
    return [each for each in graph.choices if isinstance(each, Choice)]


def _results_of(node: Node) -> Results:
    return symbolic(node) if node.parts is None else tuple(map(symbolic, node.parts))


def _apply(function: Callable[..., Tensor], *operands: Tensor) -> Tensor:
    return function(*operands)
