from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pytest

import neureka_py as nk
from neureka_py.fluent import get_print_settings, print_settings, set_print_settings


@pytest.fixture
def x():
    return nk.tensor([[1.0, 0.125], [300.0, 4.0]], device="cpu")


def test_only_what_differs_from_the_defaults_is_noted(device):
    where = "" if device.key == "cpu" else f", device='{device}'"
    assert repr(nk.tensor([1, 2], device=device)) == f"tensor([1, 2]{where})"
    half = nk.tensor(1, nk.float16, device, requires_grad=True)
    assert repr(half) == f"tensor(1., dtype=float16{where}, requires_grad=True)"


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"precision": 1}, "tensor([[1.0e+00, 1.2e-01], [3.0e+02, 4.0e+00]])"),
        ({"scientific": False}, "tensor([[1., 0.125], [300., 4.]])"),
        ({"scientific": True, "precision": 0}, "tensor([[1.e+00, 1.e-01], [3.e+02, 4.e+00]])"),
        ({"cell_size": 5}, "tensor([[   1., 0.125], [ 300.,    4.]])"),
        ({"values": False, "prefix": "<", "postfix": ">"}, "<tensor(shape=(2, 2))>"),
        ({"scientific": False, "shape": True}, "tensor([[1., 0.125], [300., 4.]], shape=(2, 2))"),
    ],
)
def test_settings(x, settings, text):
    assert x.to_string(multiline=False, **settings) == text


def test_long_tensors_are_abbreviated_or_wrapped():
    counts = nk.arange(8, device="cpu")
    assert counts.to_string(threshold=4, edge_items=1) == "tensor([0, ..., 7], shape=(8,))"
    assert counts.to_string(line_width=20) == "tensor([0, 1, 2, 3,\n        4, 5, 6, 7])"


def test_the_gradient_can_be_shown():
    w = nk.tensor([1.0, 2.0], device="cpu", requires_grad=True)
    w.square().backward()
    assert w.to_string(gradient=True) == "tensor([1., 2.], requires_grad=True, grad=[2., 4.])"


def test_labels_make_a_table(x):
    x.label("rain").label_axes(city=["Oslo", "Lima"], month=["Jan", "Feb"])
    assert repr(x).splitlines() == [
        "tensor(label='rain', shape=(2, 2))",
        "city  month:   Jan    Feb",
        "Oslo            1.  0.125",
        "Lima          300.     4.",
    ]
    assert x.to_string(labels=False) == repr(x.clone())


def test_a_table_of_any_rank_is_abbreviated():
    cube = nk.arange(6, device="cpu").reshape(2, 1, 3).with_labels(["a", "b"], None, None)
    assert cube.to_string(threshold=2, edge_items=1).splitlines()[1:] == [
        "      0  ...  2",
        "a  0  0  ...  2",
        "b  0  3  ...  5",
    ]


def test_a_block_restores_the_settings_even_if_it_raises():
    before = get_print_settings()
    with pytest.raises(KeyError), print_settings(precision=2):
        assert get_print_settings().precision == 2
        raise KeyError
    assert get_print_settings() == before


def test_settings_belong_to_a_thread_or_task():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(set_print_settings, precision=1).result()
        assert pool.submit(get_print_settings).result().precision == 1
    copy_context().run(set_print_settings, precision=2)
    assert get_print_settings().precision is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"precison": 2}, "did you mean 'precision'"), ({"precision": -1}, "-1"), ({"shape": "yes"}, "bool")],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(nk.ArgumentError, match=message):
        set_print_settings(**settings)
