"""Running the GPU's kernels in Oclgrind, which reports races, overruns and uninitialised values.

As a script, this runs a range of the random programs: `python tests/under_oclgrind.py 0 5000`.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

CHECKS = ["--data-races", "--uniform-writes", "--uninitialized", "--max-wgsize", "256", "--max-errors", "4"]
CHECKS += ["--build-options", "-cl-opt-disable"]  # Oclgrind cannot follow all that the optimiser emits.
BATCH = 10  # Programs for each process, which frees no buffer.

SCRIPT = """
from random import Random
import pyopencl as cl
import neureka_py as nk
from neureka_opencl.runtime import programs
from neureka_opencl.user_kernel import UserKernel
from neureka_py import verification
from random_programs import check, random_program

programs._THREADS = 1  # Oclgrind makes no promise about threads.
device = nk.device("opencl")
assert "Oclgrind" in device.name and device.has_gpu_schedule
# Pooled buffers are rounded up and used again, which would hide overruns and uninitialised reads.
# Oclgrind in turn takes a new buffer for the freed one at its address, so none is freed.
kept = []
device.can_link = False  # In scratch memory that is shared, a stray access would go unseen.
device.pool.buffer = lambda size: kept.append(cl.Buffer(device.context, cl.mem_flags.READ_WRITE, size or 1)) or kept[-1]
{statements}
nk.synchronize()
"""


def complaints(statements):
    """What Oclgrind and Python have against these statements, which can use the names in SCRIPT."""
    script = SCRIPT.format(statements=statements)
    run = subprocess.run(
        ["oclgrind", *CHECKS, sys.executable, "-W", "ignore::RuntimeWarning", "-c", script],
        env={**os.environ, "NEUREKA_OPENCL_SCHEDULE": "gpu", "OCLGRIND_NUM_THREADS": "1"},
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
    )
    # Oclgrind's compiler warns about style in spite of -w.
    said = re.sub(r"\d+ warnings? generated.\n", "", run.stderr)
    return (said + (f"exit status {run.returncode}" if run.returncode else ""))[:3000]


def checking(seeds):
    return f"for seed in {seeds}: check(random_program(Random(seed)), device)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=int)
    parser.add_argument("stop", type=int)
    options = parser.parse_args()
    failures = 0
    for start in range(options.start, options.stop, BATCH):
        seeds = range(start, min(start + BATCH, options.stop))
        if together := complaints(checking(seeds)):
            alone = {seed: found for seed in seeds if (found := complaints(checking([seed])))}
            for seed, found in (alone or {seeds: together}).items():
                failures += 1
                print(f"Seed {seed} failed:\n{found}")
        print(f"Seeds {options.start} to {seeds[-1]}: {failures} failed", flush=True)
    return failures > 0


if __name__ == "__main__":
    raise SystemExit(main())
