"""Roots, exponentials, logarithms and trigonometry. See `arithmetic` for how OpenCL forms are written."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from neureka_py.base.dtypes import DType
from neureka_py.core.registry.algorithm import Algorithm
from neureka_py.core.registry.operation import Operation
from neureka_py.ir.forms import Elementwise
from neureka_py.operations.declare import elementwise, formula, takes_complex_numbers, to_float
from neureka_py.runtime.device import HostArray


def _function(
    name: str,
    doc: str,
    derivative: str,
    on: str = "a",
    real_form: str = "",
    aliases: Sequence[str] = (),
    algorithms: Sequence[Algorithm] = (),
) -> Operation:
    """A function that numpy and OpenCL C know by this name, and the backend's complex library with a c."""
    return elementwise(
        name,
        doc,
        numpy=getattr(np, name),
        opencl={"f": real_form or f"{name}({{0}})", "c": f"c{name}_{{R}}({{0}})"},
        derivative=derivative,
        typing=to_float,
        example=f"{name}({on})",
        aliases=aliases,
        algorithms=algorithms,
    )


def _for_complex(form: Callable[[HostArray], HostArray]) -> list[Algorithm]:
    """Another numpy form for complex numbers, where numpy's loses digits or is not the standard's at infinity."""
    return [
        Algorithm(
            "complex",
            suitability=takes_complex_numbers,
            implementations={"cpu": Elementwise(lambda z, out: np.copyto(out, form(z)))},
        )
    ]


def _complex_expm1(z: HostArray) -> HostArray:
    return np.where(
        abs(z.real) < 1, np.expm1(z) + complex(0.0, -0.0), np.exp(z) - 1
    )  # The real part is never -0.


def _complex_log1p(z: HostArray) -> HostArray:
    result = np.asarray(np.log1p(z))
    np.copyto(result.real, np.log1p(z.real * (2 + z.real) + z.imag * z.imag) / 2, where=abs(z) < 0.5)
    return result


def _complex_tanh(z: HostArray) -> HostArray:
    result = np.asarray(np.tanh(z))
    np.copysign(0, z.imag, out=result.imag, where=np.isinf(z.real))
    return result


sqrt = _function("sqrt", "The square root.", "0.5 / y", on="p")
exp = _function("exp", "e to the power of x.", "y")
expm1 = _function(
    "expm1", "exp(x) - 1, accurate near 0.", "exp(I[0])", algorithms=_for_complex(_complex_expm1)
)
log = _function("log", "The natural logarithm.", "1 / I[0]", on="p", aliases=["ln"])
log1p = _function(
    "log1p", "log(1 + x), accurate near 0.", "1 / (1 + I[0])", on="p", algorithms=_for_complex(_complex_log1p)
)
log2 = _function("log2", "The binary logarithm.", "1 / (I[0] * ln(2))", on="p")
log10 = _function("log10", "The decimal logarithm.", "1 / (I[0] * ln(10))", on="p")
sin = _function("sin", "The sine.", "cos(I[0])")
cos = _function("cos", "The cosine.", "-sin(I[0])")
# PoCL's tan is wrong for a tiny angle in the same vector as a huge one, so they are computed separately.
tan = _function(
    "tan",
    "The tangent.",
    "1 + y * y",
    on="u",
    real_form="{T} near = tan(fabs({0}) < 100.0f ? {0} : ({T})0); if (ALL(fabs({0}) < 100.0f)) return near;"
    " return fabs({0}) < 100.0f ? near : tan({0});",
)
asin = _function("asin", "The inverse sine.", "1 / sqrt((1 - I[0]) * (1 + I[0]))", on="u", aliases=["arcsin"])
acos = _function(
    "acos", "The inverse cosine.", "-1 / sqrt((1 - I[0]) * (1 + I[0]))", on="u", aliases=["arccos"]
)
atan = _function("atan", "The inverse tangent.", "1 / (1 + I[0] * I[0])", aliases=["arctan"])
sinh = _function("sinh", "The hyperbolic sine.", "cosh(I[0])")
cosh = _function("cosh", "The hyperbolic cosine.", "sinh(I[0])")
# PoCL's tanh stops just short of 1, which would leave a slope where there is none.
tanh = _function(
    "tanh",
    "The hyperbolic tangent.",
    "1 - y * y",
    real_form="fabs({0}) > 20.0f ? copysign(({T})1, {0}) : tanh({0})",
    algorithms=_for_complex(_complex_tanh),
)
asinh = _function("asinh", "The inverse hyperbolic sine.", "1 / hypot(I[0], 1)", aliases=["arcsinh"])
acosh = _function(
    "acosh",
    "The inverse hyperbolic cosine.",
    "1 / sqrt(I[0] - 1) / sqrt(I[0] + 1)",
    on="1 + p",
    aliases=["arccosh"],
)
atanh = _function(
    "atanh", "The inverse hyperbolic tangent.", "1 / ((1 - I[0]) * (1 + I[0]))", on="u", aliases=["arctanh"]
)

cbrt = elementwise(
    "cbrt",
    "The real cube root.",
    numpy=np.cbrt,
    opencl="cbrt({0})",
    derivative="1 / (3 * y * y)",
    typing=to_float,
)
atan2 = elementwise(
    "atan2",
    "The angle of the point (x2, x1).",
    numpy=np.arctan2,
    opencl="atan2({0}, {1})",
    derivative=(
        "where(hypot(I[0], I[1]) == 0, 0, I[1] / hypot(I[0], I[1]) / hypot(I[0], I[1]))",
        "where(hypot(I[0], I[1]) == 0, 0, -I[0] / hypot(I[0], I[1]) / hypot(I[0], I[1]))",
    ),
    typing=to_float,
    aliases=["arctan2"],
)
rsqrt = formula("rsqrt", "1 / sqrt(x).", "1 / sqrt(I[0])", derivative="-0.5 * y * y * y", example="rsqrt(p)")
logaddexp = formula(
    "logaddexp",
    "log(exp(x1) + exp(x2)), without overflow.",
    "maximum(I[0], I[1]) + log1p(exp(where(I[0] == I[1], 0, -abs(I[0] - I[1]))))",
    derivative=(  # Equal infinities have no difference, and share the gradient.
        "sigmoid(where(isinf(I[0]) & (I[0] == I[1]), 0, I[0] - I[1]))",
        "sigmoid(where(isinf(I[0]) & (I[0] == I[1]), 0, I[1] - I[0]))",
    ),
)

_ERF_STEPS = 256  # Points per unit at which the Taylor series of erf is tabled.
_ERF_LIMIT = 6  # Beyond this, erf is 1 even in float64.


@cache
def _erf_series(dtype: DType) -> list[HostArray]:
    """Taylor coefficients at each tabled point, highest first, for a distance measured in steps."""
    points = np.arange(-_ERF_LIMIT * _ERF_STEPS, _ERF_LIMIT * _ERF_STEPS + 1) / _ERF_STEPS
    slope = 2 / math.sqrt(math.pi) * np.exp(-points * points)
    series = [np.array([math.erf(point) for point in points])]
    for order in range(1, 7 if dtype.itemsize == 8 else 4):
        hermite = np.polynomial.hermite.hermval(-points, [0] * (order - 1) + [1])
        series.append(slope * hermite / (math.factorial(order) * _ERF_STEPS**order))
    return [coefficients.astype(dtype) for coefficients in reversed(series)]


def _numpy_erf(x: HostArray, out: HostArray) -> None:
    dtype = np.result_type(x.dtype, np.float32)
    distance = np.clip(np.atleast_1d(x), -_ERF_LIMIT, _ERF_LIMIT, dtype=dtype) * _ERF_STEPS
    nearest = np.rint(distance)
    distance -= nearest
    rows = (nearest + _ERF_LIMIT * _ERF_STEPS).astype(np.intp)
    highest, *rest = _erf_series(dtype)
    total = highest.take(rows, mode="clip")
    for coefficients in rest:
        total *= distance
        total += coefficients.take(rows, out=nearest, mode="clip")
    np.copysign(total.reshape(x.shape), x, out=out)


erf = elementwise(
    "erf",
    "The error function.",
    numpy=_numpy_erf,
    opencl="erf({0})",
    derivative="2 / sqrt(pi) * exp(-I[0] * I[0])",
    typing=to_float,
)
