"""Both sides of each row of docs/from-numpy.md and docs/from-pytorch.md give the same values."""

import re
from pathlib import Path

import numpy as np
import pytest

import neureka_py as nk

ROW = re.compile(r"^\| `([^`]*\([^`]*)` \| `([^`]*\([^`]*)` \|", re.MULTILINE)
X = np.float32([[0, 4, 2], [5, 1, 3]])


def rows_of(library):
    page = (Path(__file__).parents[2] / "docs" / f"from-{library}.md").read_text("utf-8")
    rows = ROW.findall(page[page.index("## Spelled") :])
    assert len(rows) > 10
    return rows


def assert_same(ours, theirs):
    if isinstance(ours, tuple):
        for part, their_part in zip(ours, theirs, strict=True):
            assert_same(part, their_part)
    else:
        np.testing.assert_allclose(np.asarray(ours), np.asarray(theirs), rtol=1e-6, strict=True)


@pytest.mark.parametrize(("theirs", "ours"), rows_of("numpy"))
def test_from_numpy(theirs, ours):
    assert_same(eval(ours, {"nk": nk, "x": nk.tensor(X)}), eval(theirs, {"np": np, "x": X}))


@pytest.mark.parametrize(("theirs", "ours"), rows_of("pytorch"))
def test_from_pytorch(theirs, ours):
    torch = pytest.importorskip("torch")
    assert_same(
        eval(ours, {"nk": nk, "x": nk.tensor(X)}), eval(theirs, {"torch": torch, "x": torch.tensor(X)})
    )
