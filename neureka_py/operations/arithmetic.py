"""Arithmetic.

In the OpenCL forms, {0} and {1} are the operands, {T} is their type, {U} its unsigned form, {M} the type of
a mask over it, and {R} the real type of a complex one, which is a vector of two. {RESULT} is the result's
type. A form with a `return` is the body of a function.
"""

from __future__ import annotations

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_exact, is_float, is_integer, is_signed
from neureka_py.base.errors import NumberRangeError
from neureka_py.core.engine.trace import checked
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.registry.operation import Operation
from neureka_py.core.registry.promotion import common_dtype
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.comparison import where
from neureka_py.operations.declare import composite, elementwise, to_float, to_real
from neureka_py.runtime.device import HostArray


def _wrapping(expression: str) -> str:
    # Signed overflow is undefined in OpenCL C, so integers are computed unsigned.
    operands = [f"as_{{U}}({{{k}}})" for k in range(2)]
    return f"as_{{T}}(({{U}})({expression.format(*operands)}))"


add: Operation = elementwise(
    "add",
    "The elementwise sum, x1 + x2.",
    numpy=np.add,
    opencl={"fcO": "{0} + {1}", "iu": _wrapping("{0} + {1}"), "b": "{0} | {1}"},
    derivative=("1", "1"),
    symbol="+",
    is_cheap=True,
)
subtract = elementwise(
    "subtract",
    "The elementwise difference, x1 - x2.",
    numpy=np.subtract,
    opencl={"fcO": "{0} - {1}", "iu": _wrapping("{0} - {1}")},
    derivative=("1", "-1"),
    symbol="-",
    aliases=["sub"],
    is_cheap=True,
)
multiply: Operation = elementwise(
    "multiply",
    "The elementwise product, x1 * x2.",
    numpy=np.multiply,
    opencl={"fO": "{0} * {1}", "iu": _wrapping("{0} * {1}"), "b": "{0} & {1}", "c": "cmul_{R}({0}, {1})"},
    derivative=("I[1]", "I[0]"),
    symbol="*",
    aliases=["mul"],
    shortcuts={(0, 1): "I[1]", (1, 1): "I[0]"},
    is_cheap=True,
)
divide = elementwise(
    "divide",
    "The elementwise quotient, x1 / x2. Integers give floats.",
    numpy=np.divide,
    opencl={"fO": "{0} / {1}", "c": "cdiv_{R}({0}, {1})"},
    derivative=("1 / I[1]", "-y / I[1]"),
    typing=to_float,
    symbol="/",
    aliases=["div"],
    shortcuts={(1, 1): "I[0]"},
    example="a / p",
    is_cheap=True,
)
negative = elementwise(
    "negative",
    "The negation, -x.",
    numpy=np.negative,
    opencl={"fcO": "-{0}", "iu": _wrapping("-{0}")},
    derivative="-1",
    aliases=["neg"],
    is_cheap=True,
)
positive = elementwise(
    "positive",
    "+x, which has the values of x.",
    numpy=np.positive,
    opencl={"fciuO": "{0}"},
    derivative="1",
    is_cheap=True,
)
reciprocal = elementwise(
    "reciprocal",
    "1 / x.",
    numpy=np.reciprocal,
    opencl={"f": "1.0f / {0}", "c": "cdiv_{R}(({T})(1.0f, 0.0f), {0})"},
    derivative="-y * y",
    typing=to_float,
    aliases=["inverse"],
    example="reciprocal(p)",
)
square = elementwise(
    "square",
    "x * x.",
    numpy=np.square,
    opencl={"fO": "{0} * {0}", "iu": _wrapping("{0} * {0}"), "c": "cmul_{R}({0}, {0})"},
    derivative="2 * I[0]",
    aliases=["quad", "quadr", "quadratic"],
    printed="quad",
    is_cheap=True,
)

# Dividing by 0, or the lowest integer by -1, has no defined result in OpenCL C.
_SAFE_DIVISOR = "{T} divisor = {1} == ({T})0 || {1} == ({T})-1 ? ({T})1 : {1}; {T} rest = {0} % divisor;"
_SIGNS_DIFFER = "rest != ({T})0 && (rest < ({T})0) != ({1} < ({T})0)"

floor_divide = elementwise(
    "floor_divide",
    "Division rounded down. An integer divided by 0 gives 0.",
    numpy=np.floor_divide,
    opencl={
        "fO": "{T} rest = fmod({0}, {1}); {T} whole = rint(({0} - rest) / {1});"
        f" whole = {_SIGNS_DIFFER} ? whole - 1.0f : whole;"
        " return {1} == 0.0f ? {0} / {1} : whole == 0.0f ? copysign(whole, {0} / {1}) : whole;",
        "i": f"{_SAFE_DIVISOR} {{T}} whole = {{0}} / divisor; whole = {_SIGNS_DIFFER} ? whole - ({{T}})1 : whole;"
        f" return {{1}} == ({{T}})0 ? ({{T}})0 : {{1}} == ({{T}})-1 ? {_wrapping('-{0}')} : whole;",
        "u": "{1} == ({T})0 ? ({T})0 : {0} / max({1}, ({T})1)",
    },
    derivative=("0", "0"),
    symbol="//",
    example="a // p",
)
remainder = elementwise(
    "remainder",
    "The remainder, with the sign of the divisor. An integer modulo 0 gives 0.",
    numpy=np.remainder,
    opencl={
        "fO": "{T} rest = fmod({0}, {1});"
        f" return {_SIGNS_DIFFER} ? rest + {{1}} : rest == 0.0f ? copysign(rest, {{1}}) : rest;",
        "i": f"{_SAFE_DIVISOR} return {_SIGNS_DIFFER} ? rest + {{1}} : rest;",
        "u": "{0} % max({1}, ({T})1)",
    },
    derivative=("1", "-(I[0] // I[1])"),
    symbol="%",
    aliases=["modulo", "mod"],
    example="a % p",
)


def _numpy_power(base: HostArray, exponent: HostArray, out: HostArray) -> None:
    if not is_signed(out.dtype):
        np.power(base, exponent, out=out)
        return
    is_negative = exponent < 0
    np.power(base, np.where(is_negative, exponent & 1, exponent), out=out)
    np.multiply(out, ~is_negative | (abs(base) == 1), out=out)


def _is_integer_to_a_number(call: ExecutionCall) -> float | str:
    """It takes an integer tensor to the power of a Python integer."""
    base, exponent = call.inputs
    applies = exponent.is_number and not base.is_number and is_integer(common_dtype(base, exponent))
    return 0.6 if applies else "it is for an integer tensor to the power of a Python integer"


def _refuse_negative(exponent: int) -> int:
    if exponent < 0:
        raise NumberRangeError(
            f"pow: integers to the negative power {exponent} are no integers; write {float(exponent)}"
        )
    return exponent


def _with_checked_exponent(call: ExecutionCall) -> Tensor:
    base, exponent = call.inputs
    return base ** checked(exponent, _refuse_negative).astype(common_dtype(base, exponent))


_POWER_BY_SQUARING = (
    "{U} result = ({U})1, factor = as_{U}({0}), left = as_{U}({T_EXPONENT});"
    " for (; ANY(left != ({U})0); left >>= ({U})1, factor *= factor)"
    " result = (left & ({U})1) != ({U})0 ? result * factor : result;"
)
pow_ = elementwise(
    "pow",
    "x1 to the power of x2. An integer tensor to a negative tensor's power is rounded towards zero.",
    numpy=_numpy_power,
    opencl={
        "fO": "if (ALL({1} == 2.0f)) return {0} * {0}; if (ALL({1} == 1.0f)) return {0}; return pow({0}, {1});",
        "u": _POWER_BY_SQUARING.replace("{T_EXPONENT}", "{1}") + " return result;",
        "i": _POWER_BY_SQUARING.replace("{T_EXPONENT}", "({T})({1} < ({T})0 ? {1} & ({T})1 : {1})")
        + " return {1} < ({T})0 && abs({0}) != ({U})1 ? ({T})0 : as_{T}(result);",
        "c": "cpow_{R}({0}, {1})",
    },
    # The conditions keep 0 * inf out of the derivatives at a base of 0, or next to it.
    derivative=(
        "I[1] * where((I[1] == 0) & ~isfinite(1 / I[0]), 1, I[0]) ** (I[1] - 1)",
        "ln(where(I[0] == 0, 1, I[0])) * y",
    ),
    symbol="**",
    aliases=["power"],
    shortcuts={
        (1, 0): "1",
        (1, 1): "I[0]",
        (1, 2): "square(I[0])",
        (1, 3): "square(I[0]) * I[0]",
        (1, 4): "square(square(I[0]))",
        (1, 0.5): "sqrt(I[0])",
        (1, -0.5): "reciprocal(sqrt(I[0]))",
        (1, -1): "reciprocal(I[0])",
        (1, -2): "square(reciprocal(I[0]))",
    },
    algorithms=[
        Algorithm(
            "checked exponent",
            suitability=_is_integer_to_a_number,
            implementations={ANY_DEVICE: Expansion(_with_checked_exponent)},
        )
    ],
    example="p ** b",
)
abs_ = elementwise(
    "abs",
    "The absolute value. Its derivative at 0 is 1.",
    numpy=np.absolute,
    opencl={"fO": "fabs({0})", "i": "as_{T}(abs({0}))", "ub": "{0}", "c": "hypot({0}.x, {0}.y)"},
    derivative="where(I[0] < 0, -1, 1)",
    typing=to_real,
    aliases=["absolute"],
    printed="abs",
    is_cheap=True,
)
sign = elementwise(
    "sign",
    "The sign of each element: -1, 0 or 1. NaN stays NaN.",
    numpy=np.sign,
    opencl={
        "f": "isnan({0}) ? {0} : {0} == 0.0f ? ({T})0 : copysign(({T})1, {0})",
        "i": "clamp({0}, ({T})-1, ({T})1)",
        "u": "min({0}, ({T})1)",
        "c": "all({0} == 0.0f) ? ({T})0 : {0} / hypot({0}.x, {0}.y)",
    },
    derivative="0",
    is_cheap=True,
)
copysign = elementwise(
    "copysign",
    "The magnitude of x1 with the sign of x2.",
    numpy=np.copysign,
    opencl="copysign({0}, {1})",
    derivative=("where(signbit(I[0]) == signbit(I[1]), 1, -1)", "0"),
    typing=to_float,
    is_cheap=True,
)
nextafter = elementwise(
    "nextafter",
    "The next float after x1 in the direction of x2.",
    numpy=np.nextafter,
    opencl="nextafter({0}, {1})",
    derivative=("1", "0"),
    typing=lambda dtype: to_float(dtypes.above_half(dtype)),
)
hypot = elementwise(
    "hypot",
    "sqrt(x1 ** 2 + x2 ** 2), without overflow.",
    numpy=np.hypot,
    opencl="hypot({0}, {1})",
    derivative=("where(y == 0, 0, I[0] / y)", "where(y == 0, 0, I[1] / y)"),
    typing=to_float,
)
real = elementwise(
    "real",
    "The real part.",
    numpy=lambda x, out: np.copyto(out, x.real),
    opencl={"biuf": "{0}", "c": "{0}.x"},
    derivative="1",
    typing=to_real,
    example="real(z) + real(a)",
    is_cheap=True,
)
imag = elementwise(
    "imag",
    "The imaginary part.",
    numpy=lambda x, out: np.copyto(out, x.imag),
    opencl={"biuf": "({T})0", "c": "{0}.y"},
    derivative="0",
    typing=to_real,
    example="imag(z) + imag(a)",
    is_cheap=True,
)
conj = elementwise(
    "conj",
    "The complex conjugate.",
    numpy=np.conjugate,
    opencl={"iuf": "{0}", "c": "({T})({0}.x, -{0}.y)"},
    derivative="1",
    example="conj(z), conj(a)",
    is_cheap=True,
)


def _keeps_integers(name: str, doc: str, ufunc: np.ufunc, function: str, **forms: str) -> None:
    def rounded(x: HostArray, out: HostArray) -> None:
        np.copyto(out, x) if is_exact(x.dtype) else ufunc(x, out=out)

    elementwise(
        name,
        doc,
        numpy=rounded,
        opencl={"f": function, "biu": "{0}", **forms},
        derivative="0",
        example=f"{name}(3 * a)",
    )


_keeps_integers("floor", "Rounded down.", np.floor, "floor({0})")
_keeps_integers("ceil", "Rounded up.", np.ceil, "ceil({0})")
_keeps_integers("trunc", "Rounded towards zero.", np.trunc, "trunc({0})")
_keeps_integers(
    "round", "Rounded to the nearest integer, halves to even.", np.rint, "rint({0})", c="rint({0})"
)


@composite("round_away(3 * a)")
def round_away(x: Tensor, /) -> Tensor:
    """Rounded to the nearest integer, halves away from zero."""
    if not is_float(x.dtype):
        return x.clone()
    whole = x.trunc()
    return where(abs(x - whole) >= 0.5, whole + x.sign(), whole)


@composite("axpy(0.5, a, b)")
def axpy(alpha: Operand, x: Tensor, y: Tensor, /) -> Tensor:
    """alpha * x + y. With `out=y` it updates y in one pass."""
    return alpha * x + y
