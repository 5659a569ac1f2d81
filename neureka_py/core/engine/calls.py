"""The one way in. A call's signature is looked up in the scope's cache, and traced the first time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from neureka_py.base.errors import ArgumentError, DeviceError, TraceError, WriteError
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.engine import conversion, fast_path, resolution, writes
from neureka_py.core.engine import program as programs
from neureka_py.core.registry.arguments import Pattern
from neureka_py.core.registry.implementations import Results
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Operand, Tensor, as_operand
from neureka_py.ir.graph import Graph
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device, device_of

Body = Callable[..., Results]
"""What to trace. It is called with a request, which is all that it needs to know besides the operands that follow."""

_MAX_NESTING = 40
_MAX_FAST_OPERANDS = 32
_fast_paths: dict[int, Body] = {}


def run(body: Body, request: Hashable, operands: Sequence[object]) -> Any:
    """The result of `body(request, *operands)`, from the Program cached for these operands' specs."""
    count = len(operands)
    if count not in _fast_paths:
        if not 0 < count <= _MAX_FAST_OPERANDS:
            return run_in_full(body, request, operands)
        _fast_paths[count] = fast_path.with_request(count, run_in_full)
    return _fast_paths[count](body, request, *operands)


def run_in_full(body: Body, request: Hashable, operands: Sequence[Any]) -> Any:
    """`run`, for any call: the first, one in a trace, one with arrays or lists, or one with several results."""
    specs = [each._spec if isinstance(each, Tensor) else NUMBER_SPECS.get(type(each)) for each in operands]
    if None in specs:
        return run(body, request, _converted(body, request, operands))
    try:
        program = program_for(body, request, specs)  # type: ignore[arg-type]
    except WriteError:
        if not _materialized(operands):
            raise
        return run(body, request, operands)
    except DeviceError:
        if (gathered := _weak_scalars_moved(operands)) is None:
            raise
        return run(body, request, gathered)
    for alias in program.aliases:
        if alias.steps and operands[alias.input].is_virtual:
            operands[alias.input].materialize()
            return run(body, request, operands)
    return program.call(operands, current_mode())


def apply(name: str, operands: Sequence[object], pattern: Pattern) -> Any:
    """Run an operation. Given Python numbers alone, an elementwise one gives a tensor that `is_number`."""
    return run(resolution.resolve, (name, pattern), operands)


def apply_to_tensors(name: str, operands: Sequence[object], pattern: Pattern) -> Tensor:
    """Like `apply`, but plain Python numbers in give a real tensor out."""
    result: Tensor = run(resolution.resolve, (name, pattern), operands)
    if type(result) is Tensor and result._spec.device is None and Tensor not in map(type, operands):
        return as_device_tensor(result)
    return result


def apply_named(name: str, *args: object, **kwargs: object) -> Any:
    """`apply`, with the arguments as a user would write them."""
    return apply(name, *current_mode().scope.operation(name).parameters.split(args, kwargs))


def apply_into(out: Tensor, name: str, operands: Sequence[object], pattern: Pattern) -> Tensor:
    """Run an operation and write its result into `out`, in one pass."""
    if not isinstance(out, Tensor):
        raise ArgumentError(f"{name}: out must be a tensor, not {type(out).__name__}")
    writes.check_not_a_parameter(out)
    # Passed twice, `out` would look like another tensor that overlaps it, and be copied.
    is_out: list[bool] = []
    others: list[object] = [out]
    for operand in operands:
        is_out.append(operand is out)
        if operand is not out:
            others.append(operand)
    run(resolve_into, (name, pattern, tuple(is_out)), others)
    return out


def program_for(
    body: Body, request: Hashable, specs: Sequence[Spec]
) -> programs.Program | programs.Interpreted:
    scope = current_mode().scope
    key: tuple[Hashable, ...] = (body, request, *specs)
    if found := programs.PROGRAMS.entries(scope).get(key):
        return found
    device = common_device(specs)
    if device is None:
        device = discovery.device()
        key += (device,)
    return programs.PROGRAMS.get(scope, key, _trace, partial(body, request), specs, device)


def graph_for(body: Body, request: Hashable, specs: Sequence[Spec]) -> Graph:
    """The graph of a body that needs no values."""
    program = program_for(body, request, specs)
    assert isinstance(program, programs.Program)
    return program.graph


def common_device(specs: Sequence[Spec]) -> Device | None:
    found = [*{device_of(spec): None for spec in specs if spec.device is not None}]
    if len(found) > 1:
        listed = " and ".join(map(str, found))
        raise DeviceError(f"the tensors lie on different devices, {listed}; move them with .to('{found[0]}')")
    return found[0] if found else None


def device_among(operands: Iterable[object]) -> Device | None:
    """The one device that the tensors among `operands` lie on."""
    return common_device([each._spec for each in operands if isinstance(each, Tensor)])


def interpret(body: Body, operands: Sequence[object]) -> Results:
    """Run `body` operation by operation, on operands of which some are tensors."""
    device = device_among(operands)
    return discovery.DefaultDevice(device).call(body, *map(as_operand, borrowed(operands, device)))


def _trace(body: Body, specs: Sequence[Spec], device: Device) -> programs.Program | programs.Interpreted:
    mode, traces = current_mode(), set()
    while mode.outer is not None:
        mode = mode.outer
        traces.add(mode.trace)
    if len(traces) > _MAX_NESTING:
        raise ArgumentError(f"definitions nest over {_MAX_NESTING} deep; does one refer to itself?")
    try:
        return programs.trace_program(body, specs, device)
    except TraceError as error:
        return programs.Interpreted(body, device, str(error))


def _materialized(operands: Iterable[Operand]) -> bool:
    """Give the constant tensors among `operands` real memory, and say whether there were any."""
    return bool([each.materialize() for each in operands if isinstance(each, Tensor) and each.is_virtual])


def _weak_scalars_moved(operands: Sequence[Operand]) -> list[Operand] | None:
    """Like the number that it was made of, `nk.sqrt(2.0)` goes to the device of the other operands."""
    tensors = [each for each in operands if isinstance(each, Tensor) and not each.is_number]
    scalars = {id(each) for each in tensors if each.is_weak and not each.ndim}
    device = device_among([each for each in tensors if id(each) not in scalars])
    if device is None or all(each.device is device for each in tensors):
        return None
    return [
        each.to(device) if isinstance(each, Tensor) and id(each) in scalars else each for each in operands
    ]


def resolve_into(request: tuple[str, Pattern, tuple[bool, ...]], out: Tensor, *others: Tensor) -> tuple[()]:
    name, pattern, is_out = request
    remaining = iter(others)
    result = apply(name, [out if same else next(remaining) for same in is_out], pattern)
    writes.check_result_fits(name, result, out)
    writes.commit(out, result)
    return ()


def borrowed(operands: Sequence[object], device: Device | None) -> list[Any]:
    """Each operand as a tensor or a Python number, for the length of one call."""
    plain = [each.item() if isinstance(each, np.number | np.bool_) else each for each in operands]
    return [
        x if isinstance(x, Tensor) or type(x) in NUMBER_SPECS else conversion.borrow(x, device) for x in plain
    ]


def _converted(body: Body, request: Hashable, operands: Sequence[object]) -> list[Operand]:
    """Arrays, lists and other values as tensors on the device of the rest."""
    device = device_among(operands)
    converted = borrowed(operands, device)
    program = program_for(body, request, [programs.spec_of_operand(each) for each in converted])
    is_tracked = any(isinstance(each, Tensor) and each.requires_grad for each in operands)
    if program.is_plain and not is_tracked and current_mode().trace is None:
        return converted
    if isinstance(program, programs.Program):
        if any(not isinstance(operands[position], Tensor) for position, _ in program.graph.writes):
            raise ArgumentError("only a tensor can be written; wrap the array with nk.asarray")
        if not (program.aliases or is_tracked):
            return converted
    # The result or its gradient outlives the call, and must not see the array change.
    return [
        new.clone() if isinstance(old, np.ndarray) else new
        for old, new in zip(operands, converted, strict=True)
    ]
