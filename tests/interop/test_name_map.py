"""Runs every row of docs/coming-from.md."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import neureka_py as nk

PAGE = (Path(__file__).parents[2] / "docs" / "coming-from.md").read_text("utf-8")
SETUP = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
CELLS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in PAGE.splitlines()]
ROWS = [row[:3] for row in CELLS if len(row) > 2 and row[1] not in ("Here", "---")]


def assert_matches(found, expected):
    found = found.tolist() if isinstance(found, nk.Tensor | np.generic) else found
    if isinstance(expected, list | tuple):
        for part, expected_part in zip(found, expected, strict=True):
            assert_matches(part, expected_part)
    elif type(expected) in (int, float):
        assert found == pytest.approx(expected, abs=6e-5)
    else:
        assert (type(found), found) == (type(expected), expected)


@pytest.mark.parametrize(
    ("theirs", "ours", "value"), ROWS, ids=[row[0].split(",")[0].strip("`") for row in ROWS]
)
def test_row(theirs, ours, value, device, request, tmp_path, monkeypatch):
    if '"opencl"' in ours:
        request.getfixturevalue("opencl")
    monkeypatch.chdir(tmp_path)
    *statements, last = ast.parse(ours.strip("`")).body
    names = {}
    monkeypatch.setenv("NEUREKA_DEVICE", device.key)
    with nk.registry.scope():
        exec("\n".join([SETUP, *map(ast.unparse, statements)]), names)
        assert names["p"].device is device
        assert_matches(eval(ast.unparse(last), names), ast.literal_eval(value.strip("`")))
