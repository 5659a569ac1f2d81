"""Measures each elementwise function's largest error in ulps, and prints the table in accuracy.md.

python docs/measure_accuracy.py cpu opencl:0 opencl:1
"""

import sys

import numpy as np

import neureka_py as nk

wide = np.longdouble


def erf(x):
    """From a series whose terms all have one sign. Beyond 6.5 it is 1 even in long double."""
    near = np.clip(x, -6.5, 6.5)
    terms = np.cumprod([near, *(2 * near * near / odd for odd in range(3, 400, 2))], axis=0)
    return np.where(x == near, terms.sum(0) * np.exp(-near * near) / np.sqrt(np.atan(wide(1))), np.sign(x))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


FROM_NUMPY = """sqrt cbrt reciprocal exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh
    acosh atanh"""
REFERENCES = {f"{name}(x)": getattr(np, name) for name in FROM_NUMPY.split()} | {
    "rsqrt(x)": lambda x: 1 / np.sqrt(x),
    "erf(x)": erf,
    "sigmoid(x)": sigmoid,
    "softplus(x)": lambda x: np.logaddexp(x, 0),
    "logsigmoid(x)": lambda x: -np.logaddexp(-x, 0),
    "softsign(x)": lambda x: x / (1 + abs(x)),
    "elu(x)": lambda x: np.where(x > 0, x, np.expm1(x)),
    "selu(x)": lambda x: (
        wide("1.0507009873554804934") * np.where(x > 0, x, wide("1.6732632423543772848") * np.expm1(x))
    ),
    "fast_gaus(x)": lambda x: 1 / (1 + x * x),
    "fast_tanh(x)": lambda x: np.sin(np.atan(x)),
    "gatu(x)": lambda x: np.tanh(x**3),
    "gasu(x)": lambda x: np.sign(x) / (1 + abs(x) ** -3),
    "x / y": np.divide,
    "x % y": np.remainder,
    "x ** y": np.power,
    "hypot(x, y)": np.hypot,
    "atan2(x, y)": np.atan2,
    "silu(x)": lambda x: x * sigmoid(x),
    "quick_gelu(x)": lambda x: x * sigmoid(wide("1.702") * x),
    "gelu(x)": lambda x: x * (1 + erf(x / np.sqrt(wide(2)))) / 2,
    "gelu(x, 'tanh')": lambda x: x * sigmoid(np.sqrt(2 / np.atan(wide(1))) * (x + wide("0.044715") * x**3)),
    "gaus(x)": lambda x: np.exp(-x * x),
    "logaddexp(x, y)": np.logaddexp,
}
# Where these are tiny, rounding their operand alone moves them by many ulps, so ulps are counted as at 1.
ABSOLUTE_BELOW_ONE = {"silu(x)", "quick_gelu(x)", "gelu(x)", "gelu(x, 'tanh')", "gaus(x)", "logaddexp(x, y)"}


def operands(dtype, count, seed):
    """Every exponent, everyday sizes, both sides of 1, multiples of pi / 2, and where exp leaves the range."""
    random, limits, each = np.random.default_rng(seed), np.finfo(dtype), count // 8
    sizes = [
        2 ** random.uniform(limits.minexp, limits.maxexp - 0.01, each),
        2 ** random.uniform(-12, 14, each),
        *(random.uniform(0, top, each) for top in (1, 4, 30)),
        1 + random.choice([-1, 1], each) * 2 ** random.uniform(-limits.nmant, -1, each),
        np.round(2 ** random.uniform(0, 16, each)) * np.pi / 2,
        np.log(limits.max) + random.uniform(-3, 1, each),
    ]
    # Some runtimes let these spoil the other lanes of a vector.
    sizes[0][::8] = random.choice(
        [0, limits.smallest_subnormal, limits.max, np.inf, np.nan], len(sizes[0][::8])
    )
    return (random.permutation(np.concatenate(sizes)) * random.choice([-1, 1], 8 * each)).astype(dtype)


@np.errstate(all="ignore")
def error_in_ulps(text, found, x, y):
    """A NaN or an infinity in the wrong place counts as an infinite error."""
    truth = REFERENCES[text](*(each.astype(wide) for each in ((x, y) if "y" in text[-2:] else (x,))))
    rounded, tiny = truth.astype(x.dtype), np.finfo(x.dtype).tiny
    ulp = np.spacing(np.maximum(abs(rounded), 1) if text in ABSOLUTE_BELOW_ONE else abs(rounded))
    errors = np.nan_to_num(abs(found - truth) / ulp, nan=np.inf, posinf=np.inf)
    is_same = ~np.isfinite(rounded) & ((found == rounded) | (np.isnan(found) & np.isnan(rounded)))
    is_subnormal = (abs(truth) < tiny) & (abs(found) <= tiny)
    return float(errors[~(is_same | is_subnormal)].max())


def largest_errors(texts, dtype, device, count):
    x, y = (operands(dtype, count, seed) for seed in range(2))
    results = nk.evaluate(", ".join(texts), x=nk.tensor(x, device=device), y=nk.tensor(y, device=device))
    return {text: error_in_ulps(text, each.numpy(), x, y) for text, each in zip(texts, results, strict=True)}


if __name__ == "__main__":
    columns = {
        f"`{device}` {dtype}": largest_errors(list(REFERENCES), dtype, device, 20_000)
        for dtype in ("float32", "float64")
        for device in sys.argv[1:] or ["cpu"]
    }
    print("| Function |", " | ".join(columns), "|")
    print("|---|" + "---:|" * len(columns))
    for text in REFERENCES:
        mark = " †" * (text in ABSOLUTE_BELOW_ONE)
        print(f"| `{text}`{mark} |", " | ".join(f"{errors[text]:.1f}" for errors in columns.values()), "|")
