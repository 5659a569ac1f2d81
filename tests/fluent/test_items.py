"""map, the predicates, and items that are not numbers."""

from fractions import Fraction

import pytest

import neureka_py as nk


@pytest.fixture
def x(device):
    return nk.tensor([[1, -5], [3, 4]], nk.int16, device).T


@pytest.fixture
def words():
    return nk.tensor([["a", "bcd"], ["ef", "g"]], device="cpu")


@pytest.fixture
def halves():
    return nk.Tensor.of(object).on("cpu").with_shape(2, 2).and_where(lambda i, _: Fraction(i, 2))


@pytest.mark.parametrize(
    ("function", "dtype", "expected"),
    [
        (lambda item: item * 2, nk.int16, [[2, 6], [-10, 8]]),
        (lambda item: item > 2, nk.bool, [[False, True], [False, True]]),
        ("I[0] * 2", nk.int16, [[2, 6], [-10, 8]]),
        (nk.abs, nk.int16, [[1, 3], [5, 4]]),
    ],
)
def test_map_keeps_shape_and_device(x, function, dtype, expected):
    result = x.map(function)
    assert (result.tolist(), result.dtype, result.device) == (expected, dtype, x.device)


def test_mapping_integers_to_floats_gives_weak_ones(x):
    halves = x.map(lambda item: item / 2)
    assert (halves.tolist(), halves.spec) == ([[0.5, 1.5], [-2.5, 2]], (x.contiguous() / 2).spec)
    assert halves.is_weak


@pytest.mark.parametrize("positive", [lambda item: item > 0, "I[0] > 0", nk.Function("I[0] > 0")])
def test_predicates(x, positive):
    assert x.filter(positive).tolist() == [1, 3, 4]
    assert (x.count(positive), x.every(positive), x.any(positive), x.none(positive)) == (
        3,
        False,
        True,
        False,
    )
    empty = x[:0]
    assert (empty.every(positive), empty.any(positive), empty.none(positive)) == (True, False, True)


def test_any_without_a_predicate_is_the_operation(x):
    assert (x < 0).any(1).tolist() == [False, True]
    assert (x < 0).any().item() is True


def test_extreme_items(x):
    assert (x.min_item(), x.max_item(), x.min_item(abs), x.max_item(key=abs)) == (-5, 4, 1, -5)


def test_gradients_pass_through_filter(device):
    w = nk.tensor([1.0, -2.0, 3.0], device=device, requires_grad=True)
    w.filter(lambda item: item > 0).sum().backward()
    assert w.grad.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda x: x.map(3), nk.ArgumentError, "function of one item"),
        (lambda x: x.count("sum(I[0])"), nk.ShapeError, "one result for each item"),
        (lambda x: x.map(lambda item: item * 10**5), nk.NumberRangeError, "int16"),
        (lambda x: x[:0].max_item(), nk.ShapeError, "no items"),
    ],
)
def test_mistakes_are_named(x, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(x)


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda w: w + w.T, [["aa", "bcdef"], ["efbcd", "gg"]]),
        (lambda w: "<" + w[0] + ">", ["<a>", "<bcd>"]),
        (lambda w: w[1] * 2, ["efef", "gg"]),
        (lambda w: w == "g", [[False, False], [False, True]]),
        (lambda w: w.reshape(4)[::-2], ["g", "bcd"]),
        (lambda w: w[[1, 0], 0], ["ef", "a"]),
        (lambda w: nk.concat([w[0], w[1]]), ["a", "bcd", "ef", "g"]),
        (lambda w: nk.where(w > "b", w, "-"), [["-", "bcd"], ["ef", "g"]]),
        (lambda w: nk.evaluate("I[0] + I[1] + I[0]", w[0], w[1]), ["aefa", "bcdgbcd"]),
        (lambda w: w.chain().add_i("!").transpose().run(), [["a!", "ef!"], ["bcd!", "g!"]]),
        (lambda w: w.map(str.upper), [["A", "BCD"], ["EF", "G"]]),
        (lambda w: w.map(len) + 1, [[2, 4], [3, 2]]),
        (lambda w: w[0].map(list), [["a"], ["b", "c", "d"]]),
        (lambda w: w.filter(lambda word: len(word) > 1), ["bcd", "ef"]),
        (lambda w: nk.Tensor.like(w[0]).all("x"), ["x", "x"]),
        (lambda w: nk.Tensor.like(w).and_fill_from("a").to("e").step(2), [["a", "c"], ["e", "a"]]),
    ],
)
def test_strings(words, compute, expected):
    assert compute(words).tolist() == expected


def test_strings_can_be_written_searched_and_printed(words):
    words[0, 0] = "zz"
    assert (words.max_item(), words.max_item(len)) == ("zz", "bcd")
    assert repr(words[0]) == "tensor(['zz', 'bcd'], dtype=object)"


@pytest.mark.parametrize(
    "compute",
    [
        lambda m: m * m - m / 3 + 1,
        lambda m: -(m**2),
        lambda m: abs(m - 1),
        lambda m: m @ m,
        lambda m: m.sum(0),
        lambda m: m.prod(1),
        lambda m: m.mean(1),
        lambda m: m.max(0),
        lambda m: m < 1,
    ],
)
def test_objects_use_their_own_arithmetic_as_in_numpy(halves, compute):
    assert repr(compute(halves).tolist()) == repr(compute(halves.numpy()).tolist())


def test_objects_convert_to_numbers(halves):
    assert halves.astype(nk.float32).tolist() == [[0, 0.5], [1, 1.5]]


def test_objects_stay_off_opencl(words, opencl):
    for move in (lambda: words.to(opencl), lambda: nk.Tensor.of(str).on(opencl).vector("a")):
        with pytest.raises(nk.DTypeError, match="keep objects and strings on 'cpu'"):
            move()
