"""The convolutions of neural networks. Three primitives are each other's derivatives."""

from __future__ import annotations

from collections.abc import Callable

from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import Shape
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.operation import Result
from neureka_py.core.registry.promotion import common_dtype
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations import convolution_algorithms as algorithms
from neureka_py.operations.declare import composite, primitive
from neureka_py.operations.sliding import (
    Pair,
    PerAxis,
    as_images,
    as_pair,
    channels_first,
    channels_last,
    framed,
    shaped_like,
    span,
    window_counts,
)


def _output_shape(x: Shape, weight: Shape, stride: Pair, padding: Pair, dilation: Pair, groups: int) -> Shape:
    if len(x) != 4 or len(weight) != 4:
        raise ShapeError(f"the input and the weight need four axes each, not shapes {x} and {weight}")
    for name, value, least in (("stride", stride, 1), ("padding", padding, 0), ("dilation", dilation, 1)):
        if as_pair(name, value, 2, least) != value:
            raise ArgumentError(f"{name} must be a pair, not {value!r}")
    if groups < 1 or weight[0] % groups:
        raise ShapeError(f"the weight's {weight[0]} filters do not split into {groups} groups")
    if x[1] != weight[1] * groups:
        raise ShapeError(
            f"the input has {x[1]} channels, but a weight of shape {weight} with groups={groups} "
            f"takes {weight[1] * groups}; channels come before the spatial axes"
        )
    return (x[0], weight[0], *window_counts(x[2:], weight[2:], stride, padding, dilation))


def _result(shape: Shape, first: Tensor, second: Tensor) -> Result:
    if first.dtype != second.dtype:
        raise DTypeError(f"the operands must have one dtype, not {first.dtype} and {second.dtype}")
    return Result(shape, first.dtype)


def _check_error(error: Tensor, shape: Shape) -> None:
    if error.shape != shape:
        raise ShapeError(f"the error has shape {error.shape}, but the convolution has shape {shape}")


def _reverse(call: ExecutionCall, incoming: Tensor, index: int) -> Tensor:
    """All three are gradients of sum(error * convolution(x, weight)). `incoming` is the one that the call lacks."""
    x, weight, error = (call.params.get(name, incoming) for name in ("x", "weight", "error"))
    settings = {name: call.params[name] for name in ("stride", "padding", "dilation", "groups")}
    wanted = call.operation.parameters.operands[index]
    if wanted == "x":
        return convolution_input_gradient(error, weight, x.shape[2:], **settings)
    if wanted == "weight":
        return convolution_weight_gradient(x, error, weight.shape[2:], **settings)
    return convolution(x, weight, **settings)


@primitive(
    "convolution(image, image[:, :2, :2, :3], stride=(2, 1), padding=(1, 0), groups=2)",
    algorithms=algorithms.FORWARD,
    reverse=_reverse,
)
def convolution(
    x: Tensor,
    weight: Tensor,
    /,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    groups: int = 1,
) -> Result:
    """The primitive behind conv2d: images (N, C, H, W) and a weight (O, C / groups, KH, KW) of one dtype."""
    return _result(_output_shape(x.shape, weight.shape, stride, padding, dilation, groups), x, weight)


@primitive(
    "convolution_input_gradient(cube[None], image[:, :2, :2, :2], (4, 5))",
    algorithms=algorithms.INPUT_GRADIENT,
    reverse=_reverse,
)
def convolution_input_gradient(
    error: Tensor,
    weight: Tensor,
    /,
    size: Pair,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    groups: int = 1,
) -> Result:
    """The gradient of `convolution` by images whose height and width are `size`."""
    shape = (*error.shape[:1], *(length * groups for length in weight.shape[1:2]), *size)
    _check_error(error, _output_shape(shape, weight.shape, stride, padding, dilation, groups))
    return _result(shape, error, weight)


@primitive(
    "convolution_weight_gradient(image[:1, :2], cube[None], (3, 3))",
    algorithms=algorithms.WEIGHT_GRADIENT,
    reverse=_reverse,
)
def convolution_weight_gradient(
    x: Tensor,
    error: Tensor,
    /,
    size: Pair,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    groups: int = 1,
) -> Result:
    """The gradient of `convolution` by a weight whose height and width are `size`."""
    shape = (*error.shape[1:2], *(length // max(groups, 1) for length in x.shape[1:2]), *size)
    _check_error(error, _output_shape(x.shape, shape, stride, padding, dilation, groups))
    return _result(shape, x, error)


def _operands(count: int, x: Tensor, weight: Tensor) -> list[Tensor]:
    if weight.ndim != count + 2:
        raise ShapeError(f"the weight needs {count + 2} axes, not shape {weight.shape}")
    return [as_images(each, count).astype(common_dtype(x, weight), copy=False) for each in (x, weight)]


def _biased(images: Tensor, bias: Tensor | None) -> Tensor:
    if bias is None:
        return images
    if bias.shape != images.shape[1:2]:
        raise ShapeError(f"the bias must have shape {images.shape[1:2]}, not {bias.shape}")
    return images + bias[:, None, None]


def same_padding(kernel: Shape, dilation: Shape) -> list[Pair]:
    """The borders before and after that keep the size."""
    return [((reach - 1) // 2, reach // 2) for reach in map(span, kernel, dilation)]


def _declare_convolutions(count: int, x: str, weight: str) -> tuple[Callable[..., Tensor], ...]:
    @composite(
        f"conv{count}d({x}, {weight}, v[:2], stride=2, padding=1)",
        name=f"conv{count}d",
        doc=f"PyTorch's {count}-D convolution, a cross-correlation. `padding` may be 'same' or 'valid'.",
    )
    def forward(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: PerAxis = 1,
        padding: PerAxis | str = 0,
        dilation: PerAxis = 1,
        groups: int = 1,
    ) -> Tensor:
        x, weight = _operands(count, input, weight)
        steps, gaps = as_pair("stride", stride, count), as_pair("dilation", dilation, count)
        if not isinstance(padding, str):
            borders = as_pair("padding", padding, count, 0)
        elif padding == "valid":
            borders = (0, 0)
        elif padding == "same" and steps == (1, 1):
            (top, bottom), (left, right) = same_padding(weight.shape[2:], gaps)
            size = (x.shape[2] + bottom - top, x.shape[3] + right - left)
            x, borders = channels_first(framed(channels_last(x), (0, 0), size)), (top, left)
        else:
            raise ArgumentError(f"padding is a size, 'valid', or with stride 1 'same', not {padding!r}")
        return shaped_like(_biased(convolution(x, weight, steps, borders, gaps, groups), bias), input, count)

    @composite(
        f"conv_transpose{count}d({x}[:, :2], {weight}, stride=2)",
        name=f"conv_transpose{count}d",
        doc=f"The adjoint of conv{count}d, which enlarges. The weight's first axis is the input's.",
    )
    def transposed(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        output_padding: PerAxis = 0,
        groups: int = 1,
        dilation: PerAxis = 1,
    ) -> Tensor:
        x, weight = _operands(count, input, weight)
        steps, gaps = as_pair("stride", stride, count), as_pair("dilation", dilation, count)
        borders, extra = (
            as_pair("padding", padding, count, 0),
            as_pair("output_padding", output_padding, count, 0),
        )
        if x.shape[1] != len(weight):
            raise ShapeError(f"the input has {x.shape[1]} channels, but the weight takes {len(weight)}")
        if any(extra[k] >= max(steps[k], gaps[k]) for k in range(2)):
            raise ArgumentError(f"output_padding {output_padding} must be below the stride or the dilation")
        size = [
            (x.shape[k + 2] - 1) * steps[k] + span(weight.shape[k + 2], gaps[k]) - 2 * borders[k] + extra[k]
            for k in range(2)
        ]
        if min(size) < 1:
            raise ShapeError(f"padding {padding} leaves nothing of the result")
        # Output padding beyond the stride has room for further windows, which hold zeros.
        counts = window_counts(size, weight.shape[2:], steps, borders, gaps)
        error = channels_first(framed(channels_last(x), (0, 0), counts))
        result = convolution_input_gradient(error, weight, size, steps, borders, gaps, groups)
        return shaped_like(_biased(result, bias), input, count)

    return forward, transposed


conv1d, conv_transpose1d = _declare_convolutions(1, "cube", "cube[:, :, :2]")
conv2d, conv_transpose2d = _declare_convolutions(2, "cube[None]", "image[:, :2, :2, :3]")
