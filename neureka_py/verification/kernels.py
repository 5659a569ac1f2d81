"""Expressions that together reach every kernel template, on ragged sizes that span several work-groups."""

from __future__ import annotations

import numpy as np

from neureka_py.base import dtypes
from neureka_py.language.function import Function
from neureka_py.runtime import discovery
from neureka_py.runtime.device import HostArray
from neureka_py.verification.examples import compare

KERNEL_CHECKS = {
    "elementwise": "tanh(wide * row) + wide[:, ::-1]",
    "row reductions": "softmax(wide) + layer_norm(wide, (259,))",
    "column reductions": "var(tall, axis=0), max(tall, axis=0)",
    "long reductions": "sum(long * long), argmin(long)",
    "writes": "copy_(clone(wide), row), concat(wide, wide[:3])",
    "transposes": "contiguous(wide.T), contiguous(permute_dims(images, (0, 2, 3, 1)))",
    "matrix products": "wide[:, :35] @ tall[:35], wide[:9, :67].T @ wide[:9, :70]",
    "products with an epilogue": "tanh(wide[:, :21] @ tall[:21] + tall[0]) * 0.5",
    "long products": "gelu(tall[:521].T @ tall[:521] / 100)",
    "batched products": "images[:, 0] @ swapaxes(images[:, 1], 1, 2), wide @ row",
    "convolutions": "conv2d(images, filters, padding=1), conv2d(images, filters, stride=2, dilation=2)",
    "attention": "x = images[:, :1]; scaled_dot_product_attention(x, x, x, is_causal=True)",
    "gathers and scatters": "tall[picks], row[picks], index_add(row, 0, picks, long[:300])",
    "scans": "cumulative_sum(long) / 100, cumulative_sum(wide, axis=0), long[long > 1]",
    "sorting and searching": "sort(long[:1100]), argsort(tall[:99], axis=0), searchsorted(sort(row), long[:99])",
    "half precision": "astype(astype(picks, float16) + 1, float32)",
}
_SHAPES = {
    "wide": (37, 259),
    "tall": (1031, 19),
    "row": (259,),
    "long": (9001,),
    "images": (2, 5, 9, 11),
    "filters": (7, 5, 3, 3),
}


def _inputs() -> dict[str, HostArray]:
    random = np.random.default_rng(11)
    arrays = {
        name: random.standard_normal(shape, np.float32).astype(np.float64) for name, shape in _SHAPES.items()
    }
    return {**arrays, "picks": random.integers(-259, 259, 300)}


def check_kernel(name: str, device: discovery.DeviceLike) -> None:
    """Raise AssertionError unless the results and gradients in float32 match the reference."""
    compare(Function(KERNEL_CHECKS[name]), _inputs(), device, dtypes.float32, is_scaled=True)
