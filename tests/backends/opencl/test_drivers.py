"""Drivers that run out of memory, hold work back, or are old, odd or half removed. Mocks play them."""

import os
import subprocess
import sys

import pyopencl as cl
import pytest

import neureka_py as nk
from neureka_opencl import backend
from neureka_opencl.device import OpenCLDevice
from neureka_opencl.runtime import drivers

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="concerns Linux's loader and scheduler")


class Altered:
    """An object with some other attributes. One that is an exception is raised."""

    def __init__(self, original, **changes):
        self.original, self.changes = original, changes

    def __getattr__(self, name):
        value = self.changes[name] if name in self.changes else getattr(self.original, name)
        if isinstance(value, Exception):
            raise value
        return value


def driver_error(kind, code):
    return kind(cl._cl._ErrorRecord(msg="mock", code=code, routine="mock"))


NO_MEMORY = driver_error(cl.MemoryError, cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE)


@pytest.fixture
def card(opencl, monkeypatch):
    """A device of its own, whose `log` lists its launches and what its queue is asked to do."""
    monkeypatch.setenv("NEUREKA_OPENCL_SCHEDULE", "gpu")
    device = OpenCLDevice(opencl.handle, "opencl:mocked")
    device.log, enqueue = [], cl.enqueue_nd_range_kernel

    class Queue(cl.CommandQueue):
        def flush(self):
            device.log.append("flush")
            super().flush()

        def finish(self):
            device.log.append("finish")
            super().finish()

    device.queue = Queue(device.context)
    monkeypatch.setattr(
        cl, "enqueue_nd_range_kernel", lambda *given: device.log.append("launch") or enqueue(*given)
    )
    return device


def exhaust(card, monkeypatch, where, is_relieved):
    """Make one kind of call fail: for good, or until the queued work is done and the pool has let go."""

    def failing(function):
        def call(*arguments, **options):
            if not (is_relieved and "finish" in card.log):
                raise NO_MEMORY
            if card.log[-1] == "finish":
                assert not card.pool.held_blocks
            card.log.append("success")
            return function(*arguments, **options)

        return call

    card.log.clear()
    if where == "allocate":
        pool = card.pool._pool
        monkeypatch.setattr(card.pool, "_pool", Altered(pool, allocate=failing(pool.allocate)))
    else:
        monkeypatch.setattr(cl, where, failing(getattr(cl, where)))


@pytest.mark.parametrize("where", ["allocate", "enqueue_nd_range_kernel", "enqueue_copy"])
@pytest.mark.parametrize("is_relieved", [True, False], ids=["queued work holds it", "tensors hold it"])
def test_the_end_of_the_memory(where, is_relieved, card, monkeypatch):
    cubed = nk.compile(lambda x: x @ x @ x)

    def compute():
        return cubed(nk.tensor([[1.0, 1.0], [0.0, 1.0]], device=card)).tolist()

    assert compute() == [[1, 3], [0, 1]] and card.pool.held_blocks
    with monkeypatch.context() as patch:
        exhaust(card, patch, where, is_relieved)
        if is_relieved:
            assert compute() == [[1, 3], [0, 1]]
        else:
            with pytest.raises(nk.DeviceMemoryError, match="opencl:mocked has no room"):
                compute()
    assert compute() == [[1, 3], [0, 1]]


def test_a_launch_that_is_refused_is_our_error(card, monkeypatch):
    def refuse(*_):
        raise driver_error(cl.RuntimeError, cl.status_code.OUT_OF_RESOURCES)

    x = nk.tensor([1.0], device=card)
    monkeypatch.setattr(cl, "enqueue_nd_range_kernel", refuse)
    with pytest.raises(nk.DeviceError, match=r"cannot launch fused.*OUT_OF_RESOURCES"):
        x + x


@pytest.mark.parametrize("can_link", [True, False])
def test_launches_are_sent_off_without_a_wait(can_link, card):
    def rounds(x):
        for _ in range(50):
            x = (x + 1).sum(0, keepdims=True) * x.T
        return x

    card.can_link, x = can_link, nk.tensor([[0.0, 0.0], [0.0, 0.0]], device=card)
    for function in (nk.negative, nk.compile(rounds)):
        card.log.clear()
        function(x)
        assert card.log[-1] == "flush" and "finish" not in card.log
        assert max(run.count("launch") for run in " ".join(card.log).split("flush")) <= 16
    assert card.log.count("launch") >= 50


def test_opencl_c_1_1_is_unusable_and_says_why(opencl):
    clover = OpenCLDevice(Altered(opencl.handle, opencl_c_version="OpenCL C 1.1 "), "opencl:old")
    assert "OpenCL C 1.1" in clover.fault() and "1.2" in clover.fault()


def test_an_accelerator_is_no_gpu_and_is_chosen_last(opencl, monkeypatch):
    monkeypatch.delenv("NEUREKA_OPENCL_SCHEDULE", raising=False)
    emulator = OpenCLDevice(
        Altered(opencl.handle, type=cl.device_type.ACCELERATOR, vendor_id=0x8086), "opencl:fpga"
    )
    assert not emulator.is_gpu and not emulator.vendor and emulator.has_gpu_schedule
    assert emulator.speed < min(nk.device("cpu").speed, opencl.speed)
    assert OpenCLDevice(Altered(opencl.handle, type=cl.device_type.GPU), "opencl:card").is_gpu


def test_a_device_that_cannot_be_described_hides_no_other(opencl, monkeypatch):
    broken = Altered(
        opencl.handle, max_compute_units=driver_error(cl.LogicError, cl.status_code.INVALID_VALUE)
    )
    monkeypatch.setattr(drivers, "find_devices", lambda: [broken, opencl.handle])
    assert [each.handle for each in backend.devices()] == [opencl.handle]


@needs_linux
def test_unreadable_icd_files_are_passed_over(opencl, tmp_path, monkeypatch):
    (tmp_path / "removed.icd").symlink_to(tmp_path / "nowhere")
    (tmp_path / "folder.icd").mkdir()
    (tmp_path / "garbled.icd").write_bytes(b"\xff\xfe")
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)
    monkeypatch.setattr(drivers, "_SYSTEM_FOLDERS", (tmp_path, tmp_path))
    monkeypatch.setattr(drivers, "_installed_libraries", lambda: ["libunannounced.so"])
    assert opencl.handle in drivers.find_devices()


@needs_linux
@pytest.mark.parametrize("variable", ["POCL_MAX_PTHREAD_COUNT", "POCL_PTHREAD_MIN_THREADS"])
def test_pocl_with_more_threads_than_cores(variable, opencl):
    script = f"import neureka_py as nk; print(nk.ones(3, device='{opencl.key}').sum().item())"
    environment = {**os.environ, variable: str(os.cpu_count() + 1)}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "3.0\n"), run.stderr
