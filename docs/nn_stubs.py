"""The stubs of `nn`: its exported names, and the operations that `nn.functional` takes from the registry."""

from stubs import HEAD, PACKAGE, Stub, formatted, imports_in

import neureka_py as nk
from neureka_py.nn import operations


def package_stub():
    """Type checkers treat an imported name as private unless it is imported `as` itself."""
    lines = [HEAD.partition("# mypy")[0], "# ruff: noqa"]
    for each in imports_in("neureka_py.nn"):
        lines.append(f"from {each.module} import {', '.join(f'{x.name} as {x.name}' for x in each.names)}")
    return "\n".join(lines)


def operations_stub():
    stub = Stub()
    body = stub.functions({name: nk.registry[name] for name in operations.__all__})
    return stub.text(f"__all__ = {operations.__all__}\n{body}")


def nn_stubs():
    texts = {"__init__.pyi": package_stub(), "operations.pyi": operations_stub()}
    return {PACKAGE / "nn" / name: formatted(text) for name, text in texts.items()}
