"""Nested containers as named tensors and a JSON outline. docs/files.md specifies the outline."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping

import numpy as np

from neureka_py.base.errors import FileFormatError
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import HostArray

VERSION = 1
MAX_DEPTH = 64


def take_apart(contents: object) -> tuple[dict[str, Tensor | HostArray], str]:
    """The tensors, each named after its place, and the outline of everything else."""
    tensors: dict[str, Tensor | HostArray] = {}
    outline = {"version": VERSION, "contents": _outline(contents, (), tensors)}
    return tensors, json.dumps(outline, separators=(",", ":"))


def put_together(tensors: Mapping[str, Tensor], outline: str) -> object:
    with reported_as("its outline is damaged", ValueError, TypeError, KeyError, RecursionError):
        parsed = json.loads(outline)
        if parsed["version"] != VERSION:
            raise FileFormatError(
                f"its outline has version {parsed['version']!r}, "
                f"and this release reads {VERSION}; upgrade neureka-py"
            )
        return _rebuild(parsed["contents"], tensors, 0)


def _outline(value: object, place: tuple[object, ...], tensors: dict[str, Tensor | HostArray]) -> object:
    if len(place) > MAX_DEPTH:
        raise FileFormatError(f"the contents nest more than {MAX_DEPTH} deep, or contain themselves")
    name = ".".join(map(str, place)) or "tensor"
    match value.item() if isinstance(value, np.generic) else value:
        case Tensor() | np.ndarray() as array:
            while name in tensors or name == "__metadata__":
                name += "'"
            tensors[name] = array
            return {"tensor": name}
        case float(number) if not math.isfinite(number):
            return {"float": str(number)}
        case None | bool() | int() | float() | str() as plain:
            return plain
        case list() | tuple() as sequence:
            items = [_outline(item, (*place, position), tensors) for position, item in enumerate(sequence)]
            return {"list" if isinstance(value, list) else "tuple": items}
        case Mapping() as mapping:
            return {
                "dict": [
                    [_outline(part, (*place, pair[0]), tensors) for part in pair] for pair in mapping.items()
                ]
            }
    fix = (
        "save its state_dict()"
        if hasattr(value, "state_dict")
        else "use tensors, numbers, strings, None, dicts, lists and tuples"
    )
    raise FileFormatError(f"cannot save the {type(value).__name__}{f' at {name!r}' if place else ''}; {fix}")


def _rebuild(node: object, tensors: Mapping[str, Tensor], depth: int) -> object:
    if depth > MAX_DEPTH:
        raise FileFormatError(f"its outline nests more than {MAX_DEPTH} deep")
    match node:
        case None | bool() | int() | float() | str():
            return node
        case {"float": str(number)}:
            return float(number)
        case {"tensor": str(name)}:
            if name not in tensors:
                raise FileFormatError(f"its outline names a tensor {name!r} that the file lacks")
            return tensors[name]
        case {"list": list(items)}:
            return [_rebuild(item, tensors, depth + 1) for item in items]
        case {"tuple": list(items)}:
            return tuple(_rebuild(item, tensors, depth + 1) for item in items)
        case {"dict": list(pairs)}:
            return {
                _rebuild(key, tensors, depth + 1): _rebuild(item, tensors, depth + 1) for key, item in pairs
            }
    raise FileFormatError(f"its outline has an entry of no known kind: {node!r:.60}")
