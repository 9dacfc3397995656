"""Checks a Spanish catalogue against the source that uses it."""

import re
from pathlib import Path

from babel.messages.extract import extract_from_file

from firmware_bridge.wording import language
from tests.support import ROOT

METHODS = {".py": "python", ".html": "jinja2.ext:babel_extract", ".js": "javascript"}
PLACEHOLDER = re.compile(r"\{\w*\}|%\(\w+\)[sd]")


def messages(*sources):
    """Every message in the files and folders, which are absolute or relative to the project's root."""
    for source in map(ROOT.joinpath, map(Path, sources)):
        assert source.exists(), source
        for path in [source] if source.is_file() else sorted(source.rglob("*")):
            if path.suffix in METHODS:
                for _, message, _, _ in extract_from_file(METHODS[path.suffix], path, options={"silent": "false"}):
                    yield message if isinstance(message, str) else message[0]


def missing(domain, *sources):
    """Messages that have no translation, or one with other placeholders."""
    catalogue = language.catalogue(domain, "es")
    used = sorted(set(messages(*sources)))
    assert used, "no message was found in the source"

    def translated(message):
        entry = catalogue.get(message)
        text = entry and (entry.string if isinstance(entry.string, str) else entry.string[0])
        return text and not entry.fuzzy and set(PLACEHOLDER.findall(text)) == set(PLACEHOLDER.findall(message))

    return [message for message in used if not translated(message)]
