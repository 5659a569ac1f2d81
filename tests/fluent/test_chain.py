import copy
import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import neureka_py as nk
from neureka_py.core.engine.program import PROGRAMS
from neureka_py.core.registry.mode import current_mode

VALUES = np.arange(120, dtype=np.float32).reshape(3, 2, 4, 5)


@pytest.fixture
def a(device):
    return nk.tensor([[1.0, 2.0], [3.0, 4.0]], device=device)


@pytest.fixture
def batch(device):
    return nk.tensor(VALUES, device=device)


def test_steps_apply_in_order(a):
    x = a.numpy()
    result = a.chain().add_i(2.1).add_i(a, 2).subtract_i(1).multiply_i(a).divide_i([2.0, 4.0]).run()
    assert (result.device, result.dtype) == (a.device, nk.float32)
    assert_allclose(result.numpy(), (x + 2.1 + 2 * x - 1) * x / [2, 4], 1e-6)


@pytest.mark.parametrize(
    ("direction", "axes"), [("0:2:1", (0, 1, 3, 2)), ("1:2:0", (0, 2, 3, 1)), ("2:0:1", (0, 3, 1, 2))]
)
def test_transpose_permutes_all_but_the_batch(batch, direction, axes):
    assert_array_equal(batch.chain().transpose(direction).run().numpy(), VALUES.transpose(axes), strict=True)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda c: c.sum_by_batch(), VALUES.sum((1, 2, 3), keepdims=True)),
        (lambda c: c.sum(1), VALUES.sum(1, keepdims=True)),
        (lambda c: c.average(3), VALUES.mean(3, keepdims=True)),
        (lambda c: c.average(), VALUES.mean(keepdims=True)),
        (lambda c: c.amax(dim=0), VALUES.max(0, keepdims=True)),
        (lambda c: c.sum(1, keepdims=False), VALUES.sum(1)),
        (lambda c: c.sum(1, keepdim=False), VALUES.sum(1)),
    ],
)
def test_reductions_keep_their_axes(batch, step, expected):
    chain = step(batch.chain())
    assert chain.shape == expected.shape
    assert_allclose(chain.run().numpy(), expected, 1e-6, strict=True)


def test_dot_flattens_its_operand(device):
    m = nk.arange(1.0, 10.0, device=device).reshape(3, 1, 1, 3)
    expected = np.reshape([30, 36, 42, 66, 81, 96, 102, 126, 150], (3, 1, 1, 3))
    assert m.chain().dot(m).run().tolist() == expected.tolist()


def test_any_operation_is_a_step(a):
    with nk.registry.scope():
        nk.define("twice", "2 * I[0]")
        result = a.chain().twice().clip(max=6).concat(a, axis=1).transpose().reshape((8,)).run()
    assert result.tolist() == [2, 6, 4, 6, 1, 3, 2, 4]


def test_the_last_step_may_have_several_results(a):
    chain = a.chain().unstack()
    with pytest.raises(nk.ArgumentError, match="several results"):
        chain.tanh()
    first, second = chain.run()
    first += 1
    assert (first.tolist(), second.tolist(), a.tolist()) == ([2, 3], [3, 4], [[1, 2], [3, 4]])


def test_a_shape_may_depend_on_values(a):
    chain = a.chain().minimum(3).unique_values().multiply_i(2)
    with pytest.raises(nk.TraceError, match="depends on values"):
        _ = chain.shape
    assert chain.run().tolist() == [2, 4, 6]


def test_a_random_step_draws_when_the_chain_runs(a):
    nk.manual_seed(0)
    expected = a.rand_like().tolist()
    chain = a.chain().rand_like()
    nk.manual_seed(0)
    assert chain.run().tolist() == expected


def test_nothing_runs_early_and_then_one_kernel(opencl):
    x = nk.tensor([[1.0, 2.0], [3.0, 4.0]], device=opencl)
    before = opencl.launches, opencl.transfers
    chain = x.chain().add_i(2.1).multiply_i(x).tanh().divide_i(x)
    assert (opencl.launches, opencl.transfers) == before
    chain.run()
    assert (opencl.launches, opencl.transfers) == (before[0] + 1, before[1])


def test_an_equal_chain_reuses_the_program(a):
    asked = []
    watcher = nk.Algorithm(
        "watcher", suitability=lambda call: asked.append(1) or 0, implementations={"any": id}
    )
    with nk.registry.scope():
        nk.registry["multiply"].add_algorithm(watcher)
        a.chain().add_i(1.5).multiply_i(a).run()
        cached = len(asked), len(PROGRAMS.entries(current_mode().scope))
        assert a.chain().add_i(2.5).multiply_i(a).run().tolist() == [[3.5, 9], [16.5, 26]]
        assert (len(asked), len(PROGRAMS.entries(current_mode().scope))) == cached


def test_a_step_is_found_again_only_for_the_same_arguments(a):
    for _ in range(2):
        assert [a.chain().sum(axis).run().shape for axis in (0, 1)] == [(1, 2), (2, 1)]
        assert [a.chain().add(n).run()[0, 0].item() for n in (1, 2)] == [2, 3]
        with pytest.raises(nk.NeurekaError):
            a.chain().sum(0.0)


def test_it_fuses_and_reads_a_repeated_tensor_once(a):
    text = a.chain().multiply_i(a).add_i(a).tanh().explain()
    assert "Inputs: float32[2, 2]\n" in text
    assert "Forward kernels: 1" in text


@pytest.mark.parametrize("step", [lambda c: c, lambda c: c.transpose(), lambda c: c.contiguous()])
def test_the_result_never_shares_memory_with_the_source(a, step):
    chain = step(a.chain())
    expected = chain.run().tolist()
    chain.run().add_(1)
    assert a.tolist() == [[1, 2], [3, 4]]
    assert chain.run().tolist() == expected


def test_it_never_sees_later_writes(a):
    other = a.clone()
    chain = a.chain().add_i(other)
    a[0, 0] = 100
    other.T.mul_(10)
    assert chain.run().tolist() == [[2, 4], [6, 8]]
    chain.add_i(a)
    a.zero_()
    assert chain.run().tolist() == [[102, 6], [9, 12]]


def test_it_never_sees_later_writes_to_an_array():
    source, operand = np.ones(3, np.float32), np.ones(3, np.float32)
    chain = nk.asarray(source).chain().add_i(operand)
    source += 5
    operand += 5
    assert chain.run().tolist() == [2, 2, 2]


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    x, w = (nk.tensor(rng.normal(size=shape), requires_grad=True) for shape in [(2, 1, 3, 4), (3, 2)])
    assert nk.gradcheck(
        lambda x, w: x.chain().multiply_i(x).transpose("0:2:1").dot(w).tanh().sum_by_batch().run(), [x, w]
    )


def test_gradients_are_for_the_values_that_it_saw(a):
    w = a.clone().requires_grad_()
    chain = w.chain().multiply_i(w).multiply_i(w.detach())
    with nk.no_grad():
        w += 10
    chain.run().sum().backward()
    assert w.grad.tolist() == [[2, 8], [18, 32]]


@pytest.mark.parametrize(
    ("name", "step"),
    [("add", lambda c, a: c.add_i(a)), ("matmul", lambda c, a: c.dot(a)), ("tanh", lambda c, a: c.tanh())],
)
def test_a_users_algorithm_wins(a, name, step):
    chain = step(a.chain(), a)
    usual = chain.run().tolist()
    sevens = {"any": lambda call: nk.full((2, 2), 7.0, device=call.device)}
    with nk.registry.scope():
        nk.registry[name].add_algorithm(nk.Algorithm("mine", suitability=lambda _: 1, implementations=sevens))
        assert chain.run().tolist() == step(a.chain(), a).run().tolist() == [[7, 7], [7, 7]]
    assert chain.run().tolist() == usual


@pytest.mark.parametrize(
    ("step", "error", "message"),
    [
        (lambda c: c.add_i([1.0, 2.0, 3.0]), nk.ShapeError, r"add.*\(2, 2\) and \(3,\)"),
        (lambda c: c.multiply_i(np.ones((3, 2, 2))), nk.ShapeError, "multiply_i.*stretch"),
        (lambda c: c.dot(np.ones((3, 2))), nk.ShapeError, "2 columns and the second 3 rows"),
        (lambda c: c.sum(2), nk.AxisError, "sum: axis 2"),
        (lambda c: c.transpose("0:2:1"), nk.AxisError, "no permutation"),
        (lambda c: c.transpose("0:0"), nk.AxisError, "no permutation"),
        (lambda c: c.transpose("rows"), nk.AxisError, "no permutation"),
        (lambda c: c.add_i(None), nk.ArgumentError, "NoneType"),
        (lambda c: c.add_i(c), nk.ArgumentError, "run"),
        (lambda c: c.fill_(1), nk.WriteError, "untouched"),
        (lambda c: c.tanh(out=1), nk.ArgumentError, "no parameter 'out'"),
        (lambda c: c.arange(), nk.ArgumentError, "cannot be a step"),
        (lambda c: c.sum_by_bach(), AttributeError, "did you mean 'sum_by_batch'"),
    ],
)
def test_a_mistake_shows_at_its_step_and_leaves_the_chain_as_it_was(a, step, error, message):
    chain = a.chain().add_i(1)
    with pytest.raises(error, match=message):
        step(chain)
    assert chain.multiply_i(a).run().tolist() == [[2, 6], [12, 20]]


def test_an_operand_on_another_device_is_refused(opencl):
    chain = nk.ones(2, device="cpu").chain()
    with pytest.raises(nk.DeviceError, match="different devices"):
        chain.add_i(nk.ones(2, device=opencl))
    assert chain.run().tolist() == [1, 1]


def test_a_fork_goes_its_own_way(a):
    chain = a.chain().add_i(1)
    doubled, negated = chain.fork().multiply_i(2), copy.copy(chain).negative()
    assert [each.run()[0, 0].item() for each in (chain, doubled, negated)] == [2, 4, -2]


def test_a_long_chain_needs_no_recursion():
    chain = nk.zeros(2, device="cpu").chain()
    for _ in range(1500):
        chain.add_i(1)
    assert chain.run().tolist() == [1500, 1500]


def test_the_cache_keeps_no_memory():
    x = nk.tensor([1.0, 2.0], device="cpu")
    memory = weakref.ref(np.asarray(x, copy=False).base)
    x.chain().add_i(x).run()
    del x
    gc.collect()
    assert memory() is None
