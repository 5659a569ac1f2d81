from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import neureka_py as nk
from neureka_py.base.dtypes import DEFAULTS
from neureka_py.io import FileFormatError, load, save

CLEAN = "name,height,count\nAda,1.625,1200\nBjörn,0.5,-3\n"
SEMICOLONS = CLEAN.replace(",", ";")
DECIMAL_COMMAS = SEMICOLONS.replace(".", ",")
SAVED_BY_PEOPLE = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "accents as macos stores them": CLEAN.replace("ö", "o\u0308"),
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "decimal commas": DECIMAL_COMMAS,
    "quoted decimal commas": CLEAN.replace("1.625", '"1,625"').replace("0.5", '"0,5"'),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands points": DECIMAL_COMMAS.replace("1200", "1.200"),
    "thousands spaces": DECIMAL_COMMAS.replace("1200", "1\u00a0200"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "exponent": CLEAN.replace("1200", "1.2E+03"),
    "title": "People, by height\n\n" + SEMICOLONS,
    "padded title": "People,,\n,,\n" + CLEAN,
    "excel's separator line": "sep=;\n" + DECIMAL_COMMAS,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "comments": "# People, by height\n" + CLEAN.replace("\nB", '\n# "unsure, too\nB') + "# end",
    "aligned": "name   height  count\nAda     1.625   1200\nBjörn   0.5       -3 \n",
    "bars": CLEAN.replace(",", "|"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize("form", SAVED_BY_PEOPLE)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, form):
    table = read(SAVED_BY_PEOPLE[form])
    assert (table.tolist(), table.dtype) == ([[1.625, 1200], [0.5, -3]], nk.float32)
    assert (table.frame[0], table.frame[1]) == (("Ada", "Björn"), ("height", "count"))


@pytest.mark.parametrize(
    ("text", "message", "fix", "values"),
    [
        ("a;b\n1,234;5\n", r"line 2, column 1 \(a\): '1,234' could be", {"decimal": ","}, [[1.234, 5]]),
        ("a;b\n1.234;5\n", "fraction or thousands", {"decimal": ","}, [[1234, 5]]),
        ("city,2020\nOslo,1\n", "line 1 could be column labels", {"header": True}, [[1]]),
        ("Rome,2\nOslo,1\n", "header=False", {"header": False}, [[2], [1]]),
        (",5\n0,7\n", "could be column labels", {"header": True}, [[7]]),
        ("0,1\n3,4\n", "could be column labels", {"header": True}, [[3, 4]]),
        ("0\n1\n", "could be column labels", {"header": False}, [[0], [1]]),
        ("0,1,y\n3,4,5\n", "could be column labels", {"header": True}, [[3, 4, 5]]),
        ("1,2,\n3,4,\n", r"columns=slice\(2\)", {"header": False, "columns": slice(2)}, [[1, 2], [3, 4]]),
        ("1,\n3,\n", "ends in ','.*header=False", {"header": False}, [[1, np.nan], [3, np.nan]]),
        ("a,b\n", "no rows of values; pass header=True", {"header": True}, np.zeros((0, 2))),
        ("2019,2020\n5,7\n", "line 1 could be column labels", {"header": True}, [[5, 7]]),
        ("0,1,2\n0.5,1.0,2.0\n", "column labels", {"header": False}, [[0, 1, 2], [0.5, 1, 2]]),
        ("1,5\n2,0625\n", "'2,0625' could be one number", {"delimiter": ";"}, [[1.5], [2.0625]]),
        ("-0,5\n", "one number or two", {"delimiter": ","}, [[0, 5]]),
        ("Results\n1,2\n3,4\n", "line 1, 'Results', has 1 cell", {"skip_rows": 1}, [[1, 2], [3, 4]]),
        ("Results,\n1,2\n", "line 1 could be.*title", {"skip_rows": 1}, [[1, 2]]),
        ("size\n1,5\n2,5\n", "delimiter=", {"delimiter": ";"}, [[1.5], [2.5]]),
        ("a,b\n1,2\n3,4\nSource: us\n", "line 4.*skip_footer", {"skip_footer": 1}, [[1, 2], [3, 4]]),
        ("x,n\nA,1\nTotal,1\n\n", "line 3, 'Total'", {"skip_footer": 1}, [[1]]),
        ("x,n\nA,1\nTotal,1\n", "skip_footer=0", {"skip_footer": 0}, [[1], [1]]),
        ("a,b,kind\n1,2,iris\n", r"column 3 \(kind\): 'iris'", {"columns": ["b", 0]}, [[2, 1]]),
        ("kind,a\nx,1\nx,2\n", "'x' names two", {"columns": ["a"]}, [[1], [2]]),
        ("price,n\n$5,1\n$6,2\n", r"'\$5' is not a number", {"index": True}, [[1], [2]]),
        ("id,x\n9007199254740993,0.5\n", "does not fit float64.*columns=", {"columns": "id"}, [[2**53 + 1]]),
        (
            "t\n1700000000.123456789\n",
            "dtype='float64' to round",
            {"dtype": "float64"},
            [[1700000000.123456789]],
        ),
        ("p\n1e-400\n", "does not fit float64", {"dtype": "float64"}, [[0]]),
        ("p\n1e400\n", "dtype=str", {"dtype": str}, [["p"], ["1e400"]]),
        ("größe\n1\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}, [[1]]),
        ("a\tb\n1\t2\n".encode("utf-16"), "encoding=", {"encoding": "utf-16"}, [[1, 2]]),
    ],
)
def test_doubt_gets_a_message_whose_fix_works(read, text, message, fix, values):
    with pytest.raises(FileFormatError, match=message):
        read(text)
    table = read(text, **fix)
    assert_array_equal(table.numpy(), np.array(values, table.dtype), strict=True)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,2,3\n4,5,6\n7,8", {}, "line 3, '7,8', has 2 cell"),
        ("1,2\n3,4\n5,6,7\n", {}, "line 3"),
        ('a,b\n1,"2\n3,4\n', {}, "line 2.*quotes"),
        ('a,"b\nc"\n\n1,#DIV/0!\n', {}, "line 4, column 2"),
        ("1,5;2,5\n3.5;4\n", {}, "'3.5' is not a number like -12,5"),
        ("\n# nothing\n", {}, "no rows"),
        ("1\n" * 12 + "1e5\n", {"dtype": nk.float16}, "'1e5' does not fit float16"),
        ("1\n" * 12 + "1e39\n", {"dtype": nk.float32}, "'1e39' does not fit float32"),
        ("1,2\n#N/A,3\n#REF!,4\n", {}, "'#REF!' is not a number"),
        ("1,2.5\n", {"dtype": nk.int32}, "'2.5' does not fit int32"),
        ("1,256\n", {"dtype": nk.uint8}, "'256' does not fit uint8"),
        ("1,\n2,3\n", {"dtype": nk.int64}, "line 1, column 2: '' does not fit"),
    ],
)
def test_a_broken_table_is_refused_with_its_place(read, text, options, message):
    with pytest.raises(FileFormatError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"header": 0},
        {"delimiter": "::"},
        {"skip_rows": -1},
        {"encoding": "utf-9"},
        {"columns": 1.5},
        {"columns": ["hieght"]},
    ],
)
def test_a_wrong_option_is_refused(read, options):
    with pytest.raises(nk.ArgumentError):
        read(CLEAN, **options)


@pytest.mark.parametrize("date", ["31.01.2024", "2024-01-31", "1/31/2024", "31 Jan 2024"])
def test_dates_are_row_labels(read, date):
    assert read(f"day;x\n{date};1,5\n")[date, "x"].item() == 1.5


def test_gaps_are_nan(read):
    assert_array_equal(read("a,b\n1,\nN/A,-inf\n").numpy(), [[1, np.nan], [np.nan, -np.inf]])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n1,2\n,\n3,4", [[1, 2], [np.nan, np.nan], [3, 4]]),
        ('y\n1\n""\n3', [[1], [np.nan], [3]]),
        ("a,b\n1,2\n\n,\n", [[1, 2], [np.nan, np.nan]]),
        ("1 200\n3 400", [[1, 200], [3, 400]]),
        ("1,2\n#3,4\n5,6\n", [[1, 2], [5, 6]]),
        ('a,note\n1,"x\n# y"\n2,z\n', [[1], [2]]),
    ],
)
def test_no_row_is_lost_or_made_up(read, text, values):
    assert_array_equal(read(text, columns=0 if "note" in text else None).numpy(), values)


@pytest.mark.parametrize("padding", [0, 20], ids=["cell by cell", "in bulk"])
@pytest.mark.parametrize(
    ("cell", "dtype"),
    [
        *(
            (cell, "float32")
            for cell in ["0.1", "16777216", "0.123456791", "1e-30", "99999.99", "1.500000000000"]
        ),
        *(
            (cell, "float64")
            for cell in ["1700000000.25", "2460000.51", "2460000.2", "1e-50", "1e300", "16777217"]
        ),
        *(
            (cell, "float64")
            for cell in ["0.123456789", "1.000000000000000056e-01", "0.30000000000000004", "1e-44"]
        ),
        ("9007199254740993", "int64"),
        ("18446744073709551615", "uint64"),
    ],
)
def test_the_dtype_is_the_first_that_keeps_every_digit(read, device, padding, cell, dtype):
    table = read("x\n" + "1\n" * padding + f"{cell}\n" + "1\n" * padding, device=device)
    assert (table.dtype, table.numpy()[padding, 0]) == (dtype, np.dtype(dtype).type(cell))


def test_float32_is_chosen_only_if_it_rounds_to_what_was_written(read):
    rng = np.random.default_rng(0)
    for value, digits in zip(10 ** rng.uniform(-12, 9, 400), rng.integers(5, 10, 400), strict=True):
        cell = f"{value:.{digits}g}"
        held = read(f"x\n{cell}\n").item()
        assert float(f"{held:.{len(Decimal(cell).normalize().as_tuple().digits)}g}") == float(cell)
        assert abs(held - float(cell)) <= 0.005


@pytest.mark.parametrize("spelling", ["%s", "%.9g", "%.18e"])
def test_a_large_float32_table_stays_float32(tmp_path, spelling):
    values = np.random.default_rng(0).normal(size=(2000, 20)).astype(np.float32)
    np.savetxt(tmp_path / "a.csv", values, spelling, ",")
    assert_array_equal(load(tmp_path / "a.csv").numpy(), values, strict=True)


def test_a_device_without_float64_gets_advice_that_works(read, opencl, monkeypatch):
    monkeypatch.setattr(opencl, "has_float64", False)
    with pytest.raises(nk.DTypeError, match=r"dtype=nk\.float32"):
        read("1700000000.25\n", device=opencl)
    assert read("1700000000.25\n", device=opencl, dtype="float32").item() == 1.7e9


def test_a_default_of_float64_never_passes_through_float32(read, monkeypatch):
    monkeypatch.setitem(DEFAULTS, "f", nk.float64)
    assert read("0.1\n").item() == 0.1


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.tsv.gz", "a.csv.zip"])
@pytest.mark.parametrize(
    "values", [[[0], [1]], [[0, 1], [1, 0]], [[2019, 2020], [1, 2]], [[0.1, 0], [np.nan, 5]]]
)
def test_what_is_saved_loads_without_options_here_and_in_pandas(tmp_path, name, values):
    save(np.array(values), tmp_path / name)
    assert_array_equal(load(tmp_path / name).numpy(), values)
    assert_array_equal(pd.read_csv(tmp_path / name, header=None, sep="," if "csv" in name else "\t"), values)


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("0.1,2.0\n3.0,4.0\n", None, None),
        ('"10","20"\n0.1,2.0\n3.0,4.0\n', None, ("10", "20")),
        ('"7","a,b"\n0.1,2.0\n3.0,4.0\n', None, ("7", "a,b")),
        ('"","0","1"\n7,0.1,2.0\n8,3.0,4.0\n', ("7", "8"), ("0", "1")),
        ("#,a b\n0.1,2.0\n3.0,4.0\n", None, ("#", "a b")),
        (",a,b\n#1,0.1,2.0\n#ff0000,3.0,4.0\n", ("#1", "#ff0000"), ("a", "b")),
        ("\t# a\tb\n7\t0.1\t2.0\n8\t3.0\t4.0\n", ("7", "8"), ("# a", "b")),
        (',"a,b",c\n#1,0.1,2.0\n#2,3.0,4.0\n', ("#1", "#2"), ("a,b", "c")),
        (",a,b\nx|y z,0.1,2.0\n7,3.0,4.0\n", ("x|y z", "7"), ("a", "b")),
    ],
)
def test_files_that_earlier_releases_saved_load_whole(read, text, rows, columns):
    table = read(text)
    assert_array_equal(table.numpy(), np.float32([[0.1, 2], [3, 4]]), strict=True)
    assert (table.frame[0], table.frame[1]) == (rows, columns)


def test_text_is_loaded_as_it_stands(read):
    assert read("a,,c\nx,y,z\n", dtype=str).tolist() == [["a", "", "c"], ["x", "y", "z"]]
    assert read('# 1\n a b\n""\n', dtype=str).tolist() == [["# 1"], [" a b"], [""]]
    assert read("a,,c\nx,y,z\n", dtype=str, header=True).tolist() == [["x", "y", "z"]]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_labels_come_back(tmp_path, device, name):
    table = nk.tensor([[0.1, 2], [3, 4]], device=device).with_labels(["7", 'the "big", one'], ["x;y", "é"])
    save(table, tmp_path / name)
    loaded = load(tmp_path / name, device)
    assert (loaded.frame, loaded.tolist(), loaded.device) == (table.frame, table.tolist(), device)
    assert loaded['the "big", one', "é"].item() == 4


@pytest.mark.parametrize("dtype", ["bool", "int64", "uint64", "float16", "float32", "float64"])
def test_values_come_back_exactly(tmp_path, dtype):
    bits = np.random.default_rng(0).bytes(600 * np.dtype(dtype).itemsize)
    values = (np.frombuffer(bits, np.uint8) > 127 if dtype == "bool" else np.frombuffer(bits, dtype)).reshape(
        -1, 3
    )
    save(values, tmp_path / "a.csv")
    assert_array_equal(load(tmp_path / "a.csv", dtype=dtype).numpy(), values, strict=True)


@pytest.mark.parametrize("rows", [None, ["7", "8"], ["x", "y"]])
@pytest.mark.parametrize("columns", [None, ["10", "20"]])
def test_labels_that_are_numbers_never_come_back_as_values(tmp_path, rows, columns):
    save(nk.tensor([[1, 2], [3, 4]]).label_axes(rows, columns), tmp_path / "a.csv")
    table = load(tmp_path / "a.csv")
    assert table.tolist() == [[1, 2], [3, 4]]
    assert (rows is None or table.frame[0] == tuple(rows)) and (not columns or table.frame[1] == ("10", "20"))


@pytest.mark.parametrize(
    "text",
    ["0,1,2\n3,4,5\n", "2000,2001\n2002,2003\n", '"1","2"\n"3","4"\n', '1.5,"1,200"\n3,4\n', "1,5\n2,0\n"],
)
def test_plain_numbers_stay_values(read, text):
    assert read(text).shape == (2, 3 if text[0] == "0" else 2)


@pytest.mark.parametrize(
    "top", ["", "a,b\n", "Title\n\na,b\n", "2019,2020\n", '"1,234",5\n', ",b\n", "a,b,c\n"]
)
@pytest.mark.parametrize("row", ["1,2\n", "0.1,-2e-3\n"])
@pytest.mark.parametrize(
    "end",
    [
        "",
        "1,05\n",
        "2019,.5\n",
        "16777217,1\n",
        "1e99,1\n",
        "1,\n",
        "1\n",
        "1-2,3\n",
        ",\n",
        "1e-400,1\n",
        "nan,inf\n",
        "# end\n",
        "1700000000.123456789,1\n",
        f"{2**53 + 1},1\n",
    ],
)
def test_a_long_table_reads_in_bulk_as_it_does_cell_by_cell(read, monkeypatch, top, row, end):
    def outcome():
        try:
            table = read(top + row * 12 + end)
        except FileFormatError as error:
            return str(error)
        return table.dtype, table.shape, table.numpy().tobytes(), table.frame[0], table.frame[1]

    in_bulk = outcome()
    monkeypatch.setattr("neureka_py.io.formats.csv._in_bulk", lambda *_: None)
    assert in_bulk == outcome()
