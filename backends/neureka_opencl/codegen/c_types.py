"""How each dtype is stored, computed, loaded and converted in OpenCL C, one lane or sixteen at a time."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from neureka_opencl.codegen.templates import template
from neureka_py.backend import DType, HostArray, convert_number

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}
_UNROLLED = '_Pragma("unroll")'
_FLOATS = {2: "float", 4: "float", 8: "double"}
# On vectors of doubles, PoCL lets a zero, a NaN or a subnormal spoil the other lanes of these, or hangs.
_UNSAFE_ON_DOUBLES = re.compile(r"\b(fmod|pow)\b")
# Intel's CPU compiler pairs sines with cosines, and crashes where one pair takes another's result directly.
_KEPT_APART = "const {{T}} y = {}; return y > 1.0f ? ({{T}})1 : y;"


def scalar_type(dtype: DType) -> str:
    """What one element is computed as. A bool is a byte of 0 or 1, and a complex number a vector of two."""
    if dtype.kind == "c":
        return f"{_FLOATS[dtype.itemsize // 2]}2"
    if dtype.kind == "f":
        return _FLOATS[dtype.itemsize]
    return ("" if dtype.kind == "i" else "u") + _INTEGERS[dtype.itemsize]


def stored_type(dtype: DType) -> str:
    return "half" if dtype == np.float16 else scalar_type(dtype)


def bits_type(dtype: DType) -> str:
    """A type of the same size, for moving elements without looking at them."""
    return f"u{_INTEGERS[dtype.itemsize]}" if dtype.itemsize < 16 else "ulong2"


def argument_dtype(dtype: DType) -> DType:
    return np.dtype(np.float32) if dtype == np.float16 else dtype


def as_argument(number: Any, dtype: DType) -> HostArray:
    return convert_number(number, dtype).astype(np.float32 if dtype == np.float16 else dtype, copy=False)


class Dialect:
    """Writes expressions on `width` lanes, and collects the helper functions that they call."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._suffix = str(width) if width > 1 else ""
        self._names: dict[tuple[str, str], str] = {}
        self._helpers: dict[str, str] = {}

    def prelude(self, body: str) -> str:
        """The definitions that `body` relies on."""
        text = "".join(self._helpers.values())
        parts = []
        if "ANY(" in text or "ALL(" in text:
            parts.append(
                "#define ANY any\n#define ALL all\n" if self.width > 1 else "#define ANY\n#define ALL\n"
            )
        if "quick_" in body:
            parts.append(template("trigonometry"))
        for real in sorted(set(re.findall(r"\bc[a-z0-9]+_(float|double)\(", text + body))):
            parts.append(template("complex").replace("REAL", real))
        return "".join([*parts, text])

    def type(self, dtype: DType) -> str:
        return scalar_type(dtype) + self._suffix

    def mask_type(self, dtype: DType) -> str:
        return _INTEGERS[min(argument_dtype(dtype).itemsize, 8)] + self._suffix

    def apply(self, forms: Mapping[str, str], operands: Sequence[tuple[str, DType]], dtype: DType) -> str:
        """An elementwise form, on operands that are plain variables."""
        on = operands[-1][1]
        form = forms[on.kind]
        if form in ("sin({0})", "cos({0})"):
            form = f"quick_{form}" if self.type(on) == "float16" else _KEPT_APART.format(form)
        if on == np.float64 and self.width > 1:
            form = _UNSAFE_ON_DOUBLES.sub(lambda found: self._lane_by_lane(found[0], on), form)
        mask = self.mask_type(on)
        types = {
            "T": self.type(on),
            "U": f"u{mask}",
            "M": mask,
            "RESULT": self.type(dtype),
            "R": scalar_type(on).rstrip("2"),
            "BITS": 8 * on.itemsize,
        }
        names = [variable for variable, _ in operands]
        if "return" in form:
            parameters = ", ".join(f"{self.type(each)} x{k}" for k, (_, each) in enumerate(operands))
            code = form.format(*(f"x{k}" for k in range(len(names))), **types)
            # The name comes from a count, so that no user's text reaches the source.
            definition = f"({parameters}) {{ {code} }}\n"
            function = self._helper(definition, self.type(dtype))
            return f"{function}({', '.join(names)})"
        expression = form.format(*names, **types)
        return self._as_bool(expression) if dtype.kind == "b" else expression

    def cast(self, value: str, source: DType, dtype: DType) -> str:
        if dtype.kind == "b":
            test = f"{value} != ({self.type(source)})0"
            return self._as_bool(f"any({test})" if source.kind == "c" else test)
        if dtype.kind == "c" and source.kind != "c":
            return f"({self.type(dtype)})(({scalar_type(dtype)[:-1]}){value}, 0.0f)"
        if dtype == np.float16:
            wide = source if source == np.float64 else np.dtype(np.float32)
            n = self._suffix
            definition = (
                f"({self.type(wide)} x) {{ ushort bits[{self.width}]; vstore_half{n}(x, 0, (half *)bits);"
                f" return vload_half{n}(0, (half *)bits); }}\n"
            )
            return f"{self._helper(definition, self.type(dtype))}(convert_{self.type(wide)}({value}))"
        return f"convert_{self.type(dtype)}({value})"

    def load(self, pointer: str, dtype: DType, stride: str | None) -> str:
        """Lanes that lie `stride` apart, or all one element. Those past `live` hold anything.

        Whole vectors are read even at a ragged end, for which every buffer has `OVERREAD` bytes to spare.
        """
        half, vector = "_half" * (dtype == np.float16), self.type(dtype)
        if stride is None or self.width == 1:
            return f"({vector})" + (f"vload_half(0, {pointer})" if half else f"*({pointer})")
        whole, one = f"vload{half}{self.width}", "vload_half(0, p + {})" if half else "p[{}]"
        if stride == "1":
            return f"{whole}(0, {pointer})" if half else f"{self._unaligned_load(dtype)}({pointer})"
        lanes = ", ".join(one.format(f"min({lane}, live - 1) * stride") for lane in range(self.width))
        definition = f"""(global const {stored_type(dtype)} *p, long stride, int live) {{
  if (stride == 2) return ({vector})({whole}(0, p).even, {whole}(1, p).even);
  return ({vector})({lanes});
}}
"""
        return f"{self._helper(definition, vector, 'gather')}({pointer}, {stride}, live)"

    def load_square(self, name: str, pointer: str, dtype: DType, stride: str) -> str:
        """Declares an array of the vectors whose lanes lie `stride` apart, from neighbouring elements on."""
        whole = (
            f"vload{'_half' * (dtype == np.float16)}{self.width}(0, {pointer} + min(j, live - 1) * {stride})"
        )
        loads = f"{_UNROLLED} for (int j = 0; j < {self.width}; j++) {name}[j] = {whole};"
        return f"{self.type(dtype)} {name}[{self.width}]; {loads} {self.transpose(name, dtype)}"

    def transpose(self, square: str, dtype: DType) -> str:
        vector, width = self.type(dtype), self.width
        definition = f"""({vector} *x) {{
  {vector} y[{width}];
  // Parting the even lanes from the odd ones, log2(width) times over, transposes the square.
  {_UNROLLED} for (int round = 1; round < {width}; round *= 2) {{
    {_UNROLLED} for (int j = 0; j < {width // 2}; j++) {{
      y[j] = ({vector})(x[2 * j].even, x[2 * j + 1].even);
      y[j + {width // 2}] = ({vector})(x[2 * j].odd, x[2 * j + 1].odd);
    }}
    {_UNROLLED} for (int j = 0; j < {width}; j++) x[j] = y[j];
  }}
}}
"""
        return f"{self._helper(definition, 'void', 'transpose')}({square});"

    def store(self, pointer: str, value: str, dtype: DType, stride: str | None, live: str = "live") -> str:
        """Where `streams` is set, whole aligned vectors bypass the cache, which saves reading their lines."""
        is_half = dtype == np.float16

        def one(lane: str, place: str) -> str:
            return f"vstore_half({lane}, 0, {place});" if is_half else f"*({place}) = {lane};"

        def some(count: int, lanes: str) -> str:
            return f"vstore{'_half' * is_half}{count}({lanes}, 0, p)"

        if stride is None or self.width == 1:
            return one(f"{value}.s0" if self.width > 1 else value, pointer)
        streaming = f"""#ifdef __clang__
  if (streams && stride == 1 && live == {self.width} && (size_t)p % sizeof(x) == 0) {{
    __builtin_nontemporal_store(x, (global {self.type(dtype)} *)p);
    return;
  }}
#endif
"""
        definition = f"""({self.type(dtype)} x, global {stored_type(dtype)} *p, long stride, int live, int streams) {{
{streaming if dtype.itemsize >= 4 else ""}\
  if (stride == 1) {{
    if (live == 16) {{ {some(16, "x")}; return; }}
    if (live & 8) {{ {some(8, "x.lo")}; x.lo = x.hi; p += 8; }}
    if (live & 4) {{ {some(4, "x.s0123")}; x.s0123 = x.s4567; p += 4; }}
    if (live & 2) {{ {some(2, "x.s01")}; x.s01 = x.s23; p += 2; }}
    if (live & 1) {one("x.s0", "p")}
    return;
  }}
  {scalar_type(dtype)} lanes[{self.width}];
  vstore{self.width}(x, 0, lanes);
  for (int l = 0; l < live; l++) {one("lanes[l]", "p + l * stride")}
}}
"""
        return f"{self._helper(definition, 'void', 'store')}({value}, {pointer}, {stride}, {live}, streams);"

    def live_or(self, value: str, otherwise: str, dtype: DType) -> str:
        """`value` in the live lanes."""
        if self.width == 1:
            return value
        mask = self.mask_type(dtype)
        masked = f"({mask})({', '.join(map(str, range(self.width)))}) < ({mask})live ? {value} : {otherwise}"
        # Whole vectors go around the mask, or it is folded into their loads, which then stream at half the speed.
        return f"__builtin_expect(live == {self.width}, 1) ? {value} : ({masked})"

    def _unaligned_load(self, dtype: DType) -> str:
        """PoCL puts the result of `vload16` together from parts, which does not always become one load."""
        definition = f"""(global const {stored_type(dtype)} *p) {{
  typedef {self.type(dtype)} __attribute__((aligned({dtype.itemsize}))) unaligned;
  return *(global const unaligned *)p;
}}
"""
        return self._helper(definition, self.type(dtype), "load")

    def _lane_by_lane(self, function: str, dtype: DType) -> str:
        vector = self.type(dtype)
        lanes = ", ".join(f"{function}(a.s{lane:x}, b.s{lane:x})" for lane in range(self.width))
        return self._helper(f"({vector} a, {vector} b) {{ return ({vector})({lanes}); }}\n", vector, function)

    def _as_bool(self, truth: str) -> str:
        # A true comparison of vectors gives -1.
        return f"convert_uchar{self.width}({truth}) & (uchar)1" if self.width > 1 else f"(uchar)({truth})"

    def _helper(self, definition: str, returns: str, stem: str = "step") -> str:
        name = self._names.setdefault((stem, definition), f"{stem}{len(self._names)}")
        self._helpers[name] = f"static inline {returns} {name}{definition}"
        return name
