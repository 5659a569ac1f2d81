"""The Python state that a function can read: its closure, its globals, and the objects that they lead to.

A trace holds only while that state does, so it is listed once, in a form that is quick to read again.
"""

from __future__ import annotations

import random
import sys
import sysconfig
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice, repeat
from operator import is_
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from neureka_py.base.codegen import FunctionWriter
from neureka_py.core.registry.operation import Operation
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.language.function import Function
from neureka_py.runtime.device import Device, HostArray

PLAIN = (type(None), bool, int, float, complex, str, bytes, np.generic, np.dtype, type(...), range, slice)
ABSENT = object()
_OPAQUE = (*PLAIN, Tensor, Function, Operation, Device, BuiltinFunctionType, np.ufunc)
_REFLECTION = frozenset({"getattr", "vars", "__dict__", "globals"})
_INSTALLED = tuple({sysconfig.get_path(each) for each in ("stdlib", "platstdlib", "purelib", "platlib")})
_OURS = __name__.partition(".")[0]


class Slot(NamedTuple):
    """A place that holds a value: a dict's entry, a list's item, an object's slot, or a closure's cell."""

    holder: Any
    key: Any

    def get(self) -> object:
        if isinstance(self.holder, dict):
            return self.holder.get(self.key, ABSENT)
        try:
            return self.holder[self.key] if isinstance(self.holder, list) else getattr(self.holder, self.key)
        except (AttributeError, ValueError, IndexError):
            return ABSENT

    def set(self, value: object) -> None:
        if value is ABSENT:
            del self.holder[self.key]
        elif isinstance(self.holder, dict | list):
            self.holder[self.key] = value
        else:
            setattr(self.holder, self.key, value)


class Guards:
    """Checks on all that `roots` can reach. Of objects from outside this library, only attributes count whose
    names occur in the code.
    """

    def __init__(self, roots: Iterable[object]) -> None:
        self.names: set[str] = set()
        self._whole: list[Any] = []
        self._picked: dict[int, tuple[Any, list[Any]]] = {}
        self._partly: list[object] = []
        self._arrays: list[tuple[HostArray, bytes]] = []
        self._random: list[Any] = [random, np.random]
        self._seen: dict[int, object] = {}
        self.has_iterators = False
        pending = deque(roots)
        while pending:
            while pending:
                pending.extend(self._visit(pending.popleft()))
            pending.extend(value for each in self._partly for value in self._named_attributes(each))
        dicts = [each for each in self._picked.values() if isinstance(each[0], dict)]
        others = [
            Slot(holder, key)
            for holder, keys in self._picked.values()
            if not isinstance(holder, dict)
            for key in keys
        ]
        self._holders = [holder for holder, keys in dicts for _ in keys]
        self._keys, self._others = [key for _, keys in dicts for key in keys], others
        self._views = [
            part
            for each in self._whole
            for part in ((each, each.values()) if isinstance(each, dict) else (each,))
        ]
        self.first_values, self.first_sizes = self.values(), self.sizes()

    def values(self) -> list[object]:
        """What every slot holds now, in the order of `slots`."""
        named = map(dict.get, self._holders, self._keys, repeat(ABSENT))
        return [*chain.from_iterable(self._views), *named, *map(Slot.get, self._others)]

    def conditions(self, writer: FunctionWriter) -> Iterator[str]:
        """Python expressions that all hold while nothing has changed."""
        name = writer.name_of
        for whole, size in zip(self._whole, self.first_sizes, strict=True):
            yield f"len({name(whole)}) == {size}"
        values = iter(self.first_values)
        for view in filter(len, self._views):
            firsts = [*islice(values, len(view))]
            yield f"all(map({name(is_)}, {name(view)}, {name(firsts)}))"
        for holder, key in zip(self._holders, self._keys, strict=True):
            yield f"{name(holder)}.get({name(key)}, {name(ABSENT)}) is {name(next(values))}"
        for slot in self._others:
            yield f"{name(slot)}.get() is {name(next(values))}"
        if self._arrays:
            yield f"not {name(self)}.arrays_changed()"

    def slots(self) -> list[Slot | None]:
        """None stands for what cannot be assigned: a dict's key, or a member of a set or a deque."""
        found: list[Slot | None] = []
        for each in self._whole:
            found += (
                [Slot(each, k) for k in range(len(each))] if isinstance(each, list) else [None] * len(each)
            )
            found += [Slot(each, key) for key in each] if isinstance(each, dict) else []
        return [*found, *map(Slot, self._holders, self._keys), *self._others]

    def sizes(self) -> list[int]:
        return [*map(len, self._whole)]

    def arrays_changed(self) -> bool:
        return bool(self._arrays) and any(array.tobytes() != content for array, content in self._arrays)

    def random_states(self) -> str:
        """The state of Python's and numpy's generators, whose draws a trace would freeze."""
        states = (
            each.bit_generator.state
            if isinstance(each, np.random.Generator)
            else getattr(each, "getstate", None) or each.get_state
            for each in self._random
        )
        with np.printoptions(threshold=sys.maxsize):
            return repr([state() if callable(state) else state for state in states])

    def _visit(self, value: object) -> Iterable[object]:
        if isinstance(value, _OPAQUE) or id(value) in self._seen:
            return ()
        self._seen[id(value)] = value
        if isinstance(value, np.ndarray):
            self._arrays.append((value, value.tobytes()))
            return ()
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            self._random.append(value)
            return ()
        if isinstance(value, tuple | frozenset):
            return value
        if isinstance(value, dict | list | set | deque):
            self._whole.append(value)
            return [*value.values()] if isinstance(value, dict) else [*value]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, MethodType):
            return value.__self__, value.__func__
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        return self._object(value)

    def _function(self, function: FunctionType) -> Iterator[object]:
        if not _is_installed(function.__module__):
            names = set(_names_in(function.__code__))
            self.names |= names
            yield from self._pick(function.__globals__, sorted(names))
            yield from (function.__defaults__, *(function.__kwdefaults__ or {}).values())
        for cell in function.__closure__ or ():
            yield from self._pick(cell, ["cell_contents"])

    def _object(self, value: object) -> Iterable[object]:
        self.has_iterators |= isinstance(value, Iterator)
        if isinstance(value, ModuleType | type):
            if _is_installed(value.__name__ if isinstance(value, ModuleType) else str(value.__module__)):
                return ()
            self._partly.append(value)
            return getattr(value, "__bases__", ())
        if hasattr(type(value), "_traced_state"):
            self._partly.append(value)
        elif any(str(kind.__module__).partition(".")[0] == _OURS for kind in type(value).__mro__):
            return type(value), getattr(value, "__dict__", None)
        else:
            self._partly.append(value)
        return (type(value),)

    def _named_attributes(self, value: Any) -> Iterator[Any]:
        if hasattr(type(value), "_traced_state"):
            for holder, keys in value._traced_state(self.names):
                yield from self._pick(holder, keys)
            return
        own: Mapping[str, object] = getattr(value, "__dict__", {})
        if isinstance(value, type):
            # Methods can be called without being named, as `forward` and `__call__` are.
            yield from (
                each for each in own.values() if isinstance(each, FunctionType) and id(each) not in self._seen
            )
        is_reflective = not isinstance(value, ModuleType | type) and not _REFLECTION.isdisjoint(self.names)
        slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
        names = [name for name in (*own, *slots) if is_reflective or name in self.names]
        # An instance attribute that is set later would hide the class's.
        names += [name for name in self.names if name not in own and _is_plain_class_attribute(value, name)]
        has_own_dict = isinstance(own, dict) and own is getattr(value, "__dict__", None) and not slots
        yield from self._pick(own if has_own_dict else value, names)

    def _pick(self, holder: Any, keys: Iterable[object]) -> list[object]:
        """Guard these keys of `holder`, and return the values of those that are new."""
        known = self._picked.get(id(holder), (holder, []))[1]
        is_globals = isinstance(holder, dict) and "__builtins__" in holder
        new = [
            key for key in dict.fromkeys(keys) if key not in known and not (is_globals and key not in holder)
        ]
        if new:
            self._picked[id(holder)] = (holder, known + new)
        return [Slot(holder, key).get() for key in new]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_plain_class_attribute(value: object, name: str) -> bool:
    return not isinstance(value, type | ModuleType) and isinstance(getattr(type(value), name, ABSENT), PLAIN)


def _is_installed(module_name: str | None) -> bool:
    """Whether a module belongs to Python, this library or another package, whose globals are taken as fixed."""
    package = (module_name or "").partition(".")[0]
    if package == _OURS or package in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package != "__main__" and file.startswith(_INSTALLED)
