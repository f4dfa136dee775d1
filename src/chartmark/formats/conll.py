"""CoNLL: a token and its tag on each line, with blank lines between blocks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from typing import Final

from chartmark.core import MAX_NOTE_LENGTH, Document, Entity, LossReport, Review, Span
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.marks import PREDICTED, as_word, in_words
from chartmark.formats.common.plain import create
from chartmark.formats.common.source import SourceFile

_DOCSTART: Final = "-DOCSTART-"
_START: Final = re.compile(rf"{_DOCSTART}(?:{PREDICTED}=\S*)?")
_UNNAMED: Final = "Entity"
"""The label for bare B and I tags."""
_TAG: Final = re.compile(r"[Oo]|[BIESLUbieslu][-_]\S.*|[BIES]")
_HEADERS: Final = ("tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags")
_MARKS: Final = {"iob1": "IIII", "iob2": "BIIB", "bioes": "BIES", "bilou": "BILU"}
"""The prefixes of an entity's first, inner, last and only token."""


def _columns(line: str) -> list[str]:
    # str.split() alone would also cut at a no-break space, which can be a token.
    line = line.strip(" \t")
    return line.split("\t") if "\t" in line else line.split(" ")


class _Note:
    """A document growing token by token. A space parts tokens, and a line break parts blocks."""

    def __init__(self, start: str = "") -> None:
        self.marks = in_words(start)
        self.parts: list[str] = []
        self.length = 0
        self.sentences: list[Span] = []
        self.entities: list[Entity] = []

    def add(self, tokens: list[str], tags: list[str]) -> None:
        first = position = self.length + bool(self.parts)
        label, start, end = None, 0, 0
        for token, tag in zip(tokens, tags, strict=True):
            if label or tag != "O":
                prefix, name = tag[0].upper(), tag[2:] or _UNNAMED
                if label and (prefix in "OBSU" or name != label):
                    self.entities.append(Entity(label, ((start, end),)))
                    label = None
                if prefix != "O":
                    label, start, end = name, start if label else position, position + len(token)
                if prefix in "ELSU":
                    self.entities.append(Entity(name, ((start, end),)))
                    label = None
            position += len(token) + 1
        if label:
            self.entities.append(Entity(label, ((start, end),)))
        self.parts.append(" ".join(tokens))
        self.length = position - 1
        self.sentences.append((first, self.length))

    def document(self, id_: str, with_sentences: bool) -> Document:
        return Document(
            id_,
            "\n".join(self.parts),
            tuple(self.entities),
            reviewed=(Review(0, self.length, relations=frozenset(), attributes=frozenset()),),
            sentences=tuple(self.sentences) if with_sentences else (),
            meta=self.marks,
        )


def _blocks(file: SourceFile) -> Iterator[tuple[list[str], list[str]] | str]:
    """The tokens and tags of each block, and each -DOCSTART- with any mark after it."""
    tokens: list[str] = []
    tags: list[str] = []
    known = {"O"}
    for number, line in file.lines():
        columns = _columns(line)
        token, tag = columns[0].rstrip(" "), columns[-1].lstrip(" ")
        starts = _START.fullmatch(token)
        if not token or starts or (len(columns) == 1 and token.isspace()):
            if tokens:
                yield tokens, tags
                tokens, tags = [], []
            if starts:
                yield token
        elif number == 1 and len(columns) > 1 and tag.lower() in _HEADERS:
            continue
        elif tag not in known and not _TAG.fullmatch(tag):
            if not token.startswith("#") or "\t" in line:
                remedy = "End each line with O or a tag such as B-Drug, after a tab or a space"
                raise file.error(number, "The last column is not a tag", remedy)
            file.loss.add("comment line dropped")
        elif len(columns) > 1:
            known.add(tag)
            tokens.append(token)
            tags.append(tag)
            if len(tokens) > MAX_NOTE_LENGTH // 2:
                raise file.error(number, "This block is over the limit for one note", "Split it")
        elif line[0] in " \t":
            file.loss.add("tagged blank token dropped")
        else:
            raise file.error(number, "This line needs both a token and a tag")
    if tokens:
        yield tokens, tags


def _tokens(document: Document) -> tuple[list[Span], set[int]]:
    """Tokens that no entity's edge falls inside, and the offsets at which sentences start."""
    from chartmark.text import Corpus

    text = document.text
    sentences = [tokens for tokens in Corpus([document]).sentence_tokens(0) if tokens]
    cuts = {edge for tokens in sentences for token in tokens for edge in token}
    cuts.update(edge for entity in document.entities for edge in (entity.start, entity.end))
    cuts.update(match.start() + 1 for match in re.finditer(_DOCSTART, text))
    # Cutting the whole text, instead of the tokens, keeps characters that are in no token.
    words = re.compile(r"[^\s\ufeff]+")
    pieces = pairwise(sorted(cuts | {0, len(text)}))
    tokens = [match.span() for start, end in pieces for match in words.finditer(text, start, end)]
    return tokens, {sentence[0][0] for sentence in sentences}


def _lines(document: Document, scheme: str, loss: LossReport) -> Iterator[str]:
    tokens, breaks = _tokens(document)
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    tags = ["O"] * len(tokens)
    begin, inner, last, only = tuple(_MARKS[scheme])
    for entity in document.entities:
        first, stop = bisect_left(starts, entity.start), bisect_right(ends, entity.end)
        if first >= stop:
            loss.add("entity of nothing but spaces dropped")
            continue
        trimmed = (starts[first], ends[stop - 1]) != (entity.start, entity.end)
        loss.add("entity trimmed of spaces at its edge", trimmed)
        marks = only if stop - first == 1 else begin + inner * (stop - first - 2) + last
        if scheme == "iob1" and first and tags[first - 1][2:] == entity.label:
            marks = "B" + marks[1:]
        tags[first:stop] = [f"{mark}-{entity.label}" for mark in marks]
        breaks.difference_update(starts[first + 1 : stop])
    # Readers look for a line that starts with this, and expect every line to have two columns.
    mark = "" if document.predicted is None else as_word(document.predicted)
    yield f"{_DOCSTART}{mark}\tO\n\n"
    written = []
    for index, ((start, end), tag) in enumerate(zip(tokens, tags, strict=True)):
        gap, token = "\n" if index and start in breaks else "", document.text[start:end]
        written += [gap or " ", token]
        yield f"{gap}{token}\t{tag}\n"
    yield "\n" if tokens else ""
    loss.add("note whose spacing, and so offsets, changed", "".join(written[1:]) != document.text)


def _looks_tagged(head: str) -> bool:
    # The head may stop within a line.
    lines = head.splitlines()[: None if len(head) < 2000 else -1]
    rows = [_columns(line) for line in lines if line.strip() and not line.startswith("# ")]
    if rows and _START.fullmatch(rows[0][0]) and rows[0][-1] == "O":
        return True
    tags = [row[-1] for row in rows if len(row) > 1]
    tagged = sum(bool(_TAG.fullmatch(tag)) for tag in tags)
    # A few broken lines should be reported, not turn the file into one plain note.
    many = tagged >= 3 and tagged >= 0.8 * len(rows)
    return many and (any(tag[1:2] == "-" for tag in tags) or tags.count("O") >= 20)


class Conll:
    suffixes = (".conll", ".iob", ".iob2", ".bio", ".bioes", ".tsv", ".txt")
    folder = False
    holds = Capabilities(sentences=True, ids=False)

    def recognise(self, file: SourceFile) -> Match:
        named = file.suffix in self.suffixes and file.suffix not in (".tsv", ".txt")
        return Match.LIKELY if named or _looks_tagged(file.head) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        ids = (f"{file.name}-{number}" for number in count(1))
        note = None
        for block in _blocks(file):
            if isinstance(block, str):
                if note:
                    yield note.document(next(ids), with_sentences=True)
                note = _Note(block)
            elif note:
                note.add(*block)
            else:
                alone = _Note()
                alone.add(*block)
                yield alone.document(next(ids), with_sentences=False)
        if note:
            yield note.document(next(ids), with_sentences=True)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            for document in documents:
                file.writelines(_lines(document, export.options.tags, export.loss))


FORMAT: Format = Conll()
