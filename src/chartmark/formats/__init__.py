"""Reading and writing notes and annotations in the formats of other tools."""

from chartmark.formats.brat.conf import read_annotation_conf, read_schema
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.options import TAG_SCHEMES, ReadOptions, WriteOptions
from chartmark.formats.common.reading import read
from chartmark.formats.common.registry import FORMATS
from chartmark.formats.common.source import SourceFile
from chartmark.formats.common.writing import write

__all__ = [
    "FORMATS",
    "TAG_SCHEMES",
    "Capabilities",
    "Export",
    "Format",
    "Match",
    "ReadOptions",
    "SourceFile",
    "WriteOptions",
    "read",
    "read_annotation_conf",
    "read_schema",
    "write",
]
