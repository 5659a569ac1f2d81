"""Threads and tasks share Functions and devices, and keep their own modes."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import neureka_py as nk

THREADS = 8


@pytest.fixture
def in_threads():
    """Runs a function of the thread's number in all threads at once, switching between them often."""
    start, interval = threading.Barrier(THREADS), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(THREADS) as pool:
        yield lambda work: list(pool.map(lambda k: (start.wait(), work(k))[1], range(THREADS)))
    sys.setswitchinterval(interval)


def test_threads_get_the_serial_results_from_their_first_calls_on(in_threads, device):
    function = nk.Function("sum(tanh(I[0] @ I[1]) * I[0])")
    shared = nk.arange(16, dtype=nk.float32, device=device).reshape(4, 4) / 16
    compiled = nk.compile(nk.value_and_grad(lambda x: function(x, shared)))

    def work(k):
        results = []
        for step in range(10):
            x = (shared[: 2 + step % 2] + k - step / 8).detach().requires_grad_()
            function(x, shared).backward()
            value, gradient = compiled(x.detach())
            results += [x.grad.tolist(), value.item(), gradient.tolist(), shared[:, k % 4].tolist()]
            if step == k == 4:
                nk.empty_cache()
        return results

    assert in_threads(work) == list(map(work, range(THREADS)))


def test_threads_add_their_gradients_to_a_shared_parameter(in_threads, device):
    w = nk.ones(3, device=device, requires_grad=True)
    in_threads(lambda k: [(w * 2).sum().backward() for _ in range(50)])
    assert w.grad.tolist() == [2 * 50 * THREADS] * 3


def test_modes_belong_to_their_thread(in_threads):
    w, function = nk.ones(1, requires_grad=True), nk.Function("i0")
    everyone_is_inside, mode = threading.Barrier(THREADS), [nk.no_grad(), nk.enable_grad()]

    def work(k):
        with nk.registry.scope(), mode[k % 2]:
            nk.define("own", f"i0 * {k}")
            everyone_is_inside.wait()
            result = nk.own(function(w))
            everyone_is_inside.wait()
        return result.item(), result.requires_grad, nk.is_grad_enabled(), "own" in nk.registry

    assert in_threads(work) == [(k, bool(k % 2), True, False) for k in range(THREADS)]


def test_modes_belong_to_their_task():
    w = nk.ones(1, requires_grad=True)

    async def work(k):
        with nk.registry.scope(), nk.enable_grad() if k % 2 else nk.no_grad():
            nk.define("own", f"i0 * {k}")
            await asyncio.sleep(0)
            result = nk.own(w)
        return result.item(), result.requires_grad

    async def together():
        return await asyncio.gather(*map(work, range(4)))

    assert asyncio.run(together()) == [(0, False), (1, True), (2, False), (3, True)]
