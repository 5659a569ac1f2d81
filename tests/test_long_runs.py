"""Long runs leave the memory of host and device flat.

NEUREKA_TEST_SCALE=100 gives 100,000 steps and 10,000 expressions, and `-s` prints the figures.
NEUREKA_TEST_KERNELS says how many of the expressions differ in their kernels, and not only in numbers.
"""

import gc
import os
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import neureka_py as nk
from neureka_numpy.memory import POOL
from neureka_py.compiler.plan import Plan
from neureka_py.core.registry import scope
from neureka_py.core.registry.scope import ROOT_SCOPE
from neureka_py.language.expression import ParsedExpression

SCALE = int(os.environ.get("NEUREKA_TEST_SCALE", 1))
KERNELS = int(os.environ.get("NEUREKA_TEST_KERNELS", 3))
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


class Memory(NamedTuple):
    objects: int
    resident_bytes: int
    pooled_bytes: int

    @classmethod
    def of(cls, device):
        device.synchronize()
        gc.collect()
        # Python's attribute cache keeps up to 4,096 names alive, whichever were looked up last.
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        pooled = POOL.held_bytes if device.kind == "cpu" else device.pool.managed_bytes
        return cls(sys.getallocatedblocks(), resident, pooled)


def growth_in_second_half(work, count, device):
    marks = []
    for half in (range(count // 2), range(count // 2, count)):
        for k in half:
            work(k)
        marks.append(Memory.of(device))
    print(f"\n{device}, after {count // 2:,}: {marks[0]}\n{device}, after {count:,}: {marks[1]}")
    return Memory(*(after - before for before, after in zip(*marks, strict=True)))


@pytest.mark.parametrize("wrap", [lambda step: step, nk.compile], ids=["eager", "compiled"])
def test_training(wrap, device):
    model = nk.nn.Sequential(nk.nn.Linear(4, 8), nk.nn.Tanh(), nk.nn.Dropout(0.1), nk.nn.Linear(8, 3)).to(
        device
    )
    optimizer = nk.optim.Adam(model.parameters())
    inputs, labels = nk.randn((1024, 4), device=device), nk.randint(0, 3, (1024,), device=device)

    @wrap
    def step(x, y):
        optimizer.zero_grad()
        loss = nk.nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        return loss

    def work(k):
        optimizer.param_groups[0]["lr"] = 1 / (1000 + k)
        start = k % 400
        step(inputs[start : start + 8], labels[start : start + 8])

    growth = growth_in_second_half(work, 1000 * SCALE, device)
    assert growth.objects < 300 and growth.resident_bytes < 4 << 20 and growth.pooled_bytes <= 0


def test_distinct_expressions_and_shapes(device, monkeypatch):
    monkeypatch.setattr(scope, "CACHE_SIZE", min(48 * SCALE, scope.CACHE_SIZE))
    nk.empty_cache()
    functions = ["abs", "negative", "square", "floor", "sign", "ceil", "tanh", "sin", "cos", "relu"]

    def work(k):
        text = f"I[0] * {k + 2}.5"
        for digit in f"{k % KERNELS:04}":
            text = f"{functions[int(digit)]}({text} + I[0])"
        # A pool follows the largest size, so the second half has the sizes of the first, with other axes.
        half, place = divmod(k, 50 * SCALE)
        shape = [2 + place // 100, 2 + place % 100]
        shape.insert(half, 1)
        x = nk.tensor(np.ones(shape, np.float32), device=device, requires_grad=True)
        nk.evaluate(text, x).backward(x.detach())
        assert max(map(len, ROOT_SCOPE.caches.values())) <= scope.CACHE_SIZE
        if place == 50 * SCALE - 1:  # Entries leave in batches, so both halves are made to end with as many.
            for entries in ROOT_SCOPE.caches.values():
                for oldest in [*entries][: -scope.CACHE_SIZE * 7 // 8]:
                    del entries[oldest]

    growth = growth_in_second_half(work, 100 * SCALE, device)
    assert growth.objects < 1000 * SCALE**0.5 and growth.resident_bytes < 16 << 20
    assert growth.pooled_bytes < 1 << 14


def test_empty_cache_leaves_no_plan_expression_or_pooled_memory(device):
    def kept():
        gc.collect()
        return {id(each): each for each in gc.get_objects() if type(each) in (Plan, ParsedExpression)}

    nk.empty_cache()
    earlier, compiled = kept(), nk.compile(nk.grad(lambda x: nk.evaluate("sum(gelu(i0))", x)))
    compiled(nk.randn(100_000, device=device))
    assert kept().keys() - earlier.keys()
    nk.empty_cache()
    assert not kept().keys() - earlier.keys()
    assert (POOL.held_bytes if device.kind == "cpu" else device.pool.held_blocks) == 0
