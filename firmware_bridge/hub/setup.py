"""Writes a server's configuration, its certificate, and credentials for a hub and its stations."""

import datetime
import ipaddress
import json
import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path

import msgspec
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from firmware_bridge.errors import InputError
from firmware_bridge.hub import wire
from firmware_bridge.hub.credentials import (
    DEFAULT_PORT,
    HubFile,
    StationFile,
    check_station_name,
    hub_user,
    read_file,
    server_address,
    server_url,
)

SERVER_FILE = "server.conf"
HUB_FILE = "hub.toml"
STATIONS = "stations"
_TLS_FILE = "server.pem"

_SERVER = """\
# Written by `firmware-bridge hub setup`. It holds passwords. Start it with: nats-server -c {name}
listen: {listen}
max_payload: {max_payload}
ping_interval: "10s"
jetstream {{ store_dir: {store} }}
{tls}
STATION = {{
  publish: {{ allow: {publish} }}
  subscribe: {{ allow: {subscribe} }}
}}

# An account for each station. Nothing crosses between accounts: no subject, stream, reply or message id.
accounts {{
{accounts}}}
"""
_ACCOUNT = """\
  "station-{name}" {{
    jetstream: enabled
    users: [
      {{ user: "{name}", password: {station_password}, permissions: $STATION }}
      {{ user: "{hub_user}", password: {hub_password} }}
    ]
  }}
"""
_PUBLISH = [
    wire.ENTRIES,
    wire.STATUS,
    f"$JS.API.CONSUMER.MSG.NEXT.{wire.ORDERS}.{wire.CONSUMER}",
    f"$JS.ACK.{wire.ORDERS}.{wire.CONSUMER}.>",
    f"$JS.ACK.*.*.{wire.ORDERS}.{wire.CONSUMER}.>",  # from NATS 2.14 a server may put its domain and account first
]
_SUBSCRIBE = [wire.POLL, wire.SHOW, f"{wire.STATION_INBOX}.>"]


def station_file(folder: Path, name: str) -> Path:
    return folder / STATIONS / f"{name}.toml"


def write_setup(
    folder: Path,
    added: Sequence[str],
    server: str | None = None,
    revoked: Sequence[str] = (),
    store: Path | None = None,
) -> list[str]:
    """Make the files, or amend them: stations that stay keep their passwords. Returns all the stations' names."""
    before = read_file(folder / HUB_FILE, HubFile) if (folder / HUB_FILE).exists() else None
    hub_passwords = dict(before.passwords) if before else {}
    for name in revoked:
        if hub_passwords.pop(name, None) is None:
            raise InputError(f"{folder} has no station {name!r}.")
    passwords = {name: _kept_password(folder, name) for name in map(check_station_name, hub_passwords)}
    for name in map(check_station_name, added):
        hub_passwords.setdefault(name, _new_password())
        passwords.setdefault(name, _new_password())
    if not passwords:
        raise InputError("Name at least one station, such as: firmware-bridge hub setup FOLDER north south")
    url = server_url(server or (before.server if before else f"127.0.0.1:{DEFAULT_PORT}"))
    try:
        (folder / STATIONS).mkdir(parents=True, exist_ok=True)
        certificate = _certificate(folder / _TLS_FILE)
        for name in revoked:
            station_file(folder, name).unlink(missing_ok=True)
        for name, password in passwords.items():
            _write_private(station_file(folder, name), _toml(StationFile(url, name, password, certificate)))
        _write_private(folder / HUB_FILE, _toml(HubFile(url, hub_passwords, certificate)))
        _write_private(folder / SERVER_FILE, _configuration(folder.resolve(), url, store, passwords, hub_passwords))
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from error
    return list(passwords)


def _new_password() -> str:
    return secrets.token_hex(20)


def _kept_password(folder: Path, name: str) -> str:
    path = station_file(folder, name)
    if not path.exists():
        raise InputError(f"{path} is missing. Copy it back, or make a new one with: --revoke {name} {name}")
    return read_file(path, StationFile).password


def _kept_store(folder: Path) -> Path:
    path = folder / SERVER_FILE
    found = path.exists() and re.search(r'store_dir: (".*")', path.read_text("utf-8"))
    return Path(json.loads(found[1])) if found else folder / "store"


def _configuration(
    folder: Path, url: str, store: Path | None, passwords: dict[str, str], hub_passwords: dict[str, str]
) -> str:
    host, port = server_address(url)
    listen = url.removeprefix("nats://") if _is_loopback(host) else f"[::]:{port}" if ":" in host else f"0.0.0.0:{port}"
    pem = _quoted(folder / _TLS_FILE)
    accounts = [
        _ACCOUNT.format(
            name=name,
            station_password=_quoted(password),
            hub_user=hub_user(name),
            hub_password=_quoted(hub_passwords[name]),
        )
        for name, password in passwords.items()
    ]
    return _SERVER.format(
        name=SERVER_FILE,
        listen=_quoted(listen),
        max_payload=wire.MAX_MESSAGE_BYTES,
        store=_quoted(store.resolve() if store else _kept_store(folder)),
        tls=f"tls {{ cert_file: {pem}, key_file: {pem}, timeout: 10 }}\n",
        publish=json.dumps(_PUBLISH),
        subscribe=json.dumps(_SUBSCRIBE),
        accounts="".join(accounts),
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _quoted(value: object) -> str:
    """A JSON string is a string in TOML and in the server's configuration too."""
    return json.dumps(str(value), ensure_ascii=False)


def _toml(file: StationFile | HubFile) -> str:
    values = msgspec.structs.asdict(file)
    passwords, certificate = values.pop("passwords", None), values.pop("certificate")
    lines = ["# Firmware Bridge credentials. Keep this file private."]
    lines += [f"{key} = {_quoted(value)}" for key, value in values.items()]
    lines.append(f'certificate = """\n{certificate}"""')
    if passwords:
        lines += ["", "[passwords]", *(f"{name} = {_quoted(password)}" for name, password in passwords.items())]
    return "\n".join(lines) + "\n"


def _write_private(path: Path, text: str) -> None:
    with open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)


def _certificate(path: Path) -> str:
    """The server's certificate, made if there is none. Its dates are wide: offline machines may not know the year."""
    pem = serialization.Encoding.PEM
    if not path.exists():
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name.from_rfc4514_string("CN=Firmware Bridge hub")
        dates = datetime.datetime(1970, 1, 1), datetime.datetime(9999, 12, 31)
        builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *dates)
        secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        _write_private(path, (secret + builder.sign(key, hashes.SHA256()).public_bytes(pem)).decode())
    try:
        return x509.load_pem_x509_certificate(path.read_bytes()).public_bytes(pem).decode()
    except ValueError as error:
        raise InputError(f"{path} holds no certificate. Remove it to have a new one made.") from error
