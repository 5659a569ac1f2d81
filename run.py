"""Set up an environment in .venv and run something in it. Needs only Python 3.11 or later.

python3 run.py digits [--device gpu]    an example from examples/
python3 run.py test [pytest options]    the tests, on both backends
python3 run.py benchmarks [pattern]     the benchmarks, beside the peers
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra):
    """Install the project with an extra, unless this very pyproject.toml has been."""
    stamp = ENVIRONMENT / f"{extra}.installed"
    fingerprint = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    print(f"Installing neureka-py[{extra}] into {ENVIRONMENT}", flush=True)
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(fingerprint)


def has_opencl():
    probe = [PYTHON, "-c", "import neureka_py; neureka_py.device('opencl')"]
    return subprocess.call(probe, stderr=subprocess.DEVNULL) == 0


def main(name="", *arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("neureka-py needs Python 3.11 or later.")
    if name in ("test", "benchmarks"):
        install(name)
        if not has_opencl():
            install("cpu-runtime")
        module = ["pytest", "--numprocesses=auto", "--maxprocesses=4"] if name == "test" else [name]
        return subprocess.call([PYTHON, "-m", *module, *arguments], cwd=ROOT)
    example = ROOT / "examples" / f"{name}.py"
    if not example.exists():
        sys.exit(
            f"{__doc__}\nThe examples: {', '.join(sorted(each.stem for each in example.parent.glob('*.py')))}"
        )
    install("digits" if name == "digits" else "examples")
    return subprocess.call([PYTHON, example, *arguments])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
