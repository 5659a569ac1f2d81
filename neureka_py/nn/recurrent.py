"""Recurrent layers and cells. A `stateful` one goes on from where its last call ended."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import Shape
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn import init
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import new_parameter
from neureka_py.operations import recurrence
from neureka_py.operations.dropout import checked_probability
from neureka_py.operations.joining import concat, stack
from neureka_py.operations.recurrence import State
from neureka_py.runtime.discovery import DeviceLike


class _Recurrent(Module):
    """One set of weights for each suffix, and the state. A kind of cell and a way to run it complete this."""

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
        dtype: Any,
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

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on from the same state, without its history."""
        return {**vars(self), "state": self.state and tuple(each.detach() for each in self.state)}

    def reset_state(self) -> None:
        self.state = None

    def detach_state(self) -> None:
        self.state = self.state and tuple(each.detach() for each in self.state)

    def _follow_parameters(self) -> None:
        self.state = self.state and tuple(each.type_as(self._first_weight) for each in self.state)

    @property
    def _first_weight(self) -> Any:
        return getattr(self, "weight_hh" + self._suffixes[0])

    def _start(self, given: Any, leading: Shape) -> State:
        """The state that was given, or kept, or else zeros."""
        sizes = (self.proj_size or self.hidden_size, self.hidden_size)[: 1 + self._has_cell]
        shapes = [(*leading, size) for size in sizes]
        state = self.state
        if given is not None:
            state = tuple(given) if isinstance(given, tuple | list) else (given,)
        if state is None:
            return tuple(map(self._first_weight.new_zeros, shapes))
        if (found := [each.shape for each in state]) != shapes:
            hint = "; call reset_state() before a batch of another size" if given is None else ""
            raise ShapeError(f"this input needs a state of shapes {shapes}, not {found}{hint}")
        return state

    def _finish(self, state: State) -> Tensor | State:
        if self.stateful:
            self.state = state
        return state if self._has_cell else state[0]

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


class _Cell(_Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: Any = None,
        *,
        stateful: bool = False,
    ) -> None:
        super().__init__({"": input_size}, hidden_size, bias, device, dtype, stateful)

    def forward(self, input: Tensor, hx: Any = None) -> Tensor | State:
        """The next state, from an input (N, features): h, or for an LSTM (h, c)."""
        self._check(input, 2)
        state = self._start(hx, input.shape[:-1])
        if input.ndim == 2:
            return self._finish(self._over(input[None], state, "")[1:])
        _, *last = self._over(input[None, None], tuple(each[None] for each in state), "")
        return self._finish(tuple(each[0] for each in last))


class _Layers(_Recurrent):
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
        dtype: Any = None,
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

    def forward(self, input: Tensor, hx: Any = None) -> tuple[Tensor, Tensor | State]:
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
        """Nothing needs flattening here. PyTorch scripts call this."""


class _Elman(_Recurrent):
    _run, _gates, _options = recurrence.rnn, 1, ("nonlinearity",)


class _Gated(_Recurrent):
    _run, _gates, _options = recurrence.gru, 3, ("original",)

    def __init__(self, *args: Any, original: bool = False, **kwargs: Any) -> None:
        self.original = original
        super().__init__(*args, **kwargs)


class _LongShortTerm(_Recurrent):
    _run, _gates, _has_cell = recurrence.lstm, 4, True


class _Peephole(_Recurrent):
    _run, _gates, _has_cell = recurrence.peephole_lstm, 4, True

    def _shapes(self, input_size: int) -> dict[str, Shape]:
        return {**super()._shapes(input_size), "weight_ch": (3 * self.hidden_size, self.hidden_size)}

    def reset_parameters(self) -> None:
        super().reset_parameters()
        forget_gate = slice(self.hidden_size, 2 * self.hidden_size)
        for suffix in self._suffixes if self.bias else ():
            init.ones_(getattr(self, "bias_ih" + suffix).detach()[forget_gate])
            init.zeros_(getattr(self, "bias_hh" + suffix).detach()[forget_gate])


class RNNCell(_Elman, _Cell):
    """One step of an RNN."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        self.nonlinearity = nonlinearity
        super().__init__(input_size, hidden_size, bias, *args, **kwargs)


class RNN(_Elman, _Layers):
    """Elman's recurrent layers, over sequences (T, N, features)."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        self.nonlinearity = nonlinearity
        super().__init__(input_size, hidden_size, num_layers, *args, **kwargs)


class GRUCell(_Gated, _Cell):
    """One step of a GRU."""


class GRU(_Gated, _Layers):
    """Gated recurrent layers. If `original`, r resets h before the product and z weights the candidate."""


class LSTMCell(_LongShortTerm, _Cell):
    """One step of an LSTM."""


class LSTM(_LongShortTerm, _Layers):
    """Long short-term memory layers, over sequences (T, N, features). `proj_size` narrows h."""

    def __init__(self, *args: Any, proj_size: int = 0, **kwargs: Any) -> None:
        self.proj_size = proj_size
        super().__init__(*args, **kwargs)


class PeepholeLSTMCell(_Peephole, _Cell):
    """One step of a PeepholeLSTM."""


class PeepholeLSTM(_Peephole, _Layers):
    """An LSTM whose gates i, f and o see the cell, through full matrices. The forget bias starts at 1."""
