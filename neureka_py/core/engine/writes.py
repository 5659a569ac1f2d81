"""Views and in-place writes, and what they mean for gradients and for traced code."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from neureka_py.base.dtypes import can_write
from neureka_py.base.errors import AutogradError, DTypeError, ShapeError, WriteError
from neureka_py.base.shapes import Shape
from neureka_py.core.engine import calls, tape, trace
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.mode import current_mode, no_grad
from neureka_py.core.tensors.copied_views import CopiedView, check_has_no_stand_in
from neureka_py.core.tensors.storage import Dependent, Storage, ViewStep, steps_between
from neureka_py.core.tensors.tensor import Edge, Operand, Tensor, as_operand
from neureka_py.runtime.device import device_of


def link_view(view: Tensor, source: Tensor, steps: Sequence[ViewStep], follows_gradients: bool) -> None:
    """Record that `view` shares the memory of `source`, and that these view operations made it."""
    last = source._steps
    for step in steps:
        if last is not step.previous:
            step = ViewStep(
                last, step.operation, step.params, step.read_only or bool(last and last.read_only)
            )
        last, follows_gradients = step, follows_gradients and step.operation != "detach"
    view._storage, view._steps = source._storage or source._shared_storage(), last
    if follows_gradients:
        view._base = base = source if source._base is None else source._base
        view._base_edge = base._edge


def retrace(source: Tensor, steps: Iterable[ViewStep]) -> Tensor:
    for step in steps:
        source = calls.apply_named(step.operation, source, **step.params)
    return source


def put_back(source: Tensor, steps: Sequence[ViewStep], value: Tensor) -> Tensor:
    """A new tensor like `source`, with `value` in the part that `steps` view."""
    sources = [source]
    for step in steps[:-1]:
        sources.append(retrace(sources[-1], [step]))
    for step, whole in zip(reversed(steps), reversed(sources), strict=False):
        if step.operation == "strided_slice":
            value = whole.embed(value, **step.params)
        elif step.operation != "detach":
            # Any other writable view only rearranges, so its reverse rule is its inverse.
            view = current_mode().scope.operation(step.operation)
            assert view.ad_agent is not None and view.ad_agent.reverse is not None
            rearranged = view.ad_agent.reverse(
                ExecutionCall(view, (whole,), step.params, whole.device), value, 0
            )
            assert rearranged is not None
            value = rearranged.reshape(whole.shape)
    return value


def assign(target: Tensor, value: object) -> None:
    """Overwrite `target` with `value`, broadcast and converted to fit."""
    check_not_a_parameter(target)
    if value is not target and not _is_same_view(value, target):
        calls.run(traced_write, None, (target, value))


def _is_same_view(value: object, target: Tensor) -> bool:
    """Whether `value` is what `target` already holds, as in the write that ends `x[1:] += 1`."""
    if not isinstance(value, Tensor) or value._storage is not target._storage or target._storage is None:
        return False
    is_untracked = not (value.requires_grad or target.requires_grad)
    return (
        is_untracked
        and value._spec is target._spec
        and value._steps == target._steps
        and not target._spec.overlaps
    )


def commit(target: Tensor, value: Tensor) -> None:
    """Write, and bring the tape up to date: later uses of the memory depend on `value`."""
    check_writable(target)
    check_has_no_stand_in(target._storage)
    mode = current_mode()
    value = fitted(value, target.shape, target)
    base = target if target._base is None else target._base
    edge = base._edge
    if mode.grad and (value.requires_grad or not base.is_leaf):
        check_not_a_parameter(target)
        edge = tape.edge_of(put_back(base, steps_between(base._steps, target._steps), value))
    if mode.trace is not None:
        trace.active_trace().write(target, value)
    else:
        with no_grad():
            calls.run(traced_write, None, (target, value))
    base._edge = edge


def fitted(value: Operand, shape: Shape, target: Tensor) -> Tensor:
    """`value` in this shape, and in the dtype of `target`."""
    source = as_operand(value)
    if source.is_number or source.dtype != target.dtype:
        source = source.astype(target.dtype, device=target.device)
    if source.shape == shape:
        return source
    surplus = source.ndim - len(shape)
    if surplus > 0 and set(source.shape[:surplus]) == {1}:
        source = source.reshape(source.shape[surplus:])
    try:
        return source.broadcast_to(shape)
    except ShapeError:
        raise ShapeError(
            f"values of shape {as_operand(value).shape} cannot be written to shape {shape}"
        ) from None


def check_writable(target: Tensor) -> None:
    if target.is_number:
        raise WriteError("a Python number cannot be written; pass a tensor")
    if isinstance(target._storage, CopiedView):
        raise WriteError(
            "this is a copy in place of a view, so a write would not reach the tensor that it came from; "
            "write to a .clone() of it, or view a .contiguous() tensor"
        )
    root = target._spec if target._storage is None else target._storage.spec
    if root.overlaps or (target._steps is not None and target._steps.read_only):
        raise WriteError(
            f"cannot write to a broadcast view of shape {target.shape}, whose positions share elements; "
            "write to a .clone() of it"
        )
    if isinstance(target._array, np.ndarray) and not target._array.flags.writeable:
        raise WriteError("this tensor shares a read-only array; write to a .clone() of it")


def check_not_a_parameter(target: Tensor) -> None:
    if target.is_virtual:
        target.materialize()
    base = target if target._base is None else target._base
    if base._edge is not None and base.is_leaf and current_mode().grad:
        raise AutogradError(
            "cannot write to a tensor that collects gradients while they are recorded; "
            "write inside `with nk.no_grad():`, or to a .clone()"
        )


def check_result_fits(name: str, result: Tensor, out: Tensor) -> None:
    if result.shape != out.shape and not result.is_number:
        raise ShapeError(f"{name}: a result of shape {result.shape} cannot be written to shape {out.shape}")
    if not can_write(result.dtype, out.dtype):
        raise DTypeError(f"{name}: a {result.dtype} result cannot be written to {out.dtype}; use astype")


def ready_for(operands: Sequence[Any], written: Sequence[int]) -> Sequence[Any]:
    """Check and announce writes to the operands at these positions. Others that overlap them come back as copies."""
    owners, may_overlap = set(), False
    for operand in operands:
        if isinstance(operand, Tensor):
            storage = operand._storage
            may_overlap = (
                may_overlap or (storage or operand) in owners or bool(storage and storage.is_borrowed)
            )
            owners.add(storage or operand)
    for position in written:
        target = operands[position]
        is_plain = isinstance(target, Tensor) and target._spec.is_writable
        if not is_plain or (target._storage and not _is_plainly_writable(target, target._storage)):
            check_writable(as_operand(target))
    if may_overlap:
        operands = separated(operands, written)
    announce(*map(operands.__getitem__, written))
    return operands


def share_memory(operands: Sequence[object]) -> bool:
    """Whether any two of the tensors among `operands` may share memory."""
    tensors = [each for each in operands if isinstance(each, Tensor) and not each.is_number]
    owners = map(Tensor._shared_storage if current_mode().trace else _owner, tensors)
    return len({*owners}) < len(tensors)


def is_borrowed_from(tensors: Sequence[Tensor], targets: Sequence[Tensor]) -> bool:
    """Whether one of `tensors` shares a target's memory without being its view, which a trace cannot see."""
    if not any(each._storage and each._storage.is_borrowed for each in tensors):
        return False
    storages = {_owner(target): target._storage for target in targets}
    return any(storages.get(_owner(each), each._storage) is not each._storage for each in tensors)


def separated(operands: Sequence[Any], written: Iterable[int]) -> Sequence[Any]:
    """`operands`, with a copy in place of each that shares memory with a written one."""
    if len(operands) == 1:
        return operands
    positions = set(written)
    owners = {_owner(operands[position]) for position in positions}
    if len(owners) < len(positions):
        raise WriteError("two tensors that one call writes share memory; write them in separate calls")
    shared = [k for k, each in enumerate(operands) if k not in positions and _owner(each) in owners]
    return [each.clone() if k in shared else each for k, each in enumerate(operands)] if shared else operands


def announce(*targets: Tensor) -> None:
    """Before a write: let snapshots take their copies, and raise the version that backward checks."""
    for target in targets:
        storage = target._storage
        if storage is not None:
            if storage.dependents:
                for dependent in storage.living_dependents():
                    dependent.before_write()
                storage.dependents = None
            storage.version += 1


def announce_if_alone(target: Tensor, others: Sequence[Operand]) -> bool:
    """`announce`, if the write needs no further checks and no other operand may share the target's memory."""
    storage = target._storage
    for other in others:
        if isinstance(other, Tensor) and (
            other is target or (other._storage and (other._storage is storage or other._storage.is_borrowed))
        ):
            return False
    if storage is None:
        return not target.is_virtual
    if target.is_virtual or not _is_plainly_writable(target, storage):
        return False
    if storage.dependents:
        announce(target)
    else:
        storage.version += 1
    return True


def _is_plainly_writable(target: Tensor, storage: Storage) -> bool:
    steps = target._steps
    return not (storage.is_borrowed or (steps is not None and (steps.read_only or storage.spec.overlaps)))


def copy_keeping_history(tensor: Tensor, edge: Edge | None) -> Tensor:
    with no_grad():
        return tensor.clone()._alias(edge)


class Snapshot(Dependent):
    """A tensor's present value. It is copied only if someone is about to overwrite it."""

    def __init__(self, tensor: Tensor) -> None:
        self.edge = tensor._edge if tensor._base is None else tape.edge_of(tensor)
        storage = tensor._storage or tensor._shared_storage()
        if storage.is_borrowed or current_mode().trace is not None:
            self.tensor = tensor.clone()
        else:
            self.tensor = tensor._alias(self.edge)
            storage.add_dependent(self)

    def before_write(self) -> None:
        self.tensor = copy_keeping_history(self.tensor, self.edge)


def _owner(operand: object) -> Hashable:
    if isinstance(operand, Tensor) and operand._spec.device is not None:
        return device_of(operand._spec).owner(operand._array)
    return None


def traced_write(_: None, target: Tensor, value: Tensor) -> tuple[()]:
    commit(target, value)
    return ()
