"""Memory of the training steps, each in a process of its own: `python -m benchmarks.memory [device]`."""

import multiprocessing
import resource
import sys

import neureka_py as nk
from benchmarks import networks
from benchmarks.harness import peer, synchronised

MIB = 1 << 20


def _peak_of_process():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _ours(name, key):
    """The most that tensors held at once, then the pool's size and the process's peak after 10 and 1,000 steps."""
    device = nk.device(key)
    step, held, launch = synchronised(networks._ours(name, device), device.synchronize), [], device.launch
    step()
    device.launch = lambda *arguments: (held.append(device.pool.active_bytes), launch(*arguments))
    step()
    device.launch, figures = launch, [max(held)]
    for count in (8, 990):
        for _ in range(count):
            step()
        figures += [device.pool.managed_bytes, _peak_of_process()]
    return figures


def _torch(name):
    """The most that its tensors held at once, and the process's peak."""
    torch = peer("torch")
    with torch.profiler.profile(profile_memory=True) as profile:
        step = networks._torch(name)
        for _ in range(3):
            step()
    changes = [event for event in profile.profiler.kineto_results.events() if event.name() == "[memory]"]
    held = peak = 0
    for event in sorted(changes, key=lambda event: event.start_ns()):
        held += event.nbytes()
        peak = max(peak, held)
    return peak, _peak_of_process()


if __name__ == "__main__":
    key = sys.argv[1] if len(sys.argv) > 1 else "opencl"
    print(
        "MiB | our tensors | pool, step 10 | process | pool, step 1,000 | process | PyTorch's tensors | its process"
    )
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in networks.MODELS:
            figures = [*pool.apply(_ours, (name, key)), *pool.apply(_torch, (name,))]
            print(name, *(f"{each / MIB:.1f}" for each in figures), sep=" | ", flush=True)
