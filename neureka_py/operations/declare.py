"""Short ways to declare the built-in operations. Each makes an Operation and registers it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, is_integer, kind_of
from neureka_py.base.errors import DTypeError
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.algorithm import ANY_DEVICE, ADAgent, Algorithm, ExecutionCall
from neureka_py.core.registry.arguments import taking_operands
from neureka_py.core.registry.implementations import Implementation, Results
from neureka_py.core.registry.operation import Operation, Result, broadcasting_rule
from neureka_py.core.registry.promotion import common_dtype, floating
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.forms import Elementwise
from neureka_py.language.derivatives import elementwise_agent
from neureka_py.language.meaning import evaluate_text

F = TypeVar("F", bound=Callable[..., Results])
Reverse = Callable[[ExecutionCall, Tensor, int], Tensor | None]

# From the operands' common dtype to the dtype they are computed in and that of the result.
Typing = Callable[[DType], tuple[DType, DType]]


def same(dtype: DType) -> tuple[DType, DType]:
    return dtype, dtype


def to_float(dtype: DType) -> tuple[DType, DType]:
    return same(floating(dtype))


def to_bool(dtype: DType) -> tuple[DType, DType]:
    return dtype, dtypes.bool


def to_real(dtype: DType) -> tuple[DType, DType]:
    return dtype, dtypes.real_part(dtype)


def takes_complex_numbers(call: ExecutionCall) -> float | str:
    """It takes complex numbers."""
    return 0.6 if dtypes.is_complex(call.inputs[0].dtype) else "it is for complex numbers"


def error_unchanged(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    """The error passes back as it is, and the engine gives it the shape and dtype of the input."""
    return error


def elementwise(
    name: str,
    doc: str,
    *,
    numpy: Callable[..., object],
    opencl: Mapping[str, str] | str,
    derivative: str | Sequence[str] = (),
    arity: int | None = None,
    common: Callable[..., DType] = common_dtype,
    typing: Typing = same,
    rule: Callable[..., Result] | None = None,
    **options: Any,
) -> Operation:
    """Declare an elementwise primitive.

    `numpy(*operands, out=)` fills a block. `opencl` maps numpy's dtype kinds to OpenCL C that holds for
    scalars and vectors alike, and also says which kinds the operation takes; a lone string is for floats.
    `derivative` is an expression for each input, in which `y` is the result.
    """
    forms = {"f": opencl} if isinstance(opencl, str) else {k: c for kinds, c in opencl.items() for k in kinds}
    derivatives = (derivative,) if isinstance(derivative, str) else tuple(derivative)
    arity = arity or len(derivatives)

    def typed_rule(*operands: Tensor) -> Result:
        shape, dtype = broadcasting_rule(*operands).shape, common(*operands)
        operand_dtype, result_dtype = typing(dtype)
        if kind_of(operand_dtype) not in forms:
            raise DTypeError(f"it does not take {dtype}; convert with astype")
        if any(is_integer(each.dtype) and not each.is_number for each in operands):
            operand_dtype = dtypes.above_half(operand_dtype)  # A count beyond 65,504 is no infinity.
        return Result(shape, result_dtype, (operand_dtype,) * len(operands))

    fused = Algorithm("fused", implementations={"cpu": Elementwise(numpy), "opencl": Elementwise(forms)})
    operation = Operation(
        name,
        arity=arity,
        rule=taking_operands(arity, rule or typed_rule),
        algorithms=[fused, *options.pop("algorithms", ())],
        **_described(name, doc, derivatives, arity, options),
    )
    return registry.add(operation)


def formula(name: str, doc: str, text: str, *, derivative: str | Sequence[str], **options: Any) -> Operation:
    """Declare an elementwise function of floats as an expression, with a numerically stabler derivative."""
    derivatives = (derivative,) if isinstance(derivative, str) else tuple(derivative)

    def definition(*operands: Tensor) -> Tensor:
        return in_floats(lambda *floats: evaluate_text(text, *floats), *operands)

    operation = Operation(
        name,
        arity=len(derivatives),
        definition=taking_operands(len(derivatives), definition),
        **_described(name, doc, derivatives, len(derivatives), options),
    )
    return registry.add(operation)


def composite(
    example: str, *, name: str | None = None, reverse: Reverse | None = None, **options: Any
) -> Callable[[F], F]:
    """Declare the decorated function as the definition of an operation."""

    def declare(definition: F) -> F:
        agent = reverse and ADAgent(reverse)
        operation = Operation(
            name or definition.__name__.rstrip("_"),
            definition=definition,
            ad_agent=agent,
            example=example,
            **options,
        )
        return cast(F, registry.add(operation))

    return declare


def primitive(
    example: str, *, everywhere: Implementation | None = None, reverse: Reverse | None = None, **options: Any
) -> Callable[[Callable[..., Result]], Operation]:
    """Declare the decorated function as the rule of an operation. `everywhere` implements it on all devices."""

    def declare(rule: Callable[..., Result]) -> Operation:
        if everywhere is not None:
            general = Algorithm(type(everywhere).__name__.lower(), implementations={ANY_DEVICE: everywhere})
            options["algorithms"] = [general, *options.get("algorithms", ())]
        agent = reverse and ADAgent(reverse)
        return registry.add(
            Operation(rule.__name__.rstrip("_"), rule=rule, ad_agent=agent, example=example, **options)
        )

    return declare


def in_floats(compute: Callable[..., Tensor], *operands: Tensor) -> Tensor:
    """`compute` on the operands as floats. float16 is too narrow for the steps between, so they use float32."""
    dtype = floating(common_dtype(*operands))
    wide = dtypes.above_half(dtype)
    result = compute(*(each if each.is_number else each.astype(wide, copy=False) for each in operands))
    return result if result.is_number or result.dtype != wide else result.astype(dtype, copy=False)


def _described(
    name: str, doc: str, derivatives: tuple[str, ...], arity: int, options: dict[str, Any]
) -> dict[str, Any]:
    example = f"{name}({', '.join('abc'[:arity])})"
    options["shortcuts"] = {
        at: partial(evaluate_text, text) for at, text in options.get("shortcuts", {}).items()
    }
    agent = elementwise_agent(derivatives) if derivatives else None
    return {"doc": doc, "derivatives": derivatives, "ad_agent": agent, "example": example, **options}
