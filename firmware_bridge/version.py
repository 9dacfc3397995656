"""The release, as recorded in journals and printed on reports."""

__version__ = "0.1.0"
