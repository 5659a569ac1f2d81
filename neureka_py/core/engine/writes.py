"""Views and in-place writes, and what they mean for gradients and for traced code."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any
from weakref import ref

import numpy as np

from neureka_py.base.errors import AutogradError, DTypeError, ShapeError, WriteError
from neureka_py.base.spec import Shape
from neureka_py.core.engine import calls, tape
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.mode import current_mode, no_grad
from neureka_py.core.tensors.copied_views import CopiedView, check_has_no_stand_in
from neureka_py.core.tensors.storage import ViewStep, steps_between
from neureka_py.core.tensors.tensor import Tensor


def link_view(view: Tensor, source: Tensor, steps: Sequence[ViewStep], follows_gradients: bool) -> None:
    """Note that `steps`, which start from no earlier step, lead from `source` to `view`."""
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


def assign(target: Tensor, value: Any) -> None:
    """Overwrite `target` with `value`, broadcast and converted to fit."""
    check_not_a_parameter(target)
    if value is not target and not _is_same_view(value, target):
        calls.run(traced_write, None, (target, value))


def _is_same_view(value: Any, target: Tensor) -> bool:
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
        mode.trace.write(target, value)
    else:
        with no_grad():
            calls.run(traced_write, None, (target, value))
    base._edge = edge


def fitted(value: Any, shape: Shape, target: Tensor) -> Tensor:
    """`value` in this shape, and in the dtype of `target`."""
    source = calls.as_operand(value)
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
        raise ShapeError(f"values of shape {value.shape} cannot be written to shape {shape}") from None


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
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise DTypeError(f"{name}: a {result.dtype} result cannot be written to {out.dtype}; use astype")


def ready_for(operands: Sequence[Any], written: Sequence[int]) -> Sequence[Any]:
    """Check and announce writes to the operands at these positions, and return the operands, `separated`."""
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
        is_plain = isinstance(target, Tensor) and target._spec.is_writable and not may_overlap
        if not is_plain or (target._steps and (target._steps.read_only or target._storage.spec.overlaps)):
            check_writable(calls.as_operand(target))
    if may_overlap:
        operands = separated(operands, written)
    announce(*map(operands.__getitem__, written))
    return operands


def share_memory(operands: Sequence[Any]) -> bool:
    """Whether any two of the tensors among `operands` may."""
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
    """Tell all that rely on the present values of `targets` that they are about to change."""
    for target in targets:
        storage = target._storage
        if storage is not None:
            if storage.snapshots:
                check_has_no_stand_in(storage)
                for snapshot in filter(None, [each() for each in list(storage.snapshots)]):
                    snapshot.tensor = snapshot.tensor._copy_keeping_history(snapshot.edge)
                storage.snapshots = None
            storage.version += 1


class Snapshot:
    """A tensor's present value. It is copied only if someone is about to overwrite it."""

    def __init__(self, tensor: Tensor) -> None:
        self.edge = tensor._edge if tensor._base is None else tape.edge_of(tensor)
        storage = tensor._storage or tensor._shared_storage()
        if storage.is_borrowed or current_mode().trace is not None:
            self.tensor = tensor.clone()
            return
        self.tensor = tensor._alias(self.edge)
        if storage.snapshots is None:
            storage.snapshots = set()
        # Unlike a WeakSet, this runs no Python code to add or to forget one.
        storage.snapshots.add(ref(self, storage.snapshots.discard))


def _owner(operand: Any) -> Any:
    if isinstance(operand, Tensor) and operand._spec.device is not None:
        return operand._spec.device.owner(operand._array)
    return None


def traced_write(_: None, target: Tensor, value: Tensor) -> tuple[()]:
    commit(target, value)
    return ()
