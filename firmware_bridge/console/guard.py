"""What every request passes: Host, Origin, a credential of the right kind, and a rate limit."""

import time
from collections.abc import Collection
from typing import Literal
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from firmware_bridge.console.address import is_loopback
from firmware_bridge.console.credentials import Credential
from firmware_bridge.console.keyring import Keyring
from firmware_bridge.console.replies import ApiError, invalid, language_of, reply
from firmware_bridge.errors import InputError
from firmware_bridge.hall import BacklogError, PendingError
from firmware_bridge.tournament import EventError
from firmware_bridge.wording.language import N_

API = "/api/v1"
CREDENTIAL = web.RequestKey("credential", Credential)
SUBPROTOCOL = "firmware-bridge"
"""A browser cannot set headers on a WebSocket, so it may offer this subprotocol and `bearer.TOKEN` instead."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class RateLimit:
    """A token bucket for each key, in bounded memory."""

    _MOST_KEYS = 4096

    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second, self._burst = per_second, burst
        self._buckets: dict[str, tuple[float, float]] = {}

    def allows(self, key: str) -> bool:
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._per_second)
        self._buckets[key] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > self._MOST_KEYS:
            del self._buckets[next(iter(self._buckets))]
        return left >= 1

    def spend(self, key: str) -> None:
        if not self.allows(key):
            raise ApiError(429, "too-fast", N_("Too many requests. Wait a moment and try again."))


class Guard:
    def __init__(self, keyring: Keyring, names: Collection[str], port: int, tls: bool) -> None:
        self._keyring = keyring
        self._names = {name.lower() for name in names}
        self.cookie = f"firmware_bridge_{port}{'s' if tls else ''}"
        """Cookies ignore ports, yet consoles may share a machine; and HTTP may not replace a cookie of HTTPS."""
        self._pages = RateLimit(per_second=100, burst=1000)
        self._guesses = RateLimit(per_second=2, burst=30)
        self._arbiters = RateLimit(per_second=20, burst=200)
        self._displays = RateLimit(per_second=2, burst=20)

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._check_host(request)
            self._check_origin(request)
            if request.path.startswith("/api/"):
                wanted: Literal["display", "arbiter"] = (
                    "display" if request.path.startswith(f"{API}/display/") else "arbiter"
                )
                request[CREDENTIAL] = await self._admit(request, wanted)
            else:
                self._pages.spend(request.remote or "")
            return await handler(request)
        except ApiError as error:
            problem = error
        except EventError as error:
            refusal = {"error": "invalid", "message": error.text(language_of(request)), "line": error.line}
            return reply(refusal, 400)
        except InputError as error:
            problem = invalid(error)
        except PendingError:
            problem = ApiError(503, "pending", N_("Not recorded yet. It takes effect as soon as it can be."))
        except BacklogError:
            problem = ApiError(
                503, "backlog", N_("Not recorded: too much is waiting for that station. Try again later.")
            )
        except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
            problem = ApiError(error.status, "unknown-route", N_("There is nothing of that kind at this address."))
        return problem.reply(language_of(request))

    def _check_host(self, request: web.Request) -> None:
        """A name that is not ours is how a web page elsewhere would reach us, by pointing its own name here."""
        try:
            host = urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
        except ValueError:
            host = ""
        called = request.transport.get_extra_info("sockname")[0] if request.transport else None
        if host not in self._names and host != called and not is_loopback(host):
            message = N_(
                "The console does not answer to this name. Use the link or the QR code that its computer shows."
            )
            raise ApiError(403, "host", message)

    @staticmethod
    def _check_origin(request: web.Request) -> None:
        origin, host = request.headers.get("Origin"), request.headers.get("Host", "")
        ours = {f"https://{host}", f"{request.scheme}://{host}"}  # a proxy in front may have added TLS
        if origin is not None and origin not in ours:
            raise ApiError(403, "origin", N_("The console answers only its own pages."))

    async def _admit(self, request: web.Request, wanted: Literal["display", "arbiter"]) -> Credential:
        token = self.token(request)
        credential = self._keyring.find(token)
        if credential is None:
            self._guesses.spend(request.remote or "")  # only failures count, so a guesser locks nobody else out
            await self._keyring.refresh()  # `access` may have made it a moment ago
            credential = self._keyring.find(token)
        if credential is None:
            raise ApiError(401, "credential", N_("This device has not joined, or its access has ended."))
        (self._displays if credential.role == "display" else self._arbiters).spend(credential.id)
        if (credential.role == "display") != (wanted == "display"):
            raise ApiError(403, "role", N_("This credential is not for that."))
        return credential

    def token(self, request: web.Request) -> str:
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return bearer.strip()
        for offered in request.headers.get("Sec-WebSocket-Protocol", "").split(","):
            if offered.strip().startswith("bearer."):
                return offered.strip().removeprefix("bearer.")
        return request.cookies.get(self.cookie, "")


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
