"""A pickle names the modules of what it holds. These are the names in pickles of version 0.1.0."""

import sys
from types import ModuleType

from neureka_py.core.methods.values import rebuild_tensor

sys.modules["neureka_py.tensors"] = ModuleType("neureka_py.tensors")
sys.modules["neureka_py.tensors.tensor"] = _module = ModuleType("neureka_py.tensors.tensor")
vars(_module).update(_rebuild=rebuild_tensor)
