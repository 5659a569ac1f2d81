import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from spare_inputs import read_by

import neureka_py as nk

A = np.arange(1.0, 7.0).reshape(2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "a*b/c",
        "a%b*c",
        "-a**2",
        "2**-b",
        "a**b**-1",
        "a//b + c",
        "a - b - c",
        "a - -b",
        "+a - (b - c)",
        "a < b < c",
        "a > b > c",
        "2**100",
        "7 // 2 * a",
    ],
)
def test_precedence_is_pythons(text):
    values = {"a": 7.0, "b": 4.0, "c": 1.5}
    assert nk.evaluate(text, **read_by(text, **values)) == pytest.approx(
        float(eval(text, values.copy())), rel=1e-15
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x @ x.T + 1", A @ A.T + 1),
        ("x x x", [[91]]),
        ("x^2", A**2),
        ("x[1, ::-1]", A[1, ::-1]),
        ("x[..., None][:, 1:]", A[..., None][:, 1:]),
        ("1 + [1,0]:(x)", 1 + A.T),
        ("permute(1, 0, x)", A.T),
        ("[-1,0,-1,1]:(x)", A[None, :, None]),
        ("[-3,0]:(x)", A.T),
        ("reshape(x.T, (-1, 2))", A.T.reshape(-1, 2)),
        ("sum(x, axis=1, keepdims=True)", A.sum(1, keepdims=True)),
        ("concat(x * 2, x, axis=1)", np.hstack([A * 2, A])),
        ("where((x > 2) & ~(x == 5) | (x < 2), x, -inf)", np.where((A != 2) & (A != 5), A, -np.inf)),
        ("x * pi * sqrt(2)", A * math.pi * math.sqrt(2)),
        ("x[x > 4]", [5, 6]),
        ("h = x + 1; h = h * h; h - x", (A + 1) ** 2 - A),
    ],
)
def test_forms(text, expected, device):
    found = nk.evaluate(text, x=nk.tensor(A, device=device))
    assert_allclose(found.numpy(), np.array(expected, float), rtol=1e-15, strict=True)
    assert nk.Function(str(nk.Function(text))) == nk.Function(text)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


@pytest.mark.parametrize(
    ("name", "reference"),
    {
        "relu": lambda x: np.maximum(x, 0),
        "leaky_relu": lambda x: np.where(x >= 0, x, 0.01 * x),
        "sig": sigmoid,
        "fast_tanh": lambda x: x / np.sqrt(1 + x * x),
        "softsign": lambda x: x / (1 + abs(x)),
        "lig": lambda x: np.logaddexp(0, x),
        "gaus": lambda x: np.exp(-x * x),
        "fast_gaus": lambda x: 1 / (1 + x * x),
        "silu": lambda x: x * sigmoid(x),
        "quick_gelu": lambda x: x * sigmoid(1.702 * x),
        "gelu": lambda x: x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2))),
        "erf": np.vectorize(math.erf),
        "selu": lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x)),
        "gatu": lambda x: np.tanh(x**3),
        "gasu": lambda x: x**3 / (1 + abs(x**3)),
        "idy": lambda x: x,
        "cbrt": np.cbrt,
    }.items(),
)
def test_named_functions(name, reference, device):
    x = np.linspace(-7, 7, 1001)
    assert_allclose(
        nk.evaluate(f"{name}(i0)", nk.tensor(x, device=device)).numpy(), reference(x), rtol=1e-13, atol=1e-14
    )


def test_several_results_and_numpy_inputs():
    square, following = nk.evaluate("h = tanh(a); h*h, h+1", a=A)
    assert_allclose(square.numpy(), np.tanh(A) ** 2)
    assert_allclose(following.numpy(), np.tanh(A) + 1)


def test_literals_and_numbers_never_widen(device):
    for dtype in (nk.float16, nk.float32):
        x = nk.ones(3, dtype=dtype, device=device)
        assert (
            nk.evaluate("x * (1 - rate) * sqrt(2) + np64", x=x, rate=0.5, np64=np.float64(1)).dtype == dtype
        )
    assert nk.evaluate("i0 * 2 + 1", nk.ones(3, dtype=nk.int8, device=device)).dtype == nk.int8
    assert nk.evaluate("i0 * 0.5", nk.tensor([3], nk.int16, device)).tolist() == [1.5]


@pytest.mark.parametrize(
    ("text", "inputs", "index", "expected"),
    [
        ("i0 % i1", [7, 4], 1, -1),
        ("sumJs(i0*ij)", [2, 3, 4], 0, 11),
        ("i0**2", [0], 0, 0),
        ("i0**i0", [2], 0, 4 * (1 + math.log(2))),
        ("i0/i1/i2", [1, 2, 4], 0, 0.125),
        ("cbrt(i0)", [-8], 0, 1 / 12),
        ("prodJs(ij)", [0, 3, 4], 0, 12),
        ("h = i0 * i1; h * h", [2, 3], 1, 24),
    ],
)
def test_derivatives_that_neureka_gets_wrong(text, inputs, index, expected):
    derivative = nk.Function(text).derivative(index)
    assert derivative(*inputs) == pytest.approx(expected)
    assert nk.Function(str(derivative))(*inputs) == pytest.approx(expected)


def test_derivatives_print_as_formulas_and_nest():
    assert str(nk.Function("I[0] * I[1]").derivative(0)) == "I[1]"
    assert str(nk.Function("1 - I[0] * 3").derivative(0)) == "-3"
    assert str(nk.Function("4 ** I[0]").derivative(0)) == "(ln(4) * (4 ** I[0]))"
    assert nk.Function("x ** 3 * y").derivative("x").derivative("x")(x=2, y=5) == 60
    assert nk.Function("i0 + i1").derive([A, A[0]], 1).shape == (2, 3)


def test_a_statement_sees_an_earlier_write_through_another_name(device):
    def update(x):
        return nk.evaluate("a <- a + n; b * 2", a=x, b=nk.flip(x, 0), n=1)

    for run in (update, nk.compile(update)):
        x = nk.tensor([1.0, 2.0], device=device)
        assert [run(x).tolist() for _ in range(2)] == [[6, 4], [8, 6]]


def test_writing(device):
    a, b = nk.tensor(A, device=device), nk.tensor(-A, device=device)
    assert nk.evaluate("I[0] <- I[0] * 2", a) is a
    nk.evaluate("t = copy(a); a <- b; b <- t; a[0, 1:] <- 9", a=a, b=b)
    assert (a.tolist(), b.tolist()) == ([[-1, 9, 9], [-4, -5, -6]], (2 * A).tolist())
    square = nk.tensor([[1, 2], [3, 4]], device=device)
    assert nk.evaluate("i0 <- i1.T + i0", square, square).tolist() == [[2, 5], [5, 8]]


def test_a_gradient_step_as_an_expression(device):
    w = nk.tensor([1.0, 2.0], device=device, requires_grad=True)
    assert nk.evaluate("Ig[0]", w).tolist() == [0, 0]
    (w * w).sum().backward()
    nk.evaluate("I[0] <- I[0] - 0.25 * Ig[0]", w)
    assert (w.tolist(), w.is_leaf, w.requires_grad) == ([0.5, 1], True, True)
    with pytest.raises(nk.AutogradError, match="requires_grad"):
        nk.evaluate("Ig[0]", nk.ones(1))


def test_adjoints_return_their_result_and_write_nothing(device):
    a, b, error = (nk.tensor(each, nk.float32, device) for each in ([1, 2, 3, 4], [1, 10], [1, 2, 3]))
    assert nk.evaluate("i0 <<x i1 <<x i2", a, b, error).tolist() == [1, 12, 23, 30]
    assert nk.evaluate("i2 x>> i0 x>> i1", a, b, error).tolist() == [14, 20]
    assert (a.tolist(), b.tolist()) == ([1, 2, 3, 4], [1, 10])


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", 1, "ends too early"),
        ("(I[0] + 1", 10, "')'"),
        ("i0 i1", 4, "operator"),
        ("2(i0)", 2, "operator"),
        ("1 + tnah(i0)", 5, "did you mean 'tanh'"),
        ("Tanh(i0)", 1, "did you mean 'tanh'"),
        ("a<-1", 2, "ambiguous"),
        ("1 + (a <- b)", 8, "whole statement"),
        ("tanh(a) <- b", 9, "writes to an input"),
        ("1 + I[j]", 5, "only inside"),
        ("I[0+1]", 1, "an input is written"),
        ("tanh(a, b)", 1, "at most 1"),
        ("sum(a, axes=1)", 1, "no parameter 'axes'"),
        ("I[0].__class__", 5, "unexpected character"),
        ("print(1)", 1, "unknown function"),
        ("I[0]; 1", 1, "never used"),
        ("max(a, 0)", 1, "maximum(a, b)"),
        ("1e999", 1, "too large"),
    ],
)
def test_mistakes_are_pointed_at(text, column, message):
    with pytest.raises(nk.ExpressionError) as caught:
        nk.Function(text)
    assert message in str(caught.value)
    assert str(caught.value).endswith(f"(column {column})\n    {text}\n    {'^':>{column}}")


def test_bad_calls_name_the_cause_and_change_nothing():
    a = nk.ones(2, 3)
    with pytest.raises(nk.ArgumentError, match=r"I\[1\] is missing"):
        nk.evaluate("i0 + i1", a)
    with pytest.raises(nk.ArgumentError, match=r"'weight' is missing.*did you mean 'wieght'"):
        nk.evaluate("weight + 1", wieght=a)
    with pytest.raises(nk.ShapeError, match=r"matmul: shapes \(2, 3\) and \(2, 3\)"):
        nk.evaluate("a <- a * 2; a @ a", a=a)
    assert_array_equal(a.numpy(), 1)


def test_length_and_nesting_do_not_meet_pythons_recursion_limit():
    x = nk.ones(2)
    assert nk.evaluate("(" * 3000 + "i0" + " + 1)" * 3000, x).tolist() == [3001, 3001]
    assert nk.evaluate("sumJs(" * 20 + "ij" + ")" * 20, x, x).tolist() == [2**20, 2**20]


def test_functions_pickle():
    assert pickle.loads(pickle.dumps(nk.Function("i0 * i0").derivative(0)))(3) == 6


def test_habits_from_other_libraries_get_the_right_hint():
    with pytest.raises(nk.ExpressionError, match=r"write sum\(a\)"):
        nk.Function("x.sum()")
    with pytest.raises(nk.DeviceError, match="did you mean 'gpu'"):
        nk.device("cuda:0")
    with pytest.raises(AttributeError, match=r"'quickly'$"):
        _ = nk.quickly
