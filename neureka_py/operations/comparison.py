"""Comparisons, selection, logic and bits. See `arithmetic` for how the OpenCL forms are written."""

from __future__ import annotations

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, is_complex, is_integer, is_signed, kind_of
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.registry.operation import Operation, Result, broadcasting_rule
from neureka_py.core.registry.promotion import common_dtype
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.declare import composite, elementwise, in_floats, to_bool
from neureka_py.runtime.device import HostArray


def _mix_signs(*operands: Tensor) -> bool:
    tensors = [each.dtype for each in operands if not each.is_number]
    return dtypes.uint64 in tensors and any(is_signed(dtype) for dtype in tensors)


def _is_across_signs(call: ExecutionCall) -> float | str:
    """It takes a signed integer tensor against a uint64 one."""
    applies = _mix_signs(*call.inputs)
    return 0.6 if applies else "it is for signed integers against uint64, which promote to an inexact float"


def _across_signs(call: ExecutionCall) -> Tensor:
    first, second = (each.astype(dtypes.uint64, copy=False) for each in call.inputs)
    is_first_signed = is_signed(call.inputs[0].dtype)
    if_negative = call.operation(*((0, 1) if is_first_signed else (1, 0)))
    return where(call.inputs[0 if is_first_signed else 1] < 0, if_negative, call.operation(first, second))


_EXACT = Algorithm(
    "across signs", suitability=_is_across_signs, implementations={ANY_DEVICE: Expansion(_across_signs)}
)


def _compared_dtype(*operands: Tensor) -> DType:
    """A Python integer need not fit the tensor that it is compared with, as in `pixels > -1`."""
    if _mix_signs(*operands):
        return dtypes.uint64  # As `_across_signs` compares them.
    dtype = common_dtype(*operands)
    is_narrow = is_integer(dtype) and dtype.itemsize < 8
    return dtypes.int64 if is_narrow and any(each.is_number for each in operands) else dtype


def _test(
    name: str, doc: str, ufunc: np.ufunc, forms: dict[str, str], symbol: str | None = None
) -> Operation:
    return elementwise(
        name,
        doc,
        numpy=ufunc,
        opencl=forms,
        arity=ufunc.nin,
        typing=to_bool,
        common=_compared_dtype,
        symbol=symbol,
        is_cheap=True,
        algorithms=[_EXACT] if symbol else [],
    )


equal = _test("equal", "x1 == x2.", np.equal, {"biufO": "{0} == {1}", "c": "all({0} == {1})"}, "==")
not_equal = _test(
    "not_equal", "x1 != x2.", np.not_equal, {"biufO": "{0} != {1}", "c": "any({0} != {1})"}, "!="
)
less = _test("less", "x1 < x2.", np.less, {"biufO": "{0} < {1}"}, "<")
less_equal = _test("less_equal", "x1 <= x2.", np.less_equal, {"biufO": "{0} <= {1}"}, "<=")
greater = _test("greater", "x1 > x2.", np.greater, {"biufO": "{0} > {1}"}, ">")
greater_equal = _test("greater_equal", "x1 >= x2.", np.greater_equal, {"biufO": "{0} >= {1}"}, ">=")
isnan = _test(
    "isnan", "Whether each element is NaN.", np.isnan, {"biuf": "{0} != {0}", "c": "any({0} != {0})"}
)
isinf = _test(
    "isinf",
    "Whether each element is infinite.",
    np.isinf,
    {"f": "isinf({0})", "biu": "{0} != {0}", "c": "any(isinf({0}))"},
)
isfinite = _test(
    "isfinite",
    "Whether each element is neither infinite nor NaN.",
    np.isfinite,
    {"f": "isfinite({0})", "biu": "{0} == {0}", "c": "all(isfinite({0}))"},
)
signbit = _test(
    "signbit",
    "Whether each element's sign is negative.",
    np.signbit,
    {"f": "signbit({0})", "biu": "{0} < ({T})0"},
)


def _as_bool(dtype: DType) -> tuple[DType, DType]:
    return dtypes.bool, dtypes.bool


for _name, _ufunc, _form in (
    ("and", np.logical_and, "{0} & {1}"),
    ("or", np.logical_or, "{0} | {1}"),
    ("xor", np.logical_xor, "{0} ^ {1}"),
    ("not", np.logical_not, "!{0}"),
):
    elementwise(
        f"logical_{_name}",
        f"Logical {_name}.",
        numpy=_ufunc,
        opencl={"b": _form},
        arity=_ufunc.nin,
        typing=_as_bool,
        example=f"logical_{_name}({', '.join(['mask', 'a > 0'][: _ufunc.nin])})",
        is_cheap=True,
    )


def _bitwise(
    name: str,
    doc: str,
    ufunc: np.ufunc,
    forms: dict[str, str],
    symbol: str | None = None,
    shortcuts: dict[tuple[int, int], str] | None = None,
) -> Operation:
    example = f"bitwise_{name}({', '.join(['k', 'index'][: ufunc.nin])})"
    return elementwise(
        f"bitwise_{name}",
        doc,
        numpy=ufunc,
        opencl=forms,
        arity=ufunc.nin,
        example=example,
        is_cheap=True,
        symbol=symbol,
        shortcuts=shortcuts or {},
    )


_bitwise(
    "and",
    "x1 & x2.",
    np.bitwise_and,
    {"biu": "{0} & {1}"},
    symbol="&",
    shortcuts={(0, 0): "I[0]", (1, 0): "I[1]"},
)
_bitwise("or", "x1 | x2.", np.bitwise_or, {"biu": "{0} | {1}"}, symbol="|")
_bitwise("xor", "Exclusive or.", np.bitwise_xor, {"biu": "{0} ^ {1}"})
# Intel's CPU compiler gets a scalar max(~a, b) wrong, so the inversion is hidden from its optimizer.
_bitwise("invert", "~x.", np.invert, {"iu": "volatile {T} ones = ({T})-1; return {0} ^ ones;", "b": "!{0}"})

# OpenCL C takes a shift count modulo the width, where numpy shifts everything out.
_SHIFTS_ALL_OUT = "as_{U}({1}) >= ({U}){BITS}"
_bitwise(
    "left_shift",
    "x1 << x2.",
    np.left_shift,
    {"iu": _SHIFTS_ALL_OUT + " ? ({T})0 : as_{T}(({U})(as_{U}({0}) << as_{U}({1})))"},
)
_bitwise(
    "right_shift",
    "x1 >> x2.",
    np.right_shift,
    {
        "u": _SHIFTS_ALL_OUT + " ? ({T})0 : {0} >> {1}",
        "i": "{0} >> (" + _SHIFTS_ALL_OUT + " ? ({T})({BITS} - 1) : {1})",
    },
)


def _where_rule(condition: Tensor, x1: Tensor, x2: Tensor) -> Result:
    dtype = common_dtype(x1, x2)
    if dtypes.is_inexact(dtype) and all(x.is_number or not dtypes.is_inexact(x.dtype) for x in (x1, x2)):
        wide = common_dtype(condition, x1, x2)  # The result is weak only if no operand is a float tensor.
        dtype = wide if is_complex(dtype) else dtypes.real_part(wide)
    return Result(broadcasting_rule(condition, x1, x2).shape, dtype, (dtypes.bool, dtype, dtype))


def _numpy_where(condition: HostArray, x1: HostArray, x2: HostArray, out: HostArray) -> None:
    if kind_of(out.dtype) not in "biuf" or out.size < 2048:
        np.copyto(out, x2)
        np.copyto(out, x1, where=condition)
        return
    # Selecting bits has no branches to mispredict, which makes it several times faster than np.where.
    bits = f"i{out.itemsize}"
    chosen, other, result = x1.view(bits), x2.view(bits), out.view(bits)
    if other.size == 1 and not other.any():
        np.multiply(chosen, condition, out=result)
    elif chosen.size == 1 and not chosen.any():
        np.multiply(other, ~condition, out=result)
    else:
        np.bitwise_xor(chosen, other, out=result)
        np.multiply(result, condition, out=result)
        np.bitwise_xor(result, other, out=result)


where = elementwise(
    "where",
    "x2 where x1 is true, else x3. Both are computed, so an infinite slope in the unused one gives NaN gradients.",
    numpy=_numpy_where,
    opencl={"biufO": "convert_{M}({0}) != ({M})0 ? {1} : {2}", "c": "{0} ? {1} : {2}"},
    derivative=("0", "where(I[0], 1, 0)", "where(I[0], 0, 1)"),
    rule=_where_rule,
    shortcuts={(0, 1): "I[1]", (0, 0): "I[2]"},
    example="where(mask, a, b)",
    is_cheap=True,
)
maximum: Operation = elementwise(
    "maximum",
    "The larger of x1 and x2, element by element. NaN propagates, and equal values share the gradient.",
    numpy=np.maximum,
    opencl={"fO": "{0} > {1} || {0} != {0} ? {0} : {1}", "biu": "max({0}, {1})"},
    derivative=(
        "where(I[0] < I[1], 0, where(I[0] == I[1], 0.5, 1))",
        "where(I[1] < I[0], 0, where(I[0] == I[1], 0.5, 1))",
    ),
    is_cheap=True,
)
minimum: Operation = elementwise(
    "minimum",
    "The smaller of x1 and x2, element by element. NaN propagates, and equal values share the gradient.",
    numpy=np.minimum,
    opencl={"fO": "{0} < {1} || {0} != {0} ? {0} : {1}", "biu": "min({0}, {1})"},
    derivative=(
        "where(I[0] > I[1], 0, where(I[0] == I[1], 0.5, 1))",
        "where(I[1] > I[0], 0, where(I[0] == I[1], 0.5, 1))",
    ),
    is_cheap=True,
)


def _clip_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    x, low, high = (call.params[name] for name in ("x", "min", "max"))
    is_low = False if low is None else x < low
    is_high = False if high is None else (x if low is None else maximum(x, low)) > high
    if index == 0:
        return where(is_low, 0, where(is_high, 0, error))
    is_upper_bound = index == len(call.inputs) - 1 and high is not None
    return where(is_high, error, 0) if is_upper_bound else where(is_high, 0, where(is_low, error, 0))


@composite("clip(a, -0.5, p)", reverse=_clip_reverse, aliases=["clamp"])
def clip(x: Tensor, /, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """x, kept between the bounds that are given. At a bound, x gets the gradient."""
    result = x if min is None else maximum(x, min)
    result = result if max is None else minimum(result, max)
    return result.clone() if result is x else result


@composite("isclose(a, a + 1e-3 * mask)")
def isclose(x1: Tensor, x2: Tensor, /, rtol: float = 1e-5, atol: float = 1e-8) -> Tensor:
    """Whether they differ by at most atol + rtol * abs(x2)."""
    # In floats, since the difference of integers can wrap around.
    return in_floats(lambda a, b: (a == b) | ((abs(a - b) <= atol + rtol * abs(b)) & b.isfinite()), x1, x2)


@composite("allclose(a, a + 1e-3 * mask)")
def allclose(x1: Tensor, x2: Tensor, /, rtol: float = 1e-5, atol: float = 1e-8) -> Tensor:
    """Whether `isclose` holds everywhere."""
    return isclose(x1, x2, rtol, atol).all()
