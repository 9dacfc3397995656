"""From the bytes of a pairing file to a sheet. This has no effects, so a refused file changes nothing.

csv_file, workbook, web_page -> rows of cells -> grid (by columns and titles), or swiss_manager -> Listing
pgn_file, trf_file, vega                                                                        -> Listing
Listing -> players, dates, numbering -> Sheet, with the warnings of checks
"""

from firmware_bridge.tournament.importing.choices import ChoiceNeededError, Choices
from firmware_bridge.tournament.importing.reading import MAX_FILE_BYTES, read_pairings
from firmware_bridge.tournament.importing.worker import read_apart

__all__ = ["MAX_FILE_BYTES", "ChoiceNeededError", "Choices", "read_apart", "read_pairings"]
