"""Editors and type checkers see the library's real names and signatures."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAMS = sorted(Path(__file__).parent.glob("*_usage.py"))
pytestmark = pytest.mark.slow


def run(module, *arguments):
    pytest.importorskip(module)
    done = subprocess.run(
        [sys.executable, "-m", module, *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_mypy_finds_exactly_the_marked_mistakes():
    run("mypy", "--warn-unused-ignores", *PROGRAMS)


def test_pyright_finds_exactly_the_marked_mistakes(tmp_path):
    for program in PROGRAMS:
        (tmp_path / program.name).write_bytes(program.read_bytes())
    paths = [str(ROOT / folder) for folder in (".", "grammar", "backends")]
    settings = {"extraPaths": paths, "reportUnnecessaryTypeIgnoreComment": "error"}
    (tmp_path / "pyrightconfig.json").write_text(json.dumps(settings))
    run("pyright", "--project", tmp_path, "--pythonpath", sys.executable)


def test_the_stubs_are_up_to_date(monkeypatch):
    pytest.importorskip("ruff")
    monkeypatch.syspath_prepend(ROOT / "docs")
    from nn_stubs import nn_stubs
    from stubs import stubs

    stale = [path.name for path, text in (stubs() | nn_stubs()).items() if path.read_text("utf-8") != text]
    assert not stale, "run python docs/generate.py"
