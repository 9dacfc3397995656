"""The files with which a hub or a station logs in to the server."""

import re
import ssl
import tomllib
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.text import decode

DEFAULT_PORT = 4222
_NAME = re.compile(r"[a-z][a-z0-9-]{0,23}")
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")  # no folder on Windows may be called so


class Login(msgspec.Struct, frozen=True):
    server: str
    user: str
    password: str
    certificate: str


class StationFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    server: str
    station: str
    password: str
    certificate: str = ""


class HubFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    server: str
    passwords: dict[str, str]
    """By station, the hub's password for that station's account."""
    certificate: str = ""


_File = TypeVar("_File", StationFile, HubFile)


def hub_user(station: str) -> str:
    return f"hub@{station}"


def check_station_name(name: str) -> str:
    if not _NAME.fullmatch(name) or _DEVICE.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a station. Use up to 24 small letters, digits and hyphens, starting with a letter."
        )
    return name


def server_address(url: str) -> tuple[str, int]:
    """From nats://HOST:PORT, HOST:PORT or HOST."""
    try:
        parts = urlsplit(url if "://" in url else f"nats://{url}")
        if parts.scheme in ("nats", "tls") and parts.hostname and not (parts.username or parts.path.strip("/")):
            return parts.hostname, parts.port or DEFAULT_PORT
    except ValueError:
        pass
    raise InputError(f"{url!r} is not a server's address. Write it as HOST:PORT, such as 192.168.1.10:{DEFAULT_PORT}.")


def server_url(address: str) -> str:
    host, port = server_address(address)
    return f"nats://[{host}]:{port}" if ":" in host else f"nats://{host}:{port}"


def trusting(certificate: str) -> ssl.SSLContext:
    """The server must hold this very certificate's key. That names it, so its address is free to change."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.load_verify_locations(cadata=certificate)
    return context


def station_login(path: Path, server: str | None = None) -> Login:
    file = read_file(path, StationFile)
    return Login(server_url(server or file.server), check_station_name(file.station), file.password, file.certificate)


def hub_logins(path: Path, server: str | None = None) -> dict[str, Login]:
    """By station."""
    file = read_file(path, HubFile)
    url = server_url(server or file.server)
    return {
        check_station_name(name): Login(url, hub_user(name), password, file.certificate)
        for name, password in file.passwords.items()
    }


def read_file(path: Path, kind: type[_File]) -> _File:
    try:
        content = tomllib.loads(decode(path.read_bytes()).text)
        if kind is StationFile and "passwords" in content:
            raise ValueError("these are the hub's credentials, and a station needs its own file from stations/")
        if kind is HubFile and "station" in content:
            raise ValueError("these are a station's credentials, and the hub needs hub.toml")
        file = msgspec.convert(content, kind)
        if file.certificate:
            trusting(file.certificate)
    except ssl.SSLError as error:
        raise InputError(f"{path}: the certificate in it is damaged. Copy the file again.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    return file
