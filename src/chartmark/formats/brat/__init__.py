"""brat standoff: `ID.txt` holds the note and `ID.ann` its annotations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, count
from typing import Final

from chartmark.core import TRUE, Document, LossReport, Schema, infer_schema
from chartmark.formats import text as plain_text
from chartmark.formats.brat.conf import CONF_NAME, conf_for, conf_text, names_for
from chartmark.formats.brat.names import Names
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.draft import Draft
from chartmark.formats.common.marks import as_word, in_words, with_marks
from chartmark.formats.common.names import unspaced
from chartmark.formats.common.plain import join_over_breaks, save, split_at_breaks
from chartmark.formats.common.quotes import wrong_quotes
from chartmark.formats.common.source import BOM, SourceFile

MAX_EQUIVALENT: Final = 1000
"""Members of one `*` line, which becomes a relation for every pair of them."""

_ENTITY: Final = re.compile(
    r"(T\S*)\s+(\S+) +(\d{1,12} +\d{1,12}(?: *; *\d{1,12} +\d{1,12})*) *(?:[\t ](.*))?"
)
_NO_DATABASE: Final = "code:"
"""brat insists on DATABASE:ID, so this stands before a code that names no database."""

_SHAPES: Final = {
    "T": "T1<tab>Label START END<tab>text",
    "E": "E1<tab>Label:T1",
    "R": "R1<tab>Label Arg1:T1 Arg2:T2",
    "A": "A1<tab>Name T1 Value",
    "M": "M1<tab>Name T1",
    "N": "N1<tab>Reference T1 DATABASE:ID<tab>text",
    "*": "*<tab>Label T1 T2",
}


class _Parser:
    """Reads an .ann file. Lines may refer to ids that come later, so entities are read first."""

    def __init__(self, file: SourceFile) -> None:
        self.file, self.draft = file, Draft(file)
        self.symmetric, self.originals = conf_for(file)
        self.marks: dict[str, str] = {}
        self.relation_ids: set[str] = set()

    def parse(self) -> Draft:
        events, others = [], []
        for number, raw in self.file.lines():
            line = raw.lstrip()
            kind = line[:1]
            if kind == "T":
                self._entity(number, line)
            elif kind == "#":
                self.marks |= (found := in_words(line))
                self.file.loss.add("brat comment dropped", not found)
            elif kind == "E":
                events.append((number, line.split()))
            elif kind == "N":
                others.append((number, " ".join(line.split("\t")[:2]).split()))
            elif kind:
                others.append((number, line.split()))
        self.relation_ids = {words[0] for _, words in others if words[0][0] == "R"}
        for number, words in events:
            self._event(number, words)
        for number, words in others:
            self._reference(number, words)
        return self.draft

    def _name(self, written: str) -> str:
        return self.originals.get(written, written)

    def _malformed(self, number: int, kind: str) -> Exception:
        if kind in _SHAPES:
            return self.file.error(number, "This line is malformed", f"Write {_SHAPES[kind]}")
        remedy = "Each line starts with T, R, E, A, M, N, * or #, and holds no line break"
        return self.file.error(number, "This is not a brat annotation", remedy)

    def _entity(self, number: int, line: str) -> None:
        match = _ENTITY.fullmatch(line)
        if not match:
            raise self._malformed(number, "T")
        id_, label, offsets, quote = match.groups()
        edges = list(map(int, offsets.replace(";", " ").split()))
        spans = list(zip(edges[::2], edges[1::2], strict=True))
        self.draft.entity(number, id_, self._name(label), spans, quote and quote.strip())

    def _event(self, number: int, words: list[str]) -> None:
        if len(words) < 2 or ":" not in words[1]:
            raise self._malformed(number, "E")
        self.draft.alias(number, words[0], words[1].rpartition(":")[2])
        self.file.loss.add("event argument dropped (its trigger is kept)", len(words) - 2)

    def _reference(self, number: int, words: list[str]) -> None:
        kind = words[0][0]
        if kind not in _SHAPES or len(words) < (4 if kind in "RN" else 3):
            raise self._malformed(number, kind)
        name, (target, *rest) = self._name(words[1]), words[2:]
        if kind == "R":
            self._relation(number, name, [target, *rest])
        elif kind == "*":
            self._equivalence(number, name, [target, *rest])
        elif target in self.relation_ids:
            self.file.loss.add("attribute or code of a relation dropped")
        elif kind == "N":
            self.draft.code(number, target, rest[0].removeprefix(_NO_DATABASE))
        else:
            self.draft.attribute(number, target, name, self._name(" ".join(rest)) or TRUE)

    def _relation(self, number: int, label: str, arguments: list[str]) -> None:
        if len(arguments) != 2 or not all(":" in argument for argument in arguments):
            raise self._malformed(number, "R")
        if arguments[0].lower().startswith("arg2:") and arguments[1].lower().startswith("arg1:"):
            arguments.reverse()
        head, tail = (argument.rpartition(":")[2] for argument in arguments)
        if head in self.relation_ids or tail in self.relation_ids:
            self.file.loss.add("relation to another relation dropped")
        else:
            self.draft.relation(number, label, head, tail, label in self.symmetric)

    def _equivalence(self, number: int, label: str, members: list[str]) -> None:
        if len(members) > MAX_EQUIVALENT:
            cause = f"This equivalence is over the limit of {MAX_EQUIVALENT:,} members"
            raise self.file.error(number, cause)
        for first, second in combinations(members, 2):
            self.draft.relation(number, label, first, second, symmetric=True)


def _rejoined(note: Document) -> Document:
    """brat cuts a mention at each line break, though it is one run of words."""
    if all(len(entity.fragments) == 1 for entity in note.entities):
        return note
    return note.map_entities(
        lambda entity: replace(entity, fragments=join_over_breaks(entity.fragments, note.text))
    )


def _ann_lines(document: Document, spell: Names, loss: LossReport) -> Iterator[str]:
    ids = {entity.key: f"T{number}" for number, entity in enumerate(document.entities, 1)}
    attributes, codes = count(1), count(1)
    for entity in document.entities:
        id_, spans = ids[entity.key], split_at_breaks(entity.fragments, document.text)
        quote = " ".join(document.text[start:end] for start, end in spans)
        offsets = ";".join(f"{start} {end}" for start, end in spans)
        yield f"{id_}\t{spell(entity.label)} {offsets}\t{quote}\n"
        for name, value in entity.attributes.items():
            ending = "" if value == TRUE else f" {spell(value)}"
            yield f"A{next(attributes)}\t{spell(name)} {id_}{ending}\n"
        if code := entity.code and unspaced(entity.code):
            loss.add("code with spaces written with underscores", code != entity.code)
            prefix = "" if ":" in code and not code.startswith(_NO_DATABASE) else _NO_DATABASE
            yield f"N{next(codes)}\tReference {id_} {prefix}{code}\t{quote}\n"
    for number, relation in enumerate(document.relations, 1):
        head, tail = ids[relation.head.key], ids[relation.tail.key]
        yield f"R{number}\t{spell(relation.label)} Arg1:{head} Arg2:{tail}\n"
    if document.predicted is not None:
        # A comment must be about some id in the file, if only its own.
        yield f"#1\tAnnotatorNotes {'T1' if ids else '#1'}\t{as_word(document.predicted)}\n"


class Brat:
    suffixes = (".txt", ".ann")
    folder = True
    holds = Capabilities(
        fragments=True,
        breaks=False,
        spaced_names=True,
        overlap=True,
        attributes=True,
        codes=True,
        relations=True,
        direction=True,
        unannotated=True,
    )

    def recognise(self, file: SourceFile) -> Match:
        paired = file.suffix == ".ann" or (file.suffix == ".txt" and file.sibling(".ann"))
        return Match.CERTAIN if paired else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        note = file.sibling(".txt") if file.suffix == ".ann" else file
        if note is None:
            raise file.error(None, f"Its note, {file.stem}.txt, is missing", "Put it beside this")
        if note is not file and not file.source.named:
            return  # The pair is read when its .txt comes up.
        annotations = file.sibling(".ann")
        if annotations is None:
            yield from plain_text.FORMAT.read(file)
            return
        draft, text = (parser := _Parser(annotations)).parse(), note.note()
        # brat counts a byte order mark, but an editor may have added it later. The quotes tell.
        if text.startswith(BOM):
            counted, added = (len(wrong_quotes(draft.quotes, t)) for t in (text, text[1:]))
            text = text if counted < added else text[1:]
        yield with_marks(_rejoined(draft.document(file.name, text)), parser.marks)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        spell = names_for(export.schema or Schema())

        def written() -> Iterator[Document]:
            for document in documents:
                plain_text.save_note(export.path, document)
                if document.annotated or document.predicted is not None:
                    lines = _ann_lines(document, spell, export.loss)
                    save(export.path / f"{document.id}.ann", "".join(lines))
                yield document

        found = infer_schema(written())
        if export.schema is not None or spell.comments():
            save(export.path / CONF_NAME, conf_text(export.schema or found, spell))


FORMAT: Format = Brat()
