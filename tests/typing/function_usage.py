"""What type checkers make of Functions and transforms. Each ignored line is a mistake that they must find."""

from typing import assert_type

import numpy as np

import neureka_py as nk

x = nk.tensor([1.0, 2.0], dtype=nk.float64, requires_grad=True)
f = nk.Function("I[0] * w")
assert_type(f(x, w=np.ones(2)), nk.Tensor)
assert_type(f(2, w=3.0), float)
assert_type(f.derive([x], 0, w=x), nk.Tensor)
assert_type(nk.evaluate("a + 1", a=x, device="cpu"), nk.Tensor)
f(x, w=x).tanhh()  # type: ignore
nk.evalute("a")  # type: ignore


@nk.compile
def step(batch: nk.Tensor, rate: float = 0.1) -> tuple[nk.Tensor, nk.Tensor]:
    return batch.sum(), batch * rate


class Trainer:
    @nk.compile
    def loss(self, batch: nk.Tensor) -> nk.Tensor:
        return batch.mean()


assert_type(step(x, rate=0.5), tuple[nk.Tensor, nk.Tensor])
assert_type(step.traces, int)
assert_type(Trainer().loss(x), nk.Tensor)
assert_type(nk.compile(nk.nn.Linear(2, 1))(x), nk.Tensor)
step(x, rtae=0.5)  # type: ignore


def total(weights: dict[str, nk.Tensor]) -> nk.Tensor:
    return weights["w"].sum()


weights = {"w": x}
assert_type(nk.grad(nk.grad(nk.sin))(2.0), nk.Tensor)
assert_type(nk.grad(total)(weights), dict[str, nk.Tensor])
assert_type(nk.value_and_grad(nk.sum)(x), tuple[nk.Tensor, nk.Tensor])
assert_type(nk.while_loop(lambda v: v.sum() < 9, lambda v: v * 2, x), nk.Tensor)

with nk.registry.scope():
    assert_type(nk.define("twice", "2 * I[0]")(x), nk.Tensor)
    nk.Algorithm("mine", suitability=lambda call: call.inputs[0].shap[0])  # type: ignore
