"""A user's names and categories, as text that can be shown."""

import re
import unicodedata

FONT_SIZE = 13
LONGEST_LABEL = 36

# What XML cannot hold or has no glyph, and for the eye also what turns round the text after it.
CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
_UNSHOWABLE = re.compile(rf"{CONTROL}|[\u202a-\u202e\u2066-\u2069]")


def legible(value: object) -> str:
    r"""The text of a value, with each control character spelled out.

    >>> print(legible("bell\a"))
    bell\x07
    """
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def label(value: object) -> str:
    """One short line. A long name loses its middle, since like names differ at either end.

    >>> label("concentration of dissolved oxygen\\nat the inlet")
    'concentration of d…ygen at the inlet'
    """
    text, half = " ".join(legible(value).split()), LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def text_width(text: str) -> float:
    """Enough pixels for a line in a broad sans-serif font. The reader's font is not known."""
    return FONT_SIZE * sum(map(_ems, text))


def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if character in "mwMW@%…<>=+#&~" or unicodedata.east_asian_width(character) in "WF":
        return 1
    if character in "fijlrtIJ .,:;'!|()[]/\\-":
        return 0.36
    return 0.72 if character.isupper() or not character.isascii() else 0.62
