"""A user's own OpenCL kernel, to call on tensors or to serve as an operation's implementation."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import pyopencl as cl

import neureka_py as nk
from neureka_opencl.algorithms.declaring import Run, device_of
from neureka_opencl.codegen.c_types import stored_type
from neureka_opencl.runtime.arguments import Memory
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py import ArgumentError, DeviceError, DTypeError, ExecutionCall, Tensor
from neureka_py.backend import (
    NUMERIC,
    DType,
    HostArray,
    Prepared,
    announce,
    as_shape,
    check_writable,
    common_device,
    convert_number,
    is_float,
    is_tracing,
    kind_of,
    real_part,
    unwrap,
    wrap,
)

Size = int | Sequence[int]

_ELEMENTS = {stored_type(dtype): dtype for dtype in NUMERIC.values() if kind_of(dtype) in "iuf"}
# The types that a parameter may have, as the driver names them, each with its dtype and its number of lanes.
_TYPES = {name: (dtype, 1) for name, dtype in _ELEMENTS.items()} | {
    f"{name}{lanes if lanes > 1 else ''}*": (dtype, lanes)
    for name, dtype in _ELEMENTS.items()
    for lanes in (1, 2, 3, 4, 8, 16)
}
_INFO, _SPACE = cl.kernel_arg_info, cl.kernel_arg_address_qualifier


class Local(NamedTuple):
    """The argument for a `local` pointer: room for `count` elements in each work-group."""

    count: int  # type: ignore[assignment]


KernelArgument = Tensor | Local | float | np.integer | np.floating
_Value = Tensor | cl.LocalMemory | np.generic | HostArray


class _KernelParameter(NamedTuple):
    """What the driver says of one of a kernel's parameters."""

    name: str
    declared: str
    dtype: DType
    lanes: int
    takes: type
    is_written: bool

    @classmethod
    def of(cls, kernel: cl.Kernel, position: int) -> _KernelParameter:
        name, declared = (str(kernel.get_arg_info(position, each)) for each in (_INFO.NAME, _INFO.TYPE_NAME))
        space, qualifiers = (
            cast(int, kernel.get_arg_info(position, each))
            for each in (_INFO.ADDRESS_QUALIFIER, _INFO.TYPE_QUALIFIER)
        )
        # Drivers differ in whether they write "uint*" or "unsigned int *".
        found = _TYPES.get(declared.replace("unsigned ", "u").replace(" ", ""))
        if found is None:
            raise DTypeError(
                f"{kernel.function_name}: parameter '{name}' is a {declared}; "
                "declare it as a built-in number type, or as a pointer to such numbers or vectors"
            )
        takes = Local if space == _SPACE.LOCAL else numbers.Real if space == _SPACE.PRIVATE else Tensor
        is_written = space == _SPACE.GLOBAL and not qualifiers & cl.kernel_arg_type_qualifier.CONST
        return cls(name, declared, *found, takes, is_written)

    def holds(self, dtype: DType) -> bool:
        """A bool is a uchar, and a complex number is a pair of floats."""
        return self.dtype == (nk.uint8 if dtype == nk.bool else real_part(dtype))


def _takes_every_call(call: ExecutionCall) -> float:
    """Every call, ahead of the built-in algorithms."""
    return 1.0


class UserKernel:
    """OpenCL C source, built for a device when it first runs there.

    `name` picks one of several kernels. A pointer that is not `const` counts as written. Nothing checks
    the positions that the kernel itself reads and writes.
    """

    def __init__(self, source: str, name: str | None = None) -> None:
        if not isinstance(source, str):
            raise ArgumentError(f"a kernel's source is a string, not {type(source).__name__}")
        self.source, self._name = source, name
        self._built: dict[DeviceRuntime, tuple[cl.Kernel, list[_KernelParameter]]] = {}

    def __call__(
        self, *arguments: KernelArgument, size: Size | None = None, group: Size | None = None
    ) -> None:
        """Launch `size` work-items, by default one for each element of the first written tensor."""
        if is_tracing():
            raise nk.TraceError("a kernel cannot be called in a traced function; register its .algorithm()")
        device = common_device([each.spec for each in arguments if isinstance(each, Tensor)])
        if not isinstance(device, DeviceRuntime):
            found = "it got no tensor" if device is None else f"these lie on {device}"
            raise DeviceError(f"a kernel needs tensors on an OpenCL device, and {found}; use .to('opencl')")
        kernel, parameters = self._on(device)
        values = _checked(kernel.function_name, parameters, arguments, device)
        written = [
            x for x, each in zip(values, parameters, strict=True) if each.is_written and isinstance(x, Tensor)
        ]
        if size is None and not written:
            raise ArgumentError(f"{kernel.function_name} writes no tensor, so it needs size=")
        work = as_shape(written[0].size if size is None else size)
        if 0 not in work:
            _launch(device, kernel, values, written, work, None if group is None else as_shape(group))

    def algorithm(
        self,
        *,
        size: Callable[[ExecutionCall], Size] | None = None,
        group: Size | None = None,
        arguments: Callable[[ExecutionCall], Sequence[KernelArgument]] = lambda call: (),
        suitability: Callable[[ExecutionCall], float | str] = _takes_every_call,
        name: str | None = None,
        **options: Any,
    ) -> nk.Algorithm:
        """An Algorithm that launches the kernel on contiguous inputs, the result, and `arguments(call)`.

        Without `size` it is elementwise, and gets inputs in the shape of the result. It declines dtypes
        that the kernel does not take. `options` are those of `nk.Algorithm`.
        """

        def matches_parameters(call: ExecutionCall) -> float | str:
            """Calls whose dtypes match the kernel's parameters, and that its own checker accepts."""
            kernel, parameters = self._on(device_of(call))
            if any(each.is_written for each in parameters[: len(call.inputs)]):
                raise ArgumentError(
                    f"{kernel.function_name} needs {len(call.inputs)} const pointers before the result"
                )
            for parameter, x in zip(parameters, (*call.inputs, call.output), strict=False):
                if not parameter.holds(call.output.dtype if x.is_number else x.dtype):
                    return f"its parameter '{parameter.name}' is a {parameter.declared}, and gets {x.spec}"
            return suitability(call)

        def prepare(call: ExecutionCall) -> Run:
            device = device_of(call)
            specs, output, further = [x.spec for x in call.inputs], call.output.spec, arguments(call)
            work = output.size if size is None else size(call)

            def ready(x: Tensor) -> Tensor:
                x = x.astype(output.dtype, device=device) if x.is_number else x
                return (x.broadcast_to(output.shape) if size is None else x).contiguous()

            def run(*arrays: Memory) -> Memory:
                result: Memory = device.allocate(output)
                inputs = map(wrap, arrays, specs)
                self(*map(ready, inputs), wrap(result, output), *further, size=work, group=group)
                return result

            return run

        return nk.Algorithm(
            name or self._name or "user kernel",
            suitability=matches_parameters,
            implementations={"opencl": Prepared(prepare)},
            **options,
        )

    def _on(self, device: DeviceRuntime) -> tuple[cl.Kernel, list[_KernelParameter]]:
        with device.lock:
            if device not in self._built:
                kernel = _build(device, self.source, self._name)
                self._built[device] = kernel, [_KernelParameter.of(kernel, k) for k in range(kernel.num_args)]
            return self._built[device]


def _build(device: DeviceRuntime, source: str, name: str | None) -> cl.Kernel:
    try:
        with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
            program = cl.Program(device.context, source).build(["-cl-kernel-arg-info"], cache_dir=False)  # type: ignore[arg-type]
    except cl.Error as error:
        raise DeviceError(f"{device} ({device.name}) cannot build this kernel:\n{error}") from None
    kernels: dict[str, cl.Kernel] = {kernel.function_name: kernel for kernel in program.all_kernels()}
    if name not in kernels and (name is not None or len(kernels) != 1):
        raise ArgumentError(f"the source has the kernels {sorted(kernels)}; name one of them, not {name!r}")
    return kernels[name or next(iter(kernels))]


def _checked(
    name: str,
    parameters: Sequence[_KernelParameter],
    arguments: Sequence[KernelArgument],
    device: DeviceRuntime,
) -> list[_Value]:
    """The arguments, checked against the parameters. All but tensors are converted to what pyopencl takes."""
    if len(arguments) != len(parameters):
        declared = ", ".join(f"{each.declared} {each.name}" for each in parameters)
        raise ArgumentError(f"{name}({declared}) takes {len(parameters)} arguments, not {len(arguments)}")
    values = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        try:
            values.append(_value(parameter, argument))
        except nk.NeurekaError as error:
            raise type(error)(
                f"{name}, parameter '{parameter.name}' ({parameter.declared}): {error}"
            ) from None
    if sum(each.size for each in values if isinstance(each, cl.LocalMemory)) > device.local_bytes:
        raise nk.DeviceMemoryError(f"{name}: {device} has only {device.local_bytes:,} bytes of local memory")
    return values


def _value(parameter: _KernelParameter, argument: KernelArgument) -> _Value:
    is_integer = parameter.takes is numbers.Real and not is_float(parameter.dtype)
    wanted = numbers.Integral if is_integer else parameter.takes
    if not isinstance(argument, wanted):
        raise ArgumentError(f"expected a value of type {wanted.__name__}, not {type(argument).__name__}")
    if isinstance(argument, Local):
        if as_shape(argument.count) == (0,):
            raise ArgumentError("local memory cannot be empty")
        lanes = 4 if parameter.lanes == 3 else parameter.lanes
        return cl.LocalMemory(argument.count * lanes * parameter.dtype.itemsize)
    if not isinstance(argument, Tensor):
        return convert_number(int(argument) if is_integer else argument, parameter.dtype)[()]  # type: ignore[arg-type]
    if not parameter.holds(argument.dtype):
        raise DTypeError(f"it takes {parameter.dtype}, not {argument.dtype}; convert with astype")
    if not argument.materialize().is_contiguous():
        raise ArgumentError(f"strides {argument.stride()} are not contiguous; pass its .contiguous()")
    if parameter.is_written:
        check_writable(argument)
        if argument.requires_grad and nk.is_grad_enabled():
            raise nk.AutogradError(
                "a kernel cannot write to a tensor whose gradient is being recorded; "
                "make the pointer const if it only reads, or call it inside `with nk.no_grad():`"
            )
    return argument


def _launch(
    device: DeviceRuntime,
    kernel: cl.Kernel,
    values: Sequence[_Value],
    written: Sequence[Tensor],
    work: tuple[int, ...],
    group: tuple[int, ...] | None,
) -> None:
    if not 0 < len(work) <= 3 or (
        group and (len(group) != len(work) or 0 in group or np.any(np.mod(work, group)))
    ):
        raise ArgumentError(
            f"{kernel.function_name}: size {work} needs one to three axes, each a multiple of group {group}"
        )
    for tensor in written:
        announce(tensor)
    with nk.no_grad():
        # A kernel's pointer is the start of a buffer, so a view that starts further on goes through a copy.
        copies = {id(each): each.clone() for each in values if isinstance(each, Tensor) and unwrap(each)[1]}
        try:
            with device.lock:
                for position, each in enumerate(values):
                    kernel.set_arg(
                        position,
                        unwrap(copies.get(id(each), each))[0] if isinstance(each, Tensor) else each,  # type: ignore[arg-type]
                    )
                device.launch(kernel, work, group)
                device.flush()
        except cl.Error as error:
            raise DeviceError(
                f"{device} cannot launch {kernel.function_name} on {work}, {group}: {error}"
            ) from None
        for tensor in written:
            tensor.assign(copies.get(id(tensor), tensor))
