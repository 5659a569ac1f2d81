import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk
from neureka_py.cli.commands import main
from neureka_py.io.files import load_options

A = np.array([[0.5, -1.0], [2.0, 0.25]], np.float32)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", A)
    np.save("three.npy", np.ones(3))
    np.savez("pair.npz", a=A, b=A)
    Path("words.csv").write_text("a,b\n")
    Path("broken.npy").write_bytes(b"no array")


def test_eval_writes_a_file(device):
    assert main(["eval", "tanh(I[0]*I[1])", "a.npy", "a.npy", "-o", "out.npy", "--device", device.key]) == 0
    assert_allclose(np.load("out.npy"), np.tanh(A * A), rtol=1e-6, strict=True)


def test_eval_prints_and_takes_numbers_names_and_minus_signs(capsys):
    assert main(["eval", "-I[0]*k", "--device", "cpu", "-2", "k=1.5"]) == 0
    assert capsys.readouterr().out == "3.0\n"


@pytest.mark.parametrize(
    ("text", "advice", "flags", "values"),
    [
        ("0,1\n3,4\n", "--header or --no-header", ["--header"], [[3, 4]]),
        ("0,1\n3,4\n", "--skip-rows for", ["--no-header"], [[0, 1], [3, 4]]),
        ("a,b,remark\n1,2,fine\n", "--columns to", ["--columns", "b,0"], [[2, 1]]),
        ("a,b,remark\n1,2,fine\n", "--columns to", ["--columns", ":-1"], [[1, 2]]),
        ('"a,b",2020,c\n1,2,fine\n', "--header", ["--header", "--columns", "'a,b','2020'"], [[1, 2]]),
        ("1,\n2,\n", "--columns :1 to", ["--no-header", "--columns", ":1"], [[1], [2]]),
        ("a;b\n1,234;5\n", "--decimal '.' or --decimal ','", ["--decimal", "."], [[1234, 5]]),
        ("a,b\n$1,2\n", "--index for", ["--index"], [[2]]),
        ("1,05\n", "--delimiter ';' for", ["--delimiter", "\\t", "--dtype", "float64"], [[1.05]]),
        ("a,b\nx,1\nTotal,1\n", "--skip-footer 1 to", ["--skip-footer", "1"], [[1]]),
        ("1e-400\n", "--dtype 'float64' to", ["--dtype", "float64"], [[0]]),
        ("größe\n1\n", "--encoding 'cp1252'", ["--encoding", "cp1252"], [[1]]),
    ],
)
def test_errors_recommend_flags_that_work(capsys, text, advice, flags, values):
    Path("table.csv").write_text(text, encoding="cp1252")
    assert main(["eval", "i0", "table.csv"]) == 1
    assert advice in (message := capsys.readouterr().err) and "=" not in message
    assert main(["eval", "i0 * i1", *flags, "table.csv", "1", "-o", "out.npy"]) == 0
    assert np.load("out.npy").tolist() == values


def test_printing_keeps_every_digit(capsys):
    Path("times.txt").write_text("1700000000.25 2460000.51\n")
    assert main(["eval", "i0", "times.txt"]) == 0
    assert "1.70000000025e+09" in capsys.readouterr().out


def test_every_option_for_loading_is_a_flag(capsys):
    with pytest.raises(SystemExit):
        main(["eval", "--help"])
    flags = re.findall(r"--([\w-]+)", capsys.readouterr().out)
    for ending in ("csv", "png", "npz", "npy", "idx", "safetensors"):
        assert {name.replace("_", "-") for name in load_options(f"a.{ending}")} <= set(flags)


def test_flags_reach_the_inputs_that_take_them_or_the_one_they_are_quoted_with():
    Path("k=1.csv").write_text("0,1\n3,4\n")
    arguments = ["k=1.csv", "b=k=1.csv --no-header", "a.npy", "--header"]
    assert main(["eval", "i0 + b + i1", *arguments, "-o", "out.npy"]) == 0
    assert np.load("out.npy").tolist() == (np.array([[3, 5], [6, 8]]) + A).tolist()


@pytest.mark.parametrize("name", ["one.npz", "two.npz:b", "run.safetensors:layers.1"])
def test_an_input_is_a_files_only_tensor_or_the_one_named(name):
    np.savez("one.npz", A)
    np.savez("two.npz", a=-A, b=A)
    nk.save({"epoch": 3, "layers": [-A, A]}, "run.safetensors")
    assert main(["eval", "i0", name, "-o", "out.npz"]) == 0
    with np.load("out.npz") as archive:
        assert archive["result"].tolist() == A.tolist()


def test_devices_and_explain(opencl, capsys):
    assert main(["devices"]) == main(["explain", "tanh(I[0]*I[1])", "--device", opencl.key, "--grad"]) == 0
    printed = capsys.readouterr().out
    assert all(
        part in printed for part in (opencl.name, "fused scores", "kernel void", "Backward kernels: 1")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tanh(I[0]", "a.npy"], "expected an operator or ')'"),
        (["tnah(I[0])", "a.npy"], "did you mean 'tanh'"),
        (["I[0] + I[1]", "a.npy"], "I[1] is missing"),
        (["I[0] + I[1]", "a.npy", "three.npy"], "do not broadcast"),
        (["I[0]", "absent.npy"], "absent.npy"),
        (["I[0]", "broken.npy"], "broken.npy"),
        (["I[0]", "a.npy", "--device", "gpo"], "did you mean 'gpu'"),
        (["I[0]", "a.npy", "--device", "opencl:99"], "Found:"),
        (["I[0]", "pair.npz"], "holds 2 tensors (a, b); pick one, as in pair.npz:a"),
        (["I[0]", "pair.npz:c"], "no tensor 'c'"),
        (["I[0]", "a.npy", "--header"], "no input is in a format that takes --header"),
        (["i0 + 1", "words.csv", "--dtype", "str"], "an input holds text"),
        (["x", "x=a.npy", "x=2"], "given twice"),
        (["I[0], I[0]", "a.npy"], "once for each"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_the_output_alone(arguments, message, capsys):
    Path("out.npy").write_text("earlier")
    assert main(["eval", *arguments, "-o", "out.npy"]) == 1
    assert message in capsys.readouterr().err
    assert Path("out.npy").read_text() == "earlier"


@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers from Linux's loader")
def test_without_any_driver_the_cpu_works_and_a_gpu_gets_advice(tmp_path):
    def neureka(device):
        command = [sys.executable, "-m", "neureka_py", "eval", "sum(i0)", "a.npy", "--device", device]
        environment = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert neureka("auto").stdout == "tensor(1.75)\n"
    refusal = neureka("gpu")
    assert refusal.returncode == 1 and "driver" in refusal.stderr and "Traceback" not in refusal.stderr


def test_the_digits_example_learns(device):
    example = Path(__file__).parents[2] / "examples/digits.py"
    printed = subprocess.run(
        [sys.executable, example, "--device", device.key], capture_output=True, text=True, check=True
    ).stdout
    assert device.name in printed
    assert float(re.search(r"accuracy: ([\d.]+)%", printed)[1]) >= 96


def test_labels_print_under_an_ascii_locale():
    Path("named.csv").write_text("Björn,b\n1,2\n", encoding="utf-8")
    command = [sys.executable, "-m", "neureka_py", "eval", "I[0]", "named.csv"]
    shown = subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert b"Bj\\xf6rn" in shown
