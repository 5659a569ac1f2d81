"""Views, moves and copies, and the methods under PyTorch's names."""

import numpy as np
import pytest

import neureka_py as nk

VALUES = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def x(device):
    return nk.tensor(VALUES, device=device)


def test_selections_and_new_tensors_are_pytorchs(x):
    index = nk.tensor([[2, 0]], device=x.device)
    assert x.gather(1, index).tolist() == [[2, 0]]
    assert x.gather(0, index // 2).tolist() == [[3, 1]]
    assert x.index_select(1, index[0]).tolist() == [[2, 0], [5, 3]]
    assert x.T.ravel().tolist() == [0, 3, 1, 4, 2, 5]
    assert (4 in x, 6 in x) == (True, False)
    made = index.new_zeros(2), index.new_ones((1, 2)), x.new_full((1,), 7, dtype=nk.int8)
    assert [each.tolist() for each in made] == [[0, 0], [[1, 1]], [7]]
    assert [(each.dtype, each.device) for each in made] == [(nk.int64, x.device)] * 2 + [(nk.int8, x.device)]


@pytest.mark.parametrize(
    ("view", "shape"),
    [
        (lambda x: x.reshape(3, 2), (3, 2)),
        (lambda x: x.expand_dims(1), (2, 1, 3)),
        (lambda x: x.T.expand_dims(-1).squeeze(2), (3, 2)),
        (lambda x: x.view(-1), (6,)),
        (lambda x: x.view_as(x.T), (3, 2)),
        (lambda x: x.t(), (3, 2)),
    ],
)
def test_views_share_memory_and_pass_gradients_back(x, view, shape):
    assert view(x).shape == shape
    view(x).add_(1)
    assert x.tolist() == (VALUES + 1).tolist()
    view(x.requires_grad_()).square().sum().backward()
    assert x.grad.tolist() == (2 * VALUES + 2).tolist()


def test_views_launch_and_transfer_nothing(opencl):
    x = nk.tensor(VALUES, device=opencl)
    before = opencl.launches, opencl.transfers
    x.reshape(6, 1).squeeze(1).expand_dims(0)
    assert (opencl.launches, opencl.transfers) == before


@pytest.mark.parametrize("goes_out", [True, False])
def test_the_gradient_of_a_move_returns_to_the_source(opencl, goes_out):
    home, away = (nk.device("cpu"), opencl)[:: 1 if goes_out else -1]
    x = nk.tensor(VALUES, device=home, requires_grad=True)
    moved = x.to(away)
    moved.square().sum().backward()
    assert (moved.device, x.grad.device, x.grad.tolist()) == (away, home, (2 * VALUES).tolist())
    assert x.to(home) is x


def test_borrowed_tensors_come_home_with_their_changes_and_gradients(opencl):
    x, w = nk.tensor(VALUES, device="cpu"), nk.ones(3, device="cpu").requires_grad_()
    with opencl.borrow(x, w):
        assert x.device is w.device is opencl
        x += 1
        loss = (x * w).sum()
        loss.backward()
    assert {each.device.key for each in (x, w, w.grad)} == {"cpu"}
    assert (x[0].tolist(), w.grad.tolist(), loss.device) == ([1, 2, 3], [5, 7, 9], opencl)


def test_borrowed_tensors_come_home_after_an_error(opencl):
    x = nk.tensor(VALUES, device="cpu")
    with pytest.raises(KeyError), opencl.borrow(x):
        raise KeyError
    with pytest.raises(nk.DeviceError, match="leaf"), opencl.borrow(x, x.clone().requires_grad_() * 2):
        pass
    assert x.device.key == "cpu"


def test_views_and_their_base_see_what_was_written_while_borrowed(opencl):
    x = nk.tensor(VALUES, device="cpu")
    row, stretched = x[0], x[1].broadcast_to((2, 3))
    with opencl.borrow(x):
        x += 1
    assert row.tolist() == [1, 2, 3]
    with opencl.borrow(row, stretched):
        row *= stretched[0]
    assert x.tolist() == [[4, 10, 18], [4, 5, 6]]


def test_gradients_pass_through_a_write_while_borrowed(opencl):
    x, w = nk.tensor(VALUES, device="cpu"), nk.ones(3, device=opencl).requires_grad_()
    with opencl.borrow(x):
        x += 2 * w
    x.sum().backward()
    assert (x.device.key, x[0].tolist(), w.grad.tolist()) == ("cpu", [2, 3, 4], [4, 4, 4])


def test_a_borrowed_parameter_can_be_trained(opencl):
    w = nk.ones(2, device="cpu").requires_grad_().set_optimizer(nk.optim.SGD, lr=0.25)
    with opencl.borrow(w):
        w.square().backward()
        w.apply_gradient()
    assert (w.device.key, w.is_leaf, w.requires_grad, w.tolist()) == ("cpu", True, True, [0.5, 0.5])


def test_copy_from_counts_row_by_row_on_any_device(x):
    source = nk.tensor([[10, 30], [20, 40]], device="cpu").T
    x.T.copy_from(source, 3, offset=2, source_offset=1)
    assert x.T.tolist() == [[0, 3], [20, 30], [40, 5]]


def test_copy_from_within_one_tensor_reads_before_it_writes(x):
    assert x.copy_from(x, 4, offset=2).tolist() == [[0, 1, 0], [1, 2, 3]]


def test_reset_like_takes_shape_dtype_and_device(device):
    x = nk.ones(4, device="cpu").label_axes(list("abcd"))
    assert x.reset_like(nk.ones(1, 2, dtype=nk.int32, device=device)) is x
    assert (x.tolist(), x.dtype, x.device, x.frame[0]) == ([[0, 0]], nk.int32, device, None)


def test_move_to_converts_the_tensor_itself_with_its_gradient(x):
    x.requires_grad_().sum().backward()
    assert x.move_to(dtype=nk.float16) is x
    x.sum().backward()
    assert (x.dtype, x.grad.dtype, x.grad[0].tolist()) == (nk.float16, nk.float16, [2, 2, 2])


def test_apply_gradient_steps_once_and_clears_the_gradient(x):
    x.requires_grad_().set_optimizer(nk.optim.SGD, lr=0.5).backward()
    assert x.apply_gradient().apply_gradient().grad is None
    assert x.tolist() == (VALUES - 0.5).tolist()


def test_queries_and_conversions(x):
    assert (x.numel(), x.dim(), x.element_size(), x.size) == (6, 2, 4, 6)
    dtypes = [each.dtype for each in (x.half(), x.long(), x.int(), x.bool(), x.type_as(x.long()))]
    assert dtypes == [nk.float16, nk.int64, nk.int32, nk.bool, nk.int64]
    assert x.float() is x
    assert (x.cpu().double().dtype, x.cpu().device.key) == (nk.float64, "cpu")
    assert x[:, :1].expand(4, -1, 5).shape == (4, 2, 5)
    assert x[0].expand_as(x).tolist() == [[0, 1, 2]] * 2
    assert x.mm(x.t()).tolist() == (VALUES @ VALUES.T).tolist()
    assert [each(2).sum().item() for each in (x.eq, x.ne, x.lt, x.le, x.gt, x.ge)] == [1, 5, 2, 3, 3, 4]


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        (lambda x: x.add_(1).mul_(x).div_(2).sub_(1), (VALUES + 1) ** 2 / 2 - 1),
        (lambda x: x.add_(x, alpha=2).sub_(1, alpha=3), 3 * VALUES - 3),
        (lambda x: x.clamp_(1, max=4).neg_(), -VALUES.clip(1, 4)),
        (lambda x: x.sub_(2).relu_().sqrt_(), np.sqrt((VALUES - 2).clip(0))),
        (lambda x: x.masked_fill_(x > 3, 0), VALUES * (VALUES <= 3)),
        (lambda x: x.sub_row_(x[1]), VALUES - VALUES[1]),
    ],
)
def test_in_place_methods_write_and_return_the_tensor(x, update, expected):
    assert update(x) is x
    np.testing.assert_allclose(x.numpy(), expected, 1e-6)


def test_gradients_pass_through_in_place_methods(x):
    x.requires_grad_().clone().mul_(x).add_(x, alpha=3).sum().backward()
    assert x.grad.tolist() == (2 * VALUES + 3).tolist()


def test_data_updates_a_parameter(x):
    x.requires_grad_()
    x.data -= 1
    x.data.mul_(2)
    x.data = x.data + 1
    assert (x.is_leaf, x.requires_grad, x.tolist()) == (True, True, (2 * VALUES - 1).tolist())


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda x: x.squeeze(0), nk.ShapeError, "length 1"),
        (lambda x: x.expand_dims(4), nk.AxisError, "out of range"),
        (lambda x: x.reshape(4, -1), nk.ShapeError, "6 elements"),
        (lambda x: x.T.reshape(6, copy=False), nk.ArgumentError, "no view"),
        (lambda x: x.strides, AttributeError, r"bytes.*stride\(\)"),
        (lambda x: x.expand(-1, 2, 3), nk.ShapeError, "negative"),
        (lambda x: x.expand(2, 2, 3).add_(1), nk.WriteError, "broadcast"),
        (lambda x: x.gather(1, nk.zeros(3, 1, dtype=int, device=x.device)), nk.ShapeError, "does not fit"),
        (lambda x: x[None].t(), nk.ShapeError, "two axes"),
        (lambda x: x.astype(nk.int16).mul_(0.5), nk.DTypeError, "cannot be written"),
        (lambda x: x.requires_grad_().mul_(2), nk.AutogradError, "no_grad"),
        (lambda x: setattr(x, "data", [1]), nk.ArgumentError, "set to a tensor"),
        (lambda x: x.copy_from(x, 3, offset=4), IndexError, "3 elements from offset 4"),
        (lambda x: x.copy_from(x, 3, source_offset=-1), IndexError, "offset -1"),
        (lambda x: x.copy_from(x, 7), IndexError, "7 elements"),
        (lambda x: x.requires_grad_().move_to(dtype=nk.int32), nk.DTypeError, "collects gradients"),
        (lambda x: (x.requires_grad_() * 2).reset_like(x), nk.AutogradError, "leaf"),
        (lambda x: x.add_row(x[:, 0]), nk.ShapeError, "add_row.*length 3"),
        (lambda x: x.reshape(6, 1).div_column(x), nk.ShapeError, "needs a vector"),
        (lambda x: x[0].sum_rows(), nk.ShapeError, "takes a matrix"),
        (
            lambda x: x.requires_grad_().sum().backward() or x.apply_gradient(),
            nk.ArgumentError,
            "set_optimizer",
        ),
    ],
)
def test_mistakes_are_named_and_write_nothing(x, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(x)
    assert x.tolist() == VALUES.tolist()
