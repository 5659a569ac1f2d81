"""Random programs of arithmetic, views, reductions and writes, beside numpy and finite differences.

NEUREKA_TEST_PROGRAMS sets how many are run.
"""

import os

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import neureka_py as nk

PROGRAMS = int(os.environ.get("NEUREKA_TEST_PROGRAMS", "150"))
SMOOTH = [
    "tanh({0})",
    "sin({0})",
    "-{0}",
    "{0} * 0.5",
    "{0} ** 2",
    "{0} + {1}",
    "{0} * {1}",
    "{0} - {1}",
    "{0} / (2 + cos({1}))",
    "{0} @ {1}",
    "{0} * 1",
]
REDUCTIONS = ["sum", "mean", "prod", "var"]


def random_index(draw, shape):
    entries = []
    for length in shape[: draw(st.integers(0, len(shape)))]:
        options = [":", "1:", ":-1", "::2", "::-1", "None, :", *(["0", "-1"] if length else [])]
        entries.append(draw(st.sampled_from(options)))
    return ", ".join([*entries, "..."])


def random_view(draw, name, shape):
    forms = [
        f"{name}.T",
        f"{name}[{random_index(draw, shape)}]",
        f"permute_dims({name}, {tuple(draw(st.permutations(range(len(shape)))))})",
    ]
    return draw(st.sampled_from(forms))


def random_expression(draw, values):
    first, second = (draw(st.sampled_from(list(values))) for _ in range(2))
    shape, kind = values[first].shape, draw(st.integers(0, 9))
    if kind < 4:
        return draw(st.sampled_from(SMOOTH)).format(first, second)
    if kind < 6:
        return random_view(draw, first, shape)
    if kind < 8:
        axes = tuple(axis for axis in range(len(shape)) if draw(st.booleans()) and shape[axis])
        return f"{draw(st.sampled_from(REDUCTIONS))}({first}, axis={axes}, keepdims={draw(st.booleans())})"
    # Whether reshape copies depends on layouts, so what it gives is never written.
    forms = [
        f"reshape({first}, ({int(np.prod(shape))},)) * 1",
        f"reshape({first}, {shape[::-1]}) * 1",
        f"broadcast_to({first}, {(2, *shape)}) * 1",
        f"concat(({first}, {second}))",
        f"stack(({first}, {second}), axis=-1)",
    ]
    return draw(st.sampled_from(forms))


@st.composite
def programs(draw, with_writes):
    """Input arrays, and statements that numpy has accepted."""
    random = np.random.default_rng(draw(st.integers(0, 99)))
    full = draw(st.lists(st.sampled_from([2, 3, 3, 17, 1, 0]), max_size=3))
    shapes = [
        full,
        [n if draw(st.booleans()) else 1 for n in full][draw(st.integers(0, len(full))) :],
        full[::-1],
    ]
    inputs = {name: random.uniform(-1, 1, shape) for name, shape in zip("abc", shapes, strict=True)}
    values, statements = {name: np.array(each) for name, each in inputs.items()}, []
    for number in range(draw(st.integers(1, 10))):
        if with_writes and draw(st.integers(0, 2)) == 0:
            target, source = (draw(st.sampled_from(list(values))) for _ in range(2))
            sign = draw(st.sampled_from(["=", "+=", "*="]))
            statement = f"{target}[{random_index(draw, values[target].shape)}] {sign} {source}"
        else:
            statement = f"v{number} = {random_expression(draw, values)}"
        try:
            values = run(np, [statement], values)
        except ValueError:
            continue
        statements.append(statement)
    return inputs, statements


def run(library, statements, values):
    values = dict(values)
    for statement in statements:
        if (
            library is np
            and " = " in statement
            and statement[0] == "v"
            and "[" not in statement.split(" = ")[0]
        ):
            statement = statement.replace(" = ", " = asarray(", 1) + ")"
        elif library is np:  # numpy guards against overlap in arithmetic, but not in every assignment.
            statement += ".copy()"
        exec(statement, NAMESPACES[library], values)
    return values


NAMESPACES = {np: dict(vars(np)), nk: dict(vars(nk))}


def as_function(library, statements):
    def function(*inputs):
        copies = {
            name: np.array(x) if library is np else x * 1 for name, x in zip("abc", inputs, strict=True)
        }
        return tuple(run(library, statements, copies).values())[-4:]

    return function


def check(program, function, device):
    """Values, and derivatives in both modes along a random direction."""
    arrays, reference = list(program[0].values()), as_function(np, program[1])
    random, expected = np.random.default_rng(0), reference(*arrays)
    ways, weights = ([random.standard_normal(x.shape) for x in each] for each in (arrays, expected))
    # A complex step gives the derivative to full precision. The variance needs its real formula for that.
    moved = as_function(np, [each.replace("var(", "real_var(") for each in program[1]])(
        *(x + 1e-30j * way for x, way in zip(arrays, ways, strict=True))
    )
    slopes = [each.imag * 1e30 for each in moved]
    tensors = [nk.tensor(each, device=device) for each in arrays]
    try:
        values, tangents = nk.jvp(function, tensors, ways)
        gradients = nk.vjp(function, *tensors)[1](weights)
    except nk.AutogradError as error:
        assert "overwritten" in str(error)
        values, tangents, gradients = function(*tensors), None, None
    for found, truth in zip(
        [*values, *function(*tensors), *(tangents or ())], [*expected, *expected, *slopes], strict=False
    ):
        assert_allclose(found.numpy(), truth, rtol=1e-9, atol=1e-9, strict=True)
    if gradients is not None:
        pulled = sum((gradient.numpy() * way).sum() for gradient, way in zip(gradients, ways, strict=True))
        assert_allclose(
            pulled,
            sum((slope * weight).sum() for slope, weight in zip(slopes, weights, strict=True)),
            rtol=1e-8,
            atol=1e-8,
        )


NAMESPACES[np]["real_var"] = lambda x, axis, keepdims: ((x - x.mean(axis, keepdims=True)) ** 2).mean(
    axis, keepdims=keepdims
)


def examples_for(device):
    # Every new OpenCL kernel has to be built.
    return settings(max_examples=PROGRAMS if device.kind == "cpu" else PROGRAMS // 10)


def test_expressions(device):
    @examples_for(device)
    @given(programs(with_writes=False))
    def agree(program):
        names = ["a", "b", "c", *(statement.split()[0] for statement in program[1])]
        function = nk.Function("; ".join([*program[1], ", ".join(names[-4:])]))
        assert nk.Function(str(function)) == function
        check(program, lambda a, b, c: function(a=a, b=b, c=c), device)

    agree()


def test_eager_and_compiled_programs_with_writes(device):
    @examples_for(device)
    @given(programs(with_writes=True))
    def agree(program):
        check(program, as_function(nk, program[1]), device)
        check(program, nk.compile(as_function(nk, program[1])), device)

    agree()
