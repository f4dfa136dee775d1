"""XML parsing that never reaches outside the file."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final, cast

from chartmark.core import LossReport
from chartmark.formats.common.source import SourceFile

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

ILLEGAL: Final = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""Characters that XML cannot hold, even escaped."""

_CHUNK: Final = 1 << 16
_MALFORMED: Final = "This is not well-formed XML"
_REMEDY: Final = "Check that it is complete, and that & and < in text are written &amp; and &lt;"
_ESCAPES: Final = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    # A parser would turn these into spaces inside an attribute.
    | {character: f"&#{ord(character)};" for character in "\t\n\r"}
)


def escaped(value: str) -> str:
    """Text that reads back at the same length, with a space for each illegal character."""
    return ILLEGAL.sub(" ", value).translate(_ESCAPES)


def quoted(value: str) -> str:
    return f'"{escaped(value)}"'


def count_illegal(text: str, loss: LossReport) -> None:
    loss.add("character that XML cannot hold written as a space", len(ILLEGAL.findall(text)))


def opening(file: SourceFile) -> str:
    """The start of the file if it is XML, which may be UTF-16 without the user saying so."""
    head = file.head.replace("\0", "").lstrip("\ufffd \t\r\n")
    return head if head.startswith("<") else ""


def line_of(element: "Element") -> int:
    return cast(int, element.sourceline)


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
        raise file.error(error.lineno, _MALFORMED, _REMEDY) from None
    _refuse_entities(root, file)
    return root


def stream(file: SourceFile, tag: str) -> Iterator["Element"]:
    """Each element of this name, which is forgotten when the next is asked for."""
    from lxml import etree

    own = file.source.options.encoding == "utf-8"
    parser: Any = etree.XMLPullParser(
        tag=tag, encoding=None if own else "utf-8", resolve_entities=False, no_network=True
    )
    if "<!ENTITY" in opening(file):
        raise _entity_error(file)
    try:
        for chunk in _chunks(file, own):
            parser.feed(chunk)
            for _, element in parser.read_events():
                _refuse_entities(element, file)
                yield element
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
        _refuse_entities(parser.close(), file)
    except etree.XMLSyntaxError as error:
        remedy = f"{_REMEDY}. If it is not in the encoding that it declares, give --encoding"
        raise file.error(error.lineno or None, _MALFORMED, remedy) from None


def _chunks(file: SourceFile, own_encoding: bool) -> Iterator[bytes]:
    with file.open() if own_encoding else file.decoded() as source:
        chunk = source.read(_CHUNK).lstrip()
        while chunk:
            yield chunk if isinstance(chunk, bytes) else chunk.encode()
            chunk = source.read(_CHUNK)


def _refuse_entities(element: "Element", file: SourceFile) -> None:
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[attr-defined]
        raise _entity_error(file)


def _entity_error(file: SourceFile) -> Exception:
    cause = "This XML declares entities, which can pull in other files or grow without bound"
    return file.error(None, cause, "Remove its <!ENTITY> declarations")
