"""The forms that an implementation can take. The more one tells the compiler, the more it can fuse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from neureka_py.base.dtypes import DType
from neureka_py.base.spec import Spec, Strides

if TYPE_CHECKING:
    from neureka_py.core.registry.algorithm import ExecutionCall
    from neureka_py.core.tensors.tensor import Tensor
    from neureka_py.ir.kernel import Kernel
    from neureka_py.runtime.device import Array, Launcher


@dataclass(frozen=True)
class Elementwise:
    """One step of a fused kernel. What `form` holds is for the backend to say. None copies the operand."""

    form: Any


@dataclass(frozen=True)
class Reduction:
    """Combines elements over `axis`, two at a time with the elementwise `form`, and keeps those axes."""

    form: Any
    identity: Callable[[DType], Any]
    is_sum: bool = False
    """Sums need care to stay accurate."""


class Layout(NamedTuple):
    strides: Strides
    offset: int = 0


@dataclass(frozen=True)
class View:
    """Reads the input's memory another way. `layout(source, result shape, params)` may find none."""

    layout: Callable[[Spec, tuple[int, ...], Any], Layout | None]


@dataclass(frozen=True)
class Assembly:
    """Copies each input, in order, into its region of a new tensor: one range of positions per axis."""

    regions: Callable[[ExecutionCall], Sequence[tuple[range, ...]]]


@dataclass(frozen=True)
class Expansion:
    """Stands for other registered operations, which `expand` calls."""

    expand: Callable[[ExecutionCall], Any]


@dataclass(frozen=True)
class Prepared:
    """A kernel of its own. `prepare` runs once per signature and returns a function of the inputs' arrays.

    That function returns a fresh, contiguous array, and must not keep the call's tensors.
    """

    prepare: Callable[[ExecutionCall], Callable[..., Array]]
    followed_by: Callable[[ExecutionCall, Kernel, int], Launcher | None] | None = None
    """Fuses it with the elementwise kernel that alone reads its result, as the argument at that position.

    The launcher takes the call's arrays, then the kernel's other arguments. None declines.
    """
    in_place: Callable[[ExecutionCall], Callable[..., Array]] | None = None
    """Like `prepare`, for a function that makes the result of its contiguous first array, or raises and leaves that."""
    only_launches: bool = False
    """The function launches the same kernels on every call and reads nothing back, so its device may link it."""


Plain: TypeAlias = Callable[["ExecutionCall"], "Tensor"]
Implementation: TypeAlias = Elementwise | Reduction | View | Assembly | Expansion | Prepared | Plain
