"""A kernel as one pass of numpy calls over whole arrays. On small ones, each call saved counts."""

from __future__ import annotations

from collections.abc import Callable
from itertools import zip_longest

import numpy as np

from neureka_numpy import memory, workers
from neureka_numpy.body import Body, axes_of, shape_along
from neureka_py.backend import (
    Access,
    FunctionWriter,
    HostArray,
    Kernel,
    Launcher,
    Spec,
    convert_number,
    spec_of,
)


def compile_whole(kernel: Kernel) -> Launcher:
    writer = FunctionWriter()
    body = Body(kernel, writer, kernel.shape)
    buffers = [f"b{position}" for position in range(len(kernel.buffers))]
    arguments, results = buffers[: len(kernel.arguments)], buffers[len(kernel.arguments) :]
    names: dict[str, str] = {}
    """The body's names that stand for a buffer as it is."""
    specs = {
        f"s{k}": spec_of(shape_along(kernel.shape, axes), dtype, None)
        for k, (dtype, axes) in enumerate(body.scratch)
    }
    unmade = set(specs)
    """What is allocated only when it is first written, since a ufunc does that sooner by itself."""

    reduced = {
        name for call in body.calls if not isinstance(call.function, np.ufunc) for name in call.arguments
    }
    for number, access in enumerate(body.loads):
        name, source = f"x{number}", kernel.buffers[access.buffer]
        spec = specs[name] = _spec_of(kernel, access)
        if not kernel.reduced or name not in reduced:
            spec = specs[name] = _without_leading_ones(spec, source)
        if spec is source and not access.offset:
            names[name] = buffers[access.buffer]
        else:
            writer.add(
                f"{name} = {writer.call(memory.viewer(source, spec, access.offset), [buffers[access.buffer]])}"
            )
    for number, (_, access) in enumerate(kernel.stores):
        name, buffer, view = f"y{number}", buffers[access.buffer], viewer(kernel, access)
        specs[name] = _spec_of(kernel, access)
        if view is None:
            names[name] = buffer
            unmade.update([name] if buffer in results else [])
            continue
        if buffer in results:
            writer.add(f"{buffer} = {writer.call(memory.allocator(kernel.buffers[access.buffer]), [])}")
        writer.add(f"{name} = {writer.call(view, [buffer])}")
    for number, (position, dtype) in enumerate(body.numbers):
        writer.add(f"n{number} = {writer.call(convert_number, [buffers[position], writer.name_of(dtype)])}")
    if kernel.reduced:
        writer.add(f"extents = {writer.name_of(kernel.shape)}")

    writer.add(f"quiet = {writer.call(workers.quietly, [])}")
    for function, operands, target, keeps_dtype in body.calls:
        given, out = (
            [writer.name_of(function), *(names.get(each, each) for each in operands)],
            names.get(target, target),
        )
        if target in unmade:
            unmade.remove(target)
            if keeps_dtype and _is_made_by_ufunc(
                specs[target], [specs[each] for each in operands if each in specs]
            ):
                writer.add(f"{out} = quiet.run({', '.join(given)})")
                continue
            writer.add(f"{out} = {writer.call(memory.allocator(specs[target]), [])}")
        writer.add(f"quiet.run({', '.join(given)}, out={out})")
    return Launcher(writer.finish(arguments, results), body.source)


def viewer(kernel: Kernel, access: Access) -> Callable[[HostArray], HostArray] | None:
    """How to get the array for an access from its buffer, unless the buffer will do as it is."""
    source, spec = kernel.buffers[access.buffer], _spec_of(kernel, access)
    return None if spec is source and not access.offset else memory.viewer(source, spec, access.offset)


def _spec_of(kernel: Kernel, access: Access) -> Spec:
    source = kernel.buffers[access.buffer]
    return spec_of(shape_along(kernel.shape, axes_of(access)), source.dtype, source.device, access.strides)


def _without_leading_ones(spec: Spec, source: Spec) -> Spec:
    """numpy adds such axes by itself, and is quickest where one value has no axes at all."""
    surplus = len(spec.shape) - (0 if spec.size == 1 and spec is not source else len(source.shape))
    if surplus <= 0 or set(spec.shape[:surplus]) != {1}:
        return spec
    return spec_of(spec.shape[surplus:], spec.dtype, spec.device, spec.strides[surplus:])


def _is_made_by_ufunc(wanted: Spec, operands: list[Spec]) -> bool:
    shape = tuple(map(max, zip_longest(*(each.shape[::-1] for each in operands), fillvalue=1)))[::-1]
    is_in_order = wanted.is_contiguous and all(each.is_contiguous for each in operands)
    return is_in_order and shape == wanted.shape != () and not memory.is_pooled(wanted)
