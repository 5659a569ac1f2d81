# Generated from the registry by docs/generate.py.

# ruff: noqa
from neureka_py import nn as nn, optim as optim
from neureka_py.base import errors as errors
from neureka_py.base.dtypes import (
    bool as bool,
    complex64 as complex64,
    complex128 as complex128,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
)
from neureka_py.base.errors import (
    ArgumentError as ArgumentError,
    AutogradError as AutogradError,
    AxisError as AxisError,
    DeviceError as DeviceError,
    DeviceMemoryError as DeviceMemoryError,
    DispatchError as DispatchError,
    DTypeError as DTypeError,
    ExportError as ExportError,
    ExpressionError as ExpressionError,
    IndexingError as IndexingError,
    NeurekaError as NeurekaError,
    NotStoredError as NotStoredError,
    NumberRangeError as NumberRangeError,
    RegistryError as RegistryError,
    ShapeError as ShapeError,
    StateDictError as StateDictError,
    TraceError as TraceError,
    UnknownNameError as UnknownNameError,
    WriteError as WriteError,
)
from neureka_py.core.engine.conversion import (
    asarray as asarray,
    get_default_dtype as get_default_dtype,
    set_default_dtype as set_default_dtype,
    tensor as tensor,
)
from neureka_py.core.engine.registration import registry as registry
from neureka_py.core.registry.algorithm import (
    ADAgent as ADAgent,
    ADMode as ADMode,
    Algorithm as Algorithm,
    ExecutionCall as ExecutionCall,
)
from neureka_py.core.registry.mode import (
    enable_grad as enable_grad,
    is_grad_enabled as is_grad_enabled,
    no_grad as no_grad,
)
from neureka_py.core.registry.operation import Operation as Operation
from neureka_py.core.tensors.tensor import Tensor as Tensor
from neureka_py.fluent import *
from neureka_py.functions import *
from neureka_py.inspection.drawing import draw as draw
from neureka_py.inspection.explain import explain as explain
from neureka_py.inspection.profiling import profile as profile
from neureka_py.interop.array_api import *
from neureka_py.interop.numpy_functions import (
    convolve as convolve,
    dot as dot,
    identity as identity,
    inverse as inverse,
    max as max,
    min as min,
    split as split,
    unique as unique,
)
from neureka_py.io import *
from neureka_py.language.definitions import define as define
from neureka_py.language.function import Function as Function, evaluate as evaluate
from neureka_py.operations.random import (
    get_rng_state as get_rng_state,
    manual_seed as manual_seed,
    set_rng_state as set_rng_state,
)
from neureka_py.runtime.device import Device as Device
from neureka_py.runtime.discovery import (
    device as device,
    devices as devices,
    empty_cache as empty_cache,
    synchronize as synchronize,
)
from neureka_py.transforms.compiled import compile as compile
from neureka_py.transforms.derivatives import (
    grad as grad,
    jvp as jvp,
    value_and_grad as value_and_grad,
    vjp as vjp,
)
from neureka_py.transforms.gradcheck import gradcheck as gradcheck
from neureka_py.transforms.loops import while_loop as while_loop

__version__: str
