"""Ctrl-C, a fork, a failure or a kill, at any point of a call, leaves the library and its files usable.

NEUREKA_TEST_SCALE multiplies the number of points that are tried.
"""

import inspect
import os
import signal
import sys
import threading
import traceback
import warnings
from contextlib import contextmanager
from contextvars import copy_context

import pyopencl
import pytest

import neureka_py as nk
from neureka_py.base import locks
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.scope import ROOT_SCOPE
from neureka_py.runtime.replay import is_replaying

SCALE = int(os.environ.get("NEUREKA_TEST_SCALE", 1))
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and Linux's resource limits")


class Training:
    def __init__(self, device):
        self.x = nk.tensor([[1.0, 2.0], [3.0, 4.0]], device=device)
        self.w = nk.tensor([1.0, 1.0], device=device, requires_grad=True)
        self.optimizer = nk.optim.SGD([self.w], lr=0.125)
        self.compiled_step = nk.compile(self.step)

    def step(self):
        self.optimizer.zero_grad()
        noise = 0 * nk.rand((), device=self.x.device)
        (nk.evaluate("sum((x * w) ** 2)", x=self.x[:], w=self.w) + noise).backward()
        self.optimizer.step()

    def check(self):
        for step in (self.step, self.compiled_step):
            with nk.no_grad():
                self.w[:] = 1
            step()
            assert self.w.tolist() == [-1.5, -4]


def run_visiting(visit, action):
    """Call `visit(place)` wherever in our own code Python may run a signal handler or switch threads."""

    def profile(frame, event, _):
        is_block = frame.f_code.co_name in ("__enter__", "__exit__")
        origin = frame.f_back if is_block else frame
        is_ours = origin.f_globals.get("__name__", "neureka").startswith("neureka")
        # Python drops what a generator raises while it is being collected.
        if is_ours and event in ("call", "c_return") and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            visit((frame.f_code.co_qualname, origin.f_code.co_filename, origin.f_lineno))

    sys.setprofile(profile)
    try:
        action()
    finally:
        sys.setprofile(None)


def places_in(action, count, with_blocks=False):
    """About `count` places, spread evenly, and if wanted each one where a `with` block starts or ends."""
    places = {}
    run_visiting(places.setdefault, action)
    stride = max(len(places) // (count * SCALE), 1)
    blocks = ("__enter__", "__exit__") if with_blocks else ()
    return [place for k, place in enumerate(places) if k % stride == 0 or place[0].endswith(blocks)]


def first_visit(place, react):
    visits = []

    def visit(here):
        if here == place and not visits:
            visits.append(here)
            react()

    return visit


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.mark.parametrize("is_traced", [True, False], ids=["first", "later"])
@pytest.mark.parametrize("name", ["step", "compiled_step"])
def test_ctrl_c(name, is_traced, device):
    training = Training(device)
    step, mode, interrupted = getattr(training, name), current_mode(), []

    def prepare():
        training.check()
        if is_traced:
            ROOT_SCOPE.cache_clear()

    def interrupt(place):
        try:
            run_visiting(first_visit(place, press_ctrl_c), step)
        except KeyboardInterrupt:
            interrupted.append(place)
        assert current_mode() is mode and not is_replaying(), place
        assert not any(lock._is_owned() for lock in locks._locks), place
        prepare()

    prepare()
    places = places_in(step, 8, with_blocks=device.kind == "cpu")
    for place in places:
        copy_context().run(interrupt, place)  # So that a failure here spoils no other test.
    assert len(interrupted) > len(places) / 2


def exit_code_of_fork(action):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(30)
            action()
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@contextmanager
def paused_in_another_thread(action, place):
    arrived, resume = threading.Event(), threading.Event()

    def work():
        try:
            run_visiting(first_visit(place, lambda: (arrived.set(), resume.wait())), action)
        finally:
            arrived.set()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        arrived.wait()
        yield
    finally:
        resume.set()
        thread.join()


@needs_linux
def test_a_fork_while_another_thread_is_at_work(device):
    training, doubled = Training(device), nk.compile(lambda x: x * 2)

    def first_calls():
        ROOT_SCOPE.cache_clear()
        doubled(training.x)
        training.compiled_step()

    def in_child():
        Training("cpu").check()
        assert doubled(nk.ones(1)).item() == 2
        if device.kind == "opencl":
            for use in (lambda: (training.x + 1).tolist(), training.x.tolist):
                with pytest.raises(nk.DeviceError, match="spawn"):
                    use()

    first_calls()
    for place in places_in(first_calls, 6):
        with paused_in_another_thread(first_calls, place):
            assert exit_code_of_fork(in_child) == 0, place


def test_a_failed_build_is_tried_again(opencl, monkeypatch, tmp_path):
    training, program = Training(opencl), pyopencl.Program
    training.check()
    for step in (training.step, training.compiled_step):
        nk.empty_cache()
        with monkeypatch.context() as patch:
            patch.setenv("NEUREKA_CACHE_DIR", str(tmp_path))
            patch.setattr(pyopencl, "Program", lambda context, source: program(context, f"{source} mistake"))
            with pytest.raises(nk.DeviceError, match="failed to build"):
                step()
        training.check()


def test_running_out_of_memory(device):
    training = Training(device)

    def too_much():
        return nk.sort(training.w.sum() + nk.arange(2**46, dtype=nk.float32, device=device))

    for call in (too_much, nk.compile(too_much)):
        with pytest.raises(MemoryError):
            call()
        training.check()


@needs_linux
@pytest.mark.parametrize("ending", ["safetensors", "npy", "npz", "idx", "idx.gz", "csv", "png", "jpg"])
@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "disk full"])
def test_a_save_that_is_cut_short_leaves_the_previous_file(tmp_path, ending, is_killed):
    path, pixels = tmp_path / f"saved.{ending}", nk.randint(0, 256, (100, 100)).astype(nk.uint8)

    def save(pixels):
        nk.save({"w": pixels} if ending == "npz" else pixels, path)

    def save_2000_bytes():
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        with pytest.raises((OSError, nk.FileFormatError)):
            save(pixels)

    save(pixels[:2])
    previous = path.read_bytes()
    assert exit_code_of_fork(save_2000_bytes) == (-signal.SIGXFSZ if is_killed else 0)
    assert path.read_bytes() == previous
    assert nk.FileDevice(tmp_path).loadable() == [path.name]
