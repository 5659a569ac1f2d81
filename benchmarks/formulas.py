"""A computation written once, as text, and set up for each of our interfaces and each peer.

The text is in the syntax that Python and our language share: steps, then the results, separated by ";". It reads
the arrays of `inputs` by name, and finds its functions in the library that runs it.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from types import ModuleType
from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks import inputs
from benchmarks.case import Call, Case, SetUp, Work, result_of
from benchmarks.checking import widened, widened_tensor
from benchmarks.inputs import Shape
from benchmarks.peers import on_torch, peer, torch_compile

EAGER_PEERS = ("numpy", "torch", "cupy")
# For an operation that torch.compile hands to the kernel that PyTorch runs anyway.
KERNEL_PEERS = (*EAGER_PEERS, "jax.jit")
COMPILING_PEERS = (*KERNEL_PEERS, "torch.compile")
ELEMENTWISE_PEERS = (*COMPILING_PEERS, "numexpr", "cupy.fuse")

_NAME = re.compile(r"(?<![.\w])[A-Za-z_]\w*")
_VIEW_OR_FRACTION = re.compile(r"\b[a-z]+(\.T|\[.*?\])|\d+\.\d+")

Convert = Callable[[np.ndarray], Any]


@dataclass(frozen=True)
class Formula:
    text: str
    shape: Shape
    dtype: type = np.float32
    shapes: dict[str, Shape] = field(default_factory=dict)
    """For the inputs that do not go by `shape`."""
    peers: Sequence[str] = COMPILING_PEERS
    ours: str = ""
    numpy: str = ""
    torch: str = ""
    jax: str = ""
    """Each library's own spelling, where the text is not what its experts would write."""
    has_gradients: bool = False
    """If so, the results are the value and, for the input `error`, the gradient of every float input.
    numpy's spelling must then work them out."""
    writes: bool = False
    changing: dict[str, Sequence[int]] = field(default_factory=dict)
    """Names that take the next of their values on each call."""
    flops: int = 0

    def case(self, group: str, interface: str = "eager", name: str = "", **options: Any) -> Case:
        """`interface` is "eager", "string" or "nk.compile". Any other, such as "chain", is spelled by `ours`."""
        labels = [
            name or f"`{self.ours or self.text}`",
            inputs.describe(self.shape),
            *["float64"] * (self.dtype == np.float64),
            *["gradients"] * self.has_gradients,
            interface,
        ]
        defaults = {"work": self._work, "tolerance": 1e-12 if self.dtype == np.float64 else Case.tolerance}
        ours, peers = partial(self.on_device, interface), {name: self._peer(name) for name in self.peers}
        return Case(group, ", ".join(labels), ours, peers, self.truth, dtype=self.dtype, **defaults | options)

    def on_device(self, interface: str, device: nk.Device) -> Call:
        return self._in_ours(interface, partial(nk.tensor, device=device))

    def truth(self) -> Any:
        """numpy's, in float64. What numpy lacks, we compute one operation at a time, and the peers confirm."""
        in_float64 = (
            self._in_numpy(widened) if "numpy" in self.peers else self._in_ours("eager", widened_tensor)
        )
        return result_of(in_float64, Case.checked_call if self.writes or self.changing else 1)

    @property
    def operands(self) -> list[str]:
        used = _NAME.findall(self.text)
        return [name for name in inputs.NAMES if name in used]

    def arrays(self, convert: Convert) -> dict[str, Any]:
        """The operands, then the error if there is one."""
        names = self.operands + ["error"] * self.has_gradients
        return {
            name: convert(inputs.array(name, self.shapes.get(name, self.shape), self.dtype)) for name in names
        }

    def _work(self) -> Work:
        return Work(sum(self.arrays(lambda array: array.nbytes).values()), self.flops)

    def _peer(self, name: str) -> SetUp:
        return {
            "numpy": partial(self._in_numpy, np.array),
            "numexpr": self._in_numexpr,
            "torch": partial(self._in_torch, is_compiled=False),
            "torch.compile": partial(self._in_torch, is_compiled=True),
            "jax.jit": self._in_jax,
            "cupy": partial(self._in_cupy, is_fused=False),
            "cupy.fuse": partial(self._in_cupy, is_fused=True),
        }[name]

    def _in_ours(self, interface: str, convert: Convert) -> Call:
        if interface == "string":
            places = {name: f"I[{place}]" for place, name in enumerate(self.operands)}
            positional = _NAME.sub(lambda name: places.get(name[0], name[0]), self.ours or self.text)
            function = nk.Function(positional)
        else:
            function = self._function(self.ours, self.operands, nk, F=nk.nn.functional)
        return self._taped(nk.compile(function) if interface == "nk.compile" else function, convert)

    def _in_torch(self, is_compiled: bool) -> Call:
        torch = peer("torch")
        function = self._function(self.torch, self.operands, torch, F=torch.nn.functional, max=torch.amax)
        return self._taped(torch_compile(function) if is_compiled else function, on_torch)

    def _in_numpy(self, convert: Convert) -> Call:
        arrays = self.arrays(convert)
        function = self._function(self.numpy, arrays, np, generator=np.random.default_rng(0))
        return self._bound(function, *arrays.values())

    def _in_cupy(self, is_fused: bool) -> Call:
        cupy = peer("cupy")
        arrays = self.arrays(cupy.asarray)
        function = self._function(self.numpy, arrays, cupy, generator=cupy.random.default_rng(0))
        return self._bound(cupy.fuse(function) if is_fused else function, *arrays.values())

    def _in_numexpr(self) -> Call:
        evaluate, names = peer("numexpr").evaluate, self.arrays(np.array)

        def as_input(match: re.Match[str]) -> str:
            """numexpr cannot take views, and a fractional literal would make it compute in float64."""
            name = f"input{len(names)}"
            names[name] = np.asarray(eval(match[0], {}, names), self.dtype)
            return name

        *steps, last = _VIEW_OR_FRACTION.sub(as_input, self.numpy or self.text).split("; ")
        assignments = [step.split(" = ") for step in steps]
        results = [ast.unparse(each) for each in ast.parse(f"{last},", mode="eval").body.elts]

        def call() -> list[np.ndarray]:
            known = dict(names)
            for name, text in assignments:
                known[name] = evaluate(text, known)
            return [evaluate(text, known) for text in results]

        return call

    def _in_jax(self) -> Call:
        jax = peer("jax")
        function = self._function(self.jax, self.operands, jax.numpy, jax=jax)

        def with_gradients(*arrays: Any) -> tuple[Any, ...]:
            value, pull_back = jax.vjp(function, *arrays[:-1])
            return value, *(each for each in pull_back(arrays[-1]) if each.dtype == self.dtype)

        compiled = jax.jit(with_gradients if self.has_gradients else function)
        call = self._bound(compiled, *self.arrays(jax.numpy.array).values())
        return lambda: _when_ready(call())

    def _function(
        self, spelling: str, arrays: Iterable[str], library: ModuleType, **names: Any
    ) -> Callable[..., Any]:
        *steps, results = (text := spelling or self.text).split("; ")
        used = set(_NAME.findall(text))
        namespace = {name: getattr(library, name) for name in used & set(dir(library))} | names
        parameters, body = ", ".join([*arrays, *self.changing]), "; ".join([*steps, f"return {results}"])
        exec(f"def formula({parameters}): {body}", namespace)
        return namespace["formula"]

    def _bound(self, function: Callable[..., Any], *arrays: Any) -> Call:
        if not self.changing:
            return partial(function, *arrays)
        values = cycle(zip(*self.changing.values(), strict=True))
        return lambda: function(*arrays, *next(values))

    def _taped(self, function: Callable[..., Any], convert: Convert) -> Call:
        """For PyTorch and for us, whose autograd interfaces agree."""
        tensors = self.arrays(convert)
        if not self.has_gradients:
            return self._bound(function, *tensors.values())
        error = tensors.pop("error")
        leaves = [each.requires_grad_() for each in tensors.values() if each.dtype == error.dtype]
        forward = self._bound(function, *tensors.values())

        def forward_and_backward() -> list[Any]:
            value = forward()
            value.backward(error)
            results = [value]
            for each in leaves:
                results.append(each.grad)
                each.grad = None
            return results

        return forward_and_backward


def _when_ready(result: Any) -> Any:
    """One computation makes all the results, so it is enough to wait for one."""
    (result[0] if type(result) is tuple else result).block_until_ready()
    return result
