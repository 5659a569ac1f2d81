"""Nothing that a user writes becomes code: not Python's, not a shell's and not a kernel's."""

import sys

import pyopencl
import pytest

import neureka_py as nk
from neureka_py.backend import disk_cache

MARK = "zqzq"
RUNNING = ("compile", "exec", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "subprocess.Popen")
listeners = []


def listen(event, arguments):
    for heard in listeners if event in RUNNING else ():
        heard.append(repr((event, arguments, getattr(arguments[0], "co_names", None))))


sys.addaudithook(listen)  # There is no way to take a hook away again.


@pytest.fixture
def code(monkeypatch):
    """All that Python compiles or starts, and all that OpenCL builds or looks up on disk."""
    heard, program, read = [], pyopencl.Program, disk_cache.read
    monkeypatch.setattr(pyopencl, "Program", lambda *given: heard.append(repr(given)) or program(*given))
    monkeypatch.setattr(disk_cache, "read", lambda section, key: heard.append(key) or read(section, key))
    nk.empty_cache()
    listeners.append(heard)
    yield heard
    listeners.remove(heard)


def test_names_numbers_and_settings_stay_out_of_code(code, device):
    x = nk.ones((3, 3), device=device, requires_grad=True)
    named = {f"{MARK}_input": x}
    with nk.registry.scope():
        nk.define(f"{MARK}_name", f"{MARK}_step = tanh({MARK}_input) * 7654321; {MARK}_step @ {MARK}_step")
        function = nk.Function(f"sum({MARK}_name({MARK}_input) + 7654321)")
        function(**named).backward()
        function.derive(named, f"{MARK}_input")
        nk.compile(lambda **given: function(**given) * 2)(**named).item()
        for setting in (f"'{MARK}'", f"'{MARK}); }} $(true) /*'"):
            for call in (
                "gelu(i0, approximate={})",
                "astype(i0, {})",
                "mse_loss(i0, i0, reduction={})",
                "i0 + {}",
            ):
                with pytest.raises(nk.NeurekaError):
                    nk.evaluate(call.format(setting), x)
            with pytest.raises(nk.RegistryError):
                nk.define(setting, "i0")
    assert any(("def generated" if device.kind == "cpu" else "kernel void") in each for each in code)
    assert not [each for each in code if MARK in each or "7654321" in each]


@pytest.mark.parametrize("text", ["__import__('os')", "exit()", "i0.__class__", "(lambda: 1)()", "`true`"])
def test_python_is_not_the_language(code, text):
    with pytest.raises(nk.ExpressionError):
        nk.evaluate(text, 1)
    assert not [each for each in code if text in each]
