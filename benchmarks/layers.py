"""Single layers, forward and backward, eager and compiled. Images lie channels last, as every contender likes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from benchmarks.case import Case
from benchmarks.formulas import Formula

layer = partial(Formula, has_gradients=True, peers=("torch", "torch.compile", "jax.jit"))
_IMAGES, _BACK = "a.permute(0, 3, 1, 2)", "permute(0, 2, 3, 1)"

LAYERS = {
    "linear and ReLU": layer(
        "F.relu(F.linear(a, w, bias))",
        (256, 512),
        shapes={"w": (512, 512)},
        jax="jax.nn.relu(a @ w.T + bias)",
        flops=6 * 256 * 512 * 512,
    ),
    "3x3 convolution": layer(
        f"F.conv2d({_IMAGES}, w, padding=1).{_BACK}",
        (16, 28, 28, 64),
        shapes={"w": (64, 64, 3, 3)},
        jax="jax.lax.conv_general_dilated(a, w, (1, 1), 'SAME', None, None, ('NHWC', 'OIHW', 'NHWC'))",
        flops=6 * 16 * 28 * 28 * 64 * 64 * 9,
    ),
    "batch normalisation": layer(
        f"F.batch_norm({_IMAGES}, None, None, row, bias, training=True).{_BACK}",
        (32, 28, 28, 64),
        jax="jax.nn.standardize(a, (0, 1, 2), epsilon=1e-5) * row + bias",
    ),
    "attention": layer(
        "F.scaled_dot_product_attention(a, b, c)",
        (4, 8, 256, 64),
        jax="jax.nn.softmax(a @ b.mT / 8) @ c",
        flops=12 * 4 * 8 * 256 * 256 * 64,
    ),
    "cross entropy": layer(
        "F.cross_entropy(a, labels)",
        (512, 5003),
        shapes={"error": ()},
        jax="-take_along_axis(jax.nn.log_softmax(a), labels[:, None], 1).mean()",
    ),
}


def cases() -> Iterator[Case]:
    for name, formula in LAYERS.items():
        for interface in ("eager", "nk.compile"):
            yield formula.case("layers", interface, name)
