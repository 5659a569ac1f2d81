"""The names that a backend, or an algorithm with kernels of its own, is written against."""

from neureka_py.compiler.codegen import FunctionWriter
from neureka_py.compiler.kernel import Access, Action, Instruction, Kernel, Store
from neureka_py.compiler.program import staged
from neureka_py.dispatch.implementations import (
    Assembly,
    Elementwise,
    Expansion,
    Layout,
    Prepared,
    Reduction,
    View,
)
from neureka_py.dispatch.operation import Result
from neureka_py.dtypes import DType, convert_number
from neureka_py.operations.indexing import check_indices
from neureka_py.runtime.device import Array, Backend, Device, HostArray, Launcher, is_replaying
from neureka_py.tensors.spec import (
    Shape,
    Spec,
    Strides,
    broadcast_strides,
    contiguous_runs,
    dense_strides,
    spec_of,
)
from neureka_py.tensors.tensor import wrap

__all__ = [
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
    "Result",
    "Shape",
    "Spec",
    "Store",
    "Strides",
    "View",
    "broadcast_strides",
    "check_indices",
    "contiguous_runs",
    "convert_number",
    "dense_strides",
    "is_replaying",
    "spec_of",
    "staged",
    "wrap",
]  # fmt: skip
