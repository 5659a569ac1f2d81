"""Rules for the source as a whole. import-linter checks the order of the layers."""

import ast
import re
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

ROOT = Path(__file__).parents[1]
SOURCES = {
    ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_text("utf-8")
    )
    for package in [ROOT / "neureka_py", *ROOT.glob("*/neureka_*/")]
    for file in package.rglob("*.py")
    if (package / "__init__.py").exists()
}


def imported_by(tree):
    """With the imports for types and those inside functions."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            named = (f"{node.module}.{each.name}" for each in node.names)
            yield from (each if each in SOURCES else node.module for each in named)


def test_no_cycle_of_files_is_larger_than_twelve():
    imports = [set(imported_by(tree)) for tree in SOURCES.values()]
    _, cycles = connected_components(
        np.array([[x in each for x in SOURCES] for each in imports]), connection="strong"
    )
    largest, size = Counter(cycles).most_common(1)[0]
    assert 1 < size <= 12, [name for name, cycle in zip(SOURCES, cycles, strict=True) if cycle == largest]


def test_no_two_classes_have_one_name():
    classes = [node for tree in SOURCES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    counts = Counter(each.name.lstrip("_") for each in classes)
    assert len(counts) > 100 and [name for name, count in counts.items() if count > 1] == []


def test_questions_about_a_dtype_are_asked_in_one_place():
    asked = re.compile(r"dtype\)?\.kind$|np\.(finfo|issubdtype)$")
    asking = {
        name
        for name, tree in SOURCES.items()
        if any(isinstance(node, ast.Attribute) and asked.search(ast.unparse(node)) for node in ast.walk(tree))
    }
    assert asking == {"neureka_py.base.dtypes"}
