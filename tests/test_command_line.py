import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from neureka_py.cli import main

A = np.array([[0.5, -1.0], [2.0, 0.25]], np.float32)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", A)
    np.save("three.npy", np.ones(3))
    Path("broken.npy").write_bytes(b"no array")


def test_eval_writes_a_file(device):
    assert main(["eval", "tanh(I[0]*I[1])", "a.npy", "a.npy", "-o", "out.npy", "--device", device.key]) == 0
    assert_allclose(np.load("out.npy"), np.tanh(A * A), rtol=1e-6, strict=True)


def test_eval_prints_and_takes_numbers_names_and_minus_signs(capsys):
    assert main(["eval", "-I[0]*k", "--device", "cpu", "-2", "k=1.5"]) == 0
    assert capsys.readouterr().out == "3.0\n"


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
    example = Path(__file__).parents[1] / "examples/digits.py"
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
