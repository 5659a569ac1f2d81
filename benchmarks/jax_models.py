"""The models of `networks` and the optimizers, as JAX's users write them: one jitted step with donated state."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from benchmarks.case import Call
from benchmarks.peers import peer

Weights = dict[str, Any]


def _dense(w: Weights, prefix: str, x: Any) -> Any:
    return x @ w[f"{prefix}.weight"].T + w[f"{prefix}.bias"]


def mlp(w: Weights, x: Any, layers: Sequence[str] = ()) -> Any:
    *hidden, last = layers or dict.fromkeys(key.partition(".")[0] for key in w)
    for layer in hidden:
        x = peer("jax").nn.relu(_dense(w, layer, x))
    return _dense(w, last, x)


def cnn(w: Weights, x: Any) -> Any:
    jax, layouts = peer("jax"), ("NHWC", "OIHW", "NHWC")
    x = x.transpose(0, 2, 3, 1)
    for layer in "03":
        x = jax.lax.conv_general_dilated(x, w[f"{layer}.weight"], (1, 1), "SAME", None, None, layouts)
        count, height, width, channels = x.shape
        windows = jax.nn.relu(x + w[f"{layer}.bias"]).reshape(count, height // 2, 2, width // 2, 2, channels)
        x = windows.max((2, 4))
    return mlp(w, x.transpose(0, 3, 1, 2).reshape(len(x), -1), "79")


def lstm(w: Weights, tokens: Any) -> Any:
    jax = peer("jax")
    jnp, x = jax.numpy, w["embedding.weight"][tokens]

    def cell(state: tuple[Any, Any], projected: Any) -> tuple[tuple[Any, Any], Any]:
        i, f, g, o = jnp.split(projected + state[0] @ w["body.weight_hh_l0"].T, 4, -1)
        c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
        h = jax.nn.sigmoid(o) * jnp.tanh(c)
        return (h, c), h

    projected = x.swapaxes(0, 1) @ w["body.weight_ih_l0"].T + w["body.bias_ih_l0"] + w["body.bias_hh_l0"]
    return _dense(w, "head", jax.lax.scan(cell, (jnp.zeros_like(x[:, 0]),) * 2, projected)[1].swapaxes(0, 1))


def transformer(w: Weights, tokens: Any) -> Any:
    jax, x = peer("jax"), w["embedding.weight"][tokens]

    def normalised(prefix: str, x: Any) -> Any:
        return jax.nn.standardize(x, epsilon=1e-5) * w[f"{prefix}.weight"] + w[f"{prefix}.bias"]

    for layer in ("body.0", "body.1"):
        packed = x @ w[f"{layer}.self_attn.in_proj_weight"].T + w[f"{layer}.self_attn.in_proj_bias"]
        heads = jax.numpy.split(packed.reshape(*x.shape[:2], 12, -1), 3, 2)
        attended = jax.nn.dot_product_attention(*heads).reshape(x.shape)
        x = normalised(f"{layer}.norm1", x + _dense(w, f"{layer}.self_attn.out_proj", attended))
        x = normalised(f"{layer}.norm2", x + mlp(w, x, (f"{layer}.linear1", f"{layer}.linear2")))
    return _dense(w, "head", x)


def _adam(state: tuple[Any, ...], gradients: Any, rate: float) -> tuple[Any, ...]:
    jax, (w, mean, spread, count) = peer("jax"), state
    sqrt, count = jax.numpy.sqrt, count + 1
    mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradients)
    spread = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, spread, gradients)
    size, scale = (each.astype("float32") for each in (rate / (1 - 0.9**count), (1 - 0.999**count) ** -0.5))
    w = jax.tree.map(lambda p, m, v: p - size * m / (sqrt(v) * scale + 1e-8), w, mean, spread)
    return w, mean, spread, count


def _sgd(state: tuple[Any, ...], gradients: Any, rate: float) -> tuple[Any, ...]:
    jax, (w, speed, *unused) = peer("jax"), state
    speed = jax.tree.map(lambda s, g: 0.9 * s + g, speed, gradients)
    return jax.tree.map(lambda p, s: p - rate * s, w, speed), speed, *unused


def _first_state(weights: Any) -> tuple[Any, ...]:
    jax = peer("jax")
    makers = jax.numpy.array, jax.numpy.zeros_like, jax.numpy.zeros_like
    return *(jax.tree.map(make, weights) for make in makers), jax.numpy.float64(0)


def training(
    forward: Callable[[Weights, Any], Any], weights: Weights, rate: float
) -> Callable[[Any, Any], Any]:
    """A function that takes one step of Adam for a batch and its labels, and returns the loss."""
    jax, state = peer("jax"), _first_state(weights)

    def loss_of(w: Weights, batch: Any, labels: Any) -> Any:
        chances = jax.nn.log_softmax(forward(w, batch).reshape(len(labels), -1))
        return -jax.numpy.take_along_axis(chances, labels[:, None], 1).mean()

    @jax.jit(donate_argnums=0)
    def compiled(state: tuple[Any, ...], batch: Any, labels: Any) -> tuple[Any, Any]:
        loss, gradients = jax.value_and_grad(loss_of)(state[0], batch, labels)
        return _adam(state, gradients, rate), loss

    def step(batch: Any, labels: Any) -> Any:
        nonlocal state
        state, loss = compiled(state, batch, labels)
        return loss.block_until_ready()

    return step


def stepping(optimizer: str, gradients: list[np.ndarray], rate: float) -> Call:
    """A function that takes one step from zero with fixed gradients, and returns the parameters."""
    jax = peer("jax")
    compiled = jax.jit({"Adam": _adam, "SGD": _sgd}[optimizer], donate_argnums=0, static_argnums=2)
    state, arrays = _first_state([np.zeros_like(each) for each in gradients]), jax.device_put(gradients)

    def step() -> list[Any]:
        nonlocal state
        state = compiled(state, arrays, rate)
        state[0][0].block_until_ready()
        return state[0]

    return step
