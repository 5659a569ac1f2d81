"""An Operation: what a name means, apart from how any device computes it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from neureka_py.base.dtypes import DType, Number
from neureka_py.base.errors import RegistryError, UnknownNameError
from neureka_py.base.shapes import Shape, broadcast_shapes
from neureka_py.core.registry.algorithm import ANY_DEVICE, ADAgent, Algorithm, ExecutionCall
from neureka_py.core.registry.arguments import Parameters, taking_operands
from neureka_py.core.registry.implementations import Expansion, Results
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.promotion import common_dtype
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.runtime.device import Device


class Result(NamedTuple):
    """What an operation's rule says of its result. A rule may also return just `(shape, dtype)`."""

    shape: Shape
    dtype: DType
    operand_dtypes: tuple[DType, ...] | None = None
    """What elementwise forms and reductions get their operands as, if not as `dtype`."""
    order: tuple[int, ...] | None = None
    """The axes from outermost to innermost in memory, where the operation promises an order."""
    device: Device | None = None


def broadcasting_rule(*operands: Tensor) -> Result:
    return Result(broadcast_shapes(*(each.shape for each in operands)), common_dtype(*operands))


class Operation:
    """A named function of tensors. Calling it runs the most suitable of its algorithms.

    A primitive has a `rule`, which takes the operation's arguments and returns the result's shape and dtype, or a
    list of such pairs for several results; by default `arity` operands broadcast and promote. A composite has a
    `definition` instead, which takes those arguments and calls other operations. Either one's signature is the
    operation's, and `operands` names the parameters that take tensors, where their types do not say so.
    """

    def __init__(
        self,
        name: str,
        *,
        arity: int | None = None,
        operands: Collection[str] | None = None,
        rule: Callable[..., Sequence[object]] | None = None,
        definition: Callable[..., Results] | None = None,
        algorithms: Sequence[Algorithm] = (),
        ad_agent: ADAgent | None = None,
        has_effects: bool = False,
        symbol: str | None = None,
        aliases: Sequence[str] = (),
        printed: str | None = None,
        doc: str | None = None,
        example: str | None = None,
        derivatives: Sequence[str] | None = None,
        shortcuts: Mapping[tuple[int, Number], Callable[..., Tensor]] | None = None,
        is_cheap: bool = False,
        needs_values: bool = False,
        pytorch_defaults: Mapping[str, object] | None = None,
        pairwise: str | None = None,
        promotes: bool = True,
        ignores_bounds: bool = False,
    ) -> None:
        declaration = definition or rule
        if declaration is None:
            if arity is None:
                raise RegistryError(f"operation '{name}' needs an arity, a rule or a definition")
            declaration = rule = taking_operands(arity, broadcasting_rule)
        if has_effects and definition is not None:
            raise RegistryError(
                f"'{name}' has the effects of the operations in its definition, and no others"
            )
        self.has_effects = has_effects
        """Each call runs once and in its turn, also in a compiled function and if nothing reads its results."""
        self.ignores_bounds = ignores_bounds
        """Its own algorithms make a view of a slice whatever the bounds, so one choice serves all slices."""
        self.name, self.rule, self.definition, self.ad_agent = name, rule, definition, ad_agent
        self.symbol, self.aliases = symbol, tuple(aliases)
        self.printed = printed
        """The name that canonical text uses for every spelling. None keeps the one that was written."""
        self.example = example
        """An expression over the sample inputs of `inspection.samples`, which tests it on a device."""
        self.derivatives = derivatives
        """For an elementwise operation, the derivative by each input as an expression, with result `y`."""
        self.shortcuts = shortcuts or {}
        """A simpler definition for when the operand at a position is a certain constant."""
        self.is_cheap = is_cheap
        """Repeating it along a broadcast axis costs less than a kernel of its own."""
        self.needs_values = needs_values
        """The result's shape depends on values, so the call cannot be traced."""
        self.pairwise = pairwise
        """The operation that is meant when a second tensor stands in place of the axis, as in `x.max(y)`."""
        self.parameters = Parameters(declaration, arity if operands is None else operands, pytorch_defaults)
        self.promotes = promotes
        """Weak operands take the others' dtype before it sees them. If not, its definition's steps see to that."""
        self.declared_algorithms = tuple(algorithms)
        if definition is not None:
            own = Algorithm("definition", implementations={ANY_DEVICE: Expansion(self.expand)})
            self.declared_algorithms = (own, *algorithms)
        self.__doc__ = doc or declaration.__doc__
        self.__name__, self.__signature__ = name, self.parameters.signature
        self.function: Callable[..., Tensor] = self._refuse_call
        """What calling it calls, once it is registered. As a plain function, it can be a method of Tensor too."""

    @property
    def arity(self) -> int | None:
        """How many operands it takes, or None for any number."""
        return None if self.parameters.sequences else len(self.parameters.operands)

    @property
    def is_elementwise(self) -> bool:
        return self.derivatives is not None

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.aliases, *([self.symbol] if self.symbol else []))

    @property
    def algorithms(self) -> list[Algorithm]:
        """Those of the current scope. A backend adds its own when one of its devices is first named."""
        return current_mode().scope.algorithms(self.name)

    def add_algorithm(self, algorithm: Algorithm) -> None:
        """Let `algorithm` compete for this operation's calls, until the current scope ends."""
        if not isinstance(algorithm, Algorithm):
            raise RegistryError(f"add_algorithm takes an nk.Algorithm, not {algorithm!r}")
        current_mode().scope.add_algorithm(self.name, algorithm)

    def expand(self, call: ExecutionCall) -> Results:
        assert self.definition is not None
        return self.parameters.invoke(self.definition, call.params)

    if TYPE_CHECKING:

        def __call__(self, /, *args: object, **kwargs: object) -> Tensor: ...

    else:
        __call__ = property(attrgetter("function"))  # No Python frame lies between the caller and it.

    def _refuse_call(self, *args: object, **kwargs: object) -> Tensor:
        raise UnknownNameError(f"operation '{self.name}' is not registered; pass it to nk.registry.add")

    def __repr__(self) -> str:
        return Operation.describe(self)

    describe: ClassVar[Callable[[Operation], str]]
    """Set by `inspection`, which can trace a definition to find the primitives in it."""
