"""How each dtype is stored, computed, loaded and converted in OpenCL C, one lane or sixteen at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from neureka_opencl.codegen.templates import private, template, with_macros, with_overrides
from neureka_py.backend import (
    DType,
    HostArray,
    convert_number,
    is_bool,
    is_complex,
    is_float,
    is_signed,
    kind_of,
    real_part,
)

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}
_UNROLLED = '_Pragma("unroll")'
_FLOATS = {2: "float", 4: "float", 8: "double"}
# On vectors of doubles, PoCL lets a zero, a NaN or a subnormal spoil the other lanes of these, or hangs.
_UNSAFE_ON_DOUBLES = ("fmod", "pow")
# Intel's CPU compiler pairs sines with cosines, and crashes where one pair takes another's result directly.
# This clamp changes no value, but stands between the two.
_KEPT_APART = "const {{T}} y = {}; return y > 1.0f ? ({{T}})1 : y;"


def scalar_type(dtype: DType) -> str:
    """What one element is computed as. A bool is a byte of 0 or 1, and a complex number a vector of two."""
    if is_complex(dtype):
        return f"{_FLOATS[dtype.itemsize // 2]}2"
    if is_float(dtype):
        return _FLOATS[dtype.itemsize]
    return ("" if is_signed(dtype) else "u") + _INTEGERS[dtype.itemsize]


def stored_type(dtype: DType) -> str:
    return "half" if dtype == np.float16 else scalar_type(dtype)


def bits_type(dtype: DType) -> str:
    """A type of the same size, for moving elements without looking at them."""
    return f"u{_INTEGERS[dtype.itemsize]}" if dtype.itemsize < 16 else "ulong2"


def index_typedef(dtype: DType) -> str:
    """Defines `index`, the type of a program's sizes, strides and positions."""
    return private("index") + f"typedef {scalar_type(dtype)} index;\n"


def argument_dtype(dtype: DType) -> DType:
    return np.dtype(np.float32) if dtype == np.float16 else dtype


def as_argument(number: complex, dtype: DType) -> HostArray:
    """A Python number as the argument of a kernel that computes in `dtype`."""
    return convert_number(number, dtype).astype(argument_dtype(dtype), copy=False)


class ExpressionWriter:
    """Writes C expressions on vectors of `width` lanes, and collects the helper functions that they call.

    The code expects two variables: `live`, how many lanes lie within the tensor, and `streams` (see `store`).
    """

    def __init__(self, width: int) -> None:
        self.width = width
        self._suffix = str(width) if width > 1 else ""
        self._names: dict[tuple[str, str], str] = {}
        self._libraries: set[str] = set()
        self._helpers: dict[str, str] = {}

    def definitions(self) -> str:
        """The functions that the expressions written so far call."""
        lane_tests = {"ANY": "any", "ALL": "all"} if self.width > 1 else {"ANY": "", "ALL": ""}
        helpers = with_macros(lane_tests, "".join(self._helpers.values())) if self._helpers else ""
        return "".join(sorted(self._libraries)) + helpers

    def type(self, dtype: DType) -> str:
        return scalar_type(dtype) + self._suffix

    def mask_type(self, dtype: DType) -> str:
        return _INTEGERS[min(argument_dtype(dtype).itemsize, 8)] + self._suffix

    def apply(self, forms: Mapping[str, str], operands: Sequence[tuple[str, DType]], dtype: DType) -> str:
        """An operation on (variable, dtype) operands. Its form is an expression, or statements that return."""
        on = operands[-1][1]
        form = forms[kind_of(on)]
        real = scalar_type(real_part(on))
        if form in ("sin({0})", "cos({0})"):
            if self.type(on) == "float16":
                form = f"quick_{form}"
                self._libraries.add(template("trigonometry"))
            else:
                form = _KEPT_APART.format(form)
        if "{R}" in form:
            self._libraries.add(_complex_functions(real))
        mask = self.mask_type(on)
        types = {
            "T": self.type(on),
            "U": f"u{mask}",
            "M": mask,
            "RESULT": self.type(dtype),
            "R": real,
            "BITS": 8 * on.itemsize,
        }
        names = [variable for variable, _ in operands]
        is_vector_of_doubles = on == np.float64 and self.width > 1
        unsafe = [name for name in _UNSAFE_ON_DOUBLES if is_vector_of_doubles and f"{name}(" in form]
        if "return" not in form:
            form = self._as_bool(form) if is_bool(dtype) else form
            if not unsafe:
                return form.format(*names, **types)
            form = f"return {form};"
        overrides = {name: self._lane_by_lane(name, on) for name in unsafe}
        parameters = ", ".join(f"{self.type(each)} x{k}" for k, (_, each) in enumerate(operands))
        code = form.format(*(f"x{k}" for k in range(len(names))), **types)
        function = self._helper(f"({parameters}) {{ {code} }}\n", self.type(dtype), overrides=overrides)
        return f"{function}({', '.join(names)})"

    def cast(self, value: str, source: DType, dtype: DType) -> str:
        if is_bool(dtype):
            test = f"{value} != ({self.type(source)})0"
            return self._as_bool(f"any({test})" if is_complex(source) else test)
        if is_complex(dtype) and not is_complex(source):
            return f"({self.type(dtype)})(({scalar_type(real_part(dtype))}){value}, 0.0f)"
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
        """A vector of elements `stride` apart, or with None, of one element. Lanes past `live` are undefined.

        Whole vectors are read even at the end of a row, so every buffer is padded by `OVERREAD` bytes.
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

    def load_transposed(self, name: str, pointer: str, dtype: DType, stride: str) -> str:
        """Declares the array `name`, and fills it by loading contiguous rows `stride` apart and transposing them."""
        whole = (
            f"vload{'_half' * (dtype == np.float16)}{self.width}(0, {pointer} + min(j, live - 1) * {stride})"
        )
        loads = f"{_UNROLLED} for (int j = 0; j < {self.width}; j++) {name}[j] = {whole};"
        return f"{self.type(dtype)} {name}[{self.width}]; {loads} {self.transpose(name, dtype)}"

    def transpose(self, block: str, dtype: DType) -> str:
        vector, width = self.type(dtype), self.width
        definition = f"""({vector} *x) {{
  {vector} y[{width}];
  // Separating the even lanes from the odd ones, log2(width) times, transposes the block.
  {_UNROLLED} for (int round = 1; round < {width}; round *= 2) {{
    {_UNROLLED} for (int j = 0; j < {width // 2}; j++) {{
      y[j] = ({vector})(x[2 * j].even, x[2 * j + 1].even);
      y[j + {width // 2}] = ({vector})(x[2 * j].odd, x[2 * j + 1].odd);
    }}
    {_UNROLLED} for (int j = 0; j < {width}; j++) x[j] = y[j];
  }}
}}
"""
        return f"{self._helper(definition, 'void', 'transpose')}({block});"

    def store(self, pointer: str, value: str, dtype: DType, stride: str | None, live: str = "live") -> str:
        """Stores the first `live` lanes. If `streams` is set, whole aligned vectors bypass the cache."""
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
        """`value` in the first `live` lanes, and `otherwise` in the rest."""
        if self.width == 1:
            return value
        mask = self.mask_type(dtype)
        masked = f"({mask})({', '.join(map(str, range(self.width)))}) < ({mask})live ? {value} : {otherwise}"
        # Full vectors skip the mask. Otherwise the compiler turns their loads into masked ones, at half the speed.
        return f"__builtin_expect(live == {self.width}, 1) ? {value} : ({masked})"

    def _unaligned_load(self, dtype: DType) -> str:
        """Replaces `vload16`, which PoCL assembles from parts and does not always optimise into one load."""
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

    def _helper(
        self, definition: str, returns: str, stem: str = "step", overrides: Mapping[str, str] | None = None
    ) -> str:
        """Define a function, given its parameters and body, and return its name."""
        # The name comes from a count, so that no user's text reaches the source.
        name = self._names.setdefault((stem, definition), f"{stem}{len(self._names)}")
        function = f"static inline {returns} {name}{definition}"
        self._helpers[name] = private(name) + with_overrides(overrides or {}, function)
        return name


def _complex_functions(real: str) -> str:
    """They are the same in every program, so a merged program keeps only the first copy."""
    macros = {"REAL": real, "C": f"{real}2", "TYPED(name)": f"name##_{real}"}
    guard = f"HAS_COMPLEX_{real.upper()}"
    return f"#ifndef {guard}\n#define {guard}\n{with_macros(macros, template('complex'))}#endif\n"
