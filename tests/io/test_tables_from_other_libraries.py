"""What pandas and numpy write loads exactly, or the error names an option with which it does."""

import csv
import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import neureka_py as nk

RANDOM = np.random.default_rng(0)
VALUES = {
    "floats": RANDOM.normal(size=(12, 3)),
    "float32": RANDOM.normal(size=(12, 3)).astype(np.float32),
    "integers": RANDOM.integers(100, 999, (12, 2)),
    "booleans": RANDOM.random((12, 2)) > 0.5,
    "classes": np.array([[1], [0], [2]]),
    "big integers": np.array([[2**63 - 1, -5], [2**53 + 1, 7]]),
    "timestamps": np.array([[1700000000.25, 2460000.51], [1e-50, -np.inf]]),
    "one row": np.array([[1.5, 2.5, 3]]),
    "one column": np.array([[-0.5], [2.25], [3]]),
    "one cell": np.array([[7]]),
    "rows of gaps": np.array([[np.nan] * 2, [1.5, 2], *[[np.nan] * 2, [3, 4]] * 6, [np.nan] * 2]),
    "one column with gaps": np.array([[np.nan], [1.5], [np.nan], [3], [np.nan]]),
    "first cell missing": np.array([[np.nan, 1.5], [2, 3]]),
    "a column of gaps": np.array([[1.5, np.nan, 2, np.nan], [3, np.nan, 4, np.nan]]),
}
STYLES = [
    {},
    *({"sep": each} for each in ";\t| "),
    *({"sep": each, "decimal": ","} for each in ",;\t| "),
    {"quoting": csv.QUOTE_ALL},
    {"quoting": csv.QUOTE_NONNUMERIC},
    {"na_rep": "NA"},
    {"lineterminator": "\r\n", "encoding": "utf-8-sig"},
]


def assert_loads(path, values, truth):
    """`truth` has the options that describe the file. Each is passed only once an error has asked for it."""
    options = {}
    while True:
        try:
            table = nk.load(path, **options)
            break
        except nk.FileFormatError as error:
            asked = {name: truth[name] for name in truth.keys() - options.keys() if f"{name}=" in str(error)}
            assert asked, f"{error}\n{path.read_text()}"
            options |= asked
    found = table.numpy().astype(values.dtype) if values.dtype == np.float32 else table.numpy()
    assert_array_equal(found, values, path.read_text())
    assert table.dtype.kind == "i" or abs(values[np.isfinite(values)]).max() < 2**53
    return table, options


@pytest.mark.parametrize("name", VALUES)
@pytest.mark.parametrize("columns", ["named", "default", "none"])
def test_pandas(tmp_path, name, columns):
    values, path = VALUES[name], tmp_path / "table.csv"
    labels = ["a", "b c", 'd,"e"', "é"][: values.shape[1]] if columns == "named" else None
    indices = {None: None, "names": [f"row {k}" for k in range(len(values))]}
    if columns != "none":  # Without a header, an index of numbers is one more column of them.
        indices |= {"count": range(len(values)), "dates": pd.date_range("2024-01-01", periods=len(values))}
    for style, (kind, index) in itertools.product(STYLES, indices.items()):
        if (name, columns, style.get("sep")) == ("a column of gaps", "none", " "):
            continue  # This is the text of two columns that are aligned.
        frame = pd.DataFrame(values, index, labels)
        frame.to_csv(path, header=columns != "none", index=kind is not None, **style)
        truth = {
            "header": columns != "none",
            "delimiter": style.get("sep", ","),
            "decimal": style.get("decimal", "."),
        }
        table, options = assert_loads(path, values, truth)
        assert table.frame[0] == (kind and tuple(frame.index.astype(str)))
        assert table.frame[1] == (None if columns == "none" else tuple(map(str, frame.columns)))
        assert not options or style or columns == "none" or (columns == "default" and not kind)


@pytest.mark.parametrize("name", VALUES)
def test_numpy(tmp_path, name):
    values, path = VALUES[name], tmp_path / "table.txt"
    formats = ["%.18e", "%s", "%25.17g"] if values.dtype.kind == "f" else ["%d", "%s", "%-22d"]
    remarks = [{}, {"header": "Run 3, of 5\n\nby us", "footer": "the end"}, {"header": "1 2"}]
    for fmt, delimiter, remark in itertools.product(formats, [" ", ",", "\t", ", ", "  "], remarks):
        np.savetxt(path, values, fmt, delimiter, **remark)
        assert_loads(path, values, {"header": False} if name == "booleans" else {})  # These start 0 1.


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("comments", ["# ", ""])
def test_numpys_header_gives_labels(tmp_path, delimiter, comments):
    np.savetxt(
        tmp_path / "a.csv", [[0, 1], [1, 0]], "%d", delimiter, header=f"x{delimiter}y", comments=comments
    )
    for options in ({}, {"header": True}):
        table = nk.load(tmp_path / "a.csv", **options)
        assert (table.tolist(), table.frame[1]) == ([[0, 1], [1, 0]], ("x", "y"))


def test_numpys_default_format_keeps_short_float64_values(tmp_path, device):
    np.savetxt(tmp_path / "a.dat", [0.1, 0.2])
    assert nk.load(tmp_path / "a.dat", device).tolist() == [[0.1], [0.2]]


@pytest.mark.parametrize("ending", ["csv.gz", "csv.bz2", "csv.xz", "csv.zip", "txt.gz"])
def test_compressed_tables(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    pd.DataFrame(VALUES["floats"]).to_csv(path)
    assert_array_equal(nk.load(path).numpy(), VALUES["floats"], strict=True)
    with pytest.raises(nk.FileFormatError, match="max_bytes="):
        nk.load(path, max_bytes=100)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(nk.FileFormatError, match="truncated"):
        nk.load(path)


def test_an_empty_frame_keeps_its_columns(tmp_path):
    pd.DataFrame(columns=["a", "b"]).to_csv(tmp_path / "a.csv")
    table = nk.load(tmp_path / "a.csv", header=True)
    assert (table.shape, table.frame[1]) == ((0, 2), ("a", "b"))


def test_columns_of_remarks_can_be_left_out(tmp_path):
    frame = pd.DataFrame(
        {"kind": ["a", "a"], "x": [1.5, 2], "remark": ["fine; 3", "#1,\n\ntwo"], "n": [3, 4]}
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(nk.FileFormatError, match="columns="):
        nk.load(tmp_path / "a.csv")
    assert nk.load(tmp_path / "a.csv", columns=["x", "n"]).tolist() == [[1.5, 3], [2, 4]]
    assert nk.load(tmp_path / "a.csv", dtype=str, header=True).tolist() == frame.astype(str).values.tolist()
