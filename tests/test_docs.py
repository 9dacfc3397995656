import re
import subprocess
import sys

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


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
