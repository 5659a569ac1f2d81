"""Resolving one call: check its arguments, choose its algorithm, and record it as a node."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any

from neureka_py.base import dtypes, trees
from neureka_py.base.dtypes import kind_of
from neureka_py.base.errors import ArgumentError, DispatchError, DTypeError, NeurekaError, TraceError
from neureka_py.base.shapes import as_axes, as_shape
from neureka_py.base.spec import NUMBER_SPECS, Spec, dense_strides, elementwise_spec, spec_of
from neureka_py.core.engine import calls, choice, trace, writes
from neureka_py.core.registry import promotion
from neureka_py.core.registry.algorithm import ADMode, ExecutionCall, choose
from neureka_py.core.registry.arguments import Pattern
from neureka_py.core.registry.implementations import Assembly, Expansion, Prepared, Results
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.operation import Result
from neureka_py.core.tensors.storage import ViewStep
from neureka_py.core.tensors.tensor import Tensor, symbolic
from neureka_py.ir.forms import Elementwise, Reduction, View
from neureka_py.ir.graph import Graph, Node, Role
from neureka_py.runtime import discovery

_NUMBER_SPECS_BY_KIND = {kind_of(spec.dtype): spec for spec in NUMBER_SPECS.values()}


def resolve(request: tuple[str, Pattern], *operands: Tensor) -> Results:
    """The body of an operation's Program."""
    name, pattern = request
    operation = current_mode().scope.operation(name)
    try:
        params = operation.parameters.join(operands, pattern)
        device = calls.device_among(operands) or discovery.device(params.get("device"))
        default = discovery.DefaultDevice(device)
        on = partial(_resolve, ExecutionCall(operation, operands, params, device), pattern)
        if operation.promotes and not promotion.names_its_dtype(params, operands):
            return default.call(promotion.promoted, on, operands)
        return default.call(on, operands)
    except NeurekaError as error:
        # The operation that the user named replaces those that it is made of.
        reason = vars(error).setdefault("reason", str(error))
        error.args = (f"{operation.name}: {reason}",)
        raise


def _resolve(call: ExecutionCall, pattern: Pattern, inputs: Sequence[Tensor]) -> Results:
    """`inputs` are those of the call, or what weak ones among them have become."""
    operation = call.operation
    if inputs is not call.inputs:
        call = ExecutionCall(
            operation, tuple(inputs), operation.parameters.join(inputs, pattern), call.device
        )
    if current_mode().trace is None:
        return _run_on_values(call, pattern)
    if operation.needs_values:
        raise TraceError("the shape of its result depends on values, which a traced function does not have")
    recording = trace.active_trace()
    earlier_effects = len(recording.effects)
    expansion = operation.expand(call) if operation.rule is None else None
    result = None
    if expansion is not None:
        call = call.giving(expansion)
    else:
        assert operation.rule is not None
        declared: Any = operation.parameters.invoke(operation.rule, call.params)
        if not isinstance(declared, Result) and all(isinstance(each, tuple) for each in declared):
            results = [_placeholder(call, _checked(call, each)) for each in declared]
            call = call.giving(
                trees.packer(declared)(results) if isinstance(declared, tuple) else tuple(results)
            )
        else:
            result = _checked(call, declared)
            call = call.giving(_placeholder(call, result))
    chosen = _choose(call, pattern, result)
    recording.choices[chosen] = None
    if not isinstance(chosen.implementation, Expansion) or chosen.implementation.expand != operation.expand:
        del recording.effects[earlier_effects:]  # The definition only told the shapes.
        expansion = None
    if not isinstance(chosen.implementation, Expansion):
        return _record(call, chosen, result)
    if expansion is None:
        expansion = chosen.implementation.expand(call)
    if chosen.implementation.is_transparent:
        return expansion
    return _with_agent(call, chosen, expansion, earlier_effects)


def _with_agent(
    call: ExecutionCall, chosen: choice.Choice, expansion: Results, earlier_effects: int
) -> Results:
    """An expansion that has an AD agent of its own stays one node until it has been differentiated."""
    has_agent = chosen.ad_agent or chosen.algorithm.ad_modes != ADMode.BOTH
    results = [expansion] if isinstance(expansion, Tensor) else expansion
    if not has_agent or any(each.is_number for each in results):
        return expansion
    recording, composite = trace.active_trace(), copy(chosen)
    inputs, effects = tuple(map(recording.read, call.inputs)), tuple(recording.effects[earlier_effects:])
    del recording.effects[earlier_effects:]
    composite.body = Graph(inputs, tuple(map(recording.read, results)), effects=effects)
    composite.has_effects = bool(effects)
    return _results(
        Role.COMPOSITE, call.inputs, composite, expansion, [each._spec.dense() for each in results]
    )


def _checked(call: ExecutionCall, declared: Sequence[Any]) -> Result:
    shape, dtype, *rest = declared
    result = Result(as_shape(shape), dtypes.as_dtype(dtype), *rest)
    if not _is_on_numbers(call, result):
        for each in (result.dtype, *(result.operand_dtypes or ())):
            if refusal := (result.device or call.device).refusal(each):
                raise DTypeError(refusal)
    return result


def _is_on_numbers(call: ExecutionCall, result: Result) -> bool:
    numbers_only = bool(call.inputs) and all(each.is_number for each in call.inputs)
    return numbers_only and result.device is None and call.operation.is_elementwise


def _placeholder(call: ExecutionCall, result: Result) -> Tensor:
    strides = dense_strides(result.shape, result.order)
    return symbolic(
        Node(Role.INPUT, spec_of(result.shape, result.dtype, result.device or call.device, strides))
    )


def _choose(call: ExecutionCall, pattern: Pattern, result: Result | None) -> choice.Choice:
    operand_dtypes = () if result is None else result.operand_dtypes or (result.dtype,) * len(call.inputs)
    algorithms = current_mode().scope.algorithms(call.operation.name)
    algorithm, verdicts = choose(call, algorithms, operand_dtypes[-1] if operand_dtypes else None)
    return choice.Choice(call, pattern, algorithm, verdicts, operand_dtypes)


def _record(call: ExecutionCall, chosen: choice.Choice, result: Result | None) -> Results:
    implementation = chosen.implementation
    assert call.result is not None
    takes_numbers = isinstance(implementation, Prepared) and result is not None and result.operand_dtypes
    is_opaque = isinstance(implementation, Prepared) or callable(implementation)
    if not is_opaque and (chosen.has_effects or not isinstance(call.result, Tensor)):
        raise DispatchError(
            f"with effects or several results, algorithm '{chosen.algorithm.name}' must be a function or Prepared"
        )
    spec = call.result._spec if isinstance(call.result, Tensor) else None
    if spec is not None and (spec.device is None or (result is not None and _is_on_numbers(call, result))):
        return _node(Role.HOST, _NUMBER_SPECS_BY_KIND[kind_of(spec.dtype)], call.inputs, chosen)
    if spec is not None and isinstance(implementation, Elementwise):
        if result is not None and result.order is None:
            spec = elementwise_spec(spec.shape, spec.dtype, spec.device, [each._spec for each in call.inputs])
        return _node(Role.MAP, spec, call.inputs, chosen)
    inputs = call.inputs if takes_numbers else _with_numbers_as_tensors(call.inputs)
    if spec is not None and isinstance(implementation, View):
        return _record_view(call, chosen, inputs[0], spec)
    if spec is not None and isinstance(implementation, Reduction):
        source = inputs[0]._spec
        axes = tuple(sorted(as_axes(call.params.get("axis"), len(source.shape))))
        if spec.shape != tuple(1 if k in axes else length for k, length in enumerate(source.shape)):
            raise DispatchError(
                "a Reduction's result has length 1 on the axes that `axis` names, by default all"
            )
        strides = dense_strides(spec.shape, source.order)
        return _node(Role.REDUCE, spec_of(spec.shape, spec.dtype, spec.device, strides), inputs, chosen, axes)
    role = Role.ASSEMBLE if isinstance(implementation, Assembly) else Role.OPAQUE
    specs = [spec_of(each.shape, each.dtype, each.device) for each in call.outputs]
    return _results(role, inputs, chosen, call.result, specs)


def _record_view(call: ExecutionCall, chosen: choice.Choice, source: Tensor, result: Spec) -> Tensor:
    layout = chosen.layout(source._spec, result.shape)
    if layout is None:
        return _record_view(call, chosen, source.contiguous(), result)
    spec = spec_of(result.shape, source.dtype, source.device, layout.strides)
    view = _node(Role.VIEW, spec, [source], chosen, layout.offset)
    settings = {name: value for name, value in call.params.items() if not isinstance(value, Tensor)}
    writes.link_view(view, source, [ViewStep(None, call.operation.name, settings, spec.overlaps)], True)
    return view


def _results(
    role: Role, inputs: Sequence[Tensor], chosen: choice.Choice, like: Results, specs: Sequence[Spec]
) -> Results:
    """Record a step that may have effects, and has as many results as `like`."""
    is_single = isinstance(like, Tensor)
    node = _node(
        role, specs[0] if is_single else spec_of((), dtypes.bool, chosen.device), inputs, chosen
    )._array
    if chosen.has_effects:
        trace.active_trace().effects.append(node)
    if isinstance(like, Tensor):
        return symbolic(node)
    return trees.packer(like)(map(symbolic, node.with_parts(specs).results))


def _node(
    role: Role, spec: Spec, inputs: Sequence[Tensor], chosen: choice.Choice, value: object = None
) -> Tensor:
    return symbolic(Node(role, spec, tuple(map(trace.active_trace().read, inputs)), chosen, value))


def _with_numbers_as_tensors(operands: Sequence[Tensor]) -> list[Tensor]:
    return [each.astype(promotion.common_dtype(*operands)) if each.is_number else each for each in operands]


def _run_on_values(call: ExecutionCall, pattern: Pattern) -> Results:
    """Run an operation that could not be traced."""
    implementation = _choose(call, pattern, None).implementation
    if isinstance(implementation, Expansion):
        return implementation.expand(call)
    if not callable(implementation):
        raise ArgumentError("its rule needs values, so its implementation must be a plain function")
    returned = implementation(call)
    return () if returned is None else returned
