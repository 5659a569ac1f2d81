"""Whatever our parsers are given, the outcome is a result or one of our errors.

NEUREKA_TEST_SCALE multiplies the number of examples.
"""

import gzip
import json
import os
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file

import neureka_py as nk
from neureka_opencl.algorithms import tuning
from neureka_py.backend import disk_cache

fuzzing = settings(max_examples=100 * int(os.environ.get("NEUREKA_TEST_SCALE", 1)))


def one_of_words(words):
    return st.sampled_from(words.split())


def filled(templates, *parts):
    return st.builds(str.format, templates, *parts)


SIGNS = "+ - * / // % @ x ** ^ & | < <= == != <<x x>>"
ATOMS = (
    "i0 I[1] ij Ig[0] i7 a h 0 1 -1 3 0.5 1e300 99999999999999999999 pi nan True None 'mean' float32 () (0,1)"
)
FUNCTIONS = "tanh sum max softmax where concat transpose permute add sumJs prodJs derivative left_inline"
TOKENS = one_of_words(f"{SIGNS} {ATOMS} {FUNCTIONS} ( ) [ ] , ; : = <- ~ .T ... [1,0]: ' « axis= 1e . I")
TOKEN_SOUP = st.builds(str.join, st.sampled_from(["", " ", "\n"]), st.lists(TOKENS, max_size=12))
OPERANDS = st.recursive(
    one_of_words(ATOMS),
    lambda inner: (
        filled(st.sampled_from(["{} {} {}", "({} {} {})"]), inner, one_of_words(SIGNS), inner)
        | filled(
            one_of_words("{}({}) {}({},{}) {}({},axis={}) {}({},{},1)"), one_of_words(FUNCTIONS), inner, inner
        )
        | filled(
            one_of_words(
                "-{} ~{} +{} ({}).T ({})[{}] ({})[{}:] ({})[...,::{}] [1,0]:({}) [-2,0]({}) ({},{})"
            ),
            inner,
            inner,
        )
    ),
    max_leaves=6,
)
SCRIPTS = filled(st.sampled_from(["{}", "{}", "h = {}; {}", "{}, {}", "a <- {}; {}"]), OPERANDS, OPERANDS)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | one_of_words("w nan 1e999 -")
    | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(one_of_words("tensor float list tuple dict version contents"), inner, max_size=2)
    ),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing")


@pytest.mark.parametrize("texts", [st.text(), TOKEN_SOUP, SCRIPTS], ids=["text", "tokens", "scripts"])
@fuzzing
@given(data=st.data())
def test_expressions(texts, data):
    try:
        function = nk.Function(data.draw(texts))
    except nk.ExpressionError:
        return
    assert nk.Function(str(function)) == function
    with suppress(nk.NeurekaError):
        str(function.derivative(0))
    for inputs in [(nk.ones((2, 3), requires_grad=True), nk.tensor([0, 1, 1])), (2, 0.5)]:
        with suppress(nk.NeurekaError):
            result = function(*inputs, **dict.fromkeys(function.names, inputs[1]))
            assert isinstance(result, nk.Tensor | float | tuple)


@pytest.mark.parametrize(
    "text",
    [
        "'a' * 9999999999",
        "i0 + float32",
        "-None",
        "elu(i0, alpha='a')",
        "i0 <- None",
        "i0 * (1, 'a')",
        "arange(i0)",
    ],
)
def test_a_setting_is_no_operand_and_an_operand_no_setting(text):
    with pytest.raises(nk.ArgumentError, match="column"):
        nk.evaluate(text, nk.ones(2))


@pytest.mark.parametrize("text", ["permute(0, axis=i0)", "permute(99999999999, i0)"])
def test_a_permutation_that_could_not_be_printed_is_refused(text):
    with pytest.raises(nk.ExpressionError, match="permute"):
        nk.Function(text)


@pytest.mark.parametrize("name", ["data.idx", "data.idx.gz"])
@fuzzing
@given(
    code=st.integers(7, 16),
    shape=st.lists(st.sampled_from([0, 1, 1, 2, 2**31, 2**32 - 1]), max_size=4) | st.just([1] * 65),
    body=st.binary(max_size=16),
    cut=st.none() | st.integers(0, 30),
    noise=st.just(b"") | st.binary(max_size=3),
)
def test_idx(folder, name, code, shape, body, cut, noise):
    contents = struct.pack(f">HBB{len(shape)}I", 0, code, len(shape), *shape) + body
    (folder / name).write_bytes((gzip.compress(contents) if name.endswith(".gz") else contents)[:cut] + noise)
    with suppress(nk.FileFormatError):
        loaded = nk.load(folder / name)
        assert cut is not None or loaded.shape == tuple(shape)


@fuzzing
@given(
    st.lists(
        one_of_words(
            '1 2,5 1.234 -3e9999 1e-99 ٣ ² inf a Total NA " \0 ; , , 0 # | 1e9999999999 0e-400 99999999999999999999'
        )
        | st.sampled_from("\n\t ")
    )
)
def test_csv(folder, pieces):
    (folder / "table.csv").write_text("".join(pieces), encoding="utf-8")
    for options in (
        {},
        {"dtype": nk.int64},
        {"dtype": str},
        {"header": True},
        {"header": False, "index": True},
    ):
        with suppress(nk.FileFormatError):
            assert nk.load(folder / "table.csv", **options).ndim == 2


@fuzzing
@given(st.text() | JSON.map(json.dumps) | JSON.map(lambda node: json.dumps({"version": 1, "contents": node})))
def test_checkpoint_outlines(folder, outline):
    save_file({"w": np.ones(2)}, folder / "run.safetensors", {"neureka_py": outline})
    try:
        contents = nk.load(folder / "run.safetensors")
    except nk.FileFormatError:
        return
    nk.save(contents, folder / "again.safetensors")
    assert repr(nk.load(folder / "again.safetensors")) == repr(contents)


@fuzzing
@given(
    st.text()
    | st.lists(one_of_words("cpu OpenCL gpu auto amd : 0 1 -1 ² \0 .") | st.just(" ")).map("".join)
    | JSON
)
def test_device_keys(key):
    with suppress(nk.DeviceError):
        assert nk.device(key) in nk.devices()


@fuzzing
@given(
    entry=st.binary() | JSON.map(json.dumps).map(str.encode) | st.just(b"[" * 20_000),
    has_checksum=st.booleans(),
)
def test_the_tuning_cache(folder, opencl, entry, has_checksum):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEUREKA_CACHE_DIR", str(folder))
        assert disk_cache.write("tuning", tuning._key(opencl), entry)
        if not has_checksum:
            next((folder / "tuning").iterdir()).write_bytes(entry)
        winners = tuning.stored(opencl)
    assert isinstance(winners, dict) and (has_checksum or not winners)
