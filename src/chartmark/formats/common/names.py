"""Ids and labels respelled for file systems and formats that cannot take them as they are."""

import hashlib
import re
import unicodedata
from typing import Final

from chartmark.runtime.seen_keys import SeenKeys

_LONGEST: Final = 150
"""Bytes in a file's stem; file systems allow 255 for the whole name."""
_UNSAFE: Final = re.compile(
    r'[<>:"/\\|?*]|^[. ]|^~\$|[. ]$|^(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?:\.|$)',
    re.IGNORECASE,
)
_SPACE: Final = re.compile(r"[\s\x00-\x1f]")


def unspaced(name: str) -> str:
    return _SPACE.sub("_", name) or "_"


def printable(name: str) -> str:
    """A name that keeps its inner spaces, but holds no tab, line break or control character."""
    return name if name and name.isprintable() and name == name.strip() else unspaced(name)


def safe_name(id_: str, taken: SeenKeys) -> str:
    """The id itself if it is a safe file name everywhere, or else a respelling. Never repeats."""
    name, attempt = id_, 0
    if not id_.isprintable() or _UNSAFE.search(id_) or len(id_.encode()) > _LONGEST:
        name = _respelled(id_, attempt)
    # Windows and macOS treat names that differ in letter case or accent encoding as one.
    while taken.add(unicodedata.normalize("NFKD", name.upper().casefold())) is not None:
        attempt += 1
        name = _respelled(id_, attempt)
    return name


def _respelled(id_: str, attempt: int) -> str:
    digest = hashlib.sha256(f"{attempt} {id_}".encode()).hexdigest()
    return f"{re.sub(r'[^A-Za-z0-9-]+', '_', id_)[:60]}_{digest[:8]}"
