"""The layers of one XMI file as a note.

The XML is read directly, because dkpro-cassis needs a type system, which published corpora
omit, and cannot give the line of a fault. Where there is one, it says which features are values.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from chartmark.core import Document
from chartmark.formats.common.draft import Draft, as_predicted
from chartmark.formats.common.marks import PREDICTED, with_marks
from chartmark.formats.common.offsets import Offsets
from chartmark.formats.common.safe_xml import line_of, parse
from chartmark.formats.common.source import SourceFile
from chartmark.formats.xmi.ctakes import is_ctakes, read_ctakes
from chartmark.formats.xmi.elements import XMI_ID, span_of

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

CONFIRMED: Final = "chartmark.Confirmed"
"""Is in each confirmed note, and tells one that holds nothing from one that nobody annotated."""
MARKED: Final = "chartmark.Marks"
"""Has a feature for each of `MARKS`."""

_SOFA: Final = "{http:///uima/cas.ecore}Sofa"
_PREDICTED: Final = "inception_internal_predicted"
_LABELS: Final = ("label", "value", "entitytype", "relationtype")
_CODES: Final = ("identifier", "entityid", "code", "cui")
_STRUCTURE: Final = (XMI_ID, "sofa", "begin", "end", "Governor", "Dependent", _PREDICTED)
RESERVED: Final = frozenset({"label", "sofa", "begin", "end", "governor", "dependent", *_CODES})
_BUILT_IN: Final = ("de.tudarmstadt.ukp.", "org.dkpro.", "uima.tcas.", "uima.cas.")
_SEGMENTS: Final = ("Token", "Sentence", "Paragraph", "WordToken", "NewlineToken")

References = Mapping[str, frozenset[str]]
"""The features of each type that point at other structures."""


def _type(element: "Element") -> str:
    package, _, name = element.tag.removeprefix("{http:///").rpartition(".ecore}")
    return f"{package.replace('/', '.')}.{name}"


def _layer(element: "Element") -> str:
    return element.tag.rpartition("}")[2]


def _wanted(element: "Element") -> bool:
    name = _type(element)
    built_in = name.startswith(_BUILT_IN) and ".ner.type." not in name
    return not built_in and _layer(element) not in _SEGMENTS


def _features(element: "Element") -> dict[str, str]:
    return {str(k): str(v) for k, v in element.items() if v and k not in _STRUCTURE}


def _take_label(element: "Element", features: dict[str, str]) -> str:
    """The feature that names the kind of mention, or else the layer."""
    layer, keys = _layer(element), {key.lower().replace("_", ""): key for key in features}
    # In TimeML and on measurements, "value" is the date or the number itself.
    if layer.upper().startswith("TIMEX") or features.get("value", "")[:1].isdigit():
        keys.pop("value", None)
    return next((features.pop(keys[name]) for name in _LABELS if name in keys), layer)


class _Reader:
    def __init__(self, draft: Draft, text: str, root: "Element", references: References):
        self.draft, self._loss, self._references = draft, draft.file.loss, references
        self._offsets = Offsets(text, "UTF-16 units")
        slots = (e for e in root.iterchildren("*") if e.get("target") and e.get("begin") is None)
        self._slots = {slot.get(XMI_ID): slot for slot in slots}
        self.links: list[tuple[int, str, str, str]] = []

    def relation(self, element: "Element") -> None:
        features = _features(element)
        ends = element.get("Governor", ""), element.get("Dependent", "")
        self.links.append((line_of(element), _take_label(element, features), *ends))
        self._loss.add("attribute of a relation dropped", len(features))

    def span(self, element: "Element") -> None:
        line, id_, features = line_of(element), element.get(XMI_ID, ""), _features(element)
        span = span_of(element, self._offsets)
        if span[0] == span[1]:
            self._loss.add(f"annotation of no length in the layer {_layer(element)!r} ignored")
            return
        self.draft.entity(line, id_, _take_label(element, features), [span], None)
        self._loss.add("value of a feature with several values dropped", len(element))
        references = self._references.get(_type(element))
        for name, value in features.items():
            slots = [self._slots[key] for key in value.split() if key in self._slots]
            linked = bool(slots) and len(slots) == len(value.split())
            if linked and (references is None or name in references):
                for slot in slots:
                    self.links.append((line, slot.get("role") or name, id_, slot.get("target", "")))
            elif references and name in references:
                self._loss.add(f"feature {name!r}, which points at other structures, ignored")
            elif name.lower() in _CODES:
                self.draft.code(line, id_, value)
            else:
                self.draft.attribute(line, id_, name, value)

    def document(self, id_: str, text: str) -> Document:
        for line, label, head, tail in self.links:
            if head in self.draft and tail in self.draft:
                self.draft.relation(line, label, head, tail, False)
            else:
                self._loss.add("relation to something that is no entity dropped")
        return self.draft.document(id_, text)


def read_layers(file: SourceFile, id_: str, references: References, finished: bool) -> Document:
    """The note. With no entities it is unannotated, unless it is known to be `finished`."""
    root = parse(file)
    sofas = sorted(root.iterchildren(_SOFA), key=lambda s: s.get("sofaID") != "_InitialView")
    if not sofas:
        raise file.error(None, "This is not UIMA XMI: it has no <cas:Sofa> with the text")
    if is_ctakes(root):
        return read_ctakes(file, id_, root, sofas[0])
    text, found = sofas[0].get("sofaString", ""), []
    ours = {kind: e for e in root.iterchildren("*") if (kind := _type(e)) in (CONFIRMED, MARKED)}
    marked = _features(ours[MARKED]) if MARKED in ours else {}
    if finished:
        marked.pop(PREDICTED, None)
    for element in root.iterchildren("*"):
        if element.get("end") is None or _layer(element) == "DocumentAnnotation":
            continue
        if element.get("sofa", sofas[0].get(XMI_ID)) != sofas[0].get(XMI_ID):
            file.loss.add("annotation of another view ignored")
        elif _wanted(element):
            found.append(element)
        elif _layer(element) not in ("DocumentMetaData", "TagsetDescription"):
            file.loss.add(f"annotation in the layer {_layer(element)!r} ignored")
    made = [element for element in found if element.get(_PREDICTED) != "true"]
    file.loss.add("prediction skipped", len(found) - len(made) if made else 0)
    reader = _Reader(Draft(file, ours=bool(ours)), text, root, references)
    for element in made or found:
        (reader.span if element.get("Governor") is None else reader.relation)(element)
    document = with_marks(reader.document(id_, text), marked)
    if found and not made:
        return as_predicted(document, "inception", file)
    confirmed = finished or CONFIRMED in ours or document.entities
    return document if confirmed else replace(document, reviewed=())
