"""Failures that a user can mend."""


class InputError(Exception):
    """Bad input or usage. The message names the file, the line and the cause; commands print it and exit with 2."""
