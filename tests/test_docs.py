import re
import subprocess
import sys
import tomllib

import pytest

import firmware_bridge
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("hardware/**/*.md"))]


def test_the_readme_example_prints_what_the_readme_says():
    code, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", PAGES[0].read_text("utf-8"), re.S).groups()
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == printed


def test_every_public_name_is_in_the_manual():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in firmware_bridge.__all__ if f"`{name}" not in page] == []


def test_the_architecture_lists_the_packages_in_the_order_of_their_layers():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"]
    layers = next(each["layers"] for each in contracts if each["type"] == "layers")
    assert re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.M) == layers


def test_the_contents_lead_to_every_page():
    contents = ROOT / "docs/README.md"
    linked = {(contents.parent / path).resolve() for path in re.findall(r"\]\((.*?)\)", contents.read_text("utf-8"))}
    assert set(PAGES[1:]) - linked == {contents}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
