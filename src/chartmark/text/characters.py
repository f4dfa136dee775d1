"""The kind and the folded form of each character, one for one, so that no offset moves."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

SPACE, NEWLINE, LOWER, UPPER, DIGIT, MARK, IDEOGRAPH, SYMBOL = range(1, 9)

# Scripts written without spaces: Thai and Lao, Myanmar, Khmer, kana, Han.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
_ALIKE = dict(zip("‐‑‒–—−’‘`´“”ıς", "------''''\"\"iσ", strict=True))

# Filled as characters are met: describing all of Unicode would add a second to start-up.
_KINDS = np.zeros(0x110000, np.uint8)
_FOLDS = np.zeros(0x110000, np.uint32)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in "\n\r\f\v\x85\u2028\u2029":
        return NEWLINE
    if character.isspace() or character in "\u200b\ufeff" or category == "Cc":
        return SPACE
    if category[0] == "M" or category == "Cf":
        return MARK
    if category[0] == "L":
        if any(low <= ord(character) <= high for low, high in _UNSPACED):
            return IDEOGRAPH
        return UPPER if category in ("Lu", "Lt") else LOWER
    return DIGIT if category == "Nd" else SYMBOL


def _fold(character: str) -> int:
    """The character without case or accent; 0 for one that folding removes."""
    if "\u0300" <= character <= "\u036f" or unicodedata.category(character) == "Cf":
        return 0
    parts = unicodedata.normalize("NFKD", character.lower())
    base = parts[0] if all("\u0300" <= c <= "\u036f" for c in parts[1:]) else character.lower()[0]
    return ord(_ALIKE.get(character) or _ALIKE.get(base, base))


def describe(text: str) -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """The kind and the folded code point of every character of the text."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KINDS.take(codes)
    if not kinds.all():
        for code in np.unique(codes[kinds == 0]).tolist():
            _FOLDS[code] = _fold(chr(code))
            _KINDS[code] = _kind(chr(code))
        kinds = _KINDS.take(codes)
    return kinds, _FOLDS.take(codes)
