"""Putting a program together from macros and the files in `kernels/`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

MAX_GROUP = 256
ONE_ITEM_GROUPS = "__attribute__((vec_type_hint(float16), reqd_work_group_size(1, 1, 1)))\n"
"""Tells a CPU runtime not to vectorise across work-items, which only makes its build slower."""


@cache
def template(name: str) -> str:
    return files(__package__).joinpath("kernels", f"{name}.cl").read_text()


def defined(macros: Mapping[str, object]) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in macros.items())


def with_extensions(source: str) -> str:
    return f"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n{source}" if "double" in source else source
