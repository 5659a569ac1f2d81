"""Recurrent cells, and their runs over sequences (T, N, features). Gates are ordered as in PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.declare import composite
from neureka_py.operations.joining import stack
from neureka_py.operations.layers import linear

State = tuple[Tensor, ...]


def _scan(step: Callable[..., State], projected: Tensor, state: State, reverse: bool) -> State:
    """Every step's h, then the last state. `step` takes one step's projected input, and the state."""
    if projected.ndim != 3 or not len(projected):
        raise ShapeError("the input must have shape (T, N, features), with at least one step")
    for each in state:
        if each.shape[:-1] != projected.shape[1:2]:
            raise ShapeError(f"a state of shape {each.shape} does not fit a batch of {projected.shape[1]}")
    order, outputs = -1 if reverse else 1, []
    for inputs in list(projected.unstack())[::order]:
        state = step(inputs, *state)
        outputs.append(state[0])
    return (stack(outputs[::order]), *state)


def _transposed(weight: Tensor, steps: Tensor) -> Tensor:
    """The right side of every step's product. Over many steps, a contiguous copy is worth its cost."""
    if weight.ndim != 2:
        raise ShapeError(f"a recurrent weight is a matrix, not shape {weight.shape}")
    return weight.mT.contiguous() if steps.ndim and len(steps) > 8 else weight.mT


def _gates(stacked: Tensor, count: int, state: Tensor) -> list[Tensor]:
    if stacked.shape != (*state.shape[:-1], count * state.shape[-1]):
        raise ShapeError(
            f"shape {stacked.shape} does not hold {count} gates for a state of shape {state.shape}"
        )
    return list(stacked.chunk(count, -1))


def _summed_gates(first: Tensor, second: Tensor, count: int, state: Tensor) -> list[Tensor]:
    """Cut before they are added, so that the sums fuse with the activations."""
    return [a + b for a, b in zip(_gates(first, count, state), _gates(second, count, state), strict=True)]


def _joint_bias(first: Tensor | None, second: Tensor | None) -> Tensor | None:
    return first if second is None else second if first is None else first + second


def _lstm_state(gates: Iterable[Tensor], c: Tensor) -> tuple[Tensor, Tensor]:
    admit, keep, candidate, emit = gates
    c = keep.sigmoid() * c + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * c.tanh(), c


@composite("lstm_gates(a, b[:, :1])")
def lstm_gates(gates: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    """An LSTM's next (h, c), from the four gates i, f, g and o, side by side and not yet activated."""
    return _lstm_state(_gates(gates, 4, c), c)


@composite("lstm(cube, a[:, :1], b[:, :1], image[0, :, :4, 0], v[:, None], c[0])")
def lstm(
    input: Tensor,
    h: Tensor,
    c: Tensor,
    weight_ih: Tensor,
    weight_hh: Tensor,
    bias_ih: Tensor | None = None,
    bias_hh: Tensor | None = None,
    weight_hr: Tensor | None = None,
    *,
    reverse: bool = False,
) -> State:
    """One LSTM layer: every step's h, the last h and the last c. `weight_hr` projects h."""
    recurrent = _transposed(weight_hh, input)

    def step(inputs: Tensor, h: Tensor, c: Tensor) -> State:
        h, c = _lstm_state(_summed_gates(inputs, h @ recurrent, 4, c), c)
        return h if weight_hr is None else linear(h, weight_hr), c

    return _scan(step, linear(input, weight_ih, _joint_bias(bias_ih, bias_hh)), (h, c), reverse)


@composite("peephole_lstm(cube, a[:, :1], b[:, :1], image[0, :, :4, 0], v[:, None], c[:, :1], c[0])")
def peephole_lstm(
    input: Tensor,
    h: Tensor,
    c: Tensor,
    weight_ih: Tensor,
    weight_hh: Tensor,
    weight_ch: Tensor,
    bias_ih: Tensor | None = None,
    bias_hh: Tensor | None = None,
    *,
    reverse: bool = False,
) -> State:
    """An LSTM layer whose gates see the cell through `weight_ch`: i and f the old one, and o the new one."""
    recurrent = _transposed(weight_hh, input)
    old_cell_weight, new_cell_weight = weight_ch.split((2 * c.shape[-1], c.shape[-1]))

    def step(inputs: Tensor, h: Tensor, c: Tensor) -> State:
        admit, keep, candidate, emit = _summed_gates(inputs, h @ recurrent, 4, c)
        admit_peep, keep_peep = _gates(linear(c, old_cell_weight), 2, c)
        c = (keep + keep_peep).sigmoid() * c + (admit + admit_peep).sigmoid() * candidate.tanh()
        return linear(c, new_cell_weight, emit).sigmoid() * c.tanh(), c

    return _scan(step, linear(input, weight_ih, _joint_bias(bias_ih, bias_hh)), (h, c), reverse)


@composite("gru(cube, a[:, :1], b, c[:, :1], v[:3], v[1:])")
def gru(
    input: Tensor,
    h: Tensor,
    weight_ih: Tensor,
    weight_hh: Tensor,
    bias_ih: Tensor | None = None,
    bias_hh: Tensor | None = None,
    *,
    reverse: bool = False,
    original: bool = False,
) -> State:
    """One GRU layer, with gates r, z and n: every step's h, and the last.

    In the `original` form r resets h before its product with the weight, and z weights the candidate.
    """
    recurrent = _transposed(weight_hh, input)

    def step(inputs: Tensor, h: Tensor) -> State:
        reset, update, candidate = _gates(inputs, 3, h)
        h_reset, h_update, h_candidate = _gates(h @ recurrent + (0 if bias_hh is None else bias_hh), 3, h)
        new = (candidate + (reset + h_reset).sigmoid() * h_candidate).tanh()
        return (new + (update + h_update).sigmoid() * (h - new),)

    if not original:
        return _scan(step, linear(input, weight_ih, bias_ih), (h,), reverse)
    gate_weight, candidate_weight = weight_hh.split((2 * h.shape[-1], h.shape[-1]))

    def original_step(inputs: Tensor, h: Tensor) -> State:
        reset, update, candidate = _gates(inputs, 3, h)
        h_reset, h_update = _gates(linear(h, gate_weight), 2, h)
        new = linear((reset + h_reset).sigmoid() * h, candidate_weight, candidate).tanh()
        return (h + (update + h_update).sigmoid() * (new - h),)

    return _scan(original_step, linear(input, weight_ih, _joint_bias(bias_ih, bias_hh)), (h,), reverse)


@composite("rnn(cube, a[:, :3], b, c[:, :3], v[:3])")
def rnn(
    input: Tensor,
    h: Tensor,
    weight_ih: Tensor,
    weight_hh: Tensor,
    bias_ih: Tensor | None = None,
    bias_hh: Tensor | None = None,
    *,
    reverse: bool = False,
    nonlinearity: str = "tanh",
) -> State:
    """One Elman layer, with tanh or relu: every step's h, and the last."""
    if nonlinearity not in ("tanh", "relu"):
        raise ArgumentError(f"nonlinearity is 'tanh' or 'relu', not {nonlinearity!r}")
    recurrent = _transposed(weight_hh, input)

    def step(inputs: Tensor, h: Tensor) -> State:
        total = h @ recurrent + inputs
        return (total.tanh() if nonlinearity == "tanh" else total.relu(),)

    return _scan(step, linear(input, weight_ih, _joint_bias(bias_ih, bias_hh)), (h,), reverse)
