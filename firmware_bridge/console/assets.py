"""The pages, scripts, styles and catalogues. They hold no data, so they alone need no credential."""

import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import PurePath

import chess.svg
import msgspec
from aiohttp import web

from firmware_bridge.wording.language import LANGUAGES, Language, catalogue

_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".json": "application/json",
}
_PAGES = {"console.html": "/", "display.html": "/display"}
_CREDIT = "Chess pieces by Colin M.L. Burnett, under the GPL, as python-chess ships them"
_UNNAMED = '<g id="unnamed"><circle cx="22.5" cy="22.5" r="12" fill="#8a949c" stroke="#000" stroke-width="1.5"/></g>'
"""A piece on a board that senses only whether a square is occupied."""


@dataclass(frozen=True)
class Asset:
    content: bytes
    content_type: str

    async def serve(self, request: web.Request) -> web.Response:
        etag = f'"{hashlib.blake2s(self.content, digest_size=8).hexdigest()}"'
        headers = {"ETag": etag, "Cache-Control": "no-cache"}
        if request.headers.get("If-None-Match") == etag:
            return web.Response(status=304, headers=headers)
        return web.Response(body=self.content, content_type=self.content_type, charset="utf-8", headers=headers)


def load_assets() -> dict[str, Asset]:
    """Every asset by its path. They are read once, so that serving them never touches the disk."""
    assets = {f"/locale/{each}.json": Asset(_catalogue(each), _TYPES[".json"]) for each in LANGUAGES}
    for file in (files(__package__) / "static").iterdir():
        content_type = _TYPES.get(PurePath(file.name).suffix)
        if file.name in _PAGES:
            page = file.read_text("utf-8").replace("<!-- pieces -->", _sprite())
            assets[_PAGES[file.name]] = Asset(page.encode(), _TYPES[".html"])
        elif content_type is not None:
            assets[f"/static/{file.name}"] = Asset(file.read_bytes(), content_type)
    return assets


def _sprite() -> str:
    """The twelve pieces, with ids such as `white-king`. Our policy forbids `style`, so it becomes attributes."""

    def attributes(style: re.Match[str]) -> str:
        declarations = (each.partition(":") for each in style[1].split(";") if each.strip())
        return " ".join(f'{name.strip()}="{value.strip()}"' for name, _, value in declarations)

    pieces = re.sub(r'style="([^"]*)"', attributes, "".join(chess.svg.PIECES.values()))
    return f'<svg class="sprite" aria-hidden="true"><desc>{_CREDIT}</desc><defs>{pieces}{_UNNAMED}</defs></svg>'


def _catalogue(language: Language) -> bytes:
    if language == "en":
        return b"{}"
    return msgspec.json.encode(
        {each.id: each.string for each in catalogue("console", language) if each.id and each.string}
    )
