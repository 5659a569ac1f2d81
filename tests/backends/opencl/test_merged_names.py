"""A merged program holds several copies of a template, whose names must not clash."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk


def through_every_template(x, rows):
    square = x[:, :3]
    return [
        x.cumulative_sum(axis=1),
        x[rows],
        nk.sort(x),
        nk.searchsorted(nk.sort(x[0]), x[1]),
        nk.argmax(x, axis=1),
        square @ square,
        x.sin().sum(0),
        x % 3,
        abs((x * 1j).exp() * x),
    ]


def in_two_dtypes(x, rows):
    return [*through_every_template(x, rows), *through_every_template(x.astype(nk.float64), rows)]


def test_templates_merge_with_their_copies_for_another_dtype(opencl):
    if opencl.has_gpu_schedule or not opencl.has_float64:
        pytest.skip("launches are merged on CPU runtimes only")
    arrays = np.random.default_rng(0).uniform(1, 2, (3, 8192)).astype(np.float32), np.array([2, 0])
    compiled, arguments = nk.compile(in_two_dtypes), [nk.tensor(each, device=opencl) for each in arrays]
    compiled(*arguments)
    before = opencl.launches
    found = compiled(*arguments)
    assert opencl.launches - before < 5
    expected = in_two_dtypes(*(nk.tensor(each, device="cpu") for each in arrays))
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours.numpy(), theirs.numpy(), rtol=1e-5)
