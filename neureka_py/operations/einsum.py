"""Einstein summation, as a series of matrix products."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_float
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.core.registry.promotion import common_dtype
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.creation import iota
from neureka_py.operations.declare import composite
from neureka_py.operations.views import permute_dims

_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")


class _Term(NamedTuple):
    """A tensor with a label on each axis: a letter, or for an axis under "...", its place from the right."""

    tensor: Tensor
    labels: list[str]

    def arranged(self, *groups: Sequence[str]) -> Tensor:
        """The tensor with one axis for each group of labels."""
        axes = [[self.labels.index(label) for label in group] for group in groups]
        lengths = [math.prod(self.tensor.shape[axis] for axis in group) for group in axes]
        return permute_dims(self.tensor, [*itertools.chain(*axes)]).reshape(lengths)


def _parsed(text: str) -> tuple[str, str | None, str]:
    match = _TERM.fullmatch(text)
    if match is None:
        raise ArgumentError(f"{text!r} must consist of letters and at most one '...'")
    return match[1], match[2], match[3]


def _unnamed(count: int) -> list[str]:
    return [f"...[{-place}]" for place in range(count, 0, -1)]


def _labelled(text: str, tensor: Tensor) -> _Term:
    before, dots, after = _parsed(text)
    surplus = tensor.ndim - len(before + after)
    if surplus < 0 or (surplus and not dots):
        raise ShapeError(f"{text!r} does not label the {tensor.ndim} axes of shape {tensor.shape}")
    return _Term(tensor, [*before, *_unnamed(surplus), *after])


def _output_labels(text: str | None, terms: Sequence[_Term]) -> list[str]:
    uses = Counter(label for term in terms for label in term.labels)
    unnamed = _unnamed(sum(len(label) > 1 for label in uses))
    if text is None:
        return [*unnamed, *sorted(label for label in uses if uses[label] == 1 and label not in unnamed)]
    before, dots, after = _parsed(text)
    labels = [*before, *(unnamed if dots else ()), *after]
    if len(set(labels)) < len(labels) or not uses.keys() >= set(labels):
        raise ArgumentError(f"each letter of the result {text!r} must occur there once, and in an operand")
    return labels


def _lengths(terms: Sequence[_Term]) -> dict[str, int]:
    lengths: dict[str, int] = {}
    for tensor, labels in terms:
        for label, length in zip(labels, tensor.shape, strict=True):
            known = lengths.get(label, 1)
            if length != tensor.shape[labels.index(label)] or (known != length and 1 not in (known, length)):
                raise ShapeError(f"axis {label} cannot have both length {known} and length {length}")
            lengths[label] = length if known == 1 else known
    return lengths


def _without_repeats(term: _Term, lengths: dict[str, int]) -> _Term:
    """Each label once, by taking diagonals, and none on an axis that only broadcasts."""
    tensor, labels = term
    for label, uses in Counter(labels).items():
        axes = [axis for axis, each in enumerate(labels) if each == label]
        others = [each for each in labels if each != label]
        if tensor.shape[axes[0]] != lengths[label]:
            tensor, labels = tensor.squeeze(axes), others
        elif uses > 1:
            diagonal = [iota(lengths[label])] * uses
            tensor, labels = tensor.moveaxis(axes, range(uses)).gather_at(diagonal, axis=0), [label, *others]
    return _Term(tensor, labels)


def _summed(term: _Term, kept: Collection[str]) -> _Term:
    tensor, labels = term
    axes = [axis for axis, label in enumerate(labels) if label not in kept]
    return _Term(tensor.sum(axes, dtype=tensor.dtype) if axes else tensor, [k for k in labels if k in kept])


def _contracted(left: _Term, right: _Term, kept: set[str], lengths: dict[str, int]) -> _Term:
    left, right = _summed(left, {*kept, *right.labels}), _summed(right, {*kept, *left.labels})
    shared = [label for label in left.labels if label in right.labels]
    batch, inner = [k for k in shared if k in kept], [k for k in shared if k not in kept]
    rows, columns = ([label for label in term.labels if label not in shared] for term in (left, right))
    first, second = left.arranged(batch, rows, inner), right.arranged(batch, inner, columns)
    if not inner:
        product = first * second
    elif rows or columns:
        product = first @ second
    else:
        product = (
            first.squeeze(-2).vecdot(second.squeeze(-1))
            if is_float(first.dtype)
            else (first * second.mT).sum(-1, dtype=first.dtype)
        )
    labels = [*batch, *rows, *columns]
    return _Term(product.reshape([lengths[label] for label in labels]), labels)


def _order(terms: Sequence[_Term], wanted: list[str], lengths: dict[str, int]) -> Sequence[Sequence[int]]:
    """For each step, the positions of the terms that it multiplies. Their product joins the end of the list."""
    if len(terms) < 3:
        return [range(len(terms))]
    # Imported here, so that importing the package does not load it.
    import opt_einsum  # type: ignore[import-untyped]

    symbols = {label: opt_einsum.get_symbol(k) for k, label in enumerate(lengths)}
    *inputs, output = ("".join(symbols[k] for k in each) for each in (*(x.labels for x in terms), wanted))
    shapes = [term.tensor.shape for term in terms]
    path: Sequence[Sequence[int]] = opt_einsum.contract_path(
        f"{','.join(inputs)}->{output}", *shapes, shapes=True
    )[0]
    return path


@composite("einsum('ij,kj,...kl->...il', a, b, cube), einsum('ii', a[:, :3])")
def einsum(subscripts: str, /, *operands: Tensor) -> Tensor:
    """Sums of products in numpy's notation, such as "bij,bjk->bik". opt_einsum chooses their order."""
    if not isinstance(subscripts, str):
        raise ArgumentError("it takes the subscripts first, as in einsum('ij,jk->ik', a, b)")
    inputs, arrow, output = "".join(subscripts.split()).partition("->")
    texts = inputs.split(",")
    if len(texts) != len(operands):
        raise ArgumentError(f"{subscripts!r} labels {len(texts)} operands, but {len(operands)} are given")
    dtype = common_dtype(*operands)
    wide = dtypes.above_half(dtype)
    terms = [_labelled(text, x.astype(wide, copy=False)) for text, x in zip(texts, operands, strict=True)]
    wanted, lengths = _output_labels(output if arrow else None, terms), _lengths(terms)
    terms = [_without_repeats(term, lengths) for term in terms]
    for step in _order(terms, wanted, lengths):
        product, *factors = (terms[k] for k in sorted(step))
        terms = [term for k, term in enumerate(terms) if k not in step]
        while factors:
            factor = factors.pop()
            kept = set(wanted).union(*(term.labels for term in terms + factors))
            product = _contracted(product, factor, kept, lengths)
        terms.append(product)
    result = _summed(terms[0], wanted).arranged(*([label] for label in wanted))
    return result.astype(dtype, copy=False)
