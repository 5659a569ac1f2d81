"""The built-in operations. Each module here registers those that it declares."""

import importlib
import pkgutil

import neureka_py.core.methods  # noqa: F401  Definitions are written with them.

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
