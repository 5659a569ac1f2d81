"""Nested tuples, lists and dicts, taken apart into their leaves and put back together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

from neureka_py.base.errors import ArgumentError

T = TypeVar("T")
# None for a leaf; otherwise the container's type, its keys if it has any, and its items' structures.
Structure: TypeAlias = "tuple[type, tuple[Any, ...], tuple[Structure, ...]] | None"


def flatten(tree: object) -> tuple[list[Any], Structure]:
    leaves: list[object] = []
    return leaves, _take_apart(tree, leaves)


def flatten_like(structure: Structure, tree: Any) -> list[Any]:
    """The parts of `tree` that stand where `structure` has leaves."""
    if structure is None:
        return [tree]
    kind, keys, items = structure
    if not isinstance(tree, dict if keys else tuple | list | dict) or len(tree) != len(items):
        raise ArgumentError(
            f"expected a {kind.__name__} of {len(items)} items, to match the one it goes with"
        )
    parts = [tree[key] for key in keys] if keys else tree
    return [leaf for item, part in zip(items, parts, strict=True) for leaf in flatten_like(item, part)]


def unflatten(structure: Structure, leaves: Iterable[object]) -> Any:
    return _put_together(structure, iter(leaves))


def packer(like: Sequence[T]) -> Callable[[Iterable[Any]], Sequence[T]]:
    """What makes a list, tuple or named tuple of this one's type from items."""
    return getattr(type(like), "_make", type(like))


def _take_apart(tree: object, leaves: list[object]) -> Structure:
    if isinstance(tree, dict):
        return type(tree), tuple(tree), tuple([_take_apart(item, leaves) for item in tree.values()])
    if isinstance(tree, tuple | list):
        return type(tree), (), tuple([_take_apart(item, leaves) for item in tree])
    leaves.append(tree)
    return None


def _put_together(structure: Structure, leaves: Iterator[object]) -> object:
    if structure is None:
        return next(leaves)
    kind, keys, items = structure
    parts = [_put_together(item, leaves) for item in items]
    return kind(zip(keys, parts, strict=True)) if keys else getattr(kind, "_make", kind)(parts)
