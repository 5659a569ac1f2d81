"""The types of what a kernel is launched on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyopencl as cl

from neureka_py.backend import HostArray, Spec


@dataclass(eq=False)
class Placeholder:
    """Takes the place of an argument while launches are captured, or with a `spec`, of a new buffer."""

    spec: Spec | None = None

    @property
    def nbytes(self) -> int:
        return self.spec.size * self.spec.dtype.itemsize if self.spec else 0


Buffer: TypeAlias = cl.MemoryObjectHolder | Placeholder
Memory: TypeAlias = tuple[Buffer, int]
"""A buffer, and the element in it at which the tensor starts."""
Number: TypeAlias = complex | Placeholder
"""A Python number that may differ from launch to launch."""
Argument: TypeAlias = Memory | Number
Scalar: TypeAlias = int | np.generic | HostArray
"""A number with the type that a kernel declares for it. A Python int is a long."""
