import pickle
from datetime import date

import numpy as np
import pytest

import neureka_py as nk

CITIES, MONTHS = ("Oslo", "Rome", "Lima"), ("Jan", "Feb", "Mar", "Apr")
VALUES = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.fixture
def rain(device):
    return nk.tensor(VALUES, device=device).label_axes(city=CITIES, month=MONTHS).label("rain")


@pytest.mark.parametrize(
    ("build", "index"),
    [
        (lambda s: s, np.s_[:]),
        (lambda s: s.axis(1).from_(1).to(2), np.s_[:, 1:3]),
        (lambda s: s.axis(0).at(-1).axis(-1).step(2), np.s_[2:, ::2]),
        (lambda s: s.axis(1).from_(3).to(0).step(-1), np.s_[:, ::-1]),
        (lambda s: s.axis(0).at(1).all(), np.s_[:]),
        (lambda s: s.axis("month").from_("Feb").axis("city").at("Rome"), np.s_[1:2, 1:]),
    ],
)
def test_the_builder_includes_both_ends_and_keeps_the_rank(rain, build, index):
    assert build(rain.slice()).get().tolist() == VALUES[index].tolist()


def test_a_built_slice_is_a_view(rain):
    rain.slice().axis(1).at(0).get().zero_()
    assert rain[:, 0].tolist() == [0, 0, 0]


def test_gradients_pass_through_get_but_not_through_detached(rain):
    builder = rain.requires_grad_().slice().axis("city").at("Rome")
    builder.get().sum().backward()
    assert rain.grad.tolist() == [[0] * 4, [1] * 4, [0] * 4]
    assert not builder.detached().requires_grad
    assert builder.detached().frame["city"] == ("Rome",)


def test_slice_with_arguments_is_the_operation(rain):
    assert rain.slice((1, 2), offset=(1, 1)).tolist() == [[5, 6]]


@pytest.mark.parametrize(
    ("labelled", "plain", "labels"),
    [
        ("Rome", 1, {"month": MONTHS}),
        (np.s_["Lima", "Feb"], np.s_[2, 1], {}),
        (np.s_[..., "Feb":"Mar"], np.s_[:, 1:3], {"city": CITIES, "month": MONTHS[1:3]}),
        (np.s_["Rome":"Oslo":-1, 0], np.s_[1::-1, 0], {"city": ("Rome", "Oslo")}),
        (np.s_[1:, ["Apr", 0]], np.s_[1:, [3, 0]], {"city": CITIES[1:], "month": ("Apr", "Jan")}),
        (np.s_[None, "Oslo"], np.s_[None, 0], {None: None, "month": MONTHS}),
        (np.s_[["Oslo", "Lima"], ["Jan", "Feb"]], np.s_[[0, 2], [0, 1]], {None: None}),
        (np.s_[[True, False, True], "Feb"], np.s_[[True, False, True], 1], {None: None}),
        (VALUES > 9, VALUES > 9, {None: None}),
    ],
)
def test_labels_index_and_follow_the_selection(rain, labelled, plain, labels):
    part = rain[labelled]
    assert part.tolist() == VALUES[plain].tolist()
    assert {axis.name: axis.labels for axis in part.frame.axes} == labels


def test_labels_address_writes(rain):
    rain["Rome", "Feb":"Mar"] = -1
    rain["Oslo"] += 100
    rain[rain == 11] = 0
    assert rain.tolist() == [[100, 101, 102, 103], [4, -1, -1, 7], [8, 9, 10, 0]]


def test_with_labels_leaves_the_original_alone(rain):
    days = [date(2020, 1, day) for day in (1, 2, 3, 4)]
    relabelled = rain.with_labels(month=days).with_label("snow")
    assert relabelled["Rome", days[2]].item() == 6
    assert (relabelled.frame.name, rain.frame.name, rain.frame["month"]) == ("snow", "rain", MONTHS)
    assert rain.with_labels(None, ["a", "b", "c", "d"]).frame.axis_names == (None, None)


def test_a_compiled_function_follows_the_labels_of_its_argument(rain):
    in_oslo = nk.compile(lambda table: table["Oslo"].sum())
    relabelled = rain.clone().label_axes(city=CITIES[::-1], month=MONTHS)
    assert (in_oslo(rain).item(), in_oslo(relabelled).item()) == (6, 38)


def test_arithmetic_drops_labels_and_pickling_keeps_them(rain):
    assert (rain + 1).frame.axis_names == (None, None)
    assert pickle.loads(pickle.dumps(rain)).frame == rain.frame


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda t: t["Romme"], IndexError, "axis 'city' has no label 'Romme'; did you mean 'Rome'"),
        (lambda t: t["Oslo", "Jan", 0], IndexError, "at most 2"),
        (lambda t: t[3], IndexError, "out of range"),
        (lambda t: t.slice().axis("cty"), nk.AxisError, "did you mean 'city'"),
        (lambda t: t.slice().axis(2), nk.AxisError, "out of range"),
        (lambda t: t.slice().at(0), nk.ArgumentError, "choose an axis"),
        (lambda t: t.slice().axis(0).to(3), IndexError, "position 3 is out of range"),
        (lambda t: t.slice().axis(0).step(0), nk.ArgumentError, "cannot be 0"),
        (lambda t: t.slice().axis(0).from_(2).to(1).get(), IndexError, "do not lead"),
        (lambda t: t.with_labels(CITIES), nk.ShapeError, "2 axes"),
        (lambda t: t.with_labels(city=MONTHS), nk.ShapeError, "length 3 cannot take 4"),
        (lambda t: t.with_labels(city=["a", "b", "a"]), nk.ArgumentError, "two positions"),
        (lambda t: t.with_labels(city=[2, 1, 0]), nk.ArgumentError, "cannot be a label"),
        (lambda t: t.with_labels(city="abc"), nk.ArgumentError, "a list or None"),
        (lambda t: t.with_label(3), nk.ArgumentError, "string"),
    ],
)
def test_mistakes_are_named(rain, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(rain)
