"""An outside reference for every operation: numpy's, scipy's, or a formula written from its documented meaning.

A row holds the reference, and then the arguments with which both it and the operation are called.
"""

import math
from functools import partial

import layer_formulas as layers
import numpy as np
from scipy import special, stats
from scipy.special import expit

random = np.random.default_rng(3)


def normal(*shape):
    return random.standard_normal(shape, np.float32).astype(np.float64)


def on(*args, **kwargs):
    return args, kwargs


a, b, c, v, cube, image = (
    normal(3, 4),
    normal(3, 4),
    normal(3, 4),
    normal(4),
    normal(2, 3, 4),
    normal(2, 4, 5, 6),
)
p, u, z, mask = abs(a) + 0.5, np.tanh(b) * 0.9, a + 1j * b, c > 0
k, index = random.integers(-5, 6, (3, 4)), np.array([2, 0, 2, 1])
halves = np.arange(-8, 9) / 2
odd = np.array([0.0, -0.0, 1.5, -2, np.inf, -np.inf, np.nan])
ties = np.array([[1.0, 3, 3, -2], [0, 0, 5, -2], [1, 3, 5, 4]])
gapped = np.where(mask, a, np.nan)
shares = special.softmax(b, 1)
line, filters = image[:, :, 0], normal(6, 2, 2, 3)
steps, h, cell = normal(3, 2, 4), normal(2, 3), normal(2, 3)


def recurrent(gates, size=3):
    """The weights for the input and for h, and their biases."""
    return normal(3 * gates, 4), normal(3 * gates, size), normal(3 * gates), normal(3 * gates)


def same(x, *_, **__):
    return x


def written(x, value, key=...):
    x[key] = value
    return x


def added(x, key, value):
    result = x.copy()
    np.add.at(result, key, value)
    return result


def along(axis, *indices):
    return (*[slice(None)] * axis, *indices)


def scatter_at(x, values, indices, axis, add=False):
    key = along(axis, *indices)
    return added(x, key, values) if add else written(x.copy(), values, key)


def scatter_add(x, axis, index, src):
    key = [*np.indices(index.shape)]
    key[axis] = index
    return added(x, tuple(key), src)


def argsort(x, axis=-1, descending=False, stable=True):
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    return np.argsort(-ranks if descending else ranks, axis, stable=True)


def sort(x, axis=-1, return_indices=False, **settings):
    positions = argsort(x, axis, **settings)
    return (np.take_along_axis(x, positions, axis), positions)[: 1 + return_indices]


def extreme(name, x, *axis, return_indices=False, **settings):
    return [getattr(np, each)(x, *axis, **settings) for each in (name, "arg" + name)[: 1 + return_indices]]


def topk(x, k, axis=-1, largest=True, sorted=True):
    positions = argsort(x, axis, largest).take(range(k), axis)
    return np.take_along_axis(x, positions, axis), positions


def norm(x, p=2, axis=None, keepdims=False):
    return np.linalg.vector_norm(x, ord=p, axis=axis, keepdims=keepdims)


def split(x, sizes, axis=0):
    return np.split(x, np.cumsum(sizes)[:-1] if np.ndim(sizes) else range(sizes, x.shape[axis], sizes), axis)


def neurekas_slice(x, shape, offset=(0, 0), stride=(1, 1)):
    return x[
        np.ix_(*(start + step * np.arange(n) for n, start, step in zip(shape, offset, stride, strict=True)))
    ]


def astype(x, dtype, **_):
    if np.dtype(dtype).kind in "iu":
        x = np.nan_to_num(x).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return x.astype(dtype)


def gelu(x, approximate="none"):
    if approximate == "tanh":
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x * special.ndtr(x)


def elu(x, alpha=1.0):
    return np.where(x > 0, x, alpha * np.expm1(x))


def softplus(x, beta=1.0, threshold=np.inf):
    return np.where(x * beta > threshold, x, np.logaddexp(0, x * beta) / beta)


def unit(x, p=2, axis=1, eps=1e-12):
    return x / np.maximum(norm(x, p, axis, True), eps)


def filled(value):
    return lambda shape, *lengths, dtype="float32": np.full(
        (shape, *lengths) if lengths else shape, value, dtype
    )


def channels_last(pool):
    return lambda x, *args, **kwargs: np.moveaxis(pool(np.moveaxis(x, -1, 1), *args, **kwargs), 1, -1)


def rows(names, *calls):
    """A row for each of numpy's functions of these names."""
    return {name: (getattr(np, name), *calls) for name in names.split()}


def formulas(*calls, **references):
    return {name: (reference, *calls) for name, reference in references.items()}


AXES = on(cube), on(cube, 1), on(cube, axis=(0, -1), keepdims=True)
SINGLE = on(cube, 1, dtype="float32")
REDUCTIONS = on(a, b), on(a, b, reduction="sum"), on(a, b, reduction="none")
LIKE = on(a), on(k), on(a, dtype="int32")
SORTS = on(ties), on(ties, descending=True), on(gapped), on(gapped, descending=True), on(a, stable=False)
SPACING = {"stride": (2, 1), "padding": (1, 2), "dilation": (1, 2), "groups": 2}

ELEMENTWISE = {
    **rows(
        "abs negative positive sign square asinh atan cbrt cos cosh exp expm1 sin sinh tan tanh",
        on(3 * a),
        on(halves),
    ),
    **rows("ceil floor round trunc", on(3 * a), on(halves), on(odd)),
    **rows("isfinite isinf isnan signbit logical_not", on(odd)),
    **rows("log log10 log1p log2 reciprocal sqrt", on(p)),
    **rows("acos asin atanh", on(u)),
    **rows("acosh", on(1 + p)),
    **rows("conj imag real", on(z), on(a)),
    **rows("add subtract multiply", on(a, v), on(k, index), on(z, b), on(2.5, a)),
    **rows("divide atan2 copysign hypot logaddexp nextafter", on(a, v)),
    **rows("floor_divide remainder", on(3 * a, v), on(k, np.array([2, -3, 4, -1]))),
    **rows("pow", on(p, b), on(k, index), *(on(p, power) for power in (-1, -0.5, 0, 0.5, 1, 2, 3))),
    **rows(
        "maximum minimum equal not_equal less less_equal greater greater_equal",
        on(k, index),
        on(odd, odd[:, None]),
    ),
    **rows("logical_and logical_or logical_xor", on(mask, a > 0), on(k, index)),
    **rows("bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift", on(k, index)),
    **rows("bitwise_invert", on(k), on(mask)),
    **rows(
        "isclose allclose",
        on(a, a + 1e-3 * mask),
        on(odd, odd),
        on(p, 2 * p, 0.6, 0),
        on(a, a + 0.1, atol=0.2),
    ),
    **rows("clip", on(a, -0.5, p), on(a, max=0.2), on(k, min=0)),
    **rows("where", on(mask, a, v), on(mask, 2.0, a)),
    **formulas(
        on(3 * a),
        on(halves),
        erf=special.erf,
        sigmoid=expit,
        logsigmoid=special.log_expit,
        silu=lambda x: x * expit(x),
        quick_gelu=lambda x: x * expit(1.702 * x),
        relu=lambda x: x.clip(0),
        selu=lambda x: 1.0507009873554805 * elu(x, 1.6732632423543772),
        softplus=softplus,
        softsign=lambda x: x / (1 + abs(x)),
        gaus=lambda x: np.exp(-x * x),
        fast_gaus=lambda x: np.pi * stats.cauchy.pdf(x),
        fast_tanh=lambda x: np.sin(np.arctan(x)),
        gasu=lambda x: x**3 / (1 + abs(x) ** 3),
        gatu=lambda x: np.tanh(x**3),
        round_away=lambda x: np.sign(x) * np.floor(abs(x) + 0.5),
    ),
    "rsqrt": (lambda x: x**-0.5, on(p)),
    "gelu": (gelu, on(3 * a), on(3 * a, approximate="tanh")),
    "elu": (elu, on(a), on(a, 0.3)),
    "leaky_relu": (lambda x, slope=0.01: np.where(x < 0, slope * x, x), on(a), on(a, 2.0)),
    "prelu": (lambda x, w: np.where(x < 0, layers.channelwise(w, x, 1) * x, x), on(image, v), on(a, v[:1])),
    "hardtanh": (lambda x, low=-1, high=1: x.clip(low, high), on(halves), on(halves, -2.0, 0.2)),
    "glu": (lambda x, axis=-1: np.split(x, 2, axis)[0] * expit(np.split(x, 2, axis)[1]), on(a), on(cube, 0)),
    "relu_backward": (lambda error, x: error * (x > 0), on(a, ties)),
    "masked_fill": (lambda x, mask, value: np.where(mask, value, x), on(a, mask[0], 2)),
    "axpy": (lambda alpha, x, y: alpha * x + y, on(0.5, a, b)),
    "add_row": (lambda m, v, alpha=1, beta=1: alpha * v + beta * m, on(a, v), on(a, v, alpha=2, beta=0.5)),
    "add_column": (
        lambda m, v, alpha=1, beta=1: (alpha * v + beta * m.T).T,
        on(a, v[:3]),
        on(a, v[:3], alpha=2, beta=0.5),
    ),
    **formulas(on(a, v), subtract_row=np.subtract, multiply_row=np.multiply, divide_row=np.divide),
    **formulas(
        on(a[:, :3], v[:3]),
        subtract_column=lambda m, v: m - v[:, None],
        multiply_column=lambda m, v: m * v[:, None],
        divide_column=lambda m, v: m / v[:, None],
    ),
}

REDUCING = {
    **rows("sum prod", *AXES, SINGLE, on(k.astype("int8"), 0)),
    **rows("mean", *AXES, SINGLE),
    **rows("var std", *AXES, SINGLE, on(cube, 1, correction=1)),
    **rows("amax amin", *AXES, on(gapped, 0)),
    **formulas(
        *AXES,
        on(gapped, 0),
        on(ties, 1, return_indices=True),
        max=partial(extreme, "max"),
        min=partial(extreme, "min"),
    ),
    **rows("all any count_nonzero", on(k), on(ties, 0), on(mask, axis=1, keepdims=True)),
    **rows("argmax argmin", on(ties), on(ties, 0), on(gapped, axis=1, keepdims=True)),
    **formulas(
        *AXES[:2],
        on(cube, (0, 2)),
        reduce_sum=partial(np.sum, keepdims=True),
        reduce_prod=partial(np.prod, keepdims=True),
        reduce_max=partial(np.max, keepdims=True),
        reduce_min=partial(np.min, keepdims=True),
    ),
    **formulas(
        *AXES,
        logsumexp=special.logsumexp,
        l1_norm=lambda x, *axis, **more: norm(x, 1, *axis, **more),
        l2_norm=lambda x, *axis, **more: norm(x, 2, *axis, **more),
    ),
    "norm": (
        norm,
        on(cube),
        on(z),
        on(cube, 1, 1),
        on(a, 0.5),
        on(cube, 3, (0, 2), keepdims=True),
        on(a, np.inf, 0),
    ),
    "normalize": (unit, on(cube), on(cube, 1.0, -1, 3.0)),
    "cosine_similarity": (
        lambda x, y, axis=1, eps=1e-8: np.sum(unit(x, 2, axis, eps) * unit(y, 2, axis, eps), axis),
        on(a, b),
        on(a, b, 0, 1.5),
    ),
    **formulas(on(a), sum_rows=lambda m: m.sum(0), sum_columns=lambda m: m.sum(1)),
    **formulas(
        on(cube),
        on(300 * cube, axis=1),
        softmax=partial(special.softmax, axis=-1),
        log_softmax=partial(special.log_softmax, axis=-1),
    ),
    "softmax_backward": (
        lambda error, y, axis=-1: y * error - y * np.sum(y * error, axis, keepdims=True),
        on(a, shares),
        on(a.T, shares.T, 0),
    ),
    **rows(
        "cumulative_sum cumulative_prod",
        on(v),
        on(k, axis=0),
        on(z, axis=-1, include_initial=True),
        on(k, axis=1, dtype="int32"),
    ),
    **formulas(on(cube, 1), running_sum=np.cumsum, running_product=np.cumprod),
    **rows("diff", on(a), on(mask), on(a, 2, 0, prepend=0.5, append=b)),
}

ORDERING = {
    "sort": (sort, *SORTS, on(ties, 0, return_indices=True)),
    "argsort": (argsort, *SORTS, on(cube, 1)),
    **formulas(*SORTS, sorted_rows=sort, row_order=argsort),
    "topk": (topk, on(ties, 2), on(ties, 2, 0, False), on(a, 1, sorted=False)),
    "top_positions": (
        lambda x, k, largest: topk(x, k, -1, largest)[1],
        on(np.tile(a, 40), 3, True),
        on(np.tile(a, 40), 2, False),
    ),
    **rows("searchsorted", on(halves, ties), on(ties[2], ties, "right", np.argsort(ties[2]))),
    "insertion_points": (np.searchsorted, on(halves, ties), on(halves, ties, side="right")),
    **rows("unique_all unique_counts unique_inverse", on(k), on(ties)),
    "unique_values": (partial(np.unique, equal_nan=False), on(k), on(gapped)),
    "nonzero": (
        lambda x, as_tuple=True: np.nonzero(x) if as_tuple else np.argwhere(x),
        on(k),
        on(cube > 0, as_tuple=False),
    ),
    **rows("flatnonzero", on(k), on(cube > 0)),
    "true_positions": (
        lambda mask, count: np.pad(np.flatnonzero(mask), (0, count))[:count],
        on(mask, 2),
        on(mask, 12),
    ),
    "coordinates_of": (np.unravel_index, on(3 * index, (2, 2, 3))),
}

SHAPING = {
    **formulas(on(a.T), clone=same, contiguous=same, detach=same),
    "layout": (same, on(cube), on(cube, "F")),
    "transfer": (same, on(a, "cpu")),
    "astype": (
        astype,
        on(k, "float32", copy=False),
        on(100 * a, "int8", order="F"),
        on(odd, "int16"),
        on(k, "bool"),
    ),
    "cast": (astype, on(k, "float32"), on(100 * a, "uint8", order="F")),
    **rows("reshape", on(a.T, (-1, 2)), on(a, (2, 6), copy=True)),
    "regroup": (np.reshape, on(a.T, (2, 6))),
    "flatten": (
        lambda x, start=0, end=-1: x.reshape(*x.shape[:start], -1, *x.shape[end % x.ndim + 1 :]),
        on(image),
        on(image, 1, 2),
    ),
    **rows("squeeze", on(a[None, :, None]), on(a[None, :, None], 2)),
    "expand_dims": (partial(np.expand_dims, axis=0), on(a), on(a, axis=(1, -1))),
    "dimtrim": (
        lambda x: x.reshape(np.trim_zeros(np.subtract(x.shape, 1)) + 1),
        on(a[None, :, None, :, None]),
    ),
    **rows("permute_dims", on(cube, (2, 0, 1))),
    "transpose": (
        lambda x, *axes: x.swapaxes(*axes) if len(axes) == 2 else x.transpose(*axes),
        on(cube),
        on(cube, 0, 1),
        on(cube, 1, 2, 0),
        on(cube, (1, 2, 0)),
    ),
    "rearrange_axes": (
        lambda x, axes: np.expand_dims(x.transpose([n for n in axes if n >= 0]), axes.index(-1)),
        on(cube, (2, -1, 0, 1)),
    ),
    **rows("swapaxes", on(image, 1, -1)),
    **rows("moveaxis", on(image, 0, -1), on(image, (0, 1), (2, 0))),
    **rows("matrix_transpose", on(cube)),
    **rows("broadcast_to", on(a[:, :1], (2, 3, 4))),
    **rows("broadcast_arrays", on(a[:, :1], v)),
    **rows("meshgrid", on(v, a[:, 0], v[:2]), on(v, a[:, 0], indexing="ij")),
    **rows("flip", on(cube), on(cube, (0, 2))),
    **rows("roll", on(a, 5), on(cube, (1, -1), (1, 2))),
    **rows("tile", on(a, (2,)), on(a, (2, 1, 3))),
    **rows("repeat", on(a, 2), on(a, 9, 0), on(a, index, 1)),
    "repeat_slices": (lambda x, counts, axis, length: np.repeat(x, counts, axis), on(a, index, 1, 5)),
    **rows("tril triu", on(cube), on(cube, 1), on(a, -1)),
    **rows("concat", on([a, b[:1]]), on([a, b], axis=-1), on([a, v], axis=None)),
    "join": (np.concat, on([a, b[:, :1]], axis=1)),
    **rows("stack", on([a, b]), on([a, b], axis=-1)),
    **rows("unstack", on(a), on(cube, axis=1)),
    "split": (split, on(a, 2), on(a, (1, 3), 1)),
    "chunk": (
        lambda x, chunks, axis=0: split(x, math.ceil(x.shape[axis] / chunks), axis),
        on(a, 2),
        on(image, 4, -1),
    ),
    "pad": (
        lambda x, widths, value=0: np.pad(x, widths, constant_values=value),
        on(a, 1),
        on(a, (1, 2)),
        on(a, ((1, 0), (2, 1)), 0.5),
    ),
    "windows": (layers.windows, on(a, 1, 2), on(image, 2, 2, 2, 2)),
    "overlap_add": (layers.overlap_add, on(cube, 1, 6), on(cube, 1, 14, 2, 3)),
}

INDEXING = {
    "strided_slice": (lambda x, slices: x[slices], on(cube, np.s_[1:, ::-2, 1:3])),
    "slice": (neurekas_slice, on(a, (2, 3)), on(a, (2, 2), (1, 1), (1, 2))),
    "flat_slice": (lambda x, offset=0, count=None: x.flat[offset:][:count], on(a), on(a.T, 2, 5)),
    "embed": (
        lambda whole, part, slices: written(whole.copy(), part, slices),
        on(a, b[:2, :2], np.s_[1:, ::-2]),
    ),
    "flat_embed": (
        lambda x, part, offset=0: np.r_[x.flat[:offset], part, x.flat[offset + part.size :]].reshape(x.shape),
        on(a, v),
        on(a.T, v, 3),
    ),
    "subscript": (lambda x, tensors, key: x[key], on(cube, (), key=np.s_[-1, ..., None, ::2])),
    "subscript_assign": (
        lambda x, value, tensors, key: written(x, value, key),
        on(cube, v[:2], (), key=np.s_[:, 1, ::-2]),
    ),
    "copy_": (written, on(a, v), on(a, k)),
    "zero_": (partial(written, value=0), on(odd)),
    **rows("take", on(a, 3 * index), on(cube, -index, 1)),
    "take_along_axis": (partial(np.take_along_axis, axis=-1), on(a, k % 4), on(a, k % 3, axis=0)),
    "gather_at": (lambda x, indices, axis: x[along(axis, *indices)], on(cube, (index, -index), axis=1)),
    "scatter_at": (scatter_at, on(a, b, (index,), axis=1), on(a, b, (index,), axis=1, add=True)),
    "scatter_add": (scatter_add, on(a, 1, k % 4, b), on(a, 0, k % 3, b)),
    "index_add": (lambda x, axis, index, source: added(x, along(axis, index), source), on(a, 1, index, b)),
    "embedding": (lambda x, weight, padding_idx=None: weight[x], on(k % 3, a), on(index, a, 2)),
    "one_hot": (lambda x, count=None: np.eye(count or x.max() + 1, dtype=int)[x], on(index), on(k % 3, 5)),
    "checked_classes": (same, on(index, 3), on(index, 3, "loss")),
    "class_scores": (
        lambda x, classes: np.take_along_axis(x, classes[:, None], 1)[:, 0],
        on(a.T, index),
        on(cube, k[:2] % 3),
    ),
}

CREATING = {
    **formulas(on((2, 3)), on(2, 3, dtype="int8"), zeros=filled(0), empty=filled(0), ones=filled(1)),
    **formulas(*LIKE, zeros_like=np.zeros_like, empty_like=np.zeros_like, ones_like=np.ones_like),
    **rows("full", on((2, 3), 7), on((2,), 0.1, dtype="float64")),
    **rows("full_like", on(a, 0.1), on(a, 2, dtype="int8")),
    "eye": (partial(np.eye, dtype="float32"), on(3), on(3, 4, k=-1, dtype="int8")),
    **rows("arange", on(5), on(9, -2, -3), on(1, 3, 0.3, dtype="float64")),
    "iota": (lambda length, dtype="int64": np.arange(length, dtype=dtype), on(5), on(5, "int32")),
    "linspace": (
        partial(np.linspace, dtype="float32"),
        on(0, 1, 5),
        on(2, -1, 7, dtype="float64", endpoint=False),
    ),
}

PRODUCTS = {
    **rows(
        "matmul",
        on(a, b.T),
        on(cube, v),
        on(v, a.T),
        on(v, v),
        on(cube[:, None], image[0, :, :4]),
        on(k, k.T),
        on(z, z.T),
    ),
    "matrix_product": (np.matmul, on(cube, cube.mT)),
    "dot": (
        lambda x, y: np.vdot(x, y) if x.squeeze().ndim == y.squeeze().ndim == 1 else np.dot(x, y),
        on(v, a[:1]),
        on(a, b.T),
        on(cube, cube.mT),
    ),
    **rows("outer", on(v, a[:, 0])),
    **rows("vecdot", on(cube, v), on(z, z[::-1], axis=0)),
    **rows("tensordot", on(cube, a), on(cube, a.T, 1), on(cube, a, ((2, 1), (1, 0))), on(v, a, 0)),
    **rows(
        "einsum", on("ij,kj,...kl->...il", a, b, cube), on("ii", a[:, :3]), on("ji,ki", a, b), on("ij->j", a)
    ),
    "conv_dot": (partial(np.tensordot, axes=1), on(cube, cube.T)),
    "contract": (
        lambda x, y, batch=0, depth=1: np.einsum("brst,bstc->brc" if batch else "rs,sc->rc", x, y),
        on(a, b.T),
        on(image[:, :, :3, :4], image[:, :3, :4], 1, 2),
    ),
    "linear": (layers.linear, on(cube, a), on(cube, a, v[:3])),
    "addmm": (
        lambda c, a, b, beta=1, alpha=1: alpha * a @ b + (beta and beta * c),
        on(v[:3], a, b.T),
        on(v[:3], a, b.T, beta=0.5, alpha=2),
        on(odd[-3:], a, b.T, beta=0),
    ),
    "convolve": (layers.slide, on(cube, a[:2, :3]), on(a[:2, :3], b), on(a[:, :2], b[:2])),
    "convolve_adjoint": (
        lambda target, other, error: layers.adjoint(partial(layers.slide, x2=other), target.shape, error),
        on(a, b[:2, :2], c[:2, :3]),
        on(a[:, :2], b[:2], c[:2, :3]),
    ),
}

LAYERS = {
    "conv1d": (
        layers.conv,
        on(cube, cube[..., :2]),
        on(line, filters[:, :, 0], normal(6), 2, 1, 2, 2),
        on(cube, cube[..., :2], padding="same"),
    ),
    "conv2d": (
        layers.conv,
        on(image, normal(3, 4, 3, 3), padding="valid"),
        on(image, filters, normal(6), **SPACING),
        on(image, normal(4, 1, 2, 3), padding="same", groups=4),
    ),
    "convolution": (layers.conv, on(image[:, :2], filters), on(image, filters, **SPACING)),
    "convolution_input_gradient": (
        layers.conv_input_gradient,
        on(normal(1, 6, 2, 2), filters, (3, 4)),
        on(normal(1, 6, 2, 3), filters, (3, 3), **SPACING),
    ),
    "convolution_weight_gradient": (
        layers.conv_weight_gradient,
        on(image, normal(2, 2, 4, 4), (2, 3)),
        on(image, normal(2, 2, 3, 6), (2, 3), **SPACING),
    ),
    "conv_transpose1d": (
        layers.conv_transpose,
        on(cube, cube.swapaxes(0, 1)),
        on(line, normal(4, 2, 3), v, 3, 1, 2, 2, 2),
    ),
    "conv_transpose2d": (
        layers.conv_transpose,
        on(normal(1, 6, 2, 2), filters),
        on(normal(1, 6, 2, 3), filters, v, output_padding=(1, 0), **SPACING),
    ),
    "max_pool1d": (partial(layers.max_pool, 1), on(line, 4), on(line, 3, 2, 1, 2, True, True)),
    "max_pool2d": (partial(layers.max_pool, 2), on(image, 2), on(image, (2, 3), 2, 1, (1, 2), True, True)),
    "avg_pool1d": (
        partial(layers.avg_pool, 1),
        on(line, 4),
        on(line, 3, 2, 1, True),
        on(line, 3, 2, 1, True, False),
        on(line, 2, divisor_override=3),
    ),
    "avg_pool2d": (
        partial(layers.avg_pool, 2),
        on(image, 2),
        on(image, (2, 3), 2, 1, True),
        on(image, 3, (1, 2), 1, True, False),
        on(image, 2, divisor_override=3),
    ),
    "adaptive_avg_pool1d": (partial(layers.adaptive_avg_pool, 1), on(line, 3), on(line, 4), on(line, 7)),
    "adaptive_avg_pool2d": (partial(layers.adaptive_avg_pool, 2), on(image, 1), on(image, (3, 4))),
    "adaptive_max_pool1d": (partial(layers.adaptive_max_pool, 1), on(line, 3), on(line, 4), on(line, 7)),
    "adaptive_max_pool2d": (partial(layers.adaptive_max_pool, 2), on(image, 1), on(image, (3, 4))),
    "window_max": (
        channels_last(
            lambda x, kernel, stride, dilation=1, border=0: layers.max_pool(2, x, kernel, stride, 0, dilation)
        ),
        on(image, (2, 3), (2, 1)),
        on(image, (2, 2), (1, 1), (1, 2)),
        on(
            np.pad(image, [(0, 0), (1, 0), (1, 0), (0, 0)], constant_values=-np.inf),
            (2, 2),
            (2, 1),
            border=(1, 1),
        ),
    ),
    "window_sum": (channels_last(partial(layers.avg_pool, 2, divisor_override=1)), on(image, (2, 3), (2, 1))),
    "batch_norm": (
        layers.batch_norm,
        on(image, v, p[0]),
        on(a, training=True),
        on(image, v, p[0], a[0], b[0], True, 0.3, 0.1),
        on(a, v, p[0], training=True),
    ),
    "group_norm": (layers.group_norm, on(image, 2), on(line, 2, v, a[0], 0.1)),
    "layer_norm": (layers.layer_norm, on(cube, 4), on(cube, (3, 4), a, b, 0.1)),
    "rms_norm": (layers.rms_norm, on(cube, 4), on(cube, (3, 4), a, 0.1)),
    "standardize": (
        lambda x, mean, scale, gain, axis: stats.zscore(x, axis) * gain,
        on(a, a.mean(0), 1 / a.std(0), v, 0),
    ),
    "attention_softmax": (layers.attention_softmax, on(np.where(np.tri(3, 4, -1), a, -np.inf))),
    "attention_weights": (
        layers.attention_weights,
        on(a, cube),
        on(a, b, mask[:, :3], scale=0.3),
        on(a[:2], b, is_causal=True),
        on(a, b, c[:, :3]),
        on(a, b, dropout_p=1.0),
    ),
    "scaled_dot_product_attention": (
        layers.attention,
        on(cube, a, b),
        on(a, b, c, mask[:, :3], scale=0.3),
        on(a[:2], b, c, is_causal=True),
        on(a, b, c, u[:, :3]),
        on(a, b, c, dropout_p=1.0),
        on(image, image[:, :2], image[:, 2:], enable_gqa=True),
    ),
    "rnn": (
        layers.rnn,
        on(steps, h, *recurrent(1)[:2]),
        on(steps, h, *recurrent(1), reverse=True, nonlinearity="relu"),
    ),
    "gru": (
        layers.gru,
        on(steps, h, *recurrent(3)[:2]),
        on(steps, h, *recurrent(3), reverse=True),
        on(steps, h, *recurrent(3), original=True),
    ),
    "lstm": (
        layers.lstm,
        on(steps, h, cell, *recurrent(4)[:2]),
        on(steps, h[:, :2], cell, *recurrent(4, 2), normal(2, 3), reverse=True),
    ),
    "peephole_lstm": (
        layers.peephole_lstm,
        on(steps, h, cell, *recurrent(4)[:2], normal(9, 3)),
        on(steps, h, cell, *recurrent(4)[:2], normal(9, 3), *recurrent(4)[2:], reverse=True),
    ),
    "lstm_gates": (layers.lstm_gates, on(normal(2, 12), cell)),
}

LOSSES = {
    "mse_loss": (lambda x, y, reduction="mean": layers.reduced((x - y) ** 2, reduction), *REDUCTIONS),
    "l1_loss": (partial(layers.smooth_l1_loss, beta=0), *REDUCTIONS),
    "smooth_l1_loss": (layers.smooth_l1_loss, *REDUCTIONS, on(a, b, beta=0.5), on(a, b, beta=0)),
    "huber_loss": (
        lambda x, y, reduction="mean", delta=1: layers.reduced(special.huber(delta, x - y), reduction),
        *REDUCTIONS,
        on(a, b, delta=0.5),
    ),
    "bernoulli_loss": (layers.bernoulli_loss, on(expit(a), expit(b))),
    "binary_cross_entropy": (
        lambda p, *more, **settings: layers.bce_with_logits(special.logit(p), *more, **settings),
        on(expit(a), 1.0 * mask),
        on(expit(a), expit(b), p, reduction="sum"),
    ),
    "binary_cross_entropy_with_logits": (
        layers.bce_with_logits,
        on(300 * a, expit(b)),
        on(a, expit(b), p, reduction="none", pos_weight=p[0]),
    ),
    "kl_div": (layers.kl_div, on(a, shares * mask), on(a, b, reduction="batchmean", log_target=True)),
    "nll_loss": (
        layers.nll_loss,
        on(a.T, index),
        on(a.T, index, p[:, 0], ignore_index=0),
        on(cube, k[:2] % 3, reduction="none"),
    ),
    "cross_entropy": (
        lambda x, *more, **settings: layers.nll_loss(special.log_softmax(x, 1), *more, **settings),
        on(a.T, index),
        on(a.T, index, p[:, 0], ignore_index=0, label_smoothing=0.2),
        on(cube, k[:2] % 3, reduction="none"),
        on(a, shares, p[0], label_smoothing=0.2),
    ),
    **formulas(
        on(expit(a), index[:3]),
        on(shares, p),
        cross_entropy_of_probabilities=lambda p, target: (
            -np.sum(layers.distribution(target, 4) * np.log(p), -1)
        ),
        softmax_cross_entropy_backward=lambda p, target: p - layers.distribution(target, 4),
    ),
    "sparsity_penalty": (
        layers.sparsity_penalty,
        on(expit(v)),
        on(np.array([-0.1, 0, 0.3, 0.9995, 1.2]), 0.2),
    ),
}

REFERENCES = ELEMENTWISE | REDUCING | ORDERING | SHAPING | INDEXING | CREATING | PRODUCTS | LAYERS | LOSSES


def dropped(x, p=0.5, training=True):
    return stats.rv_discrete(values=([0, 1 / (1 - p)], [p, 1 - p])) if training else stats.randint(1, 2)


def integers(low, high=None, size=None, **_):
    return stats.randint(*sorted([low, high or 0]))


# For a random operation, the reference gives the distribution of its elements.
many = np.ones((100, 100))
DRAWS = on(100, 100), on(shape=(100, 100), dtype="float64", seed=1)
DRAWS_LIKE = on(many), on(many, dtype="float32", seed=1)
DISTRIBUTIONS = {
    "rand": (lambda *_, **__: stats.uniform(), *DRAWS),
    "randn": (lambda *_, **__: stats.norm(), *DRAWS),
    "rand_like": (lambda *_, **__: stats.uniform(), *DRAWS_LIKE),
    "randn_like": (lambda *_, **__: stats.norm(), *DRAWS_LIKE),
    "randint": (integers, on(5, size=many.shape), on(-3, 4, many.shape, dtype="int8")),
    "randperm": (integers, on(many.size), on(many.size, dtype="int32")),
    "uniform_": (lambda x, low=0, high=1: stats.uniform(low, high - low), on(many), on(many, -1.0, 2.0)),
    "normal_": (lambda x, *moments: stats.norm(*moments), on(many), on(many, 3.0, 2.0)),
    "bernoulli": (lambda p: stats.bernoulli(p.mean()), on(0.2 * many)),
    "bernoulli_": (lambda x, p=0.5: stats.bernoulli(p), on(many), on(many, 0.2)),
    "dropout": (dropped, on(many), on(many, 0.75), on(many, training=False)),
    "dropout2d": (dropped, *(on(many[..., None, None], *more) for more in [(), (0.75,), (0.5, False)])),
}
