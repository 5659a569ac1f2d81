"""The built-in operations as functions. The generated stub beside this file has their signatures."""

import neureka_py.operations  # noqa: F401
from neureka_py.core.engine.registration import registry
from neureka_py.interop import numpy_functions

__all__ = sorted(registry.names() - {*numpy_functions.__all__})
globals().update({name: registry[name] for name in __all__})
