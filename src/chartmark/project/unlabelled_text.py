"""The text of HTML and PDF files, which `embed` reads beside notes."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Final, cast

from chartmark.core import MAX_NOTE_LENGTH, Document, InputError, LossReport
from chartmark.formats import ReadOptions, SourceFile
from chartmark.formats.common.reading import recognised_files, skipped
from chartmark.formats.common.source import located, open_source
from chartmark.project.sources import read
from chartmark.runtime.extras import require_extra
from chartmark.store import is_project

_UNSEEN: Final = frozenset({"script", "style", "noscript", "template", "svg"})
_BLOCKS: Final = (
    "address article aside blockquote body button caption dd details div dl dt figcaption footer "
    "form h1 h2 h3 h4 h5 h6 header hr label legend li main nav ol option p pre section summary "
    "table title tr ul"
)
_BREAKS: Final = {"td": " ", "th": " "} | dict.fromkeys(_BLOCKS.split(), "\n\n")
_CHARSET: Final = re.compile(rb"""<meta[^<>]*charset\s*=\s*["']?([-\w]+)""", re.IGNORECASE)
_LARGEST_PDF: Final = 500_000_000
_NO_HYPHENS: Final = dict.fromkeys((0x02, 0xAD, 0xFFFE))
"""Soft hyphens, and PDFium's marks for a word that was broken at the end of a line."""


class Texts:
    """A source whose files may be notes in any format, HTML or PDF."""

    def __init__(self, path: Path, reading: ReadOptions | None) -> None:
        self._path, self._reading = path, reading or ReadOptions()
        self._pages: list[str] = []
        self._has_notes = True
        if is_project(path):
            return
        with open_source(path, self._reading, LossReport()) as source:
            if not (source.named and self._reading.format):
                self._pages = [p for p in source.paths() if source.file(p).suffix in _READERS]
            if any(source.file(page).suffix == ".pdf" for page in self._pages):
                require_extra("embeddings", "Reading PDF", "pypdfium2")
            if self._pages:
                known = (known for _, known in recognised_files(source))
                self._has_notes = not source.named and any(known)

    def notes(self, loss: LossReport) -> Iterator[Document]:
        own = LossReport()
        if self._has_notes:
            yield from read(self._path, self._reading, loss=own)
        for suffix in _READERS if self._pages else ():
            del own.counts[skipped(suffix)]
        # What a project reports is only about its annotations.
        if not is_project(self._path):
            loss.counts += own.counts

    def pages(self, loss: LossReport, unread: list[InputError]) -> Iterator[Document]:
        """The text of each HTML and PDF file. One that gives none is counted and listed."""
        if not self._pages:
            return
        # Where there are notes, reading them has counted the other files.
        others = LossReport() if self._has_notes else loss
        with open_source(self._path, self._reading, others) as source:
            for file in map(source.file, source.paths()):
                if file.suffix not in _READERS:
                    others.add(skipped(file.suffix))
                    continue
                try:
                    with located(file.location):
                        text = _READERS[file.suffix](file, loss).translate(_NO_HYPHENS)
                except InputError as error:
                    loss.add(f"file that gave no text ({file.suffix})")
                    unread.append(error)
                    continue
                for start in range(0, len(text), MAX_NOTE_LENGTH):
                    yield Document(file.path, text[start : start + MAX_NOTE_LENGTH])


class _VisibleText:
    """Told of each tag by the parser. With no tree, there is no limit on their depth."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._hidden = self._verbatim = 0

    def start(self, tag: str, attributes: object) -> None:
        self._hidden += tag in _UNSEEN
        self._verbatim += tag == "pre"
        self._parts.append("\n" if tag == "br" else _BREAKS.get(tag, ""))

    def end(self, tag: str) -> None:
        self._hidden -= tag in _UNSEEN
        self._verbatim -= tag == "pre"
        self._parts.append(_BREAKS.get(tag, ""))

    def data(self, text: str) -> None:
        if not self._hidden:
            self._parts.append(text if self._verbatim else re.sub(r"\s+", " ", text))

    def close(self) -> str:
        return "".join(self._parts).strip()


def _html(file: SourceFile, loss: LossReport) -> str:
    from lxml import etree

    data, target = file.content(), _VisibleText()
    encoding = _encoding(data, file.source.options.encoding)
    try:
        data = data.decode(encoding).encode()
    except UnicodeError:
        remedy = "Correct the charset that it names or, if it names none, give --encoding"
        raise file.error(None, f"This file is not {encoding} text", remedy) from None
    except LookupError:
        raise file.error(None, "This page names an unknown charset") from None
    events = cast(Any, target)  # The stubs ask for handlers that lxml itself does without.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, target=events)
    etree.fromstring(data.removeprefix(BOM_UTF8) or b" ", parser)
    if not (text := target.close()):
        raise file.error(None, "This page holds no text")
    return text


def _encoding(data: bytes, otherwise: str) -> str:
    """The one that a page names, as a browser takes it."""
    if data.startswith((BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE)):
        return "utf-8" if data.startswith(BOM_UTF8) else "utf-16"
    named = _CHARSET.search(data[:8192])
    name = named[1].decode().lower() if named else otherwise
    return "cp1252" if named and name == "iso-8859-1" else name


def _pdf(file: SourceFile, loss: LossReport) -> str:
    import pypdfium2 as pdfium  # type: ignore[import-untyped]

    pages: list[str] = []
    try:
        with closing(pdfium.PdfDocument(file.content(_LARGEST_PDF))) as document:
            for page in document:
                with closing(page), closing(page.get_textpage()) as words:
                    pages.append(words.get_text_range())
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise file.error(None, "This PDF is encrypted", "Save it without a password") from None
        raise file.error(None, "This PDF is damaged") from None
    worded = [page for page in pages if page.strip()]
    if not worded:
        raise file.error(None, "This PDF holds no text", "If it is a scan, run OCR on it first")
    loss.add("page of a PDF with no text: blank or scanned", len(pages) - len(worded))
    return "\n".join(worded)


_READERS: Final[dict[str, Callable[[SourceFile, LossReport], str]]] = {
    ".htm": _html,
    ".html": _html,
    ".xhtml": _html,
    ".pdf": _pdf,
}
