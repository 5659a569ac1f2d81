import re
from pathlib import Path

import pytest

import neureka_py as nk
from docs import generate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_code_blocks_run(page, tmp_path, monkeypatch, opencl):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    nk.manual_seed(0)
    with nk.registry.scope():
        for block in BLOCK.findall(page.read_text("utf-8")):
            exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    assert [
        link for link in re.findall(r"\]\((?!http)([^)#]+)", prose) if not (page.parent / link).exists()
    ] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    assert [
        page.name for page in PAGES[1:] if page != index and f"({page.name})" not in index.read_text("utf-8")
    ] == []


def test_the_reference_is_up_to_date():
    assert generate.PAGE.read_text("utf-8") == generate.page(), "run python docs/generate.py"
