"""A backend in a package of its own, found through its entry point and written against public names."""

import os
import subprocess
import sys

BACKEND = """
import numpy as np

import neureka_py as nk
from neureka_py.backend import Backend, Device, Prepared


class Lists(Device):
    kind = key = name = "lists"

    def allocate(self, spec):
        return [0] * spec.size

    def upload(self, array):
        return array.ravel().tolist()

    def download(self, array, spec):
        return np.array(array, spec.dtype).reshape(spec.shape)

    def view(self, source, spec, offset):
        raise NotImplementedError

    def owner(self, array):
        return id(array)


class ListBackend(Backend):
    def devices(self):
        return [Lists()]

    def algorithms(self):
        multiply = Prepared(lambda call: lambda a, b: [x * y for x, y in zip(a, b)])
        return [("multiply", nk.Algorithm("zip", implementations={"lists": multiply}))]


backend = ListBackend()
"""
USE = """
import neureka_py as nk

a, b = nk.tensor([1.0, 2.0], device="lists", requires_grad=True), nk.tensor([3.0, 4.0], device="lists")
y = nk.evaluate("I[0] * I[1] * I[1]", a, b)
y.backward(b)
print(y, a.grad.tolist())
nk.exp(b)
"""


def test_a_third_party_backend_computes_and_differentiates(tmp_path):
    (tmp_path / "list_backend.py").write_text(BACKEND)
    metadata = tmp_path / "list_backend-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: list-backend\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[neureka_py.backends]\nlists = list_backend:backend\n")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", USE], env=environment, capture_output=True, text=True)
    assert run.stdout == "tensor([ 9., 32.], device='lists', requires_grad=True) [27.0, 64.0]\n", run.stderr
    assert "no implementation for lists devices" in run.stderr
