import re
from collections import Counter

from tests.support import ROOT


def test_no_class_name_is_used_twice():
    sources = (path.read_text("utf-8") for path in ROOT.glob("firmware_bridge/**/*.py"))
    names = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.M))
    assert "Referee" in names
    assert [name for name, count in names.items() if count > 1] == []
