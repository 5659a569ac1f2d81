"""Recurrent layers and cells. A `stateful` one keeps its state from one call to the next."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar, cast

from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import Shape
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn import init
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import Parameter, new_parameter
from neureka_py.operations import recurrence
from neureka_py.operations.dropout import checked_probability
from neureka_py.operations.joining import concat, stack
from neureka_py.operations.recurrence import State
from neureka_py.runtime.discovery import DeviceLike

_Pair = tuple[Tensor, Tensor]
Hidden = TypeVar("Hidden", bound=Tensor | _Pair)
"""The state as callers see it: h, or for an LSTM (h, c)."""


class _Recurrent(Module, Generic[Hidden]):
    """Holds the state, and one set of weights for each name suffix, such as "_l0".

    Each public class combines a kind of cell, such as `_Gated`, with `_Cell` or `_Layers`.
    """

    _run: ClassVar[Callable[..., State]]
    _gates: ClassVar[int]
    _has_cell: ClassVar[bool] = False
    _options: ClassVar[tuple[str, ...]] = ()
    """The attributes that `_run` takes as keywords."""
    _shown: ClassVar[tuple[str, ...]] = ("input_size", "hidden_size", "bias")
    proj_size = 0

    def __init__(
        self,
        input_sizes: dict[str, int],
        hidden_size: int,
        bias: bool,
        device: DeviceLike,
        dtype: DTypeLike | None,
        stateful: bool,
    ) -> None:
        if hidden_size < 1 or not 0 <= self.proj_size < hidden_size:
            raise ArgumentError(f"hidden_size must be above 0 and above any proj_size, not {hidden_size}")
        self.input_size, self.hidden_size, self.bias = next(iter(input_sizes.values())), hidden_size, bias
        self.stateful, self._suffixes = stateful, tuple(input_sizes)
        self.state: State | None = None
        self._names = tuple(self._shapes(self.input_size))
        for suffix, input_size in input_sizes.items():
            for name, shape in self._shapes(input_size).items():
                setattr(self, name + suffix, new_parameter(shape, device, dtype))
        self.reset_parameters()

    def _shapes(self, input_size: int) -> dict[str, Shape]:
        rows = self._gates * self.hidden_size
        shapes: dict[str, Shape] = {
            "weight_ih": (rows, input_size),
            "weight_hh": (rows, self.proj_size or self.hidden_size),
        }
        if self.bias:
            shapes.update(bias_ih=(rows,), bias_hh=(rows,))
        if self.proj_size:
            shapes.update(weight_hr=(self.proj_size, self.hidden_size))
        return shapes

    def reset_parameters(self) -> None:
        init.by_fan_in_(self.hidden_size, *self.parameters(recurse=False))

    def __getstate__(self) -> dict[str, object]:
        """A copy has the same state, detached from the graph."""
        return {**vars(self), "state": self.state and tuple(each.detach() for each in self.state)}

    def reset_state(self) -> None:
        self.state = None

    def detach_state(self) -> None:
        self.state = self.state and tuple(each.detach() for each in self.state)

    def _follow_parameters(self) -> None:
        self.state = self.state and tuple(each.type_as(self._first_weight) for each in self.state)

    @property
    def _first_weight(self) -> Tensor:
        weight: Tensor = getattr(self, "weight_hh" + self._suffixes[0])
        return weight

    def _start(self, given: Tensor | Sequence[Tensor] | None, leading: Shape) -> State:
        """The state that was given, or kept, or else zeros."""
        sizes = (self.proj_size or self.hidden_size, self.hidden_size)[: 1 + self._has_cell]
        shapes = [(*leading, size) for size in sizes]
        state = self.state
        if given is not None:
            state = tuple(given) if isinstance(given, Sequence) else (given,)
        if state is None:
            return tuple(map(self._first_weight.new_zeros, shapes))
        if (found := [each.shape for each in state]) != shapes:
            hint = "; call reset_state() before a batch of another size" if given is None else ""
            raise ShapeError(f"this input needs a state of shapes {shapes}, not {found}{hint}")
        return state

    def _finish(self, state: State) -> Hidden:
        if self.stateful:
            self.state = state
        return cast("Hidden", state if self._has_cell else state[0])

    def _over(self, input: Tensor, state: State, suffix: str) -> State:
        weights = {name: getattr(self, name + suffix) for name in self._names}
        options = {name: getattr(self, name) for name in self._options}
        return type(self)._run(input, *state, **weights, **options, reverse=suffix.endswith("_reverse"))

    def _check(self, input: Tensor, ndim: int) -> None:
        if input.ndim not in (ndim - 1, ndim) or input.shape[-1] != self.input_size:
            raise ShapeError(
                f"{type(self).__name__} takes {ndim} axes, or {ndim - 1} without a batch, the last of length "
                f"{self.input_size}, and not shape {input.shape}"
            )


class _Cell(_Recurrent[Hidden]):
    weight_ih: Parameter
    weight_hh: Parameter
    bias_ih: Parameter
    bias_hh: Parameter

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        *,
        stateful: bool = False,
    ) -> None:
        super().__init__({"": input_size}, hidden_size, bias, device, dtype, stateful)

    def forward(self, input: Tensor, hx: Hidden | Sequence[Tensor] | None = None) -> Hidden:
        """The next state, from an input (N, features): h, or for an LSTM (h, c)."""
        self._check(input, 2)
        state = self._start(hx, input.shape[:-1])
        if input.ndim == 2:
            return self._finish(self._over(input[None], state, "")[1:])
        _, *last = self._over(input[None, None], tuple(each[None] for each in state), "")
        return self._finish(tuple(each[0] for each in last))


class _Layers(_Recurrent[Hidden]):
    weight_ih_l0: Parameter
    weight_hh_l0: Parameter
    bias_ih_l0: Parameter
    bias_hh_l0: Parameter
    _shown = (*_Recurrent._shown, "num_layers", "batch_first", "dropout", "bidirectional")

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        *,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        stateful: bool = False,
    ) -> None:
        if num_layers < 1:
            raise ArgumentError(f"num_layers must be at least 1, not {num_layers}")
        if stateful and bidirectional:
            raise ArgumentError(
                "a bidirectional layer cannot be stateful: its backward half starts at the end"
            )
        self.num_layers, self.batch_first = num_layers, batch_first
        self.dropout, self.bidirectional = checked_probability(dropout), bidirectional
        directions = ("", "_reverse")[: 1 + bidirectional]
        between = len(directions) * (self.proj_size or hidden_size)
        sizes = {f"_l{k}{way}": between if k else input_size for k in range(num_layers) for way in directions}
        super().__init__(sizes, hidden_size, bias, device, dtype, stateful)

    def forward(self, input: Tensor, hx: Hidden | Sequence[Tensor] | None = None) -> tuple[Tensor, Hidden]:
        """The last layer's output at every step, and the last state of each layer and direction."""
        self._check(input, 3)
        if input.ndim == 2:
            start = self._start(hx, (len(self._suffixes),))
            output, state = self._through(input[:, None], tuple(each[:, None] for each in start))
            return output[:, 0], self._finish(tuple(each[:, 0] for each in state))
        x = input.swapaxes(0, 1) if self.batch_first else input
        output, state = self._through(x, self._start(hx, (len(self._suffixes), x.shape[1])))
        return output.swapaxes(0, 1) if self.batch_first else output, self._finish(state)

    def _through(self, x: Tensor, start: State) -> tuple[Tensor, State]:
        """All layers, over a sequence (T, N, features)."""
        ways = 1 + self.bidirectional
        starts = list(zip(*(each.unstack() for each in start), strict=True))
        ends: list[State] = []
        for first in range(0, len(starts), ways):
            x = F.dropout(x, self.dropout, self.training) if first else x
            runs = [self._over(x, starts[k], self._suffixes[k]) for k in range(first, first + ways)]
            x = concat([run[0] for run in runs], -1) if self.bidirectional else runs[0][0]
            ends += [run[1:] for run in runs]
        return x, tuple(map(stack, zip(*ends, strict=True)))

    def flatten_parameters(self) -> None:
        """Does nothing. It exists because PyTorch scripts call it."""


class _Elman(_Recurrent[Tensor]):
    _run, _gates, _options = recurrence.rnn, 1, ("nonlinearity",)


class _Gated(_Recurrent[Tensor]):
    _run, _gates, _options = recurrence.gru, 3, ("original",)


class _LongShortTerm(_Recurrent[_Pair]):
    _run, _gates, _has_cell = recurrence.lstm, 4, True


class _Peephole(_Recurrent[_Pair]):
    _run, _gates, _has_cell = recurrence.peephole_lstm, 4, True

    def _shapes(self, input_size: int) -> dict[str, Shape]:
        return {**super()._shapes(input_size), "weight_ch": (3 * self.hidden_size, self.hidden_size)}

    def reset_parameters(self) -> None:
        super().reset_parameters()
        forget_gate = slice(self.hidden_size, 2 * self.hidden_size)
        for suffix in self._suffixes if self.bias else ():
            init.ones_(getattr(self, "bias_ih" + suffix).detach()[forget_gate])
            init.zeros_(getattr(self, "bias_hh" + suffix).detach()[forget_gate])


class RNNCell(_Elman, _Cell[Tensor]):
    """One step of an RNN."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        *,
        stateful: bool = False,
    ) -> None:
        self.nonlinearity = nonlinearity
        super().__init__(input_size, hidden_size, bias, device, dtype, stateful=stateful)


class RNN(_Elman, _Layers[Tensor]):
    """Elman's recurrent layers, over sequences (T, N, features)."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        *,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        stateful: bool = False,
    ) -> None:
        self.nonlinearity = nonlinearity
        super().__init__(
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            device=device,
            dtype=dtype,
            stateful=stateful,
        )


class GRUCell(_Gated, _Cell[Tensor]):
    """One step of a GRU."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        *,
        stateful: bool = False,
        original: bool = False,
    ) -> None:
        self.original = original
        super().__init__(input_size, hidden_size, bias, device, dtype, stateful=stateful)


class GRU(_Gated, _Layers[Tensor]):
    """Gated recurrent layers. If `original`, r resets h before the product and z weights the candidate."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        *,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        stateful: bool = False,
        original: bool = False,
    ) -> None:
        self.original = original
        super().__init__(
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            device=device,
            dtype=dtype,
            stateful=stateful,
        )


class LSTMCell(_LongShortTerm, _Cell[_Pair]):
    """One step of an LSTM."""


class LSTM(_LongShortTerm, _Layers[_Pair]):
    """Long short-term memory layers, over sequences (T, N, features). `proj_size` projects h to that size."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        *,
        proj_size: int = 0,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        stateful: bool = False,
    ) -> None:
        self.proj_size = proj_size
        super().__init__(
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            device=device,
            dtype=dtype,
            stateful=stateful,
        )


class PeepholeLSTMCell(_Peephole, _Cell[_Pair]):
    """One step of a PeepholeLSTM."""


class PeepholeLSTM(_Peephole, _Layers[_Pair]):
    """An LSTM whose gates i, f and o also read the cell state, through full matrices. The forget bias starts at 1."""
