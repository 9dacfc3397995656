"""Several machines on one console, over NATS JetStream. See docs/hub.md.

A station's `uplink.Uplink` publishes its journal and obeys orders. `hall.Hub` keeps a replica of each journal, enters
it again in a journal of its own under hub-wide names and times, and is a Hall over that. Only `session`, `uplink` and
`downlink` need nats-py.
"""

from importlib.util import find_spec

from firmware_bridge.errors import InputError


def require_nats() -> None:
    if find_spec("nats") is None:
        raise InputError("A hub and its stations need the nats-py package: in the checkout, pip install '.[hub]'")
