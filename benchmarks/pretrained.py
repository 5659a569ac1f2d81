"""Inference with ResNet-18 and distilgpt2, on their real weights. The peers' versions are written once."""

from __future__ import annotations

from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace

import numpy as np

import neureka_py as nk
from benchmarks.harness import Case, on_torch, peer


def resnet18(ops, w, x):
    def unit(x, conv, norm, stride=1):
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


def distilgpt2(ops, w, tokens):
    def dense(x, name):
        return ops.affine(x, w[f"transformer.{name}.weight"], w[f"transformer.{name}.bias"])

    def normalised(x, name):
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


def torch_operations():
    torch = peer("torch")
    functional = torch.nn.functional

    def attend(*heads):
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


def _jax_operations():
    jax = peer("jax")

    def batch_norm(x, *statistics):
        mean, variance, weight, bias = (each[:, None, None] for each in statistics)
        return (x - mean) * (weight * jax.lax.rsqrt(variance + 1e-5)) + bias

    def convolve(x, kernel, stride):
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
def weights_of(repository):
    path = import_module("huggingface_hub").hf_hub_download(repository, "model.safetensors")
    return {name: each.numpy() for name, each in nk.load(path, device="cpu").items()}


def _ours(module, model_name, batch, device):
    model = getattr(import_module(f"examples.{module}"), model_name).pretrained(device)
    return nk.no_grad()(partial(nk.compile(model), nk.tensor(batch, device=device)))


def _torch(model, repository, batch, compiled=False):
    torch = peer("torch")

    def convert(array):
        tensor = on_torch(array)
        return tensor.to(memory_format=torch.channels_last) if array.ndim == 4 else tensor

    function = partial(
        model, torch_operations(), {name: convert(x) for name, x in weights_of(repository).items()}
    )
    return torch.inference_mode()(partial(torch.compile(function) if compiled else function, convert(batch)))


def _jax(model, repository, batch):
    jax = peer("jax")
    compiled, arrays = (
        jax.jit(partial(model, _jax_operations())),
        jax.device_put((weights_of(repository), batch)),
    )
    return lambda: compiled(*arrays).block_until_ready()


def cases():
    random = np.random.default_rng(0)
    image, tokens = (
        random.standard_normal((1, 3, 224, 224), np.float32),
        random.integers(50_000, size=(1, 64)),
    )
    for name, model, model_name, repository, batch in (
        ("ResNet-18, one image", resnet18, "ResNet18", "timm/resnet18.a1_in1k", image),
        ("distilgpt2, 64 tokens", distilgpt2, "GPT2", "distilbert/distilgpt2", tokens),
    ):
        ours, given = partial(_ours, model.__name__, model_name, batch), (model, repository, batch)
        peers = {
            "torch": partial(_torch, *given),
            "torch.compile": partial(_torch, *given, compiled=True),
            "jax.jit": partial(_jax, *given),
        }
        yield Case("inference", name, ours, peers, lambda ours=ours: ours("cpu")(), tolerance=1e-3)
