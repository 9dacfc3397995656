"""Checkpoints: one Ed25519 signature over a Merkle root of the heads that changed since the checkpoint before."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from firmware_bridge.errors import InputError
from firmware_bridge.journal.entries import encode
from firmware_bridge.journal.folder import KEY_FILE, UNFINISHED, put_in_place


class Statement(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is signed: that entries `first` to `id - 1` were these, at this time."""

    id: int
    first: int
    t_ms: int
    utc_ms: int
    root: bytes
    marks_hash: bytes
    key: bytes

    def message(self) -> bytes:
        return b"firmware-bridge checkpoint 1\n" + encode(msgspec.structs.astuple(self))

    @property
    def head(self) -> str:
        """Short enough to print and type. The hall's own head is under the root, so this pins all that came before."""
        return f"{self.id}-{sha256(self.message()).hexdigest()[:32]}"

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.key)

    def is_signed_by(self, signature: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.key).verify(signature, self.message())
        except (InvalidSignature, ValueError):
            return False
        return True


class Checkpoint(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    statement: Statement
    signature: bytes
    marks: bytes
    """The first bytes of each covered entry's hash. The root shows that something changed; these show what."""


decode_checkpoint = msgspec.json.Decoder(Checkpoint).decode


def fingerprint(public_key: bytes) -> str:
    return grouped(sha256(public_key).hexdigest()[:32])


def grouped(digits: str) -> str:
    return "-".join(digits[first : first + 4] for first in range(0, len(digits), 4))


def load_or_make_key(folder: Path) -> Ed25519PrivateKey:
    path = folder / KEY_FILE
    keep_key(folder, Ed25519PrivateKey.generate())
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{path} is not an Ed25519 key. Put the right file back, or move it away to start a new key.")
    return key


def keep_key(folder: Path, key: Ed25519PrivateKey) -> None:
    """Save the key, unless the folder has one."""
    path = folder / KEY_FILE
    if path.exists():
        return
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    unfinished = path.with_name(path.name + UNFINISHED)
    unfinished.unlink(missing_ok=True)
    with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(pem)
    put_in_place(unfinished, path)


def _leaf(head: bytes) -> bytes:
    return sha256(b"\0" + head).digest()


def _node(one: bytes, other: bytes) -> bytes:
    return sha256(b"\1" + (one + other if one < other else other + one)).digest()


def _level_above(level: list[bytes]) -> list[bytes]:
    return list(map(_node, level[::2], level[1::2])) + level[len(level) & ~1 :]


def merkle_root(heads: Iterable[bytes]) -> bytes:
    level = sorted(map(_leaf, heads))
    while len(level) > 1:
        level = _level_above(level)
    return level[0] if level else b""


def merkle_path(heads: Iterable[bytes], head: bytes) -> list[bytes]:
    """The hashes that lead from one of the heads to the root."""
    level = sorted(map(_leaf, heads))
    place = level.index(_leaf(head))
    path = []
    while len(level) > 1:
        if place ^ 1 < len(level):
            path.append(level[place ^ 1])
        level, place = _level_above(level), place // 2
    return path


def root_from(head: bytes, path: Iterable[bytes]) -> bytes:
    node = _leaf(head)
    for sibling in path:
        node = _node(node, sibling)
    return node
