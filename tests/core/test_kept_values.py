"""What a program keeps, copies or sends to another process stays whole."""

import copy
import multiprocessing
import operator
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest

import neureka_py as nk


@nk.no_grad
def swap_and_back(p, other):
    kept = p.data
    p.data = other
    meanwhile = p * 1
    p.data = kept
    return meanwhile


@pytest.mark.parametrize("wrap", [lambda function: function, nk.compile], ids=["eager", "compiled"])
def test_swapping_data_keeps_both_sets_of_weights(wrap, device):
    p, other = nk.nn.Parameter(nk.tensor([1.0, 2.0], device=device)), nk.zeros(2, device=device)
    swap = wrap(swap_and_back)
    for _ in range(3):
        assert swap(p, other).tolist() == [0, 0]
        assert (p.tolist(), other.tolist()) == ([1, 2], [0, 0])


def test_data_that_was_kept_outside_a_compiled_function_is_not_overwritten(device):
    p = nk.ones(2, device=device)
    kept = p.data

    @nk.compile
    def swap(other):
        p.data = other
        p.data = kept

    with pytest.raises(nk.TraceError, match="from outside"):
        swap(nk.zeros(2, device=device))
    assert kept.tolist() == [1, 1]


def test_setting_data_shares_memory_and_a_compiled_step_follows(device):
    p, flat = nk.ones(2, device=device, requires_grad=True), nk.zeros(4, device=device)

    @nk.compile
    def step():
        p.data -= 1

    step()
    p.data = flat[1:3]
    step()
    assert flat.tolist() == [0, -1, -1, 0]
    p.sum().backward()
    p.data = p.data.half()
    assert (p.dtype, p.grad.dtype, p.requires_grad) == (nk.float16, nk.float16, True)


@pytest.mark.parametrize("read", [nk.Tensor.numpy, np.asarray, np.array, np.atleast_1d])
def test_values_that_were_read_do_not_change(read, device):
    w, history = nk.zeros(2, device=device), []
    for _ in range(3):
        history.append(read(w))
        w += 1
    assert np.array(history).tolist() == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_has_all_that_the_tensor_had(duplicate, device):
    w = nk.ones(2, device=device, requires_grad=True).label("w").set_optimizer(nk.optim.SGD, lr=0.25)
    w.note = "mine"
    w.sum().backward()
    twin = duplicate(w).apply_gradient()
    assert (twin.tolist(), twin.note, twin.frame.name, twin.device) == ([0.75] * 2, "mine", "w", device)
    assert w.tolist() == w.grad.tolist() == [1, 1]


def test_every_operation_pickles():
    for operation in nk.registry:
        assert pickle.loads(pickle.dumps(operation)) is copy.deepcopy(operation) is operation
    assert pickle.loads(pickle.dumps(nk.sin))(0.0).item() == 0
    assert pickle.loads(pickle.dumps(nk.Tensor.cos))(nk.zeros(())).item() == 1


def test_definitions_travel_to_a_spawned_worker():
    with nk.registry.scope():
        nk.define("twice", "2 * I[0]")
        fourfold = nk.define("fourfold", "twice(twice(I[0]))")
        sent = [nk.Function("fourfold(i0) + 1"), nk.Function("fourfold(i0)").derivative(0), fourfold]
        pickles = [pickle.dumps(each) for each in sent]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(_loaded_at_3, pickles) == [13, 4, 12]
    with nk.registry.scope(), pytest.raises(nk.RegistryError, match="another meaning"):
        nk.define("twice", "3 * I[0]")
        pickle.loads(pickles[0])


def _loaded_at_3(pickled):
    return float(pickle.loads(pickled)(3.0))


def test_forked_workers_draw_distinct_numbers_that_the_seed_repeats():
    def draws():
        nk.manual_seed(1)
        found = []
        for _ in range(4):
            with (
                warnings.catch_warnings(action="ignore"),
                multiprocessing.get_context("fork").Pool(1) as pool,
            ):
                found.append(pool.apply(_draw))
        return [*found, _draw()]

    first = draws()
    assert len(set(first)) == 5 and draws() == first
    nk.manual_seed(1)
    assert _draw() == first[-1]


def _draw():
    return nk.rand((), device="cpu").item()


def test_an_array_is_updated_in_place_by_a_tensor(device):
    array = np.ones(2)
    assert operator.iadd(array, nk.ones(2, device=device)) is array
    assert operator.imatmul(array[None], 2 * nk.eye(2, device=device)).base is array
    assert array.tolist() == [4, 4]
    with pytest.raises(nk.ArgumentError, match=r"nk\.exp"):
        np.exp(array, out=nk.ones(2, device=device))


def test_hidden_values_of_a_masked_array_never_count(device):
    masked, x = np.ma.array([1.0, 99.0], mask=[False, True]), nk.ones(2, device=device)
    for use in (nk.tensor, nk.sum, x.add, lambda m: nk.tensor([m, m]), nk.compile(nk.sum)):
        with pytest.raises(nk.ArgumentError, match="filled"):
            use(masked)
    assert (masked * x).tolist() == [1, None]
    assert nk.tensor(np.ma.array([1, 2]), device=device).tolist() == [1, 2]


def test_a_dlpack_copy_says_that_it_is_one(device):
    def flags(**options):
        import ctypes

        capsule = nk.ones(2, device=device).__dlpack__(max_version=(1, 0), dl_device=(1, 0), **options)
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        # After the version, the context and the deleter. Bit 1 is IS_COPIED, and bit 0 READ_ONLY.
        return ctypes.c_uint64.from_address(pointer(capsule, b"dltensor_versioned") + 24).value

    assert (flags(copy=True), flags()) == (2, 0 if device.kind == "cpu" else 2)


def test_a_pickle_of_the_first_version_opens():
    tensor, layer, function = pickle.loads(
        (Path(__file__).parents[1] / "data/tensors_0.1.0.pickle").read_bytes()
    )
    assert (tensor["Rome"].item(), tensor.requires_grad, function(2)) == (2, True, 4)
    assert layer(tensor).tolist() == [8.5] and [*layer.state_dict()] == ["weight", "bias"]
