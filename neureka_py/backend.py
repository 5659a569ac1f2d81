"""The names that a backend, or an algorithm with kernels of its own, is written against."""

from neureka_py.base import disk_cache
from neureka_py.base.caches import cached_property
from neureka_py.base.codegen import FunctionWriter
from neureka_py.base.dtypes import (
    NUMERIC,
    DType,
    convert_number,
    float_info,
    is_bool,
    is_complex,
    is_exact,
    is_float,
    is_inexact,
    is_integer,
    is_signed,
    is_unsigned,
    kind_of,
    real_part,
)
from neureka_py.base.locks import SafeLock
from neureka_py.base.shapes import Shape, as_shape
from neureka_py.base.spec import Spec, Strides, broadcast_strides, contiguous_runs, dense_strides, spec_of
from neureka_py.core.engine.calls import common_device
from neureka_py.core.engine.program import staged
from neureka_py.core.engine.writes import announce, check_writable
from neureka_py.core.registry.implementations import Assembly, Expansion, Prepared
from neureka_py.core.registry.mode import is_tracing
from neureka_py.core.registry.operation import Result
from neureka_py.core.tensors.tensor import unwrap, wrap
from neureka_py.ir.forms import Elementwise, Layout, Reduction, View
from neureka_py.ir.kernel import Access, Action, Array, Instruction, Kernel, Launcher, Store
from neureka_py.operations.indexing import check_indices
from neureka_py.runtime.backend import Backend
from neureka_py.runtime.device import CORES, Device, HostArray, argument_slots
from neureka_py.runtime.replay import Replay, current_replay, is_replaying

__all__ = [
    "CORES",
    "NUMERIC",
    "Access",
    "Action",
    "Array",
    "Assembly",
    "Backend",
    "DType",
    "Device",
    "Elementwise",
    "Expansion",
    "FunctionWriter",
    "HostArray",
    "Instruction",
    "Kernel",
    "Launcher",
    "Layout",
    "Prepared",
    "Reduction",
    "Replay",
    "Result",
    "SafeLock",
    "Shape",
    "Spec",
    "Store",
    "Strides",
    "View",
    "announce",
    "argument_slots",
    "as_shape",
    "broadcast_strides",
    "cached_property",
    "check_indices",
    "check_writable",
    "common_device",
    "contiguous_runs",
    "convert_number",
    "current_replay",
    "dense_strides",
    "disk_cache",
    "float_info",
    "is_bool",
    "is_complex",
    "is_exact",
    "is_float",
    "is_inexact",
    "is_integer",
    "is_replaying",
    "is_signed",
    "is_tracing",
    "is_unsigned",
    "kind_of",
    "real_part",
    "spec_of",
    "staged",
    "unwrap",
    "wrap",
]
