"""The output of Apache cTAKES: its clinical mentions, as predictions, without its syntax."""

from typing import TYPE_CHECKING, Final

from chartmark.core import FALSE, TRUE, Document
from chartmark.formats.common.draft import Draft, as_predicted
from chartmark.formats.common.offsets import Offsets
from chartmark.formats.common.safe_xml import line_of
from chartmark.formats.common.source import SourceFile
from chartmark.formats.xmi.elements import XMI_ID, span_of

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_TYPES: Final = "{http:///org/apache/ctakes/typesystem/type/"
_MENTIONS: Final = f"{_TYPES}textsem.ecore}}"

_Index = dict[str | None, "Element"]


def is_ctakes(root: "Element") -> bool:
    return any(element.tag.startswith(_TYPES) for element in root.iterchildren("*"))


def _attributes(mention: "Element") -> dict[str, bool]:
    """Those that the pipeline assessed. Until its negation step, the polarity is 0."""
    get = mention.get
    if get("polarity") not in ("1", "-1"):
        return {}
    return {
        "negated": get("polarity") == "-1",
        "uncertain": get("uncertainty", "0") != "0",
        "hypothetical": TRUE in (get("conditional"), get("generic")),
        "historical": get("historyOf") == "1",
        "other_person": get("subject") not in (None, "", "patient"),
    }


def _followed(element: "Element", feature: str, index: _Index) -> list["Element"]:
    """What a feature points at, whether it lists them or points at an array of them."""
    found = [index[key] for key in element.get(feature, "").split() if key in index]
    arrays = (index[k] for item in found for k in item.get("elements", "").split() if k in index)
    return list(arrays) or found


def _add_mention(mention: "Element", offsets: Offsets, index: _Index, draft: Draft) -> None:
    line, id_ = line_of(mention), mention.get(XMI_ID, "")
    draft.entity(line, id_, mention.tag.removeprefix(_MENTIONS), [span_of(mention, offsets)], None)
    for name, holds in _attributes(mention).items():
        draft.attribute(line, id_, name, TRUE if holds else FALSE)
    concepts = _followed(mention, "ontologyConceptArr", index)
    for code in dict.fromkeys(concept.get("cui") or concept.get("code") for concept in concepts):
        if code:
            draft.code(line, id_, code)


def _add_relation(relation: "Element", index: _Index, draft: Draft) -> None:
    ends = [
        argument.get("argument", "")
        for side in ("arg1", "arg2")
        for argument in _followed(relation, side, index)
    ]
    if len(ends) == 2 and all(end in draft for end in ends):
        label = draft.label(relation.get("category", ""), "relation")
        draft.relation(line_of(relation), label, ends[0], ends[1], False)
    else:
        draft.file.loss.add("relation to something that is no entity dropped")


def read_ctakes(file: SourceFile, id_: str, root: "Element", sofa: "Element") -> Document:
    text, draft = sofa.get("sofaString", ""), Draft(file)
    offsets, view = Offsets(text, "UTF-16 units"), sofa.get(XMI_ID)
    index = {element.get(XMI_ID): element for element in root.iterchildren("*")}
    for element in index.values():
        clinical = element.tag.startswith(_MENTIONS) and element.tag.endswith("Mention")
        if clinical and element.get("sofa", view) == view:
            _add_mention(element, offsets, index, draft)
        elif element.get("end") is not None:
            file.loss.add("cTAKES annotation that is no clinical mention ignored")
    for element in index.values():
        if element.get("arg1"):
            _add_relation(element, index, draft)
    return as_predicted(draft.document(id_, text), "ctakes", file)
