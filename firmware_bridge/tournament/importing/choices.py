"""What the arbiter says about a file, where the file does not say it itself."""

import msgspec


class Choices(msgspec.Struct, frozen=True):
    pass
