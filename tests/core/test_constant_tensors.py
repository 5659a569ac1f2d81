import numpy as np
import pytest

import neureka_py as nk


@pytest.fixture
def twos(device):
    return nk.Tensor.of(nk.float32).on(device).with_shape(2, 3).all(2)


def test_a_constant_stores_one_value_however_large(device):
    huge = nk.Tensor.of(nk.float32).on(device).with_shape(10**6, 10**6).all(7)
    assert (huge.is_virtual, huge.shape, huge.stride()) == (True, (10**6, 10**6), (0, 0))


def test_reading_leaves_it_virtual(twos):
    result = twos * twos + 1
    assert result.tolist() == [[5] * 3] * 2
    assert (twos.sum().item(), twos.tolist()) == (12, [[2] * 3] * 2)
    assert twos.is_virtual
    assert not result.is_virtual
    assert result.is_contiguous()


def test_materialize_gives_it_memory(twos):
    assert twos.materialize() is twos
    twos[0, 1] = 5
    assert not twos.is_virtual
    assert twos.tolist() == [[2, 5, 2], [2, 2, 2]]


@pytest.mark.parametrize(
    "write",
    [
        lambda t, new: t.assign(new),
        lambda t, new: t.__setitem__(..., new),
        lambda t, new: t.__iadd__(new - 2),
        lambda t, new: t.add_(new.numpy() - 2),
        lambda t, new: nk.positive(new, out=t),
        lambda t, new: nk.evaluate("I[0] <- I[1]", t, new),
        lambda t, new: t.T.assign(new.T),
        lambda t, new: t.copy_from(new),
    ],
)
def test_the_first_write_gives_it_memory(twos, write):
    new = nk.arange(6.0, device=twos.device).reshape(2, 3)
    write(twos, new)
    assert twos.tolist() == new.tolist()
    assert not twos.is_virtual


def test_a_view_sees_later_writes(twos):
    row = twos[1]
    twos += 1
    assert row.tolist() == [3, 3, 3]


def test_a_broadcast_view_of_it_still_refuses_writes(twos):
    with pytest.raises(nk.WriteError, match="broadcast"):
        twos.broadcast_to((4, 2, 3)).add_(1)
    assert twos.tolist() == [[2] * 3] * 2


def test_backward_and_chains_keep_the_value_that_they_saw(twos):
    x = nk.tensor(np.ones((2, 3), np.float32), device=twos.device, requires_grad=True)
    product, pending = x * twos, twos.chain().add_i(1)
    twos += 10
    product.backward()
    assert x.grad.tolist() == [[2] * 3] * 2
    assert pending.run().tolist() == [[3] * 3] * 2


def test_a_definition_that_captured_it_sees_a_later_write(twos):
    with nk.registry.scope():
        shifted = nk.registry.add(nk.Operation("shifted", definition=lambda x: x + twos))
        zero = nk.zeros((), device=twos.device)
        shifted(zero)
        twos[1, 1] = 9
        assert shifted(zero).tolist() == [[2, 2, 2], [2, 9, 2]]


def test_a_compiled_function_may_read_and_then_write_it(twos):
    step = nk.compile(lambda: twos.add_(twos * 2).sum())
    assert [step().item(), step().item(), twos[0, 0].item()] == [36, 108, 18]


def test_it_can_become_a_parameter(twos):
    twos.requires_grad_().square().sum().backward()
    with nk.no_grad():
        twos -= twos.grad
    assert twos.tolist() == [[-2] * 3] * 2
