"""PubTator: a title, an abstract, and tab-separated mentions and relations between concepts."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Final

from chartmark.core import Document, LossReport, Review, merge_spans
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.draft import Draft
from chartmark.formats.common.marks import as_word, in_words, with_marks
from chartmark.formats.common.plain import create, one_line
from chartmark.formats.common.sidecar import find_sidecar
from chartmark.formats.common.source import SourceFile

_TEXT: Final = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
# A title, then another PubTator line, unless the title fills the file's head.
_OPENING: Final = re.compile(
    r'([^|"\t\r\n]+)\|t\|(?:.*[\r\n]\s*(?:\1(?:\t|\|a\|)|[\w.:-]+\|t\|)|.{2000,}$)'
)
_OFFSET: Final = re.compile(r"\s*[0-9]{1,12}\s*")
_NO_CODE: Final = ("", "-", "-1")


@dataclass
class _Article:
    id: str
    title: str
    abstract: str = ""
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


def _articles(file: SourceFile) -> Iterator[_Article]:
    article = None
    for number, line in file.lines():
        if not line.strip():
            continue
        match = _TEXT.fullmatch(line)
        if match and match[2] == "t":
            if article:
                yield article
            article = _Article(match[1].strip(), match[3])
            continue
        fields = line.split("\t")
        if not match and len(fields) < 4:
            remedy = "Write ID|t|title, ID|a|abstract, or a mention with tabs between its fields"
            raise file.error(number, "This is not a PubTator line", remedy)
        if article is None or article.id != (match[1] if match else fields[0]).strip():
            raise file.error(number, "This line does not follow the ID|t| line of its own id")
        if not match:
            article.rows.append((number, fields))
        elif article.abstract:
            raise file.error(number, "This article already has an abstract")
        else:
            article.abstract = match[3]
    if article:
        yield article


def _add_mention(draft: Draft, number: int, fields: list[str]) -> str | None:
    """Add the mention under the number of its line, and return its concept."""
    if len(fields) < 5 or not _OFFSET.fullmatch(fields[2]):
        remedy = "Write ID, start, end, text, label and concept, with tabs between"
        raise draft.file.error(number, "This mention is malformed", remedy)
    span = int(fields[1].strip()), int(fields[2].strip())
    draft.entity(number, str(number), fields[4].strip(), [span], fields[3])
    extra = "".join(fields[6:]).strip()
    draft.file.loss.add("extra column of a mention dropped", bool(extra and not in_words(extra)))
    code = "".join(fields[5:6]).strip()
    if code in _NO_CODE:
        return None
    draft.code(number, str(number), code)
    return code


def _document(article: _Article, file: SourceFile) -> Document:
    draft, links, dropped = Draft(file), [], 0
    mentions: dict[str | None, list[str]] = defaultdict(list)
    for number, fields in article.rows:
        if _OFFSET.fullmatch(fields[1]):
            mentions[_add_mention(draft, number, fields)].append(str(number))
        else:
            links.append((number, [value.strip() for value in fields[1:4]]))
    # A relation links two concepts somewhere in the article, and does not say which mentions.
    for number, (label, head, tail) in links:
        if len(mentions[head]) == len(mentions[tail]) == 1:
            draft.relation(number, label, mentions[head][0], mentions[tail][0], symmetric=False)
        else:
            dropped += 1
    file.loss.add("relation between concepts that lack a single mention each dropped", dropped)
    text = f"{article.title}\n{article.abstract}" if article.abstract else article.title
    document = draft.document(article.id, text)
    if dropped:  # Unlinked pairs may be related after all.
        return replace(document, reviewed=(Review(0, len(text), relations=frozenset()),))
    return document


def _marks(articles: Iterable[_Article]) -> dict[str, str]:
    extras = (cell for article in articles for _, cells in article.rows for cell in cells[6:])
    return next(filter(None, map(in_words, extras)), {})


def _title(document: Document) -> str:
    """The text up to the first line break that is in no mention.

    Readers strip each line, so any spaces at its end are left for the abstract.
    """
    taken = merge_spans((entity.start, entity.end) for entity in document.entities)
    edges = [edge for span in taken for edge in span]
    gaps = (gap for gap in re.finditer(r"\s+", document.text) if "\n" in gap[0])
    free = (gap.start() for gap in gaps if bisect_right(edges, gap.start()) % 2 == 0)
    return document.text[: next(free, None)]


def _lines(document: Document, loss: LossReport) -> Iterator[str]:
    id_, text = document.id, document.text
    title = _title(document)
    abstract = text[len(title) + 1 :]
    title, abstract = one_line(title if abstract else text), one_line(abstract)
    mark = "" if document.predicted is None else f"\t{as_word(document.predicted)}"
    written = f"{title}\n{abstract}" if abstract else title
    loss.add("note whose tabs or line breaks were written as spaces", written != text)
    yield f"{id_}|t|{title}\n{id_}|a|{abstract}\n"
    for entity in document.entities:
        quote, code = one_line(entity.quote(text)), entity.code or "-"
        loss.add("concept code that PubTator reads as none dropped", entity.code in _NO_CODE)
        yield f"{id_}\t{entity.start}\t{entity.end}\t{quote}\t{entity.label}\t{code}{mark}\n"
    for relation in document.relations:
        head, tail = relation.head.code, relation.tail.code
        if head in _NO_CODE or tail in _NO_CODE or _OFFSET.fullmatch(relation.label):
            loss.add("relation with a number for a label, or a blank code, dropped")
        else:
            yield f"{id_}\t{relation.label}\t{head}\t{tail}\n"
    yield "\n"


class PubTator:
    suffixes = (".pubtator", ".txt")
    folder = False
    holds = Capabilities(
        overlap=True,
        codes=True,
        relations=True,
        links_codes=True,
        direction=True,
        spaced_names=True,
    )

    def recognise(self, file: SourceFile) -> Match:
        if file.suffix == ".pubtator":
            return Match.CERTAIN
        return Match.CERTAIN if _OPENING.match(file.head.lstrip()) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        # A note with no mention has no room for a mark, so it takes any that the file has.
        anywhere = cache(lambda: {} if find_sidecar(file) else _marks(_articles(file)))
        for article in _articles(file):
            yield with_marks(
                _document(article, file), _marks([article]) if article.rows else anywhere()
            )

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            for document in documents:
                file.writelines(_lines(document, export.loss))


FORMAT: Format = PubTator()
