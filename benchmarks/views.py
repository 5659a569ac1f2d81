"""Views, and writes in place. JAX has neither."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from benchmarks import targets
from benchmarks.case import Case
from benchmarks.formulas import EAGER_PEERS, Formula

view = partial(Formula, peers=EAGER_PEERS)
write = partial(Formula, peers=(*EAGER_PEERS, "torch.compile"), writes=True)
_UPDATE = partial(write, "a -= 0.01*b; a", torch="a.sub_(b, alpha=0.01)")


def cases() -> Iterator[Case]:
    case = partial(Formula.case, group="views and writes")
    for formula in (view("a[1:3]", (4, 4)), view("a.reshape(2, 8)", (4, 4)), write("a += b; a", (4, 4))):
        yield case(formula, targets=(targets.EAGER,))
    yield case(view("a.T[::2]", (1000, 1000)), work=None)
    yield case(write("a += b; a", (1000, 1000)))
    yield case(write("a[:, ::2] = b[:, 1::2]; a", (1000, 1000)))
    yield case(write("a[100:-100, 100:-100] += 1; a", (999, 1001)), work=None)
    yield case(_UPDATE((10_000_019,), ours="a <- a - 0.01*b"), interface="string")
    yield case(_UPDATE((1_000_003,)), interface="nk.compile")
