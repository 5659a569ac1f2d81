"""Weak floats, which keep a float64 program out of float32 and a float32 program out of float64.

A float result that no float tensor went into, such as `mask * 0.1`, has no precision of its own. It is computed
in the device's widest float and marked weak, and like a Python number it takes the dtype of the next float
tensor that it meets. This happens around each operation, so rules and algorithms never see a weak operand.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from neureka_py.base import dtypes, trees
from neureka_py.base.dtypes import DType, is_complex
from neureka_py.core.registry.implementations import Results
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.runtime import discovery


def common_dtype(*operands: Tensor) -> DType:
    """The dtype that the operands promote to."""
    specs = [each._spec for each in operands]
    tensors = [each.dtype for each in specs if each.device is not None and not each.is_weak]
    others = [each.dtype for each in specs if each.device is None or each.is_weak]
    dtype = dtypes.promote(tensors, others)
    is_open = dtypes.is_inexact(dtype) and not any(map(dtypes.is_inexact, tensors))
    return widest(dtype) if is_open else dtype


def floating(dtype: DType) -> DType:
    """`dtype` if it holds fractions, else the widest float."""
    return dtype if dtypes.is_inexact(dtype) or dtype.hasobject else widest(dtypes.float64)


def widest(dtype: DType, device: discovery.DeviceLike = None) -> DType:
    """The dtype of weak values of this kind, real or complex, on a device."""
    single = dtypes.complex64 if is_complex(dtype) else dtypes.float32
    double = dtypes.promote([single, dtypes.float64])
    return single if discovery.device(device).refusal(double) else double


def as_device_tensor(tensor: Tensor) -> Tensor:
    """A Python number as a tensor, which is weak if it is a float. Other tensors are left alone."""
    if not tensor.is_number:
        return tensor
    return tensor.astype(common_dtype(tensor))._weakened()


def promoted(call: Callable[[Sequence[Tensor]], Results], operands: Sequence[Tensor]) -> Results:
    """`call` on operands among which none is weak. Its float results are weak, unless an operand had a precision."""
    strong = [each.dtype for each in operands if has_precision(each)]
    if not any(each._spec.is_weak for each in operands):
        return call(operands) if strong else _weakened(call(operands))
    settled = [_settled(each, strong) if each.is_weak else each for each in operands]
    result = call(settled)
    for operand, stand_in in zip(operands, settled, strict=True):
        if stand_in.dtype != operand.dtype and _was_written(stand_in):
            operand.assign(stand_in)
    return result if strong else _weakened(result)


def names_its_dtype(params: Mapping[str, object], operands: Sequence[Tensor]) -> bool:
    """Whether a call is given a dtype, or makes a tensor from nothing and so takes the default one."""
    is_creation = "device" in params and all(each.is_number for each in operands)
    return is_creation or params.get("dtype") is not None


def has_precision(operand: Tensor) -> bool:
    """Whether it is a float tensor that is not weak."""
    spec = operand._spec
    return spec.device is not None and not spec.is_weak and dtypes.is_inexact(spec.dtype)


def _settled(weak: Tensor, strong: Sequence[DType]) -> Tensor:
    dtype = dtypes.promote(strong, [weak.dtype]) if strong else weak.dtype
    if dtype == weak.dtype or dtype.hasobject:
        return weak._with_spec(weak._spec.strong)
    # A real operand stays real beside a complex one, and a narrow copy of it loses nothing that the result keeps.
    return weak.astype(dtype if is_complex(weak.dtype) else dtypes.real_part(dtype))


def _was_written(tensor: Tensor) -> bool:
    storage, trace = tensor._storage, current_mode().trace
    return storage is not None and (storage.version > 0 if trace is None else trace.has_written(storage))


def _weakened(result: Results) -> Results:
    if isinstance(result, tuple | list):
        return trees.packer(result)(map(_weakened, result))
    if not isinstance(result, Tensor):
        return result
    is_open = not result.is_number and dtypes.is_inexact(result.dtype)
    return result._weakened() if is_open and result.dtype == widest(result.dtype, result.device) else result
