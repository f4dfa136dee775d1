"""Rows of text from the tables that people save."""

from chartmark.tabular.delimited import read_delimited
from chartmark.tabular.lines import read_lines
from chartmark.tabular.table import Row, Table, plain_name

__all__ = ["Row", "Table", "plain_name", "read_delimited", "read_lines"]
