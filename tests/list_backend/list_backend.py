"""A whole backend, though a slow one: the device "lists" keeps its tensors in Python lists."""

import math
import operator
from functools import partial
from typing import NamedTuple

import numpy as np

import neureka_py as nk
from neureka_py.backend import Action, Backend, Device, Elementwise, Launcher, Prepared, Reduction


class Array(NamedTuple):
    items: list
    start: int = 0

    def place(self, index, strides):
        return self.start + sum(map(operator.mul, index, strides))

    def at(self, index, strides):
        return self.items[self.place(index, strides)]


class Lists(Device):
    kind = key = name = "lists"

    def allocate(self, spec):
        return Array([0] * spec.size)

    def upload(self, array):
        return Array(array.ravel().tolist())

    def download(self, array, spec):
        items = [array.at(index, spec.strides) for index in np.ndindex(spec.shape)]
        return np.array(items, spec.dtype).reshape(spec.shape)

    def view(self, source, spec, offset):
        return lambda array: Array(array.items, array.start + offset)

    def owner(self, array):
        return id(array.items)

    def compile(self, kernel):
        return Launcher(partial(self._interpret, kernel), source="interpreted")

    def _interpret(self, kernel, *arguments):
        results = [self.allocate(spec) for spec in kernel.results]
        buffers, indices = [*arguments, *results], list(np.ndindex(kernel.shape))
        rows = [tuple(k for axis, k in enumerate(index) if axis not in kernel.reduced) for index in indices]

        def places(access):
            array = buffers[access.buffer]
            return array.items, [array.place(index, access.strides) + access.offset for index in indices]

        values = []  # For each instruction, its value at every index.
        for action, dtype, operands, detail, _ in kernel.instructions:
            inputs = [values[operand] for operand in operands]
            if action is Action.LOAD:
                items, where = places(detail)
                found = [items[place] for place in where]
            elif action in (Action.NUMBER, Action.CONSTANT):
                found = [buffers[detail] if action is Action.NUMBER else detail] * len(indices)
            elif action is Action.REDUCE:
                totals = dict.fromkeys(rows, detail.identity(dtype))
                for row, value in zip(rows, inputs[0], strict=True):
                    totals[row] = detail.form(totals[row], value)
                found = [totals[row] for row in rows]
            else:
                found = inputs[0] if detail is None else map(detail, *inputs)
            values.append([dtype.type(each).item() for each in found])
        for value, access in kernel.stores:
            items, where = places(access)
            for place, each in zip(where, values[value], strict=True):
                items[place] = each
        return results


def matrix_product(call):
    (left, right), shape = (each.spec for each in call.inputs), call.output.shape

    def run(a, b):
        def element(*index):
            *batch, row, column = index
            return math.fsum(
                a.at((*batch, row, k), left.strides) * b.at((*batch, k, column), right.strides)
                for k in range(left.shape[-1])
            )

        return Array([element(*index) for index in np.ndindex(shape)])

    return run


# The primitives that it has. Everything that is made of these, gradients included, comes free.
PRIMITIVES = {
    "cast": Elementwise(None),
    "add": Elementwise(operator.add),
    "subtract": Elementwise(operator.sub),
    "multiply": Elementwise(operator.mul),
    "divide": Elementwise(operator.truediv),
    "negative": Elementwise(operator.neg),
    "square": Elementwise(lambda x: x * x),
    "maximum": Elementwise(max),
    "exp": Elementwise(math.exp),
    "tanh": Elementwise(math.tanh),
    "reduce_sum": Reduction(operator.add, identity=lambda dtype: 0),
    "reduce_max": Reduction(max, identity=lambda dtype: -math.inf),
    "matrix_product": Prepared(matrix_product),
}


class ListBackend(Backend):
    def devices(self):
        return [Lists()]

    def algorithms(self):
        return [
            (name, nk.Algorithm("lists", implementations={"lists": each}))
            for name, each in PRIMITIVES.items()
        ]


backend = ListBackend()
