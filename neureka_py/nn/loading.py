"""Checking a state_dict against a module's tensors, and copying it into them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from neureka_py.base.dtypes import can_write
from neureka_py.base.errors import ArgumentError, NeurekaError, StateDictError
from neureka_py.core.engine import conversion, writes
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


def load(
    state_dict: Mapping[str, object],
    tensors: Mapping[str, Tensor],
    setters: Mapping[str, Callable[[object], object]],
    strict: bool,
    owner: str,
) -> IncompatibleKeys:
    """Copy each entry into the tensor of the same name, or pass it to the setter of that name."""
    if not isinstance(state_dict, Mapping):
        raise ArgumentError(f"load_state_dict takes a dict, not a {type(state_dict).__name__}; see nk.load")
    given = {name: tensor for name, tensor in tensors.items() if name in state_dict}
    missing = _missing(tensors, given) + [name for name in setters if name not in state_dict]
    unexpected = [name for name in state_dict if name not in tensors and name not in setters]
    faults = [
        f"{kind}: {', '.join(map(repr, names))}"
        for kind, names in (("missing", missing), ("unexpected", unexpected))
        if names and strict
    ]
    values: dict[Tensor, tuple[str, Tensor]] = {}
    for name, target in given.items():
        try:
            value = _fitted(state_dict[name], target)
            first_name, first = values.setdefault(target, (name, value))
            if first is not value and not ((first == value) | (first.isnan() & value.isnan())).all():
                raise StateDictError(f"it differs from '{first_name}', which is the same tensor here")
        except NeurekaError as error:
            faults.append(f"'{name}': {error}")
    if faults:
        raise StateDictError("\n  ".join([f"the state_dict does not fit {owner}:", *faults]))
    with no_grad():
        for target, (_, value) in values.items():
            target.assign(value)
    for name, setter in setters.items():
        if name in state_dict:
            setter(state_dict[name])
    return IncompatibleKeys(missing, unexpected)


def _missing(tensors: Mapping[str, Tensor], given: Mapping[str, Tensor]) -> list[str]:
    """The names of the tensors that get no value, either directly or through memory shared with a `given` one."""
    written = set(given.values())
    filled = {each._storage for each in written if each._storage and each._storage.spec.size == each.size}
    missing = (name for name, each in tensors.items() if each not in written and each._storage not in filled)
    # Older published weights lack BatchNorm's counter, and PyTorch loads them without it.
    return [name for name in missing if name.rpartition(".")[2] != "num_batches_tracked"]


def _fitted(value: object, target: Tensor) -> Tensor:
    """`value` in the target's dtype and on its device. It is a copy, since loading may overwrite the original."""
    writes.check_writable(target)
    if not isinstance(value, Tensor | np.generic) and not hasattr(value, "__array__"):
        raise StateDictError(f"it is a {type(value).__name__}, not a tensor or an array")
    source = value if isinstance(value, Tensor) else np.asarray(value)
    if source.shape != target.shape:
        raise StateDictError(f"its shape is {tuple(source.shape)}, but the module's is {target.shape}")
    if not can_write(source.dtype, target.dtype):
        raise StateDictError(f"it is {source.dtype}, but the module's is {target.dtype}")
    return conversion.tensor(source, target.dtype, target.device)
