"""The route for reports and exports."""

import asyncio
from pathlib import Path

from aiohttp import web

from firmware_bridge.console.downloads import DownloadRequest, fetch
from firmware_bridge.console.replies import ApiError, invalid, query
from firmware_bridge.wording.language import N_

_MOST_WAITING = 8
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


class ExportApi:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._building = asyncio.Semaphore(2)
        self._waiting = 0

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/export", self._export)]

    async def _export(self, request: web.Request) -> web.Response:
        order = query(request, DownloadRequest)
        if order.kind == "results" and not (order.section and order.round):
            raise invalid("`section` and `round` are needed")
        if not order.game and order.kind not in ("round-pgn", "summary", "tuning", "incidents", "results"):
            raise invalid("`game` is needed")
        if self._waiting >= _MOST_WAITING:
            raise ApiError(429, "busy", N_("Several files are being built already. Try again in a moment."))
        self._waiting += 1
        try:
            async with self._building:
                download = await asyncio.to_thread(fetch, self._data, order)
        finally:
            self._waiting -= 1
        manner = "inline" if order.kind in ("report", "summary", "tuning") else "attachment"
        headers = {
            "Content-Type": download.content_type,
            "Content-Disposition": f'{manner}; filename="{download.name}"',
            "Content-Security-Policy": _REPORT_POLICY,
        }
        return web.Response(body=download.content, headers=headers)
