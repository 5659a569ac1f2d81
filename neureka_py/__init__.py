"""Tensors, gradients and fused kernels from expression strings, on numpy and OpenCL.

Every registered operation is a function here too: `nk.tanh`, `nk.matmul`, and whatever `nk.define` adds.
`numpy_functions` has the few whose name means something else in Python than in an expression.
"""

from __future__ import annotations

import importlib

from neureka_py.base import errors
from neureka_py.base.dtypes import (
    bool,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from neureka_py.base.errors import (
    ArgumentError,
    AutogradError,
    AxisError,
    DeviceError,
    DeviceMemoryError,
    DispatchError,
    DTypeError,
    ExportError,
    ExpressionError,
    IndexingError,
    NeurekaError,
    NotStoredError,
    NumberRangeError,
    RegistryError,
    ShapeError,
    StateDictError,
    TraceError,
    UnknownNameError,
    WriteError,
)
from neureka_py.core.engine.conversion import asarray, get_default_dtype, set_default_dtype, tensor
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.algorithm import ADAgent, ADMode, Algorithm, ExecutionCall
from neureka_py.core.registry.mode import enable_grad, is_grad_enabled, no_grad
from neureka_py.core.registry.operation import Operation
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.fluent import *  # noqa: F403
from neureka_py.functions import *  # noqa: F403
from neureka_py.inspection.drawing import draw
from neureka_py.inspection.explain import explain
from neureka_py.inspection.profiling import profile
from neureka_py.interop.array_api import *  # noqa: F403
from neureka_py.interop.numpy_functions import convolve, dot, identity, inverse, max, min, split, unique
from neureka_py.io import *  # noqa: F403
from neureka_py.language.definitions import define
from neureka_py.language.function import Function, evaluate
from neureka_py.operations.random import get_rng_state, manual_seed, set_rng_state
from neureka_py.runtime.device import Device
from neureka_py.runtime.discovery import device, devices, empty_cache, synchronize
from neureka_py.transforms.compiled import compile
from neureka_py.transforms.derivatives import grad, jvp, value_and_grad, vjp
from neureka_py.transforms.gradcheck import gradcheck
from neureka_py.transforms.loops import while_loop

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    if name in ("nn", "optim"):  # Loaded on first use, to keep the import short.
        return importlib.import_module(f"{__name__}.{name}")
    if name in registry.names():
        return registry[name]
    # Among so many names, one is always a little alike.
    hint = errors.suggest_operation(name, globals(), likeness=0.8)
    raise AttributeError(f"module 'neureka_py' has no attribute '{name}'{hint}")
