"""What is too large is refused at once, and what is not costs no more than its length."""

import cProfile
import pstats
import subprocess
import sys

import pytest

import neureka_py as nk

CAPPED = """
import gzip, resource, struct
from pathlib import Path
import neureka_py as nk

x = nk.ones(2)
nk.evaluate("i0 + 1", x)
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (400 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

def refused(message, function, *arguments, **options):
    try:
        function(*arguments, **options)
    except nk.NeurekaError as error:
        assert message in str(error) and len(str(error)) < 1000, str(error)[:1000]
    else:
        raise AssertionError(f"not refused: {message}")

def load(name, contents, **options):
    Path(name).write_bytes(contents)
    nk.load(name, **options)

def doubling(name, template):
    nk.define(f"{name}0", "sumJs(ij + 1)")
    for k in range(39):
        nk.define(f"{name}{k + 1}", template.format(f"{name}{k}"))
    return nk.registry[f"{name}39"]

def differentiate(function, times):
    for _ in range(times):
        function = function.derivative(0)
    return function

steps = "over 1,000,000 steps"
refused("at most 1,000,000 characters", nk.Function, "i0+" * 10_000_000)
refused(steps, nk.evaluate, "sumJs(" + "ij*" * 2000 + "2)", *[x] * 1000)
refused(steps, nk.evaluate, "sumJs(ij*" * 1000 + "2" + ")" * 1000, *[x] * 1000)
refused(steps, doubling("nested", "{0}({0}(i0))"), x)
refused(steps, nk.evaluate, "1 + nested30(i0)", x)
refused(steps, doubling("summed", "sumJs({0}(ij, i0))"), x, x)
refused(steps, nk.evaluate, "t = (1, 1);" + "t = (t, t);" * 60 + "i0 + t", x)
refused(steps, nk.evaluate, "derivative(" * 40 + "tanh(i0)" + ", i0)" * 40, x)
refused(steps, nk.evaluate, "h = tanh(i0);" + "h = derivative(h, i0);" * 40 + "h", x)
refused(steps, differentiate, nk.Function("tanh(i0)"), 1000)
refused("over 8,000,000 characters", str, nk.Function("tanh(" * 3000 + "i0" + ")" * 3000).derivative(0))
refused("recursion", nk.evaluate, "sum(i0, axis=" + "(" * 1200 + "0" + ",)" * 1200 + ")", x)
for k in range(100):
    nk.define(f"deep{k}", f"deep{k - 1}(i0)" if k else "i0")
refused("nest over 40 deep", nk.deep99, x)

refused("header", load, "a.idx", struct.pack(">HBB3I", 0, 14, 3, *[2**32 - 1] * 3))
refused("max_bytes", load, "a.idx.gz", gzip.compress(bytes(1 << 20)) * 1000, max_bytes=1 << 24)
refused("at most 10,000 bytes", load, "a.npy", b"\\x93NUMPY\\2\\0" + struct.pack("<I", 2**32 - 1) + b" " * 20_000)
refused("header too large", load, "a.safetensors", struct.pack("<Q", 2**40) + b"{}")
refused("field limit", load, "a.csv", b"1" * 200_000)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_past_a_limit_the_refusal_takes_little_memory_and_time(tmp_path):
    child = subprocess.run([sys.executable, "-c", CAPPED], cwd=tmp_path, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr


def test_real_use_is_within_the_limits():
    function, x = nk.Function("sin(i0)"), nk.tensor([0.5])
    for _ in range(8):
        function = function.derivative(0)
    assert function(x).item() == x.sin().item()
    with nk.registry.scope():
        nk.define("f0", "i0 + 1")
        for k in range(10):
            nk.define(f"f{k + 1}", f"f{k}(f{k}(i0))")
        assert nk.f10(x).item() == 1024.5


TEXTS = {
    "nested calls": lambda n: "tanh(" * n + "i0" + ")" * n,
    "steps": lambda n: "h = i0;" + "h = h * h;" * n + "h",
    "views": lambda n: "(" * n + "i0" + " + 1)[::-1]" * n,
    "writes": lambda n: "i1[0] <- i1[1] + 1;" * n + "i0",
    "results": lambda n: ", ".join(f"i0 + {k}" for k in range(n)),
    "terms": lambda n: " + ".join(f"i0 * {k}" for k in range(n)),
    "powers": lambda n: " ** ".join(["1"] * 5 * n) + " * i0",
}


@pytest.mark.parametrize("form", TEXTS)
def test_ten_times_the_length_takes_ten_times_the_calls(form, monkeypatch):
    # Within a kernel the cost is quadratic, so both lengths have to fill several.
    monkeypatch.setattr("neureka_py.compiler.fusion._MAX_NODES", 20)

    def calls(length):
        profile, inputs = cProfile.Profile(), (nk.ones(2), nk.ones(2))
        profile.runcall(nk.evaluate, TEXTS[form](length), *inputs)
        return pstats.Stats(profile).total_calls

    calls(3)
    assert calls(300) < 12 * calls(30)
