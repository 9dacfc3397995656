"""English and Spanish, from gettext catalogues.

Source text is English. Each domain has one catalogue, `locale/<language>/<domain>.po`, read as it is so that no build
step stands between a translator and the product.
"""

import gettext
import io
from functools import cache
from importlib.resources import files
from typing import Literal

Language = Literal["en", "es"]
LANGUAGES: tuple[Language, ...] = ("en", "es")

_PIECE_LETTERS = {"en": str.maketrans("", ""), "es": str.maketrans("KQRBN", "RDTAC")}


def N_(message: str) -> str:
    """Mark text for the catalogue where it is written, to be translated where it is shown."""
    return message


@cache
def translations(domain: str, language: Language) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile  # slow to import, and English never needs it

    compiled = io.BytesIO()
    with (files(__package__) / "locale" / language / f"{domain}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def local_san(san: str, language: Language) -> str:
    """A move with the language's piece letters: Nf3 is Cf3 in Spanish."""
    return san.translate(_PIECE_LETTERS[language])


def local_seconds(seconds: float, language: Language) -> str:
    """A duration to a tenth of a second, with the language's decimal mark."""
    text = f"{seconds:.1f} s"
    return text.replace(".", ",") if language == "es" else text
