"""The fast path: running a Program that is already cached, where Python's own overhead is most of the cost.

The conditions stand once, in the template. It is written out for each number of operands, since a loop over
them would cost as much as a small operation. Whatever it does not take goes to `otherwise`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from types import CodeType, FunctionType
from typing import TypeVar

from neureka_py.base.spec import NUMBER_SPECS
from neureka_py.core.engine import program, tape, writes
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor

T = TypeVar("T")

_READ = """
    if isinstance(x{k}, Tensor):
        spec{k}, array{k} = x{k}._spec, x{k}._array
        edge{k} = x{k}._edge if x{k}._base is None else tape.edge_of(x{k})
    else:
        spec{k}, array{k}, edge{k} = NUMBER_SPECS.get(type(x{k})), x{k}, None"""
_TEMPLATE = """{header}
    {read}
    mode = current_mode()
    found = mode.scope.caches[programs].get((body, request, {specs}))
    if found is not None and mode.trace is None:
        try:
            if mode.grad and ({any_edge}):
                if found.is_plain:
                    return found.linearization(({tracked})).call(({operands}), ({arrays}), ({edges}))
            elif found.is_plain:
                result = new(Tensor)
                (result._array,), result._spec = found.run({arrays}), found.first_spec
                return result
            elif found.view_steps and not x0.is_virtual:
                view = new(Tensor)
                (view._array,), view._spec = found.run({arrays}), found.first_spec
                writes.link_view(view, x0, found.view_steps, mode.grad)
                return view
            elif found.is_update and writes.announce_if_alone(x0, ({others})):
                found.run({arrays})
                return x0
        except Exception:
            program.refuse_leaked(({arrays}))
            raise
    return otherwise({passed_on})
"""


def with_request(count: int, otherwise: Callable[..., T]) -> Callable[..., T]:
    """A function of a body, a request and `count` operands. `otherwise` gets the operands as a tuple."""
    return _function(
        _code(count, "def run(body, request, {operands}):", "body, request, ({operands})"), otherwise
    )


def for_operator(
    body: Callable[..., object], request: Hashable, count: int, otherwise: Callable[..., T]
) -> Callable[..., T]:
    """A function of exactly `count` operands, for one request."""
    return _function(
        _code(count, "def call({operands}):", "{operands}"), otherwise, body=body, request=request
    )


def for_function(
    body: Callable[..., object], request: Hashable, count: int, otherwise: Callable[..., T]
) -> Callable[..., T]:
    """As `for_operator`, but a call with further arguments goes to `otherwise` too."""
    header = f"""def call(*arguments, **options):
    if options or len(arguments) != {count}:
        return otherwise(*arguments, **options)
    {{operands}} = arguments"""
    return _function(_code(count, header, "{operands}"), otherwise, body=body, request=request)


def _function(code: CodeType, otherwise: Callable[..., T], **bound: object) -> Callable[..., T]:
    modules = {"program": program, "tape": tape, "writes": writes, "programs": program.PROGRAMS}
    names = {
        "Tensor": Tensor,
        "NUMBER_SPECS": NUMBER_SPECS,
        "current_mode": current_mode,
        "new": object.__new__,
    }
    # Each function gets its own code object, in which Python caches where it found its globals.
    return FunctionType(code.replace(), {**modules, **names, **bound, "otherwise": otherwise})


@cache
def _code(count: int, header: str, passed_on: str) -> CodeType:
    def each(form: str, joint: str = "", start: int = 0) -> str:
        return joint.join(form.format(k=k) for k in range(start, count))

    operands = each("x{k}, ")
    source = _TEMPLATE.format(
        header=header.format(operands=operands),
        passed_on=passed_on.format(operands=operands),
        read=each(_READ),
        operands=operands,
        others=each("x{k}, ", start=1),
        specs=each("spec{k}, "),
        arrays=each("array{k}, "),
        edges=each("edge{k}, "),
        any_edge=each("edge{k}", " or "),
        tracked=each("edge{k} is not None, "),
    )
    return next(
        x for x in compile(source, "<neureka fast path>", "exec").co_consts if isinstance(x, CodeType)
    )
