"""The forms that an implementation can take. The more one tells the compiler, the more it can fuse.

Those that it sees through are in `ir.forms`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.forms import Elementwise, Reduction, View
from neureka_py.ir.kernel import Array, Kernel, Launcher
from neureka_py.ir.primitive import Region

if TYPE_CHECKING:
    from neureka_py.core.registry.algorithm import ExecutionCall

Results: TypeAlias = Tensor | Sequence[Tensor]


@dataclass(frozen=True)
class Assembly:
    """Copies each input, in order, into its region of a new tensor: one range of positions per axis."""

    regions: Callable[[ExecutionCall], Sequence[Region]]


@dataclass(frozen=True)
class Expansion:
    """Stands for other registered operations, which `expand` calls."""

    expand: Callable[[ExecutionCall], Results]
    is_transparent: bool = False
    """Gradients follow its steps, even if the operation has an AD agent."""


@dataclass(frozen=True)
class Prepared:
    """A kernel of its own. `prepare` runs once per signature and returns a function of the inputs' arrays.

    That function returns a fresh, contiguous array, or a sequence of them for several results. It must
    not keep the call's tensors.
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


Plain: TypeAlias = Callable[["ExecutionCall"], Results | None]
Implementation: TypeAlias = Elementwise | Reduction | View | Assembly | Expansion | Prepared | Plain
