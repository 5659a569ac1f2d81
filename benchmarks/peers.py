"""Importing the peers, giving them arrays, and waiting for them. An ImportError leaves a peer out of a row."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from benchmarks.case import Call

ON_HOST = ("numpy", "numexpr", "torch", "torch.compile", "jax.jit")
ON_CARD = ("torch", "torch.compile", "cupy", "cupy.fuse")
ON_REQUEST = ("CLBlast", "tinygrad")
SETTINGS = SimpleNamespace(on_gpu=False)


@cache
def peer(name: str) -> ModuleType:
    module = importlib.import_module(name)
    if name == "torch":
        module._dynamo.config.recompile_limit = 1000
    if name == "jax":
        module.config.update("jax_enable_x64", True)
    return module


def torch_device() -> str:
    """PyTorch computes on the GPU when we are timed on one, and then without TF32."""
    torch = peer("torch")
    if not SETTINGS.on_gpu:
        return "cpu"
    if not torch.accelerator.is_available():
        raise ImportError("this PyTorch has no GPU")
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    return str(torch.accelerator.current_accelerator().type)


def on_torch(array: np.ndarray) -> Any:
    return peer("torch").tensor(array, device=torch_device())


def torch_compile(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    return peer("torch").compile(function, dynamic=False, options=options)


def then(function: Call, wait: Call) -> Call:
    def call() -> Any:
        result = function()
        wait()
        return result

    return call


def finishing(name: str, function: Call) -> Call:
    """The peer's function, made to return only when the card has done its work."""
    if not SETTINGS.on_gpu or name not in ON_CARD:
        return function
    if name.startswith("cupy"):
        return then(function, peer("cupy").cuda.runtime.deviceSynchronize)
    return then(function, peer("torch").accelerator.synchronize)
