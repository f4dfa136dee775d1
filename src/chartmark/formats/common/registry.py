"""The formats by name."""

from typing import Final

from chartmark.formats.common.base import Format
from chartmark.runtime.plugins import Registry

FORMATS: Final[Registry[Format]] = Registry(
    "format",
    {
        "jsonl": "chartmark.formats.jsonl:FORMAT",
        "brat": "chartmark.formats.brat:FORMAT",
        "ddi": "chartmark.formats.ddi:FORMAT",
        "pubtator": "chartmark.formats.pubtator:FORMAT",
        "conll": "chartmark.formats.conll:FORMAT",
        "text": "chartmark.formats.text:FORMAT",
        "csv": "chartmark.formats.delimited:FORMAT",
        "xlsx": "chartmark.formats.workbook:FORMAT",
        "parquet": "chartmark.formats.parquet:FORMAT",
        "bioc": "chartmark.formats.bioc.as_xml:FORMAT",
        "bioc-json": "chartmark.formats.bioc.as_json:FORMAT",
        "xmi": "chartmark.formats.xmi:FORMAT",
        "label-studio": "chartmark.formats.label_studio:FORMAT",
        "prodigy": "chartmark.formats.prodigy:FORMAT",
        "doccano": "chartmark.formats.doccano:FORMAT",
        "medcattrainer": "chartmark.formats.medcattrainer:FORMAT",
        "pairs-tsv": "chartmark.formats.pairs_tsv:FORMAT",
        "tables": "chartmark.formats.tables:FORMAT",
        "omop": "chartmark.formats.omop:FORMAT",
    },
)
