"""A call that numpy or PyTorch takes has the same meaning here, or raises."""

import re
from pathlib import Path

import familiar_calls
import pytest
from familiar_calls import ARBITRARY_VALUES, LIBRARIES, calls_of, difference, shared_names, spellings_of

DOCS = Path(__file__).parents[2] / "docs"

# Patterns of "spelling on sample" where the other library's result is no guide.
NO_GUIDE = {
    "it overflows a narrow float, where we have the value": r".*\.(exp|expm1|sinh|cosh)\(x?\) on bytes",
    "C leaves the conversion undefined, and we saturate": r"x\.(int|long)\(\) on nans|x\.copy_\(v\) on bytes",
    "the values are equal, in a dtype kept for history": r".*\.(round\(.* on bools|(all|any)\(.* on bytes)",
    "numpy gives a scalar, since it has no view of no axes": r"xp\.flip\(x\) on scalar",
    "the array API standard has this keyword, and gives the values": r"xp\.sort\(x, (0, )?descending=True\) .*",
    "the array API standard leaves open whether it is a view": r"xp\.(real|imag)\(x\) on complex",
    "only in numpy can a tensor be an axis": r".*\.(max|min)\((x, )?zero\) .*",
    "the method is nk.sign, which the table of ambiguous calls has": r"x\.sign_?\(\) on nans",
}


def ambiguous_names():
    """From the manual's table: the library that we follow for each name."""
    page = (DOCS / "from-pytorch.md").read_text("utf-8")
    rows = re.findall(r"^\| (.*?) \| (numpy|PyTorch):", page.split("\n## ")[1], re.MULTILINE)
    return {name: library for calls, library in rows for name in re.findall(r"`(?:x|nk)\.(\w+)\(", calls)}


AMBIGUOUS = ambiguous_names()
REFUSED = familiar_calls.recorded_refusals()


def differences(name, call):
    if re.fullmatch("|".join(NO_GUIDE.values()), f"{call.spelling} on {call.sample}"):
        return {}
    found = {
        library: difference(call.ours, theirs, values=name not in ARBITRARY_VALUES)
        for library, theirs in call.theirs.items()
    }
    return {library: each for library, each in found.items() if each}


def is_listed(name, call, library):
    """Whether the table says that we follow another library in this call."""
    followed = AMBIGUOUS.get(name, library)
    return followed != library and (followed in call.theirs or followed not in LIBRARIES)


@pytest.mark.parametrize("shared", shared_names())
def test_agrees_or_raises_as_recorded(shared):
    assert spellings_of(shared), f"add the forms of {shared} to familiar_calls.FORMS"
    name, faults = shared.split(".")[1], []
    calls = list(calls_of(shared))
    assert calls or "PyTorch" not in LIBRARIES, f"neither library takes a form of {shared}"
    for call in calls:
        where = f"{call.spelling} on the sample '{call.sample}'"
        if call.ours is not None:
            faults += [
                f"{where} differs from {library}: {each}"
                for library, each in differences(name, call).items()
                if not is_listed(name, call, library)
            ]
        elif (call.spelling, call.sample) not in REFUSED:
            faults.append(f"{where} raises, and {familiar_calls.REFUSALS.name} does not list it")
    assert not faults, "\n".join(faults)


@pytest.mark.skipif("PyTorch" not in LIBRARIES, reason="it needs PyTorch")
@pytest.mark.parametrize("name", AMBIGUOUS)
def test_a_listed_name_is_ambiguous(name):
    calls = (call for shared in shared_names() if shared.endswith(f".{name}") for call in calls_of(shared))
    assert any(call.ours and len(call.theirs) == 2 and differences(name, call) for call in calls)


@pytest.mark.parametrize("library", ["numpy", "pytorch"])
def test_the_porting_pages_begin_with_the_ambiguous_calls(library):
    opening = (DOCS / f"from-{library}.md").read_text("utf-8")[:400]
    assert "`x.max(1)`" in opening and "ambiguous calls" in opening.lower()
    assert next(iter(AMBIGUOUS)) == "max"
