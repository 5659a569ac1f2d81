"""What the operations behind layers mean, in plain numpy and loops. Nothing here uses the library."""

import itertools
import math

import numpy as np
from scipy import signal, special


def per_axis(value, rank):
    return np.broadcast_to(value, rank).tolist()


def channelwise(values, like, absent):
    return absent if values is None else values.reshape(-1, *[1] * (like.ndim - 2))


def linear(input, weight, bias=None):
    return input @ weight.T + (0 if bias is None else bias)


def adjoint(function, shape, error):
    """The transpose of a linear function of arrays of this shape, applied to `error`."""
    units = np.eye(math.prod(shape)).reshape(-1, *shape)
    return np.reshape([np.vdot(function(unit), error) for unit in units], shape)


def windows(x, axis, size, step=1, dilation=1):
    starts = range(0, x.shape[axis] - (size - 1) * dilation, step)
    taken = [np.moveaxis(x.take(start + dilation * np.arange(size), axis), axis, -1) for start in starts]
    return np.stack(taken, axis)


def overlap_add(x, axis, length, step=1, dilation=1):
    shape = (*x.shape[:axis], length, *x.shape[axis + 1 : -1])
    return adjoint(lambda whole: windows(whole, axis, x.shape[-1], step, dilation), shape, x)


def slide(x1, x2):
    """A valid cross-correlation in which, on each axis, the shorter operand slides."""
    x1, x2 = (np.array(x, ndmin=max(x1.ndim, x2.ndim)) for x in (x1, x2))
    overlap = np.minimum(x1.shape, x2.shape)
    result = np.zeros(np.abs(np.subtract(x1.shape, x2.shape)) + 1)
    for at in np.ndindex(result.shape):
        starts = [np.where(x.shape > overlap, at, 0) for x in (x1, x2)]
        first, second = (x[tuple(map(slice, s, s + overlap))] for x, s in zip((x1, x2), starts, strict=True))
        result[at] = np.vdot(first, second)
    return result


def conv(x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1):
    rank = weight.ndim - 2
    spans = (np.array(weight.shape[2:]) - 1) * dilation
    kernels = np.zeros((*weight.shape[:2], *spans + 1))
    kernels[(..., *(slice(None, None, each) for each in per_axis(dilation, rank)))] = weight
    if padding == "same":
        widths = [(span // 2, span - span // 2) for span in spans]
    else:
        widths = [(each, each) for each in per_axis(0 if padding == "valid" else padding, rank)]
    parts = np.split(np.pad(x, [(0, 0), (0, 0), *widths]), groups, 1)
    channels = [
        signal.correlate(parts[k * groups // len(kernels)], kernel[None], "valid", "direct")
        for k, kernel in enumerate(kernels)
    ]
    dense = np.concatenate(channels, 1)
    strided = dense[(..., *(slice(None, None, each) for each in per_axis(stride, rank)))]
    return strided + channelwise(bias, x, 0)


def conv_input_gradient(error, weight, size, stride=1, padding=0, dilation=1, groups=1):
    shape = (len(error), weight.shape[1] * groups, *size)
    return adjoint(lambda x: conv(x, weight, None, stride, padding, dilation, groups), shape, error)


def conv_weight_gradient(x, error, size, stride=1, padding=0, dilation=1, groups=1):
    shape = (error.shape[1], x.shape[1] // groups, *size)
    return adjoint(lambda weight: conv(x, weight, None, stride, padding, dilation, groups), shape, error)


def conv_transpose(x, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1):
    span = (np.array(weight.shape[2:]) - 1) * dilation + 1
    size = (np.array(x.shape[2:]) - 1) * stride + span - np.multiply(2, padding) + output_padding
    return conv_input_gradient(x, weight, size, stride, padding, dilation, groups) + channelwise(bias, x, 0)


def pooled(x, places, combine):
    """`places` lists each window's positions for each of the last axes. Those outside x are padding."""
    size = x.shape[x.ndim - len(places) :]
    results = []
    for window in itertools.product(*places):
        inside = [[k for k in each if 0 <= k < length] for each, length in zip(window, size, strict=True)]
        flat = np.ravel_multi_index(np.ix_(*inside), size).ravel()
        results.append(combine(x.reshape(*x.shape[: -len(size)], -1)[..., flat], flat, window))
    return np.stack(results, -1).reshape(*x.shape[: -len(size)], *map(len, places))


def window_places(size, kernel, stride, padding, dilation, ceil_mode):
    settings = (per_axis(each, len(size)) for each in (kernel, stride or kernel, padding, dilation))
    places = []
    for length, taps, step, pad, gap in zip(size, *settings, strict=True):
        span = (taps - 1) * gap + 1
        count = (math.ceil if ceil_mode else math.floor)((length + 2 * pad - span) / step) + 1
        starts = [k * step - pad for k in range(count) if k * step - pad < length]
        places.append([range(start, min(start + span, length + pad), gap) for start in starts])
    return places


def maxima(x, places, return_indices):
    values = pooled(x, places, lambda taken, *_: taken.max(-1))
    return (
        (values, pooled(x, places, lambda taken, flat, _: flat[taken.argmax(-1)]))
        if return_indices
        else values
    )


def max_pool(rank, x, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False):
    return maxima(
        x, window_places(x.shape[-rank:], kernel_size, stride, padding, dilation, ceil_mode), return_indices
    )


def avg_pool(
    rank,
    x,
    kernel_size,
    stride=None,
    padding=0,
    ceil_mode=False,
    count_include_pad=True,
    divisor_override=None,
):
    def mean(taken, flat, window):
        count = math.prod(map(len, window)) if count_include_pad else len(flat)
        return taken.sum(-1) / (divisor_override or count)

    return pooled(x, window_places(x.shape[-rank:], kernel_size, stride, padding, 1, ceil_mode), mean)


def adaptive_places(size, output_size):
    pairs = zip(size, per_axis(output_size, len(size)), strict=True)
    return [
        [range(k * n // count, math.ceil((k + 1) * n / count)) for k in range(count)] for n, count in pairs
    ]


def adaptive_avg_pool(rank, x, output_size):
    return pooled(x, adaptive_places(x.shape[-rank:], output_size), lambda taken, *_: taken.mean(-1))


def adaptive_max_pool(rank, x, output_size, return_indices=False):
    return maxima(x, adaptive_places(x.shape[-rank:], output_size), return_indices)


def standardized(x, axis, eps):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + eps)


def batch_norm(x, mean=None, var=None, weight=None, bias=None, training=False, momentum=0.1, eps=1e-5):
    others = (0, *range(2, x.ndim))
    if not training:
        result = (x - channelwise(mean, x, 0)) / np.sqrt(channelwise(var, x, 1) + eps)
    else:
        result = standardized(x, others, eps)
        if mean is not None:
            mean += momentum * (x.mean(others) - mean)
            var += momentum * (x.var(others, ddof=1) - var)
    return result * channelwise(weight, x, 1) + channelwise(bias, x, 0)


def group_norm(x, num_groups, weight=None, bias=None, eps=1e-5):
    groups = [standardized(each, tuple(range(1, x.ndim)), eps) for each in np.split(x, num_groups, 1)]
    return np.concatenate(groups, 1) * channelwise(weight, x, 1) + channelwise(bias, x, 0)


def layer_norm(x, shape, weight=1, bias=0, eps=1e-5):
    return standardized(x, tuple(range(-np.size(shape), 0)), eps) * weight + bias


def rms_norm(x, shape, weight=1, eps=2.0**-52):
    return x / np.sqrt(np.mean(x**2, tuple(range(-np.size(shape), 0)), keepdims=True) + eps) * weight


def attention_softmax(scores):
    weights = np.exp(scores)
    return weights / np.maximum(weights.sum(-1, keepdims=True), 1e-300)


def attention_weights(query, key, attn_mask=None, dropout_p=0.0, is_causal=False, scale=None):
    scores = np.einsum("...le,...se->...ls", query, key) * (scale or query.shape[-1] ** -0.5)
    allowed = np.tri(*scores.shape[-2:], dtype=bool) if is_causal else True
    if attn_mask is not None:
        scores = scores + (np.where(attn_mask, 0, -np.inf) if attn_mask.dtype == bool else attn_mask)
    return attention_softmax(np.where(allowed, scores, -np.inf)) * {0: 1, 1: 0}[dropout_p]


def attention(query, key, value, *args, enable_gqa=False, **settings):
    if enable_gqa:
        key, value = (np.repeat(x, query.shape[-3] // x.shape[-3], -3) for x in (key, value))
    return attention_weights(query, key, *args, **settings) @ value


def unrolled(cell, steps, states, reverse):
    outputs = []
    for x in steps[:: -1 if reverse else 1]:
        states = cell(x, *states)
        outputs.append(states[0])
    return np.stack(outputs[:: -1 if reverse else 1]), *states


def rnn(steps, h, w_ih, w_hh, b_ih=None, b_hh=None, reverse=False, nonlinearity="tanh"):
    squash = {"tanh": np.tanh, "relu": lambda x: x.clip(0)}[nonlinearity]
    return unrolled(lambda x, h: [squash(linear(x, w_ih, b_ih) + linear(h, w_hh, b_hh))], steps, [h], reverse)


def gru(steps, h, w_ih, w_hh, b_ih=None, b_hh=None, reverse=False, original=False):
    def cell(x, h):
        given, recalled = np.split(linear(x, w_ih, b_ih), 3, -1), np.split(linear(h, w_hh, b_hh), 3, -1)
        r, z = (special.expit(given[k] + recalled[k]) for k in (0, 1))
        if original:
            return [(1 - z) * h + z * np.tanh(given[2] + np.split(linear(r * h, w_hh, b_hh), 3, -1)[2])]
        return [z * h + (1 - z) * np.tanh(given[2] + r * recalled[2])]

    return unrolled(cell, steps, [h], reverse)


def lstm_gates(gates, c, weight_ch=None):
    i, f, g, o = np.split(gates, 4, -1)
    w_i, w_f, w_o = np.zeros((3, c.shape[-1], c.shape[-1])) if weight_ch is None else np.split(weight_ch, 3)
    c = special.expit(f + c @ w_f.T) * c + special.expit(i + c @ w_i.T) * np.tanh(g)
    return special.expit(o + c @ w_o.T) * np.tanh(c), c


def lstm(steps, h, c, w_ih, w_hh, b_ih=None, b_hh=None, w_hr=None, reverse=False, w_ch=None):
    def cell(x, h, c):
        h, c = lstm_gates(linear(x, w_ih, b_ih) + linear(h, w_hh, b_hh), c, w_ch)
        return h if w_hr is None else h @ w_hr.T, c

    return unrolled(cell, steps, [h, c], reverse)


def peephole_lstm(steps, h, c, w_ih, w_hh, w_ch, *biases, reverse=False):
    return lstm(steps, h, c, w_ih, w_hh, *biases, reverse=reverse, w_ch=w_ch)


def reduced(losses, reduction):
    total = losses.sum()
    return {"none": losses, "sum": total, "mean": losses.mean(), "batchmean": total / len(losses)}[reduction]


def bernoulli_loss(p, target):
    return -special.xlogy(target, p) - special.xlog1py(1 - target, -p)


def bce_with_logits(x, target, weight=1, reduction="mean", pos_weight=1):
    likelihood = pos_weight * target * special.log_expit(x) + (1 - target) * special.log_expit(-x)
    return reduced(-weight * likelihood, reduction)


def kl_div(x, target, reduction="mean", log_target=False):
    return reduced(special.rel_entr(np.exp(target) if log_target else target, np.exp(x)), reduction)


def smooth_l1_loss(x, target, reduction="mean", beta=1.0):
    return reduced(special.huber(beta, x - target) / beta if beta else abs(x - target), reduction)


def nll_loss(x, target, weight=None, ignore_index=-100, reduction="mean", label_smoothing=0.0):
    count, weight = x.shape[1], channelwise(weight, x, 1)
    is_hard = target.dtype.kind == "i"
    wanted = np.stack([target == k for k in range(count)], 1) if is_hard else target
    counted = target != ignore_index if is_hard else 1
    losses = counted * np.sum(weight * -x * ((1 - label_smoothing) * wanted + label_smoothing / count), 1)
    if is_hard and reduction == "mean":
        return losses.sum() / np.sum(counted * np.sum(weight * wanted, 1))
    return reduced(losses, reduction)


def distribution(target, count):
    """Class numbers or weights, as rows that sum to 1."""
    return np.eye(count)[target] if target.dtype.kind == "i" else target / target.sum(-1, keepdims=True)


def sparsity_penalty(activation, target=0.05):
    near = activation.clip(0.001, 0.999)
    divergence = special.rel_entr(target, near) + special.rel_entr(1 - target, 1 - near)
    return np.sum(divergence + ((1 - target) / (1 - near) - target / near) * (activation - near))
