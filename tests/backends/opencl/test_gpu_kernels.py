"""What can be shown about the GPU kernels without a GPU."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pyopencl as cl
import pytest
import under_oclgrind
from numpy.testing import assert_allclose, assert_array_equal
from random_programs import random_program

import neureka_py as nk
from neureka_opencl.algorithms import gemm, tiles, tuning
from neureka_opencl.algorithms.matmul import tiled
from neureka_opencl.device import OpenCLDevice
from neureka_opencl.launching import kernels
from neureka_py import verification
from neureka_py.backend import disk_cache
from neureka_py.cli.commands import main
from neureka_py.operations import attention_blocks


def needs(program):
    if shutil.which(program) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture
def stand_in(opencl, monkeypatch):
    """The same hardware, scheduled as a GPU and with the tightest vendor's limits."""
    monkeypatch.setenv("NEUREKA_OPENCL_SCHEDULE", "gpu")
    monkeypatch.setenv("NEUREKA_OPENCL_LIMITS", "tightest")
    return OpenCLDevice(opencl.handle, "opencl:stand-in")


@pytest.mark.parametrize("name", verification.KERNEL_CHECKS)
def test_ragged_sizes(name, device):
    verification.check_kernel(name, device)


@pytest.mark.parametrize("tile", tiles.CANDIDATES, ids=str)
def test_every_tile(tile, opencl):
    if reason := tiles.refusal(tile, opencl, nk.float32):
        pytest.skip(reason)
    a, b = (
        np.random.default_rng(0).integers(-3, 4, shape).astype(np.float32)
        for shape in ((2, 133, 300), (2, 300, 141))
    )
    with nk.registry.scope():
        forced = nk.Algorithm(
            "forced", suitability=lambda call: 1, implementations=tiled(tile).implementations
        )
        nk.registry["matrix_product"].add_algorithm(forced)
        left, right = nk.tensor(a, device=opencl), nk.tensor(b, device=opencl)
        assert_array_equal((left @ right).numpy(), a @ b)
        assert_array_equal((left.mT.contiguous().mT @ right.mT.contiguous().mT).numpy(), a @ b)


@pytest.mark.slow
@pytest.mark.parametrize("name", verification.KERNEL_CHECKS)
def test_oclgrind_has_nothing_to_report(name):
    needs("oclgrind")
    assert not under_oclgrind.complaints(f"verification.check_kernel({name!r}, device)")


@pytest.mark.slow
def test_oclgrind_would_report_a_race():
    needs("oclgrind")
    kernel = 'UserKernel("kernel void race(global float *x) { x[0] = get_global_id(0); }")'
    assert "data race" in under_oclgrind.complaints(f"{kernel}(nk.zeros(4, device=device))")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Mean of empty slice", "ignore:Degrees of freedom")
def test_oclgrind_has_nothing_to_report_on_random_programs():
    needs("oclgrind")
    programs = {seed: random_program(Random(seed)) for seed in range(200)}
    # Those in which one kernel is likely to reduce a row, use the result and write it.
    seeds = [
        seed
        for seed, each in programs.items()
        if each.mode == "compile" and re.search(r"^[bd] [-+*]= (mean|var)", str(each), re.MULTILINE)
    ]
    assert len(seeds) >= 6
    assert not under_oclgrind.complaints(under_oclgrind.checking([*seeds[:6], *range(6)]))


@pytest.mark.slow
def test_the_sources_have_no_double_and_compile_for_gpus(stand_in, tmp_path):
    needs("clang")
    sources, build = set(), stand_in.programs.get
    stand_in.programs.get = lambda source: sources.add(source) or build(source)
    stand_in.vendor = "nvidia"
    for name in verification.KERNEL_CHECKS:
        verification.check_kernel(name, stand_in)
    assert len(sources) > 30 and not any("double" in source for source in sources)
    for number, source in enumerate(sources):
        # clang's built-in declarations leave out half loads and stores for some targets, and its header has them.
        header = '#include "opencl-c.h"\n' * ("_half" in source)
        (tmp_path / f"{number}.cl").write_text(header + source)
    options = ["-cl-std=CL1.2", "-nogpulib", "-Werror=double-promotion", "-S", "-O0", *tmp_path.iterdir()]
    for target, *specific in (
        ["amdgcn-amd-amdhsa", "-mcpu=gfx1030"],
        ["nvptx64-nvidia-nvcl"],
        ["spir64", "-emit-llvm"],
    ):
        run = subprocess.run(
            ["clang", f"--target={target}", *specific, *options], cwd=tmp_path, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr[:3000]


def test_missing_float64_is_an_error_that_names_the_fix(stand_in):
    with pytest.raises(nk.DTypeError, match=r"nk\.float32"):
        nk.tensor(np.ones(2), device=stand_in)
    assert nk.tensor(np.ones(2)).to(stand_in, nk.float32).tolist() == [1, 1]


def test_two_devices(stand_in, opencl):
    x = nk.tensor([1.0, 2.0], device=opencl, requires_grad=True)
    moved = x.to(stand_in)
    (moved * moved).sum().backward()
    assert (x.grad.device, x.grad.tolist()) == (opencl, [2, 4])
    with pytest.raises(nk.DeviceError, match="different devices"):
        x + moved


def test_a_bias_and_activation_run_inside_the_product(stand_in):
    x, w, b = (
        nk.ones(40, 30, device=stand_in),
        nk.ones(30, 20, device=stand_in),
        nk.arange(20.0, device=stand_in),
    )
    before = stand_in.launches
    result = nk.evaluate("relu(x @ w - 2 * b)", x=x, w=w, b=b)
    assert stand_in.launches - before == 1
    assert_array_equal(result.numpy()[7], np.maximum(30 - 2 * np.arange(20), 0))


@pytest.fixture(params=["cpu", "opencl", "stand_in"])
def anywhere(request):
    return nk.device("cpu") if request.param == "cpu" else request.getfixturevalue(request.param)


@pytest.mark.parametrize("length", [5, 300, 5000])
def test_a_row_total_is_written_and_used_in_one_kernel(length, anywhere):
    def normalised(m, y):
        m += y.sum(-1, keepdims=True)
        return y / m

    arrays = [np.random.default_rng(0).uniform(1, 2, (4, n)).astype(np.float32) for n in (1, length)]
    tensors = [nk.tensor(each, device=anywhere) for each in arrays]
    assert_allclose(nk.compile(normalised)(*tensors).numpy(), normalised(*arrays), rtol=1e-5)
    assert_allclose(tensors[0].numpy(), arrays[0], rtol=1e-5)


def test_a_value_for_each_row_beside_a_sum_in_two_stages(anywhere):
    def statistics(y, z, w):
        totals, mixed = y.sum(-1, keepdims=True), w @ w.T @ w
        first, scaled = (z * mixed).sum(-1, keepdims=True), totals * mixed
        return first, scaled, (z * scaled).sum(-1, keepdims=True)

    arrays = [np.random.default_rng(0).uniform(1, 2, (4, n)).astype(np.float32) for n in (60_000, 60_000, 1)]
    found = nk.compile(statistics)(*(nk.tensor(each, device=anywhere) for each in arrays))
    for value, expected in zip(found, statistics(*arrays), strict=True):
        assert_allclose(value.numpy(), expected, rtol=1e-5)


MANY_GROUPS = {
    "row sums": lambda x: x.sum(-1),
    "products": lambda x: x @ x,
    "transposes": lambda x: x.mT.contiguous(),
    "running sums": lambda x: x.cumulative_sum(axis=-1),
}


def launch_sizes(device, monkeypatch, runs):
    sizes, enqueue = [], device.launch
    monkeypatch.setattr(
        device, "launch", lambda *given: sizes.append(np.prod(given[1])) or (runs and enqueue(*given))
    )
    return sizes


@pytest.mark.parametrize("name", MANY_GROUPS)
def test_no_launch_has_more_work_items_than_drivers_take(name, stand_in, monkeypatch):
    buffer = stand_in.pool.buffer(4)
    monkeypatch.setattr(stand_in.pool, "buffer", lambda nbytes: buffer)
    sizes = launch_sizes(stand_in, monkeypatch, runs=False)
    MANY_GROUPS[name](nk.empty(2_200_000_000, 2, 2, device=stand_in))
    assert sum(sizes) > 2**29 and max(sizes) < 2**31


@pytest.mark.parametrize("name", MANY_GROUPS)
def test_work_that_is_cut_into_several_launches(name, stand_in, monkeypatch):
    monkeypatch.setattr(kernels, "MAX_ITEMS", 1024)
    x, sizes = nk.arange(4 * 601.0).reshape(601, 2, 2) % 11, launch_sizes(stand_in, monkeypatch, runs=True)
    assert MANY_GROUPS[name](x.to(stand_in)).tolist() == MANY_GROUPS[name](x).tolist()
    assert max(sizes) <= 1024


def argument_bytes(source, name):
    """Each lies at a multiple of its size."""
    end = 0
    for parameter in re.search(rf"kernel void {name}\((.*?)\)", source, re.DOTALL)[1].split(","):
        size = 8 if "*" in parameter else {"index": 4, "int": 4, "double2": 16}.get(parameter.split()[0], 8)
        end += -end % size + size
    return end


def test_complex_numbers_stay_within_the_argument_limit(opencl, monkeypatch):
    monkeypatch.setenv("NEUREKA_OPENCL_SCHEDULE", "gpu")
    device = OpenCLDevice(opencl.handle, "opencl:few-arguments")
    device.max_arguments = 1024 // 8 - 12
    sources, build = set(), device.programs.get
    device.programs.get = lambda source: sources.add(source) or build(source)

    def polynomial(z):
        total = z
        for k in range(100):
            total = total * z + (k + 0.5 if k % 2 else k * 1j)
        return total

    z = np.array([0.5j, 0.25 - 0.5j])
    assert_allclose(nk.compile(polynomial)(nk.tensor(z, device=device)).numpy(), polynomial(z), rtol=1e-12)
    assert 512 < max(argument_bytes(source, "fused") for source in sources) <= 1024


def test_running_out_of_memory_names_the_sizes_and_is_survived(opencl):
    with pytest.raises(MemoryError, match=f"{opencl.max_buffer_bytes:,}"):
        nk.zeros(opencl.max_buffer_bytes + 1, dtype=nk.int8, device=opencl)
    assert nk.ones(2, device=opencl).sum().item() == 2


def test_a_device_that_cannot_build_says_why(stand_in, monkeypatch, tmp_path):
    monkeypatch.setenv("NEUREKA_CACHE_DIR", str(tmp_path))
    original = cl.Program
    monkeypatch.setattr(cl, "Program", lambda context, source: original(context, "no OpenCL C"))
    assert "failed to build" in stand_in.fault()


@pytest.mark.parametrize("is_causal", [False, True])
def test_attention_in_blocks_equals_the_whole(is_causal, device, monkeypatch):
    def results():
        nk.manual_seed(0)
        inputs = [
            nk.randn(shape, device=device, requires_grad=True)
            for shape in ((2, 150, 8), (1, 170, 8), (2, 170, 5), (170,))
        ]
        attended = nk.scaled_dot_product_attention(*inputs, is_causal=is_causal)
        attended.backward(nk.randn_like(attended))
        explanation = nk.explain(nk.scaled_dot_product_attention, *inputs, is_causal=is_causal)
        return [attended, *(each.grad for each in inputs)], explanation

    whole, explanation = results()
    assert "float32[2, 150, 170]" in explanation
    monkeypatch.setattr(attention_blocks, "BLOCK_SCORES", 1)
    with nk.registry.scope():
        blocked, explanation = results()
    assert not any(
        "[2, 150, 170]" in line and "->" in line for line in explanation.split("Backward")[0].splitlines()
    )
    for found, expected in zip(blocked, whole, strict=True):
        assert_allclose(found.numpy(), expected.numpy(), rtol=1e-4, atol=1e-5)


def test_tuning_is_stored_and_steers_the_choice(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("NEUREKA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(tuning, "SIDES", (32,))
    unusual = tiles.LocalTile(32, 128, 16, 4, 4)
    monkeypatch.setattr(tiles, "CANDIDATES", (unusual,))
    assert str(unusual) in next(iter(list(stand_in.tune())))
    reopened = OpenCLDevice(stand_in.handle, "opencl:reopened")
    a = nk.ones(20, 20, device=reopened)
    assert f"reopened: {unusual}" in nk.explain("i0 @ i0", a)


def test_tuning_rejects_a_tile_that_computes_wrongly(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("NEUREKA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(gemm, "prepare", lambda *_: lambda a, b: a)
    with pytest.raises(nk.DeviceError, match="no tile gives the right"):
        list(stand_in.tune())


def test_a_damaged_shared_or_unwritable_cache_never_fails(opencl, tmp_path, monkeypatch):
    def compute():
        device = OpenCLDevice(opencl.handle, "opencl:fresh")
        # Under another name, a runtime that keeps its own binaries goes through our cache too.
        device.name = "any vendor"
        assert device.tuned == {} and (nk.ones(3, device=device) * 3).tolist() == [3, 3, 3]

    monkeypatch.setenv("NEUREKA_CACHE_DIR", str(tmp_path))
    compute()
    entries = list((tmp_path / "programs").iterdir())
    assert entries
    compute()
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:100])
    compute()
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(
            lambda k: disk_cache.write("s", "key", bytes([k]) * 99_999) and disk_cache.read("s", "key"),
            range(32),
        )
        assert all(len(each) == 99_999 and len(set(each)) == 1 for each in found)
    monkeypatch.setenv("NEUREKA_CACHE_DIR", str(entries[0] / "below a file"))
    compute()


def test_check_reports_a_wrong_algorithm(capsys):
    assert main(["check", "--device", "cpu"]) == 0
    assert " 0 failed" in capsys.readouterr().out
    with nk.registry.scope():
        wrong = {"cpu": lambda call: call.inputs[0] * 2}
        is_single = lambda call: float(call.output.dtype == nk.float32)  # noqa: E731
        nk.registry["cbrt"].add_algorithm(nk.Algorithm("wrong", suitability=is_single, implementations=wrong))
        assert main(["check", "--device", "cpu"]) == 1
    assert "FAILED cbrt" in capsys.readouterr().out
