"""Module: the base of all layers. Parameters, buffers and children are its ordinary attributes."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Never, ParamSpec, Protocol, Self, TypeVar, overload

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike, is_float
from neureka_py.base.errors import ArgumentError, DTypeError, suggest
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import loading
from neureka_py.nn.hooks import Hook, call_with_hooks
from neureka_py.nn.parameter import Parameter
from neureka_py.runtime import discovery
from neureka_py.runtime.discovery import DeviceLike

T = TypeVar("T")
P = ParamSpec("P")
R = TypeVar("R", covariant=True)
_EXTRA_STATE = "_extra_state"


class _HasForward(Protocol[P, R]):
    def forward(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


class Module:
    """A layer or a model. A subclass assigns its parts as attributes, and defines `forward`."""

    training: bool
    _buffers: dict[str, bool]
    """The attributes that are buffers, and whether each belongs in the state_dict."""
    _hooks_before: list[Hook]
    _hooks_after: list[Hook]
    _shown: ClassVar[tuple[str, ...]] = ()
    """The attributes that `repr` lists."""

    def __init__(self) -> None:
        pass

    if TYPE_CHECKING:
        # The union lets a subclass return anything, while calling a plain Module gives a Tensor.
        forward: Callable[..., Tensor | Any]

        # A call has the signature of `forward`. Only a `forward` without annotations matches the first form.
        @overload
        def __call__(self: _HasForward[P, Never], *args: P.args, **kwargs: P.kwargs) -> Any: ...
        @overload
        def __call__(self: _HasForward[P, Tensor], *args: P.args, **kwargs: P.kwargs) -> Tensor: ...
        @overload
        def __call__(self: _HasForward[P, R], *args: P.args, **kwargs: P.kwargs) -> R: ...
        def __call__(self, *args: object, **kwargs: object) -> object: ...

    else:

        def __new__(cls, *args, **kwargs):
            module = super().__new__(cls)
            vars(module).update(training=True, _buffers={}, _hooks_before=[], _hooks_after=[])
            return module

        def forward(self, *args, **kwargs):
            raise NotImplementedError(f"{type(self).__name__} has no forward method; define one")

        def __call__(self, *args, **kwargs):
            if not (self._hooks_before or self._hooks_after):
                return self.forward(*args, **kwargs)
            return call_with_hooks(self, self._hooks_before, self._hooks_after, args, kwargs)

    def register_forward_pre_hook(
        self, hook: Callable[..., object], *, prepend: bool = False, with_kwargs: bool = False
    ) -> Hook:
        """Call `hook(module, args)` before each call. What it returns, unless None, replaces the args.

        With `with_kwargs`, it is `hook(module, args, kwargs)` and returns both.
        """
        return Hook(hook, self._hooks_before, prepend, with_kwargs)

    def register_forward_hook(
        self, hook: Callable[..., object], *, prepend: bool = False, with_kwargs: bool = False
    ) -> Hook:
        """Call `hook(module, args, output)` after each call. Unless None, its result replaces the output.

        With `with_kwargs`, it is `hook(module, args, kwargs, output)`.
        """
        return Hook(hook, self._hooks_after, prepend, with_kwargs)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._buffers:
            if isinstance(value, Parameter | Module):
                del self._buffers[name]
            elif not isinstance(value, Tensor | None):
                raise ArgumentError(
                    f"'{name}' is a buffer, and a {type(value).__name__} in its place would not be saved; "
                    "wrap it in nk.tensor"
                )
        elif isinstance(vars(self).get(name), Parameter) and not isinstance(value, Parameter | None):
            raise ArgumentError(
                f"'{name}' is a parameter, and a {type(value).__name__} in its place would not be trained; "
                "wrap it in nn.Parameter, or write the values with .assign under nk.no_grad()"
            )
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)
        self._buffers.pop(name, None)

    # Parameters, buffers and submodules

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Keep a tensor that is not trained, but moves with the module and, if `persistent`, is saved."""
        self._register(name, tensor, Tensor)
        self._buffers[name] = persistent

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        self._register(name, param, Parameter)

    def add_module(self, name: str, module: Module | None) -> None:
        self._register(name, module, Module)

    def _register(self, name: str, value: object, kind: type) -> None:
        if not isinstance(name, str) or not name or "." in name:
            raise ArgumentError(f"{name!r} cannot name a part: use a string without '.'")
        if hasattr(type(self), name) or name in Module.__annotations__:
            raise ArgumentError(
                f"{name!r} cannot name a part: every {type(self).__name__} has that attribute"
            )
        if not isinstance(value, kind | None):
            found = (
                f"the class {value.__name__}; call it"
                if isinstance(value, type)
                else f"a {type(value).__name__}"
            )
            raise ArgumentError(f"'{name}' must be a {kind.__name__} or None, not {found}")
        setattr(self, name, value)

    def _own(self, kind: type[T]) -> dict[str, T]:
        return {name: value for name, value in vars(self).items() if isinstance(value, kind)}

    def _own_parameters(self) -> dict[str, Parameter]:
        return {name: each for name, each in self._own(Parameter).items() if name not in self._buffers}

    def _own_buffers(self) -> dict[str, Tensor]:
        tensors = self._own(Tensor)
        return {name: tensors[name] for name in self._buffers if name in tensors}

    def named_children(self) -> Iterator[tuple[str, Module]]:
        return _distinct(self._own(Module).items())

    def children(self) -> Iterator[Module]:
        return (child for _, child in self.named_children())

    def named_modules(
        self, *, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Module]]:
        """This module and all its submodules, each before its children."""
        every = self._descend(prefix, ())
        return _distinct(every) if remove_duplicate else every

    def _descend(self, prefix: str, above: tuple[Module, ...]) -> Iterator[tuple[str, Module]]:
        yield prefix, self
        for name, child in self._own(Module).items():
            if child is not self and child not in above:
                yield from child._descend(_joined(prefix, name), (*above, self))

    def modules(self, remove_duplicate: bool = True) -> Iterator[Module]:
        return (module for _, module in self.named_modules(remove_duplicate=remove_duplicate))

    def get_submodule(self, target: str) -> Module:
        return self._find("submodule", target, self.named_modules(remove_duplicate=False))

    def get_parameter(self, target: str) -> Parameter:
        return self._find("parameter", target, self.named_parameters(remove_duplicate=False))

    def get_buffer(self, target: str) -> Tensor:
        return self._find("buffer", target, self.named_buffers(remove_duplicate=False))

    def _find(self, kind: str, target: str, named: Iterable[tuple[str, T]]) -> T:
        parts = dict(named)
        if target not in parts:
            raise AttributeError(f"{type(self).__name__} has no {kind} '{target}'{suggest(target, parts)}")
        return parts[target]

    def _named(
        self, own: Callable[[Module], Mapping[str, T]], prefix: str, recurse: bool, remove_duplicate: bool
    ) -> Iterator[tuple[str, T]]:
        modules = self._descend(prefix, ()) if recurse else [(prefix, self)]
        every = (
            (_joined(path, name), each) for path, module in modules for name, each in own(module).items()
        )
        return _distinct(every) if remove_duplicate else every

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        return self._named(Module._own_parameters, prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """Each parameter once, however many layers share it."""
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        return self._named(Module._own_buffers, prefix, recurse, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    # Changing a module and all its submodules

    def apply(self, fn: Callable[[Module], object]) -> Self:
        """Call `fn` on every submodule, children first, and then on this module."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def train(self, mode: bool = True) -> Self:
        if not isinstance(mode, bool):
            raise ArgumentError(f"train takes True or False, not {type(mode).__name__}")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters():
            parameter.grad = None if set_to_none or parameter.grad is None else parameter.grad.zeros_like()

    def reset_state(self) -> None:
        """Make every stateful recurrent layer in this module start from zeros again."""
        for child in self.children():
            child.reset_state()

    def detach_state(self) -> None:
        """Keep the state of every stateful recurrent layer in this module, but detach it from the graph."""
        for child in self.children():
            child.detach_state()

    def to(
        self,
        device: DeviceLike | DTypeLike | Tensor = None,
        dtype: DTypeLike | None = None,
        non_blocking: bool = False,
    ) -> Self:
        """Move all parameters and buffers in place, or convert those that are floats.

        Given a tensor, it uses that tensor's device and dtype. `non_blocking` is accepted and has no effect.
        """
        if isinstance(device, Tensor | np.dtype | type) and dtype is not None:
            raise ArgumentError("to: the dtype is given twice")
        if isinstance(device, Tensor):
            dtype, device = None if device.is_weak else device.dtype, device.device
        if isinstance(device, np.dtype | type):
            device, dtype = None, device
        floats = None if dtype is None else dtypes.as_dtype(dtype)
        if floats is not None and not is_float(floats):
            raise DTypeError(f"a module converts to floats only, not to {floats}")
        target = None if device is None else discovery.device(device)
        moves = [
            (each, target or each.device, floats if is_float(each.dtype) else None)
            for each in (*self.parameters(), *self.buffers())
        ]
        for tensor, place, kind in moves:
            adapts = kind is None and tensor.is_weak
            if not adapts and (refusal := place.refusal(tensor.dtype if kind is None else kind)):
                raise DTypeError(refusal)
        for tensor, place, kind in moves:
            tensor.move_to(place, kind)
        for module in self.modules():
            module._follow_parameters()
        return self

    def _follow_parameters(self) -> None:
        """Move the state that this layer keeps between calls to the new device and dtype of its parameters."""

    def cpu(self) -> Self:
        return self.to("cpu")

    def cuda(self) -> Self:
        """Move to the best GPU, of any vendor."""
        return self.to("gpu")

    def half(self) -> Self:
        return self.to(dtypes.float16)

    def float(self) -> Self:
        return self.to(dtypes.float32)

    def double(self) -> Self:
        return self.to(dtypes.float64)

    # Saving and loading

    def _own_state(self) -> dict[str, Tensor]:
        saved = {name: buffer for name, buffer in self._own_buffers().items() if self._buffers[name]}
        return {**self._own_parameters(), **saved}

    def state_dict(
        self, *, destination: dict[str, Any] | None = None, prefix: str = "", keep_vars: bool = False
    ) -> dict[str, Any]:
        """The parameters and persistent buffers by name. They share the module's memory.

        A module that defines `get_extra_state()` and `set_extra_state(state)` has that saved too.
        """
        entries = {} if destination is None else destination
        for name, tensor in self._own_state().items():
            entries[prefix + name] = tensor if keep_vars else tensor.detach()
        if hasattr(self, "get_extra_state"):
            entries[prefix + _EXTRA_STATE] = self.get_extra_state()
        for name, child in self._own(Module).items():
            child.state_dict(destination=entries, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        return entries

    def load_state_dict(
        self, state_dict: Mapping[str, object], strict: bool = True
    ) -> loading.IncompatibleKeys:
        """Copy tensors or arrays in, to each entry's own device and dtype. If they do not fit, nothing changes.

        A tied weight needs only one of its names, which is how safetensors files store it.
        """
        tensors = dict(self._named(Module._own_state, "", recurse=True, remove_duplicate=False))
        setters = {
            _joined(path, _EXTRA_STATE): module.set_extra_state
            for path, module in self.named_modules(remove_duplicate=False)
            if hasattr(module, "set_extra_state")
        }
        return loading.load(state_dict, tensors, setters, strict, type(self).__name__)

    # Printing

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown)

    def __repr__(self) -> str:
        settings = self.extra_repr()
        lines = [f"({name}): {child!r}" for name, child in self._own(Module).items()]
        if not lines:
            return f"{type(self).__name__}({settings})"
        body = textwrap.indent("\n".join([settings, *lines] if settings else lines), "  ")
        return f"{type(self).__name__}(\n{body}\n)"


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _distinct(named: Iterable[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    seen = set()
    for name, value in named:
        if id(value) not in seen:
            seen.add(id(value))
            yield name, value
