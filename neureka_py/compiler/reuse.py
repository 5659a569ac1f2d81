"""Writing a kernel's results over arguments that nothing reads afterwards, which saves memory and cache."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from neureka_py.ir.kernel import Action, Array, Kernel, Launcher, Store
from neureka_py.runtime.device import Device


def compile_in_place(device: Device, kernel: Kernel, spare: Sequence[int]) -> Launcher:
    """Compile `kernel`, whose arguments at the `spare` positions may be overwritten."""
    count, homes = len(kernel.arguments), _homes(kernel, spare)
    if not homes or kernel.size < device.min_reused_size:
        return device.compile(kernel)
    fresh = [position for position in range(count, len(kernel.buffers)) if position not in homes]
    moved = {**{old: new for new, old in enumerate(fresh, count)}, **homes}
    stores = (
        Store(value, access._replace(buffer=moved.get(access.buffer, access.buffer)))
        for value, access in kernel.stores
    )
    run, source = device.compile(
        replace(kernel, results=tuple(kernel.buffers[k] for k in fresh), stores=tuple(stores))
    )
    views = [
        (
            moved[position],
            device.view(kernel.arguments[homes[position]], spec, 0) if position in homes else None,
        )
        for position, spec in enumerate(kernel.results, count)
    ]

    def run_in_place(*arguments: Array) -> list[Array]:
        buffers = (*arguments, *run(*arguments))
        return [view(buffers[position]) if view else buffers[position] for position, view in views]

    return Launcher(run_in_place, source)


def _homes(kernel: Kernel, spare: Sequence[int]) -> dict[int, int]:
    """For each result that has one, an argument which is read only where that result is written."""
    homes: dict[int, int] = {}
    loads = [each.detail for each in kernel.instructions if each.action is Action.LOAD]
    for _, access in kernel.stores:
        result = kernel.buffers[access.buffer]
        if access.buffer < len(kernel.arguments) or result.size != kernel.size:
            continue
        for position in set(spare) - set(homes.values()):
            argument = kernel.arguments[position]
            is_in_step = all(load[1:] == access[1:] for load in loads if load.buffer == position)
            if (argument.dtype, argument.size) == (result.dtype, result.size) and is_in_step:
                homes[access.buffer] = position
                break
    return homes
