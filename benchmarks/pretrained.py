"""Inference with ResNet-18 and distilgpt2, on their real weights. The peers' versions are written once."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks import targets
from benchmarks.case import Call, Case, Work
from benchmarks.checking import widened_tensor
from benchmarks.jax_models import Weights
from benchmarks.peers import on_torch, peer, torch_compile

Forward = Callable[[SimpleNamespace, Weights, Any], Any]


def resnet18(ops: SimpleNamespace, w: Weights, x: Any) -> Any:
    def unit(x: Any, conv: str, norm: str, stride: int = 1) -> Any:
        statistics = (w[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return ops.batch_norm(ops.convolve(x, w[f"{conv}.weight"], stride), *statistics)

    x = ops.pool(ops.relu(unit(x, "conv1", "bn1", 2)))
    for block in (f"layer{layer}.{number}" for layer in range(1, 5) for number in range(2)):
        shrinks = f"{block}.downsample.0.weight" in w
        inner = ops.relu(unit(x, f"{block}.conv1", f"{block}.bn1", 1 + shrinks))
        if shrinks:
            x = unit(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)
        x = ops.relu(x + unit(inner, f"{block}.conv2", f"{block}.bn2"))
    return x.mean((2, 3)) @ w["fc.weight"].T + w["fc.bias"]


def distilgpt2(ops: SimpleNamespace, w: Weights, tokens: Any) -> Any:
    def dense(x: Any, name: str) -> Any:
        return ops.affine(x, w[f"transformer.{name}.weight"], w[f"transformer.{name}.bias"])

    def normalised(x: Any, name: str) -> Any:
        return ops.layer_norm(x, w[f"transformer.{name}.weight"], w[f"transformer.{name}.bias"])

    x = w["transformer.wte.weight"][tokens] + w["transformer.wpe.weight"][: tokens.shape[1]]
    for block in (f"h.{number}" for number in range(6)):
        heads = dense(normalised(x, f"{block}.ln_1"), f"{block}.attn.c_attn").reshape(
            *tokens.shape, 3, 12, 64
        )
        x = x + dense(
            ops.attend(*(heads[:, :, k] for k in range(3))).reshape(x.shape), f"{block}.attn.c_proj"
        )
        x = x + dense(
            ops.gelu(dense(normalised(x, f"{block}.ln_2"), f"{block}.mlp.c_fc")), f"{block}.mlp.c_proj"
        )
    return normalised(x, "ln_f") @ w["transformer.wte.weight"].T


def torch_operations() -> SimpleNamespace:
    torch = peer("torch")
    functional = torch.nn.functional

    def attend(*heads: Any) -> Any:
        swapped = (each.transpose(1, 2) for each in heads)
        return functional.scaled_dot_product_attention(*swapped, is_causal=True).transpose(1, 2)

    return SimpleNamespace(
        convolve=lambda x, kernel, stride: functional.conv2d(x, kernel, None, stride, kernel.shape[-1] // 2),
        batch_norm=functional.batch_norm,
        pool=lambda x: functional.max_pool2d(x, 3, 2, 1),
        relu=torch.relu_,
        affine=lambda x, weight, bias: functional.linear(x, weight.T, bias),
        layer_norm=lambda x, weight, bias: functional.layer_norm(x, x.shape[-1:], weight, bias),
        gelu=partial(functional.gelu, approximate="tanh"),
        attend=attend,
    )


def _jax_operations() -> SimpleNamespace:
    jax = peer("jax")

    def batch_norm(x: Any, *statistics: Any) -> Any:
        mean, variance, weight, bias = (each[:, None, None] for each in statistics)
        return (x - mean) * (weight * jax.lax.rsqrt(variance + 1e-5)) + bias

    def convolve(x: Any, kernel: Any, stride: int) -> Any:
        return jax.lax.conv_general_dilated(x, kernel, (stride, stride), [(kernel.shape[-1] // 2,) * 2] * 2)

    borders = ((0, 0), (0, 0), (1, 1), (1, 1))
    return SimpleNamespace(
        convolve=convolve,
        batch_norm=batch_norm,
        pool=lambda x: jax.lax.reduce_window(
            x, np.float32(-np.inf), jax.lax.max, (1, 1, 3, 3), (1, 1, 2, 2), borders
        ),
        relu=jax.nn.relu,
        affine=lambda x, weight, bias: x @ weight + bias,
        layer_norm=lambda x, weight, bias: jax.nn.standardize(x, epsilon=1e-5) * weight + bias,
        gelu=jax.nn.gelu,
        attend=partial(jax.nn.dot_product_attention, is_causal=True),
    )


@cache
def weights_of(repository: str) -> dict[str, np.ndarray]:
    path = import_module("huggingface_hub").hf_hub_download(repository, "model.safetensors")
    return {name: each.numpy() for name, each in nk.load(path, device="cpu").items()}


def _example(forward: Forward, class_name: str, device: nk.Device | str) -> Any:
    return getattr(import_module(f"examples.{forward.__name__}"), class_name).pretrained(device)


def _in_torch(forward: Forward, repository: str, batch: np.ndarray, is_compiled: bool) -> Call:
    torch, operations = peer("torch"), torch_operations()

    def convert(array: np.ndarray) -> Any:
        tensor = on_torch(array)
        return tensor.to(memory_format=torch.channels_last) if array.ndim == 4 else tensor

    weights = {name: torch.nn.Parameter(convert(x), False) for name, x in weights_of(repository).items()}
    function = partial(forward, operations, weights)
    # Freezing folds the weights into the compiled graph, and packs them for its kernels.
    function = torch_compile(function, freezing=True) if is_compiled else function
    return torch.inference_mode()(partial(function, convert(batch)))


def _in_jax(forward: Forward, repository: str, batch: np.ndarray) -> Call:
    jax = peer("jax")
    compiled = jax.jit(partial(forward, _jax_operations()))
    arrays = jax.device_put((weights_of(repository), batch))
    return lambda: compiled(*arrays).block_until_ready()


def _case(
    name: str, forward: Forward, class_name: str, repository: str, batch: np.ndarray, flops: int
) -> Case:
    def ours(device: nk.Device) -> Call:
        compiled = nk.compile(_example(forward, class_name, device))
        return nk.no_grad()(partial(compiled, nk.tensor(batch, device=device)))

    @nk.no_grad()
    def truth() -> nk.Tensor:
        """From our eager operations in float64, which the peers confirm."""
        return _example(forward, class_name, "cpu").to(nk.float64)(widened_tensor(batch))

    def work() -> Work:
        return Work(sum(each.nbytes for each in weights_of(repository).values()), flops)

    peers = {
        "torch": partial(_in_torch, forward, repository, batch, is_compiled=False),
        "torch.compile": partial(_in_torch, forward, repository, batch, is_compiled=True),
        "jax.jit": partial(_in_jax, forward, repository, batch),
    }
    return Case(
        "inference", f"{name}, nk.compile", ours, peers, truth, targets=(targets.INFERENCE,), work=work
    )


def cases() -> Iterator[Case]:
    random = np.random.default_rng(0)
    image, tokens = (
        random.standard_normal((1, 3, 224, 224), np.float32),
        random.integers(50_000, size=(1, 64)),
    )
    # The first convolution, 13 of 3x3 that keep their size, and 3 that halve it, each beside a 1x1.
    resnet_products = 112 * 112 * 64 * 147 + 56 * 56 * 64 * 64 * (13 * 9 + 3 * 5)
    gpt_products = 64 * 768 * (6 * 12 * 768 + 50_257)
    yield _case(
        "ResNet-18, one image", resnet18, "ResNet18", "timm/resnet18.a1_in1k", image, 2 * resnet_products
    )
    yield _case(
        "distilgpt2, 64 tokens", distilgpt2, "GPT2", "distilbert/distilgpt2", tokens, 2 * gpt_products
    )
