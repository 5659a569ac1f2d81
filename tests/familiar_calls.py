"""Calls of every name that we share with numpy or PyTorch, and what each library makes of them.

`python tests/familiar_calls.py` writes down which of them are refused here.
"""

import functools
import importlib
import importlib.util
import itertools
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

import neureka_py as nk
from neureka_py.core.engine.writes import check_writable

LIBRARIES = {"numpy": np}
if importlib.util.find_spec("torch"):
    LIBRARIES["PyTorch"] = importlib.import_module("torch")

REFUSALS = Path(__file__).with_name("data") / "refused_calls.txt"

_MATRIX = np.float32([[0.5, 4, -2.5], [5, 0, 1.5]])
SAMPLES = {
    "scalar": np.array(0.75, np.float32),
    "vector": np.float32([0.25, -1.5, 3]),
    "matrix": _MATRIX,
    "cube": np.float32(np.arange(18) * 7 % 18 - 5).reshape(3, 2, 3) / 4,
    "column": np.float32([[2], [-1], [0.5]]),
    "nans": np.float32([np.nan, -np.inf, np.nan]),
    "integers": np.int64([[3, 1, -2], [0, 4, 2]]),
    "empty": np.zeros((0, 3), np.float32),
    "bytes": np.uint8([200, 0, 200]),
    "bools": _MATRIX > 1,
    "complex": np.complex64([1 + 2j, -0.5j, 3]),
}


def operands_for(x):
    """The arrays that a form may name."""
    return {
        "x": x,
        "y": np.roll(x, 1),
        "t": x.T.copy(),
        "mask": np.roll(x, 1).real > 0.6,
        "v": np.float32([2, -1, 0.5]),
        "w": np.float32([1, 3]),
        "square": np.float32([[1, 2], [3, 4]]),
        "row": np.float32([[1, 2, 4]]),
        "index": np.int64([1, 0, 1]),
        "places": np.arange(x.size).reshape(x.shape) % 2,
        "corner": np.ones((1,) * x.ndim, np.int64),
        "zero": np.array(0),
        "certain": np.float32([0, 1, 1]),
        "signal": np.float32(np.arange(20) * 7 % 11 - 4).reshape(2, 2, 5),
        "image": np.float32(np.arange(64) * 7 % 23 - 9).reshape(2, 2, 4, 4),
    }


ALONG = "x; x, 0; x, -1; x, axis=1; x, dim=1"
REDUCING = f"""{ALONG}; x, None; x, (0, 1); x, 1, True; x, axis=(0, -1), keepdims=True; x, dim=(0, 1); x, dim=();
    x, 1, keepdims=True; x, 1, keepdim=True; x, dim=0, keepdim=True"""

# Names: their argument lists. A method gets the first argument as `self`, `name_` has the forms of `name`,
# and `xp` is the library. A form without x runs once, and the others on each sample.
FORMS = {
    """abs absolute acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh cbrt ceil conj
    cos cosh erf exp expm1 floor isfinite isinf isnan log log10 log1p log2 logical_not bitwise_invert neg
    negative positive reciprocal relu rsqrt selu sigmoid sign signbit sin sinh sqrt square tan tanh trunc real
    imag clone copy detach contiguous cpu bool double float half int long dim numel element_size is_contiguous
    item tolist numpy t matrix_transpose flatnonzero unique_all unique_counts unique_inverse zero_
    T mT ndim shape nbytes strides data grad is_leaf requires_grad""": "x",
    """arctan2 atan2 bitwise_and bitwise_or bitwise_xor copysign eq equal floor_divide ge greater greater_equal
    gt hypot le less less_equal logaddexp logical_and logical_or logical_xor lt maximum minimum mod mul multiply
    ne nextafter not_equal remainder copy_ type_as expand_as view_as broadcast_arrays""": "x, y; x, 2; x, v",
    "pow power": "x, y; x, 2; x, -1; 2, x",
    "bitwise_left_shift bitwise_right_shift": "x, places; x, 2",
    "add sub subtract": "x, y; x, 2; x, y, alpha=2; x, 2, y; x, x, y; x, x, out=y",
    "div divide": "x, y; x, 2; x, 2, rounding_mode='floor'",
    "inverse": "square",
    "round": "x; x, 1; x, decimals=1",
    "clip clamp": "x, 0, 2; x, 1; x, None, 1; x, min=0.5; x, max=y; x, 2, 1; x, a_min=0, a_max=1",
    "isclose allclose": "x, y; x, x; x, y, 0.5; x, y, 0, 2; x, y, atol=2; x, x, equal_nan=True",
    "where": "mask, x, y; mask, x, 0; x, mask, y; x, mask, 0.0; x",
    "masked_fill": "x, mask, 2; x, mask=mask, value=0.5; x, mask, zero",
    "fill_": "x, 2; x, zero",
    "all any amax amin argmax argmin count_nonzero logsumexp": REDUCING,
    "max min": f"{REDUCING}; x, y; x, zero; x, other=y",
    "sum prod mean": f"{REDUCING}; x, dtype=xp.float64; x, 0, xp.float64",
    "average": f"{ALONG}; x, -1, v; x, -1, weights=v",
    "std var": f"""{REDUCING}; x, False; x, ddof=1; x, correction=1; x, dim=1, correction=0; x, unbiased=True;
        x, 1, unbiased=False""",
    "norm": "x; x, 1; x, 2, 1; x, p=3, dim=-1; x, dim=(0, 1); x, 'fro'; x, xp.inf; x, dim=0, keepdim=True",
    "cumsum cumprod cumulative_sum cumulative_prod": f"""{ALONG}; x, 0, dtype=xp.float64;
        x, axis=0, include_initial=True""",
    "softmax log_softmax": "x, 0; x, dim=-1; x, 0, xp.float64",
    "diff": "x; x, 2; x, 1, 0; x, axis=0; x, dim=0; x, prepend=y; x, append=0",
    "sort argsort": f"""{ALONG}; x, None; x, 0, True; x, descending=True; x, dim=0, descending=True;
        x, 0, descending=True; x, stable=True; x, kind='stable'""",
    "topk": "x, 1; x, 2, 0; x, k=2, dim=0; x, 1, -1, False; x, 1, largest=False",
    "searchsorted": "w, x; w, 3; w, 3, 'right'; w, x, side='right'; w, x, right=True; v, x, sorter=v.argsort()",
    "unique": "x; x, True; x, return_counts=True; x, axis=0; x, dim=0",
    "unique_values": "v; index",
    "nonzero": "x; x, as_tuple=True; x, as_tuple=False",
    "reshape view": "x, -1; x, (3, -1); x, -1, 3; x, shape=(-1,); x, -1, order='F'; x, xp.int32",
    "flatten ravel": "x; x, 1; x, 0, 1; x, start_dim=1; x, 'F'",
    "squeeze unsqueeze expand_dims unbind unstack": f"{ALONG}; x, (0, 1)",
    "transpose permute permute_dims": """x; x, 0, 1; x, 1, 0; x, -1, -2; x, (0, 1); x, (1, 0); x, 2, 0, 1;
        x, (2, 0, 1); x, axes=(1, 0); x, dims=(1, 0); x, dim0=0, dim1=1""",
    "swapaxes moveaxis": "x, 0, -1; x, (0, 1), (1, 0); x, axis1=0, axis2=1; x, axis0=0, axis1=1",
    "flip": "x; x, 0; x, (0, 1); x, 0, 1; x, axis=-1; x, dims=(0,)",
    "roll": "x, 1; x, 1, 0; x, (1, 2), (0, 1); x, (1, 1); x, shift=1, axis=-1; x, shifts=1, dims=0",
    "broadcast_to expand": "x, (3, 2, 3); x, 3, 2, 3; x, -1, 3; x, (-1, 3)",
    "tile repeat repeat_interleave": """x, 2; x, 2, 1; x, 2, 0; x, (2, 1); x, (1, 2, 1); x, 1, 2, 1; x, index, -1;
        x, 2, axis=0; x, 2, dim=0""",
    "split chunk": """x, 1; x, 3; x, 3, -1; x, [1, 2]; x, 3, axis=-1; x, 2, axis=0; x, [1, 2], axis=-1;
        x, [-1, 5], axis=0; x, 2, dim=-1; x, [1, 2], dim=-1""",
    "cat concat concatenate stack": "[x, y]; (x, y), 1; [x, y], axis=-1; [x, y], dim=-1; [x, y], None; x",
    "pad": "x, 1; x, (1, 2); x, ((1, 0), (0, 2)); x, 1, 'edge'; x, 1, 'constant'; x, 1, constant_values=2",
    "tril triu": "x; x, 1; x, k=-1; x, diagonal=1",
    "take": "x, index; x, 1; x, index, -1; x, index, axis=0; x, [-1]; x, index, mode='clip'",
    "take_along_axis": "x, places; x, places, 0; x, corner, axis=-1; x, index, None",
    "gather": "x, 0, places; x, -1, corner; x, dim=-1, index=places",
    "index_select": "x, 0, index; x, dim=-1, index=index; x, 0, zero",
    "scatter_add": "x, 0, places, y; x, dim=-1, index=places, src=y; x, -1, corner, y; x, -1, corner, corner * x.sum()",
    "index_add": "x, -1, index, y; x, dim=-1, index=index, source=y; x, -1, index, y, alpha=2",
    "dot matmul mm bmm outer vecdot": "x, t; x, y; x, v; v, x; x, row; row, x; x, 2; signal, signal.mT",
    "tensordot": "x, y; x, t, 1; x, y, 0; x, y, axes=([0], [0]); x, y, dims=([0], [0]); x, y, (0, 0)",
    "addmm": "w, x, t; v, t, x, beta=2, alpha=3",
    "einsum": "'...i,i', x, v; 'ij->ji', x; 'ij,kj', x, y; 'ij->', x; 'ij,kj', [x, y]; x, [0, 1], [1, 0]",
    "convolve": """x, v; x, w; w, x, 'same'; x, w, mode='same'; x, v, 'same'; x, w, 'valid'; w, x, 'valid';
        [1, 2, 3, 4, 5], [1, 0, 2, 7], 'same'""",
    "meshgrid": "v, w; v, w, v; v, w, indexing='ij'; v, w, indexing='xy'; [v, w]; x",
    "astype to": "x, xp.float64; x, xp.bool; x, dtype=xp.complex64; v, xp.int32; x, v; x, 'cpu'",
    "to_device": "x, 'cpu'",
    "size": "x",
    "stride": "v; square; square, 0; square, dim=-1",
    "asarray tensor from_dlpack": "x; [1, 2]; [[0.5]]; 3; True; [1, 2], xp.float32; [1, 2], dtype=xp.float32",
    "zeros ones": "3; (2, 3); 2, 3; (); 2, xp.int32; 2, dtype=xp.int32; shape=2; size=(2,)",
    "new_zeros new_ones": "x, 2; x, (2, 1); x, 2, 1; x, 2, dtype=xp.int32",
    "zeros_like ones_like": "x; x, dtype=xp.int32; x, xp.int32",
    "full": "(2,), 3; 2, 0.5; (2,), True; (1, 2), fill_value=2, dtype=xp.float32; (2, 3), v",
    "full_like": "x, 2.5; x, fill_value=2, dtype=xp.float64",
    "new_full": "x, (2,), 2.5; x, (2,), fill_value=1, dtype=xp.int32",
    "arange": "3; 1, 4; 5, 0, -2; 2.5; 0, 1, 0.25; 3, dtype=xp.float32; 1, 7, step=2",
    "linspace": """0, 1; 0, 1, 5; 0, 1, 1; 0, 1, num=3; 0, 1, steps=3; 0, 1, 4, False; 0, 1, 4, endpoint=False;
        -3, 2, 4, dtype=xp.int64""",
    "eye identity": "3; 2, 3; 3, 3, 1; 3, k=-1; 2, dtype=xp.int32; 2, xp.int32",
    "can_cast": "xp.int32, xp.int64; xp.float64, xp.float32; xp.float32, xp.int64; xp.bool, xp.float32",
    "result_type": "x, y; x, 2; x, 0.5; x, v; xp.int8, xp.uint8",
    "isdtype": "xp.int8, 'integral'; xp.bool, 'numeric'; xp.float32, ('bool', xp.float32)",
    "finfo iinfo": "xp.float32; xp.float16; xp.complex64; xp.int8; xp.uint8",
    "is_grad_enabled get_default_dtype": "",
    "conv1d conv_transpose1d": "signal, signal[..., :2]; signal, signal[..., :2], w, 2, 1",
    "conv2d conv_transpose2d": "image, image[..., :2, :3]; image, image[..., :2, :3], w, 2, 1",
    "avg_pool1d max_pool1d": "signal, 2; signal, 3, 2, 1; signal, 2, ceil_mode=True",
    "max_pool2d": "image, 2; image, 3, 2, 1; image, 2, 1, 0, 2, True",
    "adaptive_avg_pool1d": "signal, 2",
    "layer_norm rms_norm": "x, (3,); x, (3,), v; x, (3,), eps=0.5",
    "group_norm": "signal, 1; signal, 2, w, w, 0.5",
    "cosine_similarity": "x, y; x, y, 0; x, y, dim=-1",
    "prelu": "signal, w; x, w[:1]",
    "bernoulli": "certain; certain, 1.0",
    "bernoulli_": "v, 1.0; v, p=0.0",
    "normal_": "v, 3, 0; v, mean=2, std=0",
    "uniform_": "v, 2, 2",
    "randint": "1, (2,); 3, 4, (2, 1); 1, size=(2,); low=3, high=4, size=(2,)",
    "randperm": "1; 1, dtype=xp.int32",
    "rand randn empty": "2, 3; (2, 3); 2; 2, dtype=xp.float64",
    "rand_like randn_like empty_like": "x; x, dtype=xp.float64",
}
FORMS = {
    name: [" ".join(form.split()) for form in forms.split(";")]
    for names, forms in FORMS.items()
    for name in names.split()
}
ARBITRARY_VALUES = {"rand", "randn", "empty", "rand_like", "randn_like", "empty_like"}
_DTYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
)
CONSTANTS = {*_DTYPES.split(), "e", "inf", "nan", "newaxis", "pi"}

NOT_COMPARED = {
    "a module or class in the other library": "importlib compiler core layout nn optim random windows Tensor",
    "of one library's own devices, files or generator": "cuda device dtype load save get_rng_state manual_seed "
    "set_rng_state",
    "an internal of PyTorch, which documents the one in nn or nn.functional": "adaptive_max_pool1d batch_norm "
    "binary_cross_entropy_with_logits convolution dropout embedding gru kl_div lstm",
    "has no value to compare; see the tests of what it changes": "backward compile enable_grad no_grad "
    "requires_grad_ set_default_dtype",
    "JAX's, which takes functions; see its own tests": "while_loop",
}


def _public(namespace):
    return {name for name in dir(namespace) if not name.startswith("_")}


def _array_type(library):
    return np.ndarray if library is np else library.Tensor


def shared_names():
    """Such as "xp.sum" for a function and "x.sum" for a method or an attribute."""
    functions = set().union(*map(_public, LIBRARIES.values())) & _public(nk)
    methods = set().union(*(_public(_array_type(each)) for each in LIBRARIES.values())) & _public(nk.Tensor)
    skipped = set(" ".join(NOT_COMPARED.values()).split())
    return sorted(
        [*(f"xp.{name}" for name in functions - skipped), *(f"x.{name}" for name in methods - skipped)]
    )


def spellings_of(shared):
    owner, name = shared.split(".")
    if owner == "xp" and name in CONSTANTS:
        return [shared]
    forms = FORMS.get(name) or FORMS.get(name.removesuffix("_"), [])
    if owner == "xp":
        return [f"{shared}({form})" for form in forms]
    if name == "size":
        return ["x.size", "x.size()", "x.size(0)", "x.size(dim=-1)"]
    theirs = [getattr(_array_type(each), name, None) for each in LIBRARIES.values()]
    if not any(map(callable, theirs)):
        return [shared] * len(forms)
    parts = (form.partition(", ") for form in forms)
    return [f"{first}.{name}({rest})" for first, _, rest in parts if first.isidentifier()]


class Outcome(NamedTuple):
    result: object
    operands: dict
    """As they are after the call."""
    shares_memory: bool
    """Whether the result is a view of x."""
    is_x: bool
    is_read_only: bool


def _plain(value):
    """Arrays for tensors, lists for sequences, and a dtype's kind for it."""
    if isinstance(value, np.dtype | type) or type(value).__name__ == "dtype":
        return np.dtype(value if isinstance(value, np.dtype | type) else str(value)[len("torch.") :]).kind
    if hasattr(value, "bits"):
        return [float(getattr(value, field, 0)) for field in ("bits", "min", "max", "eps", "tiny")]
    if isinstance(value, tuple | list):
        return [*map(_plain, value)]
    if hasattr(value, "resolve_conj"):
        value = value.resolve_conj().resolve_neg()
    return None if value is None else np.array(value.numpy() if hasattr(value, "numpy") else value)


def _is_view(result, x):
    if not (isinstance(result, type(x)) and 0 not in result.shape):
        return False
    if isinstance(x, nk.Tensor):
        return result._shared_storage() is x._shared_storage()
    if isinstance(x, np.ndarray):
        return np.shares_memory(result, x)
    return result.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()


@functools.cache
def _compiled(spelling):
    return compile(spelling, spelling, "eval")


def outcome(library, spelling, sample, device="cpu"):
    """What the call does in this library, or None if it raises."""
    code = _compiled(spelling)
    make = {np: np.array, nk: functools.partial(nk.tensor, device=device)}.get(library) or library.tensor
    operands = {name: make(each) for name, each in _operands(sample).items() if name in code.co_names}
    try:
        with warnings.catch_warnings(action="ignore"):
            result = eval(code, {"xp": library, **operands})
    except Exception:
        return None
    if isinstance(result, memoryview):
        result = np.asarray(result)
    if callable(result) and not isinstance(result, type | int):
        return None  # An attribute elsewhere, and a method in this library.
    after = {name: _plain(each) for name, each in operands.items()}
    x = operands.get("x")
    return Outcome(
        _plain(result), after, x is not None and _is_view(result, x), result is x, _is_read_only(result)
    )


def _is_read_only(result):
    try:
        if isinstance(result, nk.Tensor):
            check_writable(result)
    except nk.WriteError:
        return True
    return False


@functools.cache
def _operands(sample):
    return operands_for(SAMPLES[sample])


def samples_for(spelling):
    return [*SAMPLES] if "x" in _compiled(spelling).co_names else ["matrix"]


def difference(ours, theirs, values=True):
    """How two outcomes differ, or None. The width of a dtype may: promotion has tests of its own."""
    if ours.shares_memory and not theirs.shares_memory:
        return "a write to the result would change x"
    # Where a library hands back x because there is nothing to do, a copy is as good.
    if theirs.shares_memory and not (ours.shares_memory or ours.is_read_only or theirs.is_x):
        return "a write to the result would not reach x"
    if not _agree(ours.result, theirs.result, values):
        return f"{ours.result!r} is not {theirs.result!r}"
    if not _agree([*ours.operands.values()], [*theirs.operands.values()], values):
        return f"the operands end as {ours.operands}, not as {theirs.operands}"
    return None


def _agree(a, b, values):
    if type(a) is not type(b):
        return False
    if isinstance(a, list):
        return len(a) == len(b) and all(_agree(*pair, values) for pair in zip(a, b, strict=True))
    if not isinstance(a, np.ndarray):
        return a == b
    if a.shape != b.shape or len({each.dtype.kind.replace("u", "i") for each in (a, b)}) > 1:
        return False
    tolerance = 2e-3 if np.float16 in (a.dtype, b.dtype) else 1e-5
    return not values or np.allclose(a, b, tolerance, tolerance / 10, equal_nan=True)


def meanings(spelling, sample):
    """The outcome in each library that takes the call."""
    # PyTorch lets numpy's keywords pass, but does not document them.
    is_numpys = re.search(r"\b(axis|keepdims)=", spelling)
    found = {
        name: outcome(library, spelling, sample)
        for name, library in LIBRARIES.items()
        if library is np or not is_numpys
    }
    return {name: each for name, each in found.items() if each is not None}


class Call(NamedTuple):
    spelling: str
    sample: str
    ours: Outcome | None
    theirs: dict


def calls_of(shared):
    """Each call of this name that numpy or PyTorch takes."""
    for spelling in spellings_of(shared):
        for sample in samples_for(spelling):
            if theirs := meanings(spelling, sample):
                yield Call(spelling, sample, outcome(nk, spelling, sample), theirs)


def recorded_refusals():
    """The pairs of a spelling and a sample on which we are known to raise."""
    lines = (line.partition("  # ") for line in REFUSALS.read_text("utf-8").splitlines())
    return {(spelling, sample) for spelling, _, samples in lines for sample in samples.split() or SAMPLES}


def record_refusals():
    lines = []
    for shared in shared_names():
        for spelling, group in itertools.groupby(calls_of(shared), lambda call: call.spelling):
            calls = list(group)
            if refused := [call.sample for call in calls if call.ours is None]:
                lines.append(spelling if len(refused) == len(calls) else f"{spelling}  # {' '.join(refused)}")
    REFUSALS.write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    record_refusals()
