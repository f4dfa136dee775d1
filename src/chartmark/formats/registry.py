"""The formats by name."""

from typing import Final

from chartmark.core import Registry
from chartmark.formats.base import Format

FORMATS: Final[Registry[Format]] = Registry(
    "format",
    {
        "jsonl": "chartmark.formats.jsonl:FORMAT",
        "brat": "chartmark.formats.brat:FORMAT",
        "ddi": "chartmark.formats.ddi:FORMAT",
        "pubtator": "chartmark.formats.pubtator:FORMAT",
        "conll": "chartmark.formats.conll:FORMAT",
        "text": "chartmark.formats.text:FORMAT",
    },
)
