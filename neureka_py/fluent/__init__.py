"""The fluent API: lazy chains, the tensor and slicing builders, labels and print settings."""

from neureka_py.fluent import items, methods  # noqa: F401
from neureka_py.fluent.builder import TensorBuilder
from neureka_py.fluent.chain import Chain
from neureka_py.fluent.frame import Frame
from neureka_py.fluent.printing import PrintSettings, get_print_settings, print_settings, set_print_settings
from neureka_py.fluent.slicing import SliceBuilder

__all__ = [
    "Chain",
    "Frame",
    "PrintSettings",
    "SliceBuilder",
    "TensorBuilder",
    "get_print_settings",
    "print_settings",
    "set_print_settings",
]
