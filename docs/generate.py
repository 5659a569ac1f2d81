"""Write operations.md and the stubs from the registry."""

import inspect
from pathlib import Path

import neureka_py as nk

PAGE = Path(__file__).with_name("operations.md")
HEAD = """# Operations

Each is a function of `nk`, a method of a tensor, and a name in [expressions](expressions.md).
`convolve`, `dot`, `equal`, `flip`, `identity`, `imag`, `inverse`, `max`, `min`, `real`, `sort`, `split`, `unique` and
`where` have [numpy's](from-numpy.md#in-python-and-in-expressions) or [PyTorch's](from-pytorch.md) form in Python.
`docs/generate.py` writes this page from the registry.

| Operation | Also | Meaning |
|---|---|---|
"""


def page():
    rows = []
    for operation in nk.registry:
        others = ", ".join(f"`{name}`" for name in operation.spellings[1:])
        meaning = " ".join(inspect.cleandoc(operation.__doc__).split())
        cells = (f"`{operation.name}{operation.parameters}`", others, meaning)
        rows.append(f"| {' | '.join(cell.replace('|', '&#124;') for cell in cells)} |\n")
    return HEAD + "".join(rows)


if __name__ == "__main__":
    from nn_stubs import nn_stubs
    from stubs import stubs

    for path, text in {PAGE: page(), **stubs(), **nn_stubs()}.items():
        path.write_text(text, encoding="utf-8")
