"""Reading and writing notes and annotations in the formats of other tools."""

from chartmark.formats.base import Capabilities, Export, Format, Match
from chartmark.formats.brat_conf import read_annotation_conf, read_schema
from chartmark.formats.destination import check_destination
from chartmark.formats.read_options import ReadOptions
from chartmark.formats.reading import read
from chartmark.formats.registry import FORMATS
from chartmark.formats.source import SourceFile
from chartmark.formats.write_options import TAG_SCHEMES, WriteOptions
from chartmark.formats.writing import write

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
    "check_destination",
    "read",
    "read_annotation_conf",
    "read_schema",
    "write",
]
