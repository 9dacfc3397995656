"""English and Spanish, from gettext catalogues.

Source text is English. Each domain has its catalogue in `locale/<language>/`, read as it is so that no build
step stands between a translator and the product.
"""

import gettext
import io
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from babel.messages import Catalog

Language = Literal["en", "es"]
LANGUAGES: tuple[Language, ...] = ("en", "es")

_PIECE_LETTERS = {"en": str.maketrans("", ""), "es": str.maketrans("KQRBN", "RDTAC")}


def N_(message: str) -> str:
    """Mark text for the catalogue where it is written, to be translated where it is shown."""
    return message


def catalogue(domain: str, language: Language) -> "Catalog":
    """A domain's messages, from `<domain>.po` and every `<domain>-<topic>.po`."""
    from babel.messages import Catalog, pofile  # slow to import, and English never needs it

    merged = Catalog(language, fuzzy=False)
    for file in sorted((files(__package__) / "locale" / language).iterdir(), key=lambda each: each.name):
        if file.name.removesuffix(".po").partition("-")[0] == domain:
            with file.open("rb") as source:
                for message in pofile.read_po(source):
                    if message.id:
                        merged[message.id] = message
    return merged


@cache
def translations(domain: str, language: Language) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile

    compiled = io.BytesIO()
    mofile.write_mo(compiled, catalogue(domain, language))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def local_san(san: str, language: Language) -> str:
    """A move with the language's piece letters: Nf3 is Cf3 in Spanish."""
    return san.translate(_PIECE_LETTERS[language])


def local_seconds(seconds: float, language: Language) -> str:
    """A duration to a tenth of a second, with the language's decimal mark."""
    text = f"{seconds:.1f} s"
    return text.replace(".", ",") if language == "es" else text
