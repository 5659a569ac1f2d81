"""Putting a program together from macros and the files in `kernels/`.

Several programs can be merged into one by joining their texts. To allow that, a program writes each kernel's
name as `ENTRY(name)`, declares its other global names with `PRIVATE`, and undefines the macros that specialise it.

`ONE_ITEM_GROUPS` before a kernel tells a CPU runtime not to vectorise across work-items, which would only
slow the build. Where a kernel has a parameter `share`, that is how many tasks each work-item does.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

MAX_GROUP = 256
"""The most work-items in a group. Local arrays are sized for it."""


@cache
def template(name: str) -> str:
    return files(__package__).joinpath("kernels", f"{name}.cl").read_text()


def program(text: str) -> str:
    """`text` as a complete program."""
    return template("prelude") + text


def private(name: str) -> str:
    """The line that keeps a function or type from clashing with its namesakes in a merged program."""
    return f"#define {name} PRIVATE({name})\n"


def with_macros(macros: Mapping[str, object], text: str) -> str:
    """`text`, with macros that are defined for it alone. A key may have parameters, as in "ADD(a, b)"."""
    definitions = "".join(f"#define {head} {value}\n" for head, value in macros.items())
    return definitions + text + "".join(f"#undef {head.partition('(')[0]}\n" for head in macros)


def with_overrides(macros: Mapping[str, object], text: str) -> str:
    """`with_macros` for OpenCL's own names, which a driver may have defined as macros itself."""
    names = [head.partition("(")[0] for head in macros]
    save = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in names)
    return save + with_macros(macros, text) + "".join(f'#pragma pop_macro("{name}")\n' for name in names)
