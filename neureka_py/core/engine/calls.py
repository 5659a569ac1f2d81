"""The one way in. A call's signature is looked up in the scope's cache, and traced the first time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from neureka_py.base.errors import ArgumentError, DeviceError, TraceError, WriteError
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.engine import conversion, resolution, tape, writes
from neureka_py.core.engine import program as programs
from neureka_py.core.registry.mode import Mode, current_mode, switched
from neureka_py.core.registry.promotion import as_device_tensor as as_device_tensor
from neureka_py.core.tensors.tensor import Tensor, wrap
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device

if TYPE_CHECKING:
    from neureka_py.core.registry.arguments import Pattern

# What to trace: called with the subject of the call, then its operands. Both together key the cache.
Body = Callable[..., Any]

_MAX_NESTING = 40
_new = object.__new__


def run(body: Body, subject: Hashable, operands: Sequence[Any]) -> Any:
    """The result of `body(subject, *operands)`, from the Program cached for these operands' specs."""
    mode = current_mode()
    key: list[Any] = [body, subject]
    arrays = []
    is_direct = mode.trace is None
    for operand in operands:
        if isinstance(operand, Tensor):
            key.append(operand._spec)
            arrays.append(operand._array)
            if (operand._edge is not None or operand._base is not None) and mode.grad:
                is_direct = is_direct and tape.edge_of(operand) is None
        elif type(operand) in NUMBER_SPECS:
            key.append(NUMBER_SPECS[type(operand)])
            arrays.append(operand)
        else:
            return run(body, subject, _converted(body, subject, operands))
    try:
        program = mode.scope.cache.get(tuple(key)) or program_for(body, subject, key[2:])
    except WriteError:
        if not _materialized(operands):
            raise
        return run(body, subject, operands)
    except DeviceError:
        if (gathered := _weak_scalars_moved(operands)) is None:
            raise
        return run(body, subject, gathered)
    if is_direct and program.is_plain:
        plan = program.plan  # type: ignore[union-attr]
        result = _new(Tensor)
        try:
            (result._array,), result._spec = plan.run(*arrays), plan.specs[0]
        except Exception:
            programs.refuse_leaked(arrays)
            raise
        return result
    for alias in program.aliases:
        if alias.steps and operands[alias.input].is_virtual:
            operands[alias.input].materialize()
            return run(body, subject, operands)
    return program.call(operands, mode)


def apply(name: str, operands: Sequence[Any], pattern: Pattern) -> Any:
    """Run an operation. Given Python numbers alone, an elementwise one gives a tensor that `is_number`."""
    return run(resolution.resolve, (name, pattern), operands)


def apply_to_tensors(name: str, operands: Sequence[Any], pattern: Pattern) -> Tensor:
    """Like `apply`, but plain Python numbers in give a real tensor out."""
    result: Tensor = run(resolution.resolve, (name, pattern), operands)
    if type(result) is Tensor and result._spec.device is None and Tensor not in map(type, operands):
        return as_device_tensor(result)
    return result


def apply_named(name: str, *args: Any, **kwargs: Any) -> Any:
    """`apply`, with the arguments as a user would write them."""
    return apply(name, *current_mode().scope.operation(name).parameters.split(args, kwargs))


def apply_into(out: Tensor, name: str, operands: Sequence[Any], pattern: Pattern) -> Tensor:
    """Run an operation and write its result into `out`, in one pass."""
    if not isinstance(out, Tensor):
        raise ArgumentError(f"{name}: out must be a tensor, not {type(out).__name__}")
    writes.check_not_a_parameter(out)
    # Passed twice, `out` would look like another tensor that overlaps it, and be copied.
    is_out, others = [], [out]
    for operand in operands:
        is_out.append(operand is out)
        if operand is not out:
            others.append(operand)
    run(resolve_into, (name, pattern, tuple(is_out)), others)
    return out


def program_for(body: Body, subject: Hashable, specs: Sequence[Spec]) -> programs.Program | Interpreted:
    device = common_device(specs)
    key: tuple[Hashable, ...] = (body, subject, *specs)
    if device is None:
        device = discovery.device()
        key += (device,)
    return current_mode().scope.cached(key, partial(_trace, partial(body, subject), specs, device))


def common_device(specs: Sequence[Spec]) -> Device | None:
    found = list(dict.fromkeys(spec.device for spec in specs if spec.device is not None))
    if len(found) > 1:
        listed = " and ".join(map(str, found))
        raise DeviceError(f"the tensors lie on different devices, {listed}; move them with .to('{found[0]}')")
    return found[0] if found else None


class Interpreted:
    """Stands in for the Program of a body that needs values, by running it operation by operation."""

    is_plain = False
    aliases: Sequence[programs.Alias] = ()

    def __init__(self, body: Callable[..., Any], device: Device, reason: str) -> None:
        self._body, self._device, self.reason = body, device, reason

    def call(self, operands: Sequence[Any], mode: Mode) -> Any:
        if mode.trace is not None:
            raise TraceError(self.reason)
        with switched(device=self._device):
            return self._body(*map(as_operand, operands))


def interpret(body: Callable[..., Any], operands: Sequence[Any]) -> Any:
    """Run `body` operation by operation, on operands of which some are tensors."""
    device = common_device([each._spec for each in operands if isinstance(each, Tensor)])
    with switched(device=device):
        return body(*map(as_operand, _borrowed(operands, device)))


def as_operand(value: Any) -> Tensor:
    """A tensor as it is, and a Python number as a tensor that `is_number`."""
    return value if isinstance(value, Tensor) else wrap(value, NUMBER_SPECS[type(value)])


def _trace(body: Callable[..., Any], specs: Sequence[Spec], device: Device) -> programs.Program | Interpreted:
    mode, traces = current_mode(), set()
    while mode.outer is not None:
        mode = mode.outer
        traces.add(mode.trace)
    if len(traces) > _MAX_NESTING:
        raise ArgumentError(f"definitions nest over {_MAX_NESTING} deep; does one refer to itself?")
    try:
        return programs.trace_program(body, specs, device)
    except TraceError as error:
        return Interpreted(body, device, str(error))


def _materialized(operands: Iterable[Any]) -> bool:
    """Give the constant tensors among `operands` real memory, and say whether there were any."""
    return bool([each.materialize() for each in operands if getattr(each, "is_virtual", False)])


def _weak_scalars_moved(operands: Sequence[Any]) -> list[Any] | None:
    """Like the number that it was made of, `nk.sqrt(2.0)` goes to the device of the other operands."""
    tensors = [each for each in operands if isinstance(each, Tensor) and not each.is_number]
    scalars = {id(each) for each in tensors if each.is_weak and not each.ndim}
    device = common_device([each._spec for each in tensors if id(each) not in scalars])
    if device is None or all(each.device is device for each in tensors):
        return None
    return [each.to(device) if id(each) in scalars else each for each in operands]


def resolve_into(subject: tuple[str, Pattern, tuple[bool, ...]], out: Tensor, *others: Tensor) -> tuple[()]:
    name, pattern, is_out = subject
    remaining = iter(others)
    result = apply(name, [out if same else next(remaining) for same in is_out], pattern)
    writes.check_result_fits(name, result, out)
    writes.commit(out, result)
    return ()


def _borrowed(operands: Sequence[Any], device: Device | None) -> list[Any]:
    plain = [each.item() if isinstance(each, np.number | np.bool_) else each for each in operands]
    return [
        x if isinstance(x, Tensor) or type(x) in NUMBER_SPECS else conversion.borrow(x, device) for x in plain
    ]


def _converted(body: Body, subject: Hashable, operands: Sequence[Any]) -> list[Any]:
    """Arrays, lists and other values as tensors on the device of the rest."""
    device = common_device([each._spec for each in operands if isinstance(each, Tensor)])
    converted = _borrowed(operands, device)
    program = program_for(body, subject, [programs.spec_of_operand(each) for each in converted])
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
