"""What a node computes, as far as the compiler needs to know."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from neureka_py.base.dtypes import DType, Number
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import Spec
from neureka_py.ir.forms import Elementwise, Layout, Reduction
from neureka_py.ir.kernel import Array, Kernel, Launcher

if TYPE_CHECKING:
    from neureka_py.ir.graph import Graph, Node

Region = tuple[range, ...]
"""The positions of a part, on each axis."""


class Primitive(ABC):
    """An operation with its settings and its chosen algorithm. The registry makes these, and the compiler asks them.

    Each method is for the nodes of one role.
    """

    name: str
    key: Hashable | None
    """Nodes with equal keys and inputs give equal values. None if that is not known, so that they are never merged."""
    specs: tuple[Spec, ...]
    """Those of the operands that it was chosen for."""
    operand_dtypes: tuple[DType, ...]
    """What a fused kernel converts the operands to."""
    fused: Elementwise | Reduction | None
    body: Graph | None
    """What a composite expands to."""
    has_effects: bool
    is_cheap: bool
    """Repeating it along a broadcast axis costs less than a kernel of its own."""
    only_launches: bool
    """Its kernel makes the same launches on every run and reads nothing back."""
    takes_epilogue: bool
    """Its kernel may agree to do the elementwise work that follows it."""

    @abstractmethod
    def evaluate(self, *numbers: Number) -> Number:
        """The value of a host node."""

    @abstractmethod
    def shortcut(self, position: int, number: Number, specs: Sequence[Spec]) -> Graph | None:
        """A simpler equal of a map whose operand at `position` is this constant."""

    @abstractmethod
    def for_specs(self, specs: Sequence[Spec]) -> Graph:
        """The same call on operands of other dtypes, with its algorithm chosen again."""

    @abstractmethod
    def layout(self, source: Spec, shape: Shape) -> Layout | None:
        """How a view reads `source`, unless those strides rule it out."""

    @abstractmethod
    def regions(self, node: Node) -> Sequence[Region]:
        """Where an assembly puts each of its inputs."""

    @abstractmethod
    def prepare(self, node: Node) -> Callable[..., Array]:
        """The kernel of an opaque node: from the arrays of its inputs to its result, or to a sequence of them."""

    @abstractmethod
    def with_epilogue(self, node: Node, epilogue: Kernel, position: int) -> Launcher | None:
        """That kernel, fused with one that takes its result at `position`. None declines."""

    @abstractmethod
    def in_place(self) -> Primitive | None:
        """An equal whose kernel overwrites its first input, if there is one."""
