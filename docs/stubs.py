"""The stubs that show editors and type checkers what the registry adds at run time."""

import ast
import inspect
import re
import subprocess
import sys
import textwrap
from inspect import Parameter
from pathlib import Path

import neureka_py as nk
from neureka_py import functions
from neureka_py.core.registry.parameter_kinds import Kind
from neureka_py.core.tensors.tensor import EXTENSIONS
from neureka_py.interop import in_place

PACKAGE = Path(nk.__file__).parent
HEAD = """# Generated from the registry by docs/generate.py.
# mypy: disable-error-code="overload-overlap, overload-cannot-match, misc"
# pyright: reportOverlappingOverload=false, reportIncompatibleMethodOverride=false
# ruff: noqa
import builtins
from collections.abc import Sequence
from typing import Literal, Self, overload
from neureka_py.core.tensors.tensor import Tensor, TensorLike
"""
# A setting that decides how many results there are, with the value that makes them several.
SWITCHES = {"return_indices": True, "as_tuple": True}


class Stub:
    def __init__(self):
        self.imports = set()

    def text(self, body):
        return HEAD + "".join(sorted(self.imports)) + body

    def type_of(self, annotation, operation):
        """An annotation from the operation's source, with the names in it imported or made explicit."""
        module = (operation.definition or operation.rule).__module__

        def resolved(match):
            name = match[0]
            if name in ("bool", "int", "float", "complex", "slice"):  # Tensor has methods of these names.
                return f"builtins.{name}"
            if name not in ("Tensor", "Sequence") and name in vars(sys.modules[module]):
                self.imports.add(f"from {home_of(name, module)} import {name}\n")
            return name

        return re.sub(r"(?<![\w.\"'])[A-Za-z]\w*", resolved, annotation)

    def parameters(self, operation, names):
        """The operation's parameters as callers see them, under other names where `names` has them."""
        for each in operation.parameters.signature.parameters.values():
            kind = operation.parameters.kinds[each.name]
            if kind is Kind.OPERANDS and each.kind != each.VAR_POSITIONAL:
                annotation = "Sequence[TensorLike]"
            elif each.name in operation.parameters.operands:
                annotation = "TensorLike" + " | None" * (each.default is None)
            else:
                annotation = self.type_of(each.annotation, operation)
            default = (
                operation.parameters.pytorch_defaults.get(each.name, each.default) if names else each.default
            )
            is_literal = default is each.empty or isinstance(default, int | float | str | None)
            yield each.replace(
                name=names.get(each.name, each.name),
                annotation=Code(annotation),
                default=default if is_literal else Code("..."),
            )

    def forms(self, operation):
        """Each way to call it, as parameters and the type of the result."""
        returned = operation.parameters.signature.return_annotation if operation.definition else "Tensor"
        results = self.type_of(returned if isinstance(returned, str) else "Tensor", operation).split(" | ")
        synonyms = operation.parameters.synonyms
        pytorchs = {ours: theirs for theirs, ours in synonyms.items() if theirs != "ddof"}
        for names in [{}, pytorchs] if pytorchs else [{}]:
            parameters = list(self.parameters(operation, names))
            if names and "correction" in names:
                parameters.append(keyword("correction", "builtins.float", Code("...")))
            if not names and "ddof" in synonyms:
                parameters.append(keyword("ddof", "builtins.float", Code("...")))
            switch = next((each for each in parameters if each.name in SWITCHES), None)
            if len(results) == 1:
                yield parameters, results[0]
                continue
            several = next(each for each in results if each != "Tensor")
            for value in (switch.default, not switch.default):
                literal = switch.replace(annotation=Code(f"Literal[{value}]"))
                if value != switch.default:
                    literal = literal.replace(kind=switch.KEYWORD_ONLY, default=switch.empty)
                fixed = [literal if each is switch else each for each in parameters]
                yield fixed, several if value == SWITCHES[switch.name] else "Tensor"
            yield parameters, " | ".join(results)

    def function(self, name, operation, role="function"):
        """Its definitions as a "function", a "method", an "in place" method or a chain's "step"."""
        definitions = {}
        for parameters, result in self.forms(operation):
            if role in ("function", "method") and result == "Tensor":
                parameters = [*parameters, keyword("out", "Tensor | None", None)]
                parameters.append(keyword("requires_grad", "builtins.bool", False))
            if role != "function":
                rest = parameters if parameters[0].kind == Parameter.VAR_POSITIONAL else parameters[1:]
                if role == "step" and operation.parameters.positional[:1] == tuple(
                    operation.parameters.sequences
                ):
                    rest = [Parameter("others", Parameter.VAR_POSITIONAL, annotation=Code("TensorLike"))]
                    rest += [each.replace(kind=each.KEYWORD_ONLY) for each in parameters[1:]]
                parameters = [Parameter("self", Parameter.POSITIONAL_ONLY), *rest]
            result = "Self" if role in ("in place", "step") else result
            definitions[f"def {name}{inspect.Signature(parameters)} -> {result}:"] = None
        doc = inspect.cleandoc(operation.__doc__) + "\n\nThe result is written into this tensor." * (
            role == "in place"
        )
        body = textwrap.indent(f'"""{doc}"""', "    ")
        return "".join(f"{'@overload' * (len(definitions) > 1)}\n{each}\n{body}\n" for each in definitions)

    def functions(self, operations, role="function"):
        """Definitions by name. A further name of one operation is an assignment."""
        first, lines = {}, []
        for name, operation in sorted(
            operations.items(), key=lambda item: (item[1].name not in item[0], item[0])
        ):
            other = first.setdefault(operation, name)
            lines.append(self.function(name, operation, role) if other == name else f"{name} = {other}\n")
        return textwrap.indent("".join(lines), "" if role == "function" else "    ")


class Code(str):
    __repr__ = str.__str__


def keyword(name, annotation, default):
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=Code(annotation), default=default)


def imports_in(module):
    source = inspect.getsource(sys.modules[module])
    return [node for node in ast.parse(source).body if isinstance(node, ast.ImportFrom)]


def home_of(name, module):
    return next((each.module for each in imports_in(module) if name in [x.name for x in each.names]), module)


def taking_a_tensor(role):
    """The operations whose first argument a tensor can be, by each of their names."""

    def takes(parameters):
        first = next(iter(parameters.kinds))
        is_sequence = first in parameters.sequences and first != parameters.variadic
        return first in parameters.operands and (role == "step" or not is_sequence)

    return {name: nk.registry[name] for name in nk.registry.names() if takes(nk.registry[name].parameters)}


def functions_stub():
    stub = Stub()
    body = stub.functions({name: nk.registry[name] for name in functions.__all__})
    return stub.text(f"__all__ = {functions.__all__}\n{body}")


def methods_stub():
    stub, by_hand = Stub(), vars(nk.Tensor)
    stub.imports |= {f"from {each.__module__} import {each.__name__}\n" for each in EXTENSIONS}
    methods = {name: each for name, each in taking_a_tensor("method").items() if name not in by_hand}
    writing = {name: nk.registry[each] for name, each in in_place.names().items() if name not in by_hand}
    bases = ", ".join(sorted(each.__name__ for each in EXTENSIONS))
    body = stub.functions(methods, "method") + stub.functions(writing, "in place")
    return stub.text(f"class Methods({bases}):\n{body}")


def steps_stub():
    stub = Stub()
    steps = {name: each for name, each in taking_a_tensor("step").items() if name not in vars(nk.Chain)}
    return stub.text(f"class Steps:\n{stub.functions(steps, 'step')}")


def package_stub():
    """What the package imports, marked as exported, and without the `__getattr__` that would admit any name."""
    lines = [HEAD.partition("# mypy")[0], "# ruff: noqa", "from neureka_py import nn as nn, optim as optim"]
    for each in imports_in("neureka_py"):
        if each.module.startswith("neureka_py"):
            names = ["*" if x.name == "*" else f"{x.name} as {x.name}" for x in each.names]
            lines.append(f"from {each.module} import {', '.join(names)}")
    return "\n".join([*lines, "__version__: str"])


def formatted(text):
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", PACKAGE / "stub.pyi"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def stubs():
    texts = {
        "__init__.pyi": package_stub(),
        "functions.pyi": functions_stub(),
        "core/tensors/methods.pyi": methods_stub(),
        "fluent/steps.pyi": steps_stub(),
    }
    return {PACKAGE / name: formatted(text) for name, text in texts.items()}
