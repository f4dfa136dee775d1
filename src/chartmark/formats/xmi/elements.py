"""What every annotation in an XMI file has, whichever tool wrote it."""

from typing import TYPE_CHECKING, Final

from chartmark.core import Span, fields
from chartmark.formats.common.offsets import Offsets

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

XMI_ID: Final = "{http://www.omg.org/XMI}id"


def span_of(element: "Element", offsets: Offsets) -> Span:
    edges = {key: element.get(key, "0") for key in ("begin", "end")}
    return offsets.span(fields.whole(edges, "begin"), fields.whole(edges, "end"))
