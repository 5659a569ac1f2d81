"""A tensor's place on the tape, and the gradient that it collects."""

# mypy: disable-error-code="misc"

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Protocol

from neureka_py.base.dtypes import is_float
from neureka_py.base.errors import ArgumentError, AutogradError, DTypeError
from neureka_py.core.engine import tape
from neureka_py.core.engine.trace import active_trace
from neureka_py.core.registry.mode import current_mode, is_differentiating
from neureka_py.core.tensors.tensor import Tensor, TensorLike, extends_tensor

P = ParamSpec("P")


class _Attachable(Protocol):
    def attach(self) -> object: ...


@extends_tensor
class GradientMethods:
    @property
    def requires_grad(self: Tensor) -> bool:
        return tape.edge_of(self) is not None

    @requires_grad.setter
    def requires_grad(self: Tensor, wanted: bool) -> None:
        if wanted == self.requires_grad:
            return
        if not self.is_leaf:
            raise AutogradError("this tensor was computed from one that needs a gradient; use .detach()")
        if not is_float(self.dtype):
            raise DTypeError(f"gradients are for real floats, and this tensor is {self.dtype}")
        self.materialize()
        self._edge, self._base = (tape.Leaf(self), 0) if wanted else None, None

    def requires_grad_(self: Tensor, wanted: bool = True) -> Tensor:
        self.requires_grad = wanted
        return self

    @property
    def is_leaf(self: Tensor) -> bool:
        """Whether no recorded operation made it. Only a leaf collects a gradient in `grad`."""
        edge = tape.edge_of(self)
        return edge is None or isinstance(edge[0], tape.Leaf)

    @property
    def grad(self: Tensor) -> Tensor | Any:  # Not `None`, which would need a check before every use.
        """The sum of the gradients that have arrived since it was last set to None."""
        return self._grad if current_mode().trace is None else active_trace().gradient(self)

    @grad.setter
    def grad(self: Tensor, gradient: Tensor | None) -> None:
        if gradient is not None and getattr(gradient, "_spec", None) is not self._spec:
            wanted = (self.shape, self.dtype, self.device)
            if (
                not isinstance(gradient, Tensor)
                or (gradient.shape, gradient.dtype, gradient.device) != wanted
            ):
                raise ArgumentError(f"this gradient must be None or a {self._spec} tensor on {self.device}")
        if current_mode().trace is None:
            self._grad = gradient
        else:
            active_trace().gradients[self] = gradient

    def backward(
        self: Tensor,
        error: TensorLike | None = None,
        *,
        retain_graph: bool = False,
        create_graph: bool = False,
    ) -> None:
        """Add the gradient of `(self * error).sum()` to every leaf that needs one. `error` defaults to 1."""
        tape.backward(self, error, retain_graph or create_graph, create_graph)

    def set_optimizer(
        self: Tensor,
        kind: Callable[Concatenate[list[Tensor], P], _Attachable],
        /,
        *args: P.args,
        **options: P.kwargs,
    ) -> Tensor:
        """Attach an optimizer for `apply_gradient`: `w.set_optimizer(nk.optim.Adam, lr=0.01)`."""
        kind([self], *args, **options).attach()
        return self

    def apply_gradient(self: Tensor) -> Tensor:
        """Take one step of the attached optimizer, if a gradient has arrived, and clear the gradient."""
        if self.grad is not None:
            if self._apply_gradient is None:
                raise ArgumentError("apply_gradient needs an optimizer; attach one with set_optimizer")
            self._apply_gradient([self])
            self.grad = None
        return self

    def _refuse_cut(self: Tensor, cause: str) -> None:
        """In a function that `nk.grad` or its like differentiates, only `detach` and `item` may drop a gradient."""
        if is_differentiating() and self.requires_grad:
            raise AutogradError(
                f"{cause} would cut the gradient that is being computed; use the operations of nk, such as "
                "nk.exp or nk.clone, to keep it, or take the tensor's .detach() or .item() to do without it"
            )
