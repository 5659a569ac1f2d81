"""Calls after the first take shorter ways, which must end where the first did."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import neureka_py as nk

VALUES = np.arange(120, dtype=np.float32).reshape(10, 4, 3)


@pytest.mark.parametrize(
    "index_at",
    [
        lambda k: k,
        lambda k: np.int64(-k - 1),
        lambda k: slice(k, k + 3),
        lambda k: slice(k + 4, None, -2),
        lambda k: (k, slice(1, 3), k % 3),
        lambda k: (slice(None), k % 4),
        lambda k: (k, ..., k % 3),
    ],
)
def test_slices_at_changing_positions_read_and_write_the_right_elements(index_at, device):
    expected = VALUES.copy()[::-1]
    x = nk.flip(nk.tensor(VALUES, device=device), 0)
    for k in range(9):
        index = index_at(k)
        assert_array_equal((x[index] * 2).numpy(), expected[index] * 2, strict=True)
        x[index], expected[index] = -k, -k
        assert_array_equal(x.numpy(), expected)


def test_slices_at_changing_positions_are_resolved_once(monkeypatch):
    x, traced = nk.tensor(VALUES), []
    assert x[0].shape == x[:1][0].shape
    monkeypatch.setattr(nk.registry["subscript"], "definition", traced.append)
    assert [x[k].numpy()[0, 0] for k in range(10)] == VALUES[:, 0, 0].tolist()
    assert not traced


def test_a_slice_of_plain_memory_joins_the_tape_when_it_is_written():
    x, w = nk.zeros(4, 3), nk.ones(3, requires_grad=True)
    rows = [x[k] for k in range(4)]
    rows[2] += 5 * w
    assert rows[2].requires_grad
    (x * nk.arange(4.0)[:, None]).sum().backward()
    assert w.grad.tolist() == [10, 10, 10]


def test_an_algorithm_for_slices_sees_every_position():
    x, starts = nk.tensor(VALUES), []
    with nk.registry.scope():
        nk.registry["strided_slice"].add_algorithm(
            nk.Algorithm(
                "watching",
                suitability=lambda call: starts.append(call.params["slices"][0].start) or 0,
                implementations={"cpu": lambda call: None},
            )
        )
        assert [x[k].shape for k in range(3)] == [(4, 3)] * 3
    assert starts == [0, 1, 2]


def test_methods_follow_an_operation_that_is_replaced_in_a_scope():
    x = nk.tensor([4.0])
    assert [x.sqrt().item() for _ in range(2)] == [2, 2]
    with nk.registry.scope():
        nk.define("sqrt", "I[0] + I[1]", replace=True)
        assert [x.sqrt(x).item() for _ in range(2)] == [8, 8]
    assert x.sqrt().item() == 2


def test_repeated_writes_still_mind_overlap_and_the_tape(device):
    for _ in range(3):
        x, w = nk.arange(4.0, device=device), nk.ones(4, device=device, requires_grad=True)
        x += nk.ones(4, device=device)
        x += nk.flip(x, 0).contiguous()
        y = (x * w).sum()
        x += nk.ones(4, device=device)
        assert x.tolist() == [6] * 4
        with pytest.raises(nk.AutogradError, match="overwritten"):
            y.backward()


def test_gradients_never_share_memory_with_the_seed_or_each_other(device):
    for _ in range(3):
        a, b = (nk.tensor(1.0, device=device, requires_grad=True) for _ in range(2))
        (a + b).backward()
        a.grad *= 7
        assert (a.grad.item(), b.grad.item()) == (7, 1)


def training_step(device):
    nk.manual_seed(0)
    model = nk.nn.Sequential(nk.nn.Linear(5, 7), nk.nn.Tanh(), nk.nn.Linear(7, 3)).to(device)
    optimizer = nk.optim.Adam(model.parameters(), lr=0.01)

    def step(x, y):
        optimizer.zero_grad()
        loss = nk.nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        return loss

    return step


def test_a_small_step_follows_its_batches_through_memory_and_survives_an_emptied_cache(opencl):
    random = np.random.default_rng(0)
    x = nk.tensor(random.standard_normal((40, 5), np.float32), device=opencl)
    y = nk.tensor(random.integers(3, size=40), device=opencl)
    eager, compiled = training_step(opencl), nk.compile(training_step(opencl))
    for step in (eager, compiled):
        step(x[:8], y[:8])
    for start in (0, 8, 8, 3, 32, 0):
        batch = x[start : start + 8], y[start : start + 8]
        expected, before = eager(*batch).item(), opencl.launches
        assert_allclose(compiled(*batch).item(), expected, rtol=1e-5)
        assert opencl.has_gpu_schedule or opencl.launches - before == 1
        if start == 3:
            opencl.release_memory()
    assert compiled.traces == 1


def test_plans_that_share_scratch_memory_keep_their_results(opencl):
    function = nk.Function("(tanh(I[0] @ I[0]) @ I[0]) @ I[0]")
    arrays = [np.random.default_rng(n).standard_normal((n, n), np.float32) / n for n in (4, 50, 9, 200, 4)]
    results = [function(nk.tensor(each, device=opencl)) for each in arrays * 2]
    for result, a in zip(results, arrays * 2, strict=True):
        assert_allclose(result.numpy(), np.tanh(a @ a) @ a @ a, atol=1e-6)


def test_a_bad_index_in_a_repeated_write_changes_nothing(device):
    x = nk.zeros(4, device=device)
    x[nk.tensor([0, 1], device=device)] = 1
    with pytest.raises(nk.IndexingError, match="index 4 is out of range"):
        x[nk.tensor([2, 4], device=device)] = 2
    assert x.tolist() == [1, 1, 0, 0]


def test_plans_outlive_the_programs_that_the_device_lets_go(opencl, monkeypatch):
    monkeypatch.setattr("neureka_opencl.runtime.programs.MAX_HELD", 2)
    nk.empty_cache()
    x, names = nk.tensor([0.5], device=opencl), ["sin", "exp", "sqrt", "square", "negative", "floor"]
    for name in names * 2:
        assert_allclose(getattr(nk, name)(x).numpy(), getattr(np, name)([0.5]), rtol=1e-6)
    assert len(opencl.programs._held) <= 3


def test_a_repeated_compiled_call_still_notices_all_that_changes(opencl, monkeypatch):
    state, total = {"scale": 2}, nk.zeros(2)
    scaled = nk.compile(lambda: nk.ones(1) * state["scale"])
    assert [scaled().item() for _ in range(3)] == [2] * 3
    state["scale"] = 3
    assert [scaled().item() for _ in range(3)] == [3] * 3
    monkeypatch.setenv("NEUREKA_DEVICE", opencl.key)
    assert scaled().device is opencl

    add = nk.compile(lambda x: (total.add_(1), x.clone())[1])
    assert [add(nk.ones(2, device="cpu")).tolist() for _ in range(3)] == [[1, 1]] * 3
    assert [
        add(x).tolist() for x in (total, total[:], nk.asarray(np.asarray(total, copy=False), device="cpu"))
    ] == [
        [4, 4],
        [5, 5],
        [6, 6],
    ]
    with pytest.raises(nk.TraceError, match="through numpy"):
        nk.compile(lambda x: total.add_(1) + x)(nk.asarray(np.asarray(total, copy=False), device="cpu"))
    assert total.tolist() == [6, 6]


@pytest.mark.parametrize("workers", [1, 2, 7])
def test_merged_launches_give_the_bits_of_separate_ones_however_many_workers_start(
    workers, opencl, monkeypatch
):
    if opencl.has_gpu_schedule:
        pytest.skip("launches merge only on a CPU runtime")
    monkeypatch.setattr(opencl, "compute_units", workers)
    nk.empty_cache()
    random = np.random.default_rng(0)
    x, w = (nk.tensor(random.standard_normal((n, 200), np.float32), device=opencl) for n in (333, 200))

    def rounds(x):
        for _ in range(20):
            x = nk.flip((x @ w).tanh(), 0)
            x = x - x.mean(0)
        return x

    def run(function):
        before = opencl.launches
        return function(x).numpy(), opencl.launches - before

    merged = nk.compile(rounds)
    assert run(merged)[1] == 1
    monkeypatch.setattr("neureka_opencl.launching.merging._FEWEST", 10**6)
    expected, launches = run(nk.compile(rounds))
    assert launches >= 60
    for _ in range(30):
        assert_array_equal(merged(x).numpy(), expected)
    nk.empty_cache()


def test_a_step_with_more_operands_than_a_kernel_takes(opencl, monkeypatch):
    x, y = nk.randn(8, 5, device=opencl), nk.arange(8, device=opencl) % 3
    eager = training_step(opencl)
    expected = [eager(x, y).item() for _ in range(4)]
    monkeypatch.setattr(opencl, "max_arguments", 40)
    with nk.registry.scope():
        compiled = nk.compile(training_step(opencl))
        assert_allclose([compiled(x, y).item() for _ in range(3)], expected[:3], rtol=1e-5)
        before = opencl.launches
        assert_allclose(compiled(x, y).item(), expected[3], rtol=1e-5)
    assert opencl.launches - before > 1


def test_a_longer_sequence_needs_no_build(opencl):
    layer = nk.compile(nk.nn.LSTM(4, 16).to(opencl))
    short, long = (nk.ones(length, 2, 4, device=opencl) for length in (10, 23))
    with nk.no_grad():
        start, builds = layer(short)[0].numpy(), opencl.builds
        assert_allclose(layer(long)[0].numpy()[:10], start, rtol=1e-6)
    assert opencl.builds == builds
