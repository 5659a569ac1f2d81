"""Random programs of arithmetic, views, reductions and writes, checked against numpy in float64.

A program draws its inputs' shapes, strides and dtypes, how it is run (eagerly, as a Function or under
nk.compile) and which derivative is compared with finite differences. As a script, this runs a range of seeds
and goes on past failures: `python tests/random_programs.py 0 100000 --device cpu`.
"""

import argparse
import math
import re
import traceback
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from random import Random

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import neureka_py as nk

FLOATS = [["float64"]] * 4 + [["float32"]] * 3 + [["float32", "float64"], ["float16", "float32"]]
EXACT = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"]
LENGTHS = [0, 1, 1, 2, 2, 3, 3, 3, 4, 5, 16, 17, 33]
# These are cut into blocks, shared among threads and reduced in two stages.
LARGE_SHAPES = [[140_001], [300, 257], [70_001, 2], [3, 5, 5000], [41, 43, 47]]
# Within a vector, within a work-group, several for each work-item, and in two stages.
ROW_LENGTHS = [3, 17, 64, 65, 300, 300, 1100, 4200]
LARGEST_VALUE, LARGEST_SIZE, STEP = 200, 300_000, 1e-6

# x and y are floats, k and j integers, m is a mask, and t and u are anything.
# After "unless" comes what must stay away from zero, where the form has a jump or a kink, or no meaning.
FORMS = """
    tanh({x}); sin({x}); cos({x}); atan({x}); asinh({x}); exp(-square({x})); expm1(sin({x})); sigmoid({x})
    softplus({x}); silu({x}); log1p(square({x})); sqrt(1 + {x} * {x}); log(2 + sin({x})); logaddexp({x}, {y})
    -{x}; {x} * 0.5; 1 - {x}; {x} * 1; {x} + 0; {x} * 0; {x} / 1; {x} ** 2; {x} ** 3; {x} ** 1; {x} ** 0; 2 ** {x}
    {x} + {y}; {x} - {y}; {x} * {y}; {x} / (2 + cos({y})); (2 + sin({x})) ** cos({y}); {x} * {y} + {x}
    {x} + {t}; {t} * {x}; {t} + {u}; {t} * {u}; {x} @ {y}; {x} @ {y}.T; {x}.T @ {y}; {k} @ {j}; tanh({x} @ {y} + 1)
    abs({x}) unless {x}; relu({x}) unless {x}; maximum({x}, {y}) unless {x} - {y}; minimum({x}, 0.25) unless {x} - 0.25
    clip({x}, -0.5, 0.5) unless abs({x}) - 0.5; floor({x}) unless {x} - round({x}); sign({x}) unless {x}
    {x} > {y} unless {x} - {y}; {x} <= 0 unless {x}; {x} % 0.75 unless {x} - 0.75 * round({x} / 0.75)
    where({x} > 0, {x}, {y}) unless {x}; where({m}, {t}, {u}); where({m}, {x}, 0); where({m}, 1.5, {x}); ~{m}
    astype({x}, int32) unless {x} - round({x}); astype({t}, {float}); astype({k}, {exact}); astype({m}, {exact})
    {k} + {j}; {k} - {j}; {k} * {j}; {k} // {j}; {k} % {j}; {k} & {j}; {k} | {j}; {k} ** 2; {k} * 3; {k} // 2; -{k}
    abs({k}); ~{k}; {k} < {j}; {k} == {j}; {k} > 1; maximum({k}, {j})
    {k} > -1 unless {k}.dtype != uint64; {k} != 300
    norm({x}, 2, {axis}) unless sum({x} * {x}, {axis}); std({x}, {axis}) unless var({x}, {axis})
    bitwise_right_shift({k}, {j}); {m} & ({k} > 0)
    sum({t}, {axes}); sum({x} * {y}); mean({x}, {axes}); prod({t}, {axes}); var({x}, {axes}); sum({x}, {axes})
    max({k}, {axes}); min({k}, {axes}); any({m}, {axes}); all({m}, {axes}); count_nonzero({k}, {axes})
    max({x}, {axis}) unless gaps({x}, {axis}); min({x}, {axis}, keepdims=True) unless gaps({x}, {axis})
    argmax({x}, {axis}) unless gaps({x}, {axis}); argmin({k}, {axis}); sort({x}, {axis}) unless gaps({x}, {axis})
    sort({k}, {axis}); softmax({x}, {axis}); log_softmax({x}, {axis}); logsumexp({x}, {axis})
    {x} - mean({x}, {axis}, keepdims=True); {x} * sum({x} * {x}, {axis}, keepdims=True); {x} - sum({y})
    cumulative_sum({t}, {axis}); cumulative_prod({x}, {axis}); diff({x}, {axis}); roll({t}, 1, {axis})
    concat(({t}, {u}), {axis}); concat(({x}, {x} * 2), {axis}); stack(({t}, {u}), axis=-1); tile({t}, (2, 1))
    take({t}, astype({k}, int64) % {length}, {axis}) unless {length}
    repeat({t}, 2, {axis}); tril({t}[None, None]); zeros_like({t}); ones_like({t})
    clone(reshape({t}, {flat})); clone(reshape({t}, {reversed})); clone(broadcast_to({t}, {doubled})); clone({t})
    sum(reshape(sin({x}), {reversed}), axis=0); sum(broadcast_to({x}, {doubled}), {axes})
    tanh({x}).T; ({x} * 2)[{index}]
"""
VIEWS = "{t}.T; {t}[{index}]; {t}[{index}]; permute_dims({t}, {order}); flip({t}, {axis}); expand_dims({t}, axis=0)"
WRITES = """
    {x}[{index}] = {y}; {x}[{index}] += {y}; {x}[{index}] *= {y}; {x}[{index}] -= {t}; {x}[{index}] = 0.5
    {x}[{index}] *= 2; {x}[...] = {x}.T; {x}[...] += flip({x}); {x}[1:] = {x}[:-1]; {x}[:-1] += {x}[1:]
    {k}[{index}] = astype({j}, int16) % 5; {k}[{index}] += 1; {x}[{index}] = sin({x}[{index}]); {x}[...] = sum({x})
    {x}[{m}] = 0.25 unless {x}.shape[: {m}.ndim] == {m}.shape
    {x}[[0, -1]] = {y} unless {x}.size; {x}[[-1]] += 1 unless len({x})
    {x} += {y}; {x} *= {y}; {x} -= mean({y}, {axes})
"""
# w and z hold whole rows, and r and s one value for each. One kernel reduces, uses and writes such rows.
ROW_FORMS = """
    sum({w}, axis=-1, keepdims=True); mean({w} * {z}, axis=-1, keepdims=True); mean({w} * {r}, axis=-1, keepdims=True)
    {w} * {r}; {w} - {r}; {w} / (2 + cos({r})); {r} * {s}; tanh({r}); softmax({w} + {r}, axis=-1); flip({r}) * {s}
"""
ROW_WRITES = """
    {r} += mean({w}, axis=-1, keepdims=True); {r} -= mean({w} * {s}, axis=-1, keepdims=True); {r} -= {s}
    {r} *= var({w}, axis=-1, keepdims=True); {r}[...] = mean({w} * {s}, axis=-1, keepdims=True); {w}[..., :1] = {r}
    {w} *= {r}; {w} -= mean({z}, axis=-1, keepdims=True); {w}[...] += {r}
"""
KINDS = {"k": "iu", "j": "iu", "m": "b", "t": "biuf", "u": "biuf"} | dict.fromkeys("xywzrs", "f")


def listed(forms):
    return [form.strip() for form in forms.strip().replace("\n", ";").split(";")]


FORMS, VIEWS, WRITES, ROW_FORMS, ROW_WRITES = map(listed, (FORMS, VIEWS, WRITES, ROW_FORMS, ROW_WRITES))


def logsumexp(x, axis, keepdims=False):
    return np.log(np.exp(x.astype(np.longdouble)).sum(axis, keepdims=keepdims)).astype(x.dtype)


NUMPY = vars(np) | {
    "astype": lambda x, dtype: np.asarray(x).astype(dtype),
    "clone": np.array,
    "flip": lambda x, axis=None: np.flip(x, axis) if x.ndim else x,
    "gaps": lambda x, axis: np.diff(np.sort(x, axis), axis=axis),
    "log_softmax": lambda x, axis: x - logsumexp(x, axis, keepdims=True),
    "logsumexp": logsumexp,
    "norm": np.linalg.norm,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "softmax": lambda x, axis: np.exp(x - logsumexp(x, axis, keepdims=True)),
    "softplus": lambda x: np.logaddexp(x, 0),
}
NUMPY_IN_FLOAT64 = NUMPY | {"float16": np.float64, "float32": np.float64}
NEUREKA = dict(vars(nk))


@lru_cache(maxsize=1024)
def code_of(statement, for_numpy):
    target, sign, value = statement.partition("= ")
    if for_numpy:  # numpy gives scalars for rank 0, and does not guard every assignment against overlap.
        value = f"array({value})" if "[" in target else f"asarray({value})"
    return compile(target + sign + value, "<program>", "exec")


def execute(statement, namespace, values):
    exec(code_of(statement, namespace is not NEUREKA), namespace, values)


@dataclass
class Program:
    mode: str
    derivative: str | None
    floats: list
    seed: int
    # Each input is one of these or a view of it, which gives it its strides. Two inputs may share memory.
    memory: dict = field(default_factory=dict, repr=False)
    inputs: dict = field(default_factory=dict)
    statements: list = field(default_factory=list)
    results: dict = field(default_factory=dict)

    @property
    def epsilon(self):
        return float(np.finfo(self.floats[0]).eps)

    def arguments(self, namespace, memory):
        values = dict(memory)
        for name, view in self.inputs.items():
            execute(f"{name} = {view}", namespace, values)
        return {name: values[name] for name in self.inputs}

    def wide_memory(self):
        return {name: x.astype(float if x.dtype.kind == "f" else x.dtype) for name, x in self.memory.items()}

    def __str__(self):
        lines = [f"# {self.mode}, {self.derivative or 'values'}, of {', '.join(self.results)}"]
        lines += [f"# {name}: {x.dtype} {x.shape}" for name, x in self.memory.items()]
        return "\n".join([*lines, *(f"{k} = {view}" for k, view in self.inputs.items()), *self.statements])


def random_index(random, shape):
    options = [":", "1:", ":-1", "::2", "::-1", "-2::-2", "None, :", "0", "-1"]
    return ", ".join([*(random.choice(options) for _ in shape[: random.randint(0, len(shape))]), "..."])


def add_input(random, program, name, shape, dtype, views=0.7):
    """A write to a view is one to its base, and fuses otherwise than a write to a tensor that owns its memory."""
    is_view = random.random() < views
    is_permuted = is_view and random.random() < 0.5
    order = random.sample(range(len(shape)), len(shape)) if is_permuted else range(len(shape))
    steps = [random.choice([1, 1, 1, 1, 1, 2, -1]) if is_view else 1 for _ in shape]
    start = random.choice([0, 0, 1]) if is_view else 0
    lengths = [shape[axis] * abs(step) + start for axis, step in zip(order, steps, strict=True)]
    numbers = np.random.default_rng([program.seed, len(program.memory)])
    if dtype in EXACT:
        values = numbers.integers(-1, 2, lengths) if dtype == "bool" else numbers.integers(-4, 9, lengths)
    else:
        values = numbers.uniform(-1, 1, lengths)
    program.memory[name.upper()] = np.asarray(values).astype(dtype)
    slices = [f"{start}::{step}" if step > 0 else f"{-1 - start}::{step}" for step in steps]
    axes = tuple(np.argsort(order).tolist())
    view = f"permute_dims({name.upper()}[{', '.join([*slices, '...'])}], {axes})"
    program.inputs[name] = view if is_view else name.upper()


def add_inputs(random, program):
    full = [random.choice(LENGTHS) for _ in range(random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4]))]
    while math.prod(length + 1 for length in full) > 2500:
        full.pop()
    if full and random.random() < 0.2:
        full = [min(full[0], 5)] * len(full)
    if random.randrange(100) == 99:
        full = random.choice(LARGE_SHAPES)
    add_input(random, program, "a", full, random.choice(program.floats))
    for name, dtypes in (
        ("b", program.floats),
        ("c", EXACT),
        ("d", [*EXACT, *["bool"] * 4, *program.floats]),
    ):
        smaller = [random.choice([n, n, 1]) for n in full][random.randint(0, len(full)) :]
        add_input(
            random, program, name, random.choice([full, full, smaller, full[::-1]]), random.choice(dtypes)
        )
    if not program.derivative and random.random() < 0.2:
        program.inputs["b"] = random.choice(["a", "a.T", "flip(a)"])


def add_rows(random, program):
    rows, length = random.choice([[2], [4], [2, 2], [17]]), random.choice(ROW_LENGTHS)
    for name, last in zip("abcd", (length, 1, length, 1), strict=True):
        add_input(random, program, name, [*rows, last], random.choice(program.floats), views=0.2)


def suits(letter, x):
    has_shape = letter not in "wzrs" or (x.ndim > 1 and (x.shape[-1] == 1) == (letter in "rs"))
    return has_shape and x.dtype.kind in KINDS[letter]


def would_be_huge(form, operands):
    """Whether broadcasting, a product or a gather could make far more elements than the operands have."""
    if "@" in form or "take" in form:
        return math.prod(x.size for x in operands) > 100 * LARGEST_SIZE
    lengths = zip_longest(*(x.shape[::-1] for x in operands), fillvalue=1)
    return math.prod(map(max, lengths)) > LARGEST_SIZE


def filled_in(random, form, values, floats):
    """`form` with operands from `values`, more often the latest, and settings that suit its first operand."""
    names = {}
    for letter in sorted(
        (letter for letter in KINDS if f"{{{letter}}}" in form), key=lambda k: form.find(f"{{{k}}}")
    ):
        fitting = [name for name, x in values.items() if suits(letter, x)]
        if not fitting:
            return None
        names[letter] = random.choice(fitting + fitting[-2:])
    shape = values[next(iter(names.values()))].shape
    if len(names) > 1 and would_be_huge(form, [values[name] for name in names.values()]):
        return None
    if "{axis}" in form and not shape:
        return None
    axis = random.randint(-len(shape), len(shape) - 1) if shape else None
    axes = tuple(axis for axis in range(len(shape)) if random.random() < 0.5)
    return form.format(
        **names,
        axis=f"axis={axis}",
        axes=f"axis={axes}, keepdims={random.random() < 0.5}",
        length=shape[axis] if shape else 1,
        index=random_index(random, shape),
        order=tuple(random.sample(range(len(shape)), len(shape))),
        flat=(math.prod(shape),),
        reversed=shape[::-1] or (1,),
        doubled=(2, *shape),
        float=random.choice(floats),
        exact=random.choice(EXACT[1:]),
    )


def is_tame(x):
    return x.size <= LARGEST_SIZE and (x.dtype.kind != "f" or bool((abs(x) <= LARGEST_VALUE).all()))


def replayed(program, namespace, memory):
    values = program.arguments(namespace, memory)
    for statement in program.statements:
        execute(statement, namespace, values)
    return values


def dtypes_of(program):
    """Each variable's dtype is numpy's, except that integers never widen a float."""
    values = program.arguments(NUMPY, {name: x.copy() for name, x in program.memory.items()})
    for statement in program.statements:
        execute(statement, NUMPY, values)
        name, _, value = statement.partition(" = ")
        operands = [values[each] for each in re.findall(r"\w+", value) if each in values]
        floats = [x.dtype for x in operands if x.dtype.kind == "f"]
        if name in values and values[name].dtype.kind == "f" and 0 < len(floats) < len(operands):
            values[name] = values[name].astype(np.result_type(*floats), copy=False)
    return {name: x.dtype for name, x in values.items()}


@np.errstate(all="ignore")
def random_program(random):
    """Only statements are kept that numpy accepts, and whose values rounding cannot change by much."""
    has_rows = random.random() < 0.25
    mode = random.choice(["eager", "function", "compile", *["compile"] * (5 * has_rows)])
    derivative = random.choice([*[None] * (12 if has_rows else 4), "reverse", "reverse", "forward", "second"])
    program = Program(mode, derivative, random.choice(FLOATS), random.randint(0, 2**16))
    (add_rows if has_rows else add_inputs)(random, program)
    writes = mode != "function" and (has_rows or random.random() < 0.6)
    families = [FORMS, FORMS, FORMS, VIEWS, *[WRITES] * (2 * writes)]
    if has_rows:
        families += [ROW_FORMS] * 12 + [ROW_WRITES] * (10 * writes)
    if writes and derivative:
        program.statements += [f"{name} = clone({name})" for name in program.inputs]
    margin = max(1e-3, 300 * program.epsilon)
    values = replayed(program, NUMPY_IN_FLOAT64, program.wide_memory())
    for number in range(random.randint(2, 12)):
        forms = random.choice(families)
        text = filled_in(random, random.choice(forms), values, program.floats)
        if text is None:
            continue
        text = text if forms in (WRITES, ROW_WRITES) else f"v{number} = {text}"
        statement, _, distance = text.partition(" unless ")
        try:
            if distance and np.any(np.abs(eval(distance, NUMPY_IN_FLOAT64, values)) < margin):
                continue
            execute(statement, NUMPY_IN_FLOAT64, values)
        except (ValueError, IndexError, TypeError):
            continue
        if is_tame(values[statement.split()[0].partition("[")[0]]):
            program.statements.append(statement)
        else:
            values = replayed(program, NUMPY_IN_FLOAT64, program.wide_memory())
    dtypes = dtypes_of(program)
    names = list(dtypes)
    program.results = {name: dtypes[name] for name in [*random.sample(names, 2), *names[-2:]]}
    return program


@np.errstate(all="ignore")
def reference(program, shifts=None, noise=None):
    """The results, then the memory of the inputs. `noise` seeds errors as large as those of rounding."""
    memory = program.wide_memory()
    values = program.arguments(NUMPY_IN_FLOAT64, memory)
    for name, shift in (shifts or {}).items():
        values[name] += shift
    errors = noise and np.random.default_rng(noise)
    for statement in program.statements:
        for x in values.values() if noise else ():
            if x.dtype.kind == "f":
                x *= 1 + program.epsilon * (errors.random(x.shape) - 0.5)
        execute(statement, NUMPY_IN_FLOAT64, values)
    return [values[name] for name in program.results] + ([] if shifts else list(memory.values()))


def assert_agree(found, expected, program, floor=0.0):
    """`expected(noise)` is the reference. What noise does to it shows how much rounding may."""
    truths, noisy = expected(None), None
    for number, (value, truth) in enumerate(zip(found, truths, strict=True)):
        assert value.shape == truth.shape, f"shape {value.shape} of result {number} is not {truth.shape}"
        if truth.dtype.kind != "f":
            assert_array_equal(value, truth)
            continue
        tolerance = (8 * program.epsilon + floor) * max(1, abs(truth).max(initial=0))
        if not (abs(value - truth) <= tolerance).all():
            noisy = noisy or [expected(seed) for seed in range(1, 6)]
            spread = max(abs(each[number] - truth).max() for each in noisy)
            assert_allclose(value, truth, rtol=0, atol=tolerance + 8 * spread, err_msg=f"result {number}")


def as_callable(program):
    if program.mode == "function":
        function = nk.Function("; ".join([*program.statements, ", ".join(program.results)]))
        assert nk.Function(str(function)) == function
        return lambda values: function(**{name: values[name] for name in function.names})
    body = "; ".join([*program.statements, f"return {', '.join(program.results)}"])
    exec(f"def eager({', '.join(program.inputs)}): {body}", NEUREKA, defined := {})
    function = nk.compile(defined["eager"]) if program.mode == "compile" else defined["eager"]
    return lambda values: function(**values)


def check_values(program, function, upload):
    # The second run replays what the first has built, and must leave the first one's results alone.
    runs = []
    for memory in (upload(), upload()):
        results = function(program.arguments(NEUREKA, memory))
        assert [each.dtype for each in results] == list(program.results.values())
        runs.append([*results, *memory.values()])
    function(program.arguments(NEUREKA, {name: nk.zeros_like(x) for name, x in memory.items()}))
    for run in runs:
        assert_agree([each.numpy() for each in run], lambda noise: reference(program, noise=noise), program)


def check_derivative(program, function, upload):
    arguments = program.arguments(NEUREKA, upload())
    primals = {name: x for name, x in arguments.items() if x.dtype.kind == "f"}
    kept = [k for k, dtype in enumerate(program.results.values()) if dtype.kind == "f"]
    numbers = np.random.default_rng(program.seed)

    def like(x, dtype):
        return np.asarray(numbers.uniform(-1, 1, x.shape)).astype(dtype)

    def floats_of(*inputs):
        results = function(arguments | dict(zip(primals, inputs, strict=True)))
        return tuple(results[k] for k in kept)

    def at(distance, noise):
        results = reference(program, {name: distance * ways[name].astype(float) for name in ways}, noise)
        return [results[k] for k in kept]

    def slopes(noise):
        return [(up - down) / (2 * STEP) for up, down in zip(at(STEP, noise), at(-STEP, noise), strict=True)]

    def weighted(arrays, weights):
        terms = [np.ravel(x * weight.astype(float)) for x, weight in zip(arrays, weights, strict=True)]
        return np.concatenate(terms)

    def pulled(*inputs):
        return nk.vjp(floats_of, *inputs)[1](weights)

    if not kept:
        return check_values(program, function, upload)
    ways = {name: like(x, x.dtype) for name, x in primals.items()}
    centre = at(0, None)
    weights = [like(x, list(program.results.values())[k]) for x, k in zip(centre, kept, strict=True)]
    size = max(1, *(abs(x).max(initial=0) for x in centre))
    if program.derivative == "forward":
        values, tangents = nk.jvp(floats_of, list(primals.values()), list(ways.values()))
        assert_agree([each.numpy() for each in values], lambda noise: at(0, noise), program)
        return assert_agree([each.numpy() for each in tangents], slopes, program, floor=1e-7 * size)
    if program.derivative == "reverse":
        found, expected, floor = pulled(*primals.values()), slopes, 1e-7
    else:
        found, floor = nk.jvp(pulled, list(primals.values()), list(ways.values()))[1], 1e-5

        def expected(noise):
            points = zip(*(at(distance, noise) for distance in (-50 * STEP, 0, 50 * STEP)), strict=True)
            return [(down - 2 * middle + up) / (50 * STEP) ** 2 for down, middle, up in points]

    assert [(each.shape, each.dtype) for each in found] == [(x.shape, x.dtype) for x in primals.values()]
    terms = weighted([each.numpy() for each in found], ways.values())
    scale = size + np.linalg.norm(terms) + np.linalg.norm(weighted(expected(None), weights))
    total = [terms.sum() / scale]
    return assert_agree(
        total, lambda noise: [weighted(expected(noise), weights).sum() / scale], program, floor
    )


def check(program, device):
    """What was compared. Backward may refuse a program that overwrites a value which it needs."""

    def upload():
        return {name: nk.tensor(x, device=device) for name, x in program.memory.items()}

    try:
        (check_derivative if program.derivative else check_values)(program, as_callable(program), upload)
    except nk.AutogradError as error:
        if "overwritten" not in str(error) or program.statements[0] != "a = clone(a)":
            raise
        check_values(program, as_callable(program), upload)
        return "values"
    return program.derivative or "values"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=int)
    parser.add_argument("stop", type=int)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    counts = Counter()
    for seed in range(options.start, options.stop):
        program = random_program(Random(seed))
        try:
            counts[check(program, options.device)] += 1
        except Exception:
            counts["failed"] += 1
            print(f"Seed {seed} failed:\n{program}\n{traceback.format_exc(limit=-3)}", flush=True)
        if (seed + 1) % 50 == 0 or seed + 1 == options.stop:
            print(f"Seeds {options.start} to {seed}: {dict(counts)}", flush=True)
    return counts["failed"] > 0


if __name__ == "__main__":
    raise SystemExit(main())
