"""Where the console listens, by which names it may be called, and how to tell a phone."""

import errno
import io
import ipaddress
import os
import re
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from firmware_bridge.errors import InputError

DEFAULT_PORT = 8743
_HOST_PORT = re.compile(r"(?:\[(?P<ipv6>[0-9a-fA-F:.]+)\]|(?P<host>[A-Za-z0-9._-]+)):(?P<port>[0-9]{1,5})")
_VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "tun", "utun")


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        found = _HOST_PORT.fullmatch(text.strip())
        if found is None or int(found["port"]) > 65535:
            raise InputError(f"--console {text!r}: give HOST:PORT, such as 0.0.0.0:{DEFAULT_PORT} for a hall, or off")
        return cls((found["ipv6"] or found["host"]).lower(), int(found["port"]))

    def url(self, tls: bool) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if tls else 'http'}://{host}:{self.port}"


def listen(address: Address | None, default_host: str = "127.0.0.1") -> socket.socket:
    """A listening socket. With no address it is at the default port, or a free one if that is taken."""
    wanted = address or Address(default_host, DEFAULT_PORT)
    family = socket.AF_INET6 if ":" in wanted.host else socket.AF_INET
    try:
        return socket.create_server((wanted.host, wanted.port), family=family)
    except (OSError, TypeError) as error:  # TypeError is how the socket module refuses a malformed name
        number = getattr(error, "errno", None) or 0
        if address is None and number == errno.EADDRINUSE:
            return listen(Address(wanted.host, 0))
        cause = os.strerror(number) if number > 0 else "no such host name"
        raise InputError(f"the console cannot listen on {wanted.host}:{wanted.port}: {cause}") from error


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_loopback_url(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


def reachable_hosts(bound: str) -> list[str]:
    """The addresses at which others reach a socket bound to this one, the likeliest first."""
    if not ipaddress.ip_address(bound).is_unspecified:
        return [bound]
    import psutil

    family, loopback = (socket.AF_INET6, "::1") if ":" in bound else (socket.AF_INET, "127.0.0.1")
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.startswith(_VIRTUAL_INTERFACES), ipaddress.ip_address(each.address).is_link_local, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == family and "%" not in each.address and not is_loopback(each.address)
    ]
    return [host for *_, host in sorted(found)] or [loopback]


def own_names() -> list[str]:
    name = socket.gethostname().lower()
    return ["localhost", name, f"{name.partition('.')[0]}.local"]


def join_link(url: str, token: str) -> str:
    """The token is a fragment, which browsers send to nobody and so reaches no log."""
    return f"{url}/#join={token}"


def display_link(url: str, token: str) -> str:
    return f"{url}/display#join={token}"


def qr_text(link: str) -> str:
    """A QR code in block characters, for a terminal with a dark background. Phones read the inverse too."""
    import segno

    drawn = io.StringIO()
    segno.make_qr(link, error="l").terminal(drawn, border=2, compact=True)
    return drawn.getvalue().rstrip("\n")


def qr_image(link: str) -> str:
    """A QR code as a `data:` URL."""
    import segno

    return str(segno.make_qr(link, error="m").svg_data_uri(scale=6, light="#fff"))
