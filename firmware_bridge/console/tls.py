"""TLS with the organiser's own certificate, or with one that we make and keep in the data folder."""

import datetime
import ipaddress
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from firmware_bridge.console.credentials import private_folder
from firmware_bridge.errors import InputError

_VALID = datetime.timedelta(days=397)  # the longest that every browser accepts
_RENEW_BEFORE = datetime.timedelta(days=30)


@dataclass(frozen=True)
class Tls:
    context: ssl.SSLContext
    fingerprint: str
    """SHA-256, as browsers show it."""
    names: list[str]
    """The host names and addresses that the certificate is for."""


def load(certificate: Path, key: Path | None = None) -> Tls:
    """From PEM files. With no `key`, the certificate's file holds it."""

    def refuse_password() -> str:
        raise InputError(f"{key or certificate}: the key has a passphrase, which a service cannot type; remove it")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        leaf = x509.load_pem_x509_certificates(certificate.read_bytes())[0]
    except (OSError, ValueError) as error:
        raise InputError(f"{certificate}: {getattr(error, 'strerror', 'this is no PEM certificate')}") from error
    try:
        context.load_cert_chain(certificate, key, refuse_password)
    except OSError as error:
        cause = f"no private key for {certificate} is in it" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"{key or certificate}: {cause}") from error
    return Tls(context, leaf.fingerprint(hashes.SHA256()).hex(":").upper(), _names(leaf))


def self_signed(data: Path, hosts: Sequence[str]) -> Tls:
    """Our own certificate. It is kept while it fits the first host, since each phone must be told to trust it."""
    try:
        path = private_folder(data) / "tls.pem"
        if not _fits(path, hosts[0]):
            path.touch(mode=0o600)
            path.write_bytes(_make(hosts))
    except OSError as error:
        raise InputError(f"{data}: the console's certificate cannot be saved: {error.strerror}") from error
    return load(path)


def _fits(path: Path, host: str) -> bool:
    try:
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    now = datetime.datetime.now(datetime.UTC)
    return host in _names(certificate) and now + _RENEW_BEFORE < certificate.not_valid_after_utc


def _names(certificate: x509.Certificate) -> list[str]:
    try:
        listed = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        return []
    return [str(each.value).lower() for each in listed if isinstance(each, x509.DNSName | x509.IPAddress)]


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())


def _make(hosts: Sequence[str]) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Firmware Bridge console")])
    start = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=1)  # phones' clocks drift offline
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), start, start + _VALID)
        .add_extension(x509.SubjectAlternativeName(map(_general_name, dict.fromkeys(hosts))), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
