"""Resolving one call: check its arguments, choose its algorithm, and record it as a node."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from neureka_py.base import dtypes
from neureka_py.base.errors import ArgumentError, DispatchError, DTypeError, NeurekaError, TraceError
from neureka_py.base.shapes import as_shape
from neureka_py.base.spec import NUMBER_SPECS, Spec, dense_strides, elementwise_spec, spec_of
from neureka_py.core.engine import calls, writes
from neureka_py.core.engine.trace import active_trace, symbolic
from neureka_py.core.registry import operation, promotion
from neureka_py.core.registry.algorithm import ADMode, ExecutionCall, choose
from neureka_py.core.registry.implementations import (
    Assembly,
    Elementwise,
    Expansion,
    Prepared,
    Reduction,
    View,
)
from neureka_py.core.registry.mode import current_mode, switched
from neureka_py.core.tensors.storage import ViewStep
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.graph import Choice, Graph, Node, Role
from neureka_py.runtime import discovery

if TYPE_CHECKING:
    from neureka_py.core.registry.arguments import Pattern

_NUMBER_SPECS_BY_KIND = {spec.dtype.kind: spec for spec in NUMBER_SPECS.values()}


def resolve(subject: tuple[str, Pattern], *operands: Tensor) -> Any:
    """The body of an operation's Program."""
    name, pattern = subject
    called = current_mode().scope.operation(name)
    try:
        params = called.parameters.join(operands, pattern)
        on_device = calls.common_device([each._spec for each in operands])
        device = on_device or discovery.device(params.get("device"))

        def resolve_on(inputs: Sequence[Tensor]) -> Any:
            joined = params if inputs is operands else called.parameters.join(inputs, pattern)
            return _resolve(ExecutionCall(called, tuple(inputs), joined, discovery.device()), pattern)

        with switched(device=device):
            if not called.promotes or promotion.names_its_dtype(params, operands):
                return resolve_on(operands)
            return promotion.promoted(resolve_on, operands)
    except NeurekaError as error:
        # The operation that the user named replaces those that it is made of.
        reason = vars(error).setdefault("reason", str(error))
        error.args = (f"{called.name}: {reason}",)
        raise


def call_of(node: Node, inputs: Sequence[Tensor], result: Tensor | None) -> ExecutionCall:
    """The call that `node` records, on other tensors."""
    choice = node.choice
    assert choice is not None
    params = choice.operation.parameters.join(inputs, choice.pattern)
    return ExecutionCall(choice.operation, tuple(inputs), params, choice.device, result)


def _resolve(call: ExecutionCall, pattern: Pattern) -> Any:
    called, trace = call.operation, current_mode().trace
    if trace is None:
        return _run_on_values(call, pattern)
    if called.needs_values:
        raise TraceError("the shape of its result depends on values, which a traced function does not have")
    expansion: Any = None
    result = None if called.rule is None else _result_of(call)
    if result is None:
        expansion = called.expand(call)
        if isinstance(expansion, Tensor):
            call = call.giving(expansion)
    else:
        call = call.giving(symbolic(Node(Role.INPUT, _result_spec(call, result))))
    choice = _choose(call, pattern, result)
    trace.choices[choice] = None
    implementation = choice.implementation
    if not isinstance(implementation, Expansion):
        return _record(call, choice, result)
    if expansion is None or implementation.expand != called.expand:
        expansion = implementation.expand(call)
    has_agent = choice.algorithm.ad_agent or called.ad_agent or choice.algorithm.ad_modes != ADMode.BOTH
    if not has_agent or not isinstance(expansion, Tensor) or expansion.is_number:
        return expansion
    inputs = tuple(map(trace.read, call.inputs))
    choice = replace(choice, body=Graph(inputs, (trace.read(expansion),)))
    return symbolic(Node(Role.COMPOSITE, expansion._spec.dense(), inputs, choice))


def _result_of(call: ExecutionCall) -> operation.Result:
    assert call.operation.rule is not None
    shape, dtype, *rest = call.operation.parameters.invoke(call.operation.rule, call.params)
    result = operation.Result(as_shape(shape), dtypes.as_dtype(dtype), *rest)
    if not _is_on_numbers(call, result):
        for each in (result.dtype, *(result.operand_dtypes or ())):
            if refusal := (result.device or call.device).refusal(each):
                raise DTypeError(refusal)
    return result


def _is_on_numbers(call: ExecutionCall, result: operation.Result) -> bool:
    numbers_only = bool(call.inputs) and all(each.is_number for each in call.inputs)
    return numbers_only and result.device is None and call.operation.is_elementwise


def _result_spec(call: ExecutionCall, result: operation.Result) -> Spec:
    strides = dense_strides(result.shape, result.order)
    return spec_of(result.shape, result.dtype, result.device or call.device, strides)


def _choose(call: ExecutionCall, pattern: Pattern, result: operation.Result | None) -> Choice:
    operand_dtypes = () if result is None else result.operand_dtypes or (result.dtype,) * len(call.inputs)
    algorithms = current_mode().scope.algorithms(call.operation.name)
    algorithm, verdicts = choose(call, algorithms, operand_dtypes[-1] if operand_dtypes else None)
    implementation = algorithm.implementation_for(call.device)
    assert implementation is not None
    specs = tuple([each._spec for each in call.inputs])
    return Choice(
        call.operation, pattern, call.device, specs, algorithm, implementation, verdicts, operand_dtypes
    )


def _record(call: ExecutionCall, choice: Choice, result: operation.Result | None) -> Tensor:
    if call.result is None:
        raise DispatchError("it has several results, so its algorithms must be Expansions")
    implementation, spec = choice.implementation, call.result._spec
    if call.result.is_number or (result is not None and _is_on_numbers(call, result)):
        return _node(Role.HOST, _NUMBER_SPECS_BY_KIND[spec.dtype.kind], call.inputs, choice)
    if isinstance(implementation, Elementwise):
        if result is not None and result.order is None:
            spec = elementwise_spec(spec.shape, spec.dtype, spec.device, [each._spec for each in call.inputs])
        return _node(Role.MAP, spec, call.inputs, choice)
    takes_numbers = isinstance(implementation, Prepared) and result is not None and result.operand_dtypes
    inputs = call.inputs if takes_numbers else _with_numbers_as_tensors(call.inputs)
    if isinstance(implementation, View):
        return _record_view(call, choice, inputs[0], spec)
    if isinstance(implementation, Reduction):
        strides = dense_strides(spec.shape, inputs[0]._spec.order)
        return _node(Role.REDUCE, spec_of(spec.shape, spec.dtype, spec.device, strides), inputs, choice)
    role = Role.ASSEMBLE if isinstance(implementation, Assembly) else Role.OPAQUE
    return _node(role, spec_of(spec.shape, spec.dtype, spec.device), inputs, choice)


def _record_view(call: ExecutionCall, choice: Choice, source: Tensor, result: Spec) -> Tensor:
    assert isinstance(choice.implementation, View)
    layout = choice.implementation.layout(source._spec, result.shape, call.params)
    if layout is None:
        return _record_view(call, choice, source.contiguous(), result)
    spec = spec_of(result.shape, source.dtype, source.device, layout.strides)
    view = _node(Role.VIEW, spec, [source], choice, layout.offset)
    settings = {name: value for name, value in call.params.items() if not isinstance(value, Tensor)}
    writes.link_view(view, source, [ViewStep(None, call.operation.name, settings, spec.overlaps)], True)
    return view


def _node(role: Role, spec: Spec, inputs: Sequence[Tensor], choice: Choice, value: Any = None) -> Tensor:
    return symbolic(Node(role, spec, tuple(map(active_trace().read, inputs)), choice, value))


def _with_numbers_as_tensors(operands: Sequence[Tensor]) -> list[Tensor]:
    return [each.astype(operation.common_dtype(*operands)) if each.is_number else each for each in operands]


def _run_on_values(call: ExecutionCall, pattern: Pattern) -> Any:
    """Run an operation that could not be traced."""
    implementation = _choose(call, pattern, None).implementation
    if isinstance(implementation, Expansion):
        return implementation.expand(call)
    if not callable(implementation):
        raise ArgumentError("its rule needs values, so its implementation must be a plain function")
    return implementation(call)
