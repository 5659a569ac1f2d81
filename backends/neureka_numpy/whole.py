"""A kernel as one pass of numpy calls over whole arrays. On small arrays, the number of calls sets the time."""

from __future__ import annotations

from collections.abc import Callable
from itertools import zip_longest

import numpy as np

from neureka_numpy import memory, workers
from neureka_numpy.body import KernelBody, NumpyCall, axes_of, shape_along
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


class WholeArrayKernel:
    """Writes the kernel as a Python function. It names buffer k `b{k}`, and the rest as `KernelBody` does."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._writer = kernel, FunctionWriter()
        self._body = KernelBody(kernel, self._writer, kernel.shape)
        self._specs = {
            f"s{k}": spec_of(shape_along(kernel.shape, axes), dtype, None)
            for k, (dtype, axes) in enumerate(self._body.scratch)
        }
        self._buffers: dict[str, str] = {}
        """The loads and stores that take a buffer as it is."""
        self._unallocated = set(self._specs)
        """Arrays that are allocated at their first write, since a ufunc allocates its own result faster."""

    def launcher(self) -> Launcher:
        kernel, writer, body = self._kernel, self._writer, self._body
        for number, access in enumerate(body.loads):
            self._name_load(f"x{number}", access)
        for number, store in enumerate(kernel.stores):
            self._name_store(f"y{number}", store.access)
        for number, (position, dtype) in enumerate(body.numbers):
            self._assign(f"n{number}", convert_number, f"b{position}", writer.name_of(dtype))
        if kernel.reduced:
            writer.add(f"extents = {writer.name_of(kernel.shape)}")
        self._assign("quiet", workers.quietly)
        for call in body.calls:
            self._write(call)
        buffers, count = [f"b{k}" for k in range(len(kernel.buffers))], len(kernel.arguments)
        return Launcher(writer.finish(buffers[:count], buffers[count:]), body.source)

    def _name_load(self, name: str, access: Access) -> None:
        source, spec = self._kernel.buffers[access.buffer], _spec_of(self._kernel, access)
        users = (call.function for call in self._body.calls if name in call.arguments)
        if not self._kernel.reduced or all(isinstance(each, np.ufunc) for each in users):
            spec = _without_leading_ones(spec, source)
        self._specs[name] = spec
        if spec is source and not access.offset:
            self._buffers[name] = f"b{access.buffer}"
        else:
            self._assign(name, memory.viewer(source, spec, access.offset), f"b{access.buffer}")

    def _name_store(self, name: str, access: Access) -> None:
        kernel, buffer = self._kernel, f"b{access.buffer}"
        view, is_result = viewer(kernel, access), access.buffer >= len(kernel.arguments)
        self._specs[name] = _spec_of(kernel, access)
        if view is None:
            self._buffers[name] = buffer
            if is_result:
                self._unallocated.add(name)
            return
        if is_result:
            self._assign(buffer, memory.allocator(kernel.buffers[access.buffer]))
        self._assign(name, view, buffer)

    def _write(self, call: NumpyCall) -> None:
        *operands, out = (self._buffers.get(name, name) for name in (*call.arguments, call.target))
        given = ", ".join([self._writer.name_of(call.function), *operands])
        if call.target in self._unallocated:
            self._unallocated.remove(call.target)
            wanted, arrays = self._specs[call.target], filter(None, map(self._specs.get, call.arguments))
            if call.keeps_dtype and _is_made_by_ufunc(wanted, [*arrays]):
                self._writer.add(f"{out} = quiet.run({given})")
                return
            self._assign(out, memory.allocator(wanted))
        self._writer.add(f"quiet.run({given}, out={out})")

    def _assign(self, name: str, function: Callable[..., object], *arguments: str) -> None:
        self._writer.add(f"{name} = {self._writer.call(function, arguments)}")


def viewer(kernel: Kernel, access: Access) -> Callable[[HostArray], HostArray] | None:
    """How to get the array for an access from its buffer, unless the buffer will do as it is."""
    source, spec = kernel.buffers[access.buffer], _spec_of(kernel, access)
    return None if spec is source and not access.offset else memory.viewer(source, spec, access.offset)


def _spec_of(kernel: Kernel, access: Access) -> Spec:
    source = kernel.buffers[access.buffer]
    return spec_of(shape_along(kernel.shape, axes_of(access)), source.dtype, source.device, access.strides)


def _without_leading_ones(spec: Spec, source: Spec) -> Spec:
    """Broadcasting adds these axes back, and numpy is fastest when a single value has no axes at all."""
    surplus = len(spec.shape) - (0 if spec.size == 1 and spec is not source else len(source.shape))
    if surplus <= 0 or set(spec.shape[:surplus]) != {1}:
        return spec
    return spec_of(spec.shape[surplus:], spec.dtype, spec.device, spec.strides[surplus:])


def _is_made_by_ufunc(wanted: Spec, operands: list[Spec]) -> bool:
    shape = tuple(map(max, zip_longest(*(each.shape[::-1] for each in operands), fillvalue=1)))[::-1]
    is_in_order = wanted.is_contiguous and all(each.is_contiguous for each in operands)
    return is_in_order and shape == wanted.shape != () and not memory.is_pooled(wanted)
