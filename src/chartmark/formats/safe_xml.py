"""XML parsing that never reaches outside the file."""

import re
from typing import TYPE_CHECKING, Final

from chartmark.formats.source import SourceFile

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

ILLEGAL: Final = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""Characters that XML cannot hold, even escaped."""

_ESCAPES: Final = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    # A parser would turn these into spaces inside an attribute.
    | {character: f"&#{ord(character)};" for character in "\t\n\r"}
)


def quoted(value: str) -> str:
    """An attribute value of the same length, with a space for each illegal character."""
    return f'"{ILLEGAL.sub(" ", value).translate(_ESCAPES)}"'


def parse(file: SourceFile) -> "Element":
    """The root element. XML names its own encoding, unless the user named another."""
    from lxml import etree

    data, encoding = file.content(), None
    if file.source.options.encoding != "utf-8":
        data, encoding = file.decode(data).encode(), "utf-8"
    parser = etree.XMLParser(encoding=encoding, resolve_entities=False, no_network=True)
    try:
        # Blank lines before the declaration are common, and strictly an error.
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        # The parser's own message may quote the note.
        if b"<!ENTITY" in data:
            raise _entity_error(file) from None
        if encoding is None and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
            file.decode(data)
        remedy = "Check that it is complete, and that & and < in text are written &amp; and &lt;"
        raise file.error(error.lineno, "This is not well-formed XML", remedy) from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[union-attr]
        raise _entity_error(file)
    return root


def _entity_error(file: SourceFile) -> Exception:
    cause = "This XML declares entities, which can pull in other files or grow without bound"
    return file.error(None, cause, "Remove its <!ENTITY> declarations")
