"""A note as a BioC document of one passage, with offsets in code points."""

from typing import Final

from chartmark.core import Document, Entity
from chartmark.core.fields import Record
from chartmark.formats.bioc.reading import ANNOTATED, ESCAPE, RESERVED
from chartmark.formats.common.base import Capabilities
from chartmark.formats.common.marks import marks

HOLDS: Final = Capabilities(
    fragments=True,
    overlap=True,
    attributes=True,
    codes=True,
    relations=True,
    direction=True,
    symmetry=True,
    spaced_names=True,
    unannotated=True,
)


def _annotation(entity: Entity, id_: str, text: str) -> Record:
    infons = {"type": entity.label} | ({"identifier": entity.code} if entity.code else {})
    for name, value in entity.attributes.items():
        taken = name.lower() in RESERVED or name.startswith(ESCAPE)
        infons[ESCAPE * taken + name] = value
    locations = [{"offset": start, "length": end - start} for start, end in entity.fragments]
    return {"id": id_, "infons": infons, "text": entity.quote(text), "locations": locations}


def to_record(document: Document) -> Record:
    ids = {entity.key: f"T{number}" for number, entity in enumerate(document.entities, 1)}
    relations = []
    for number, relation in enumerate(document.relations, 1):
        roles = ("Arg", "Arg") if relation.symmetric else ("Arg1", "Arg2")
        ends = zip((relation.head, relation.tail), roles, strict=True)
        nodes = [{"refid": ids[entity.key], "role": role} for entity, role in ends]
        relations.append({"id": f"R{number}", "infons": {"type": relation.label}, "nodes": nodes})
    passage = {
        "offset": 0,
        "infons": {},
        "text": document.text,
        "sentences": [],
        "annotations": [_annotation(e, ids[e.key], document.text) for e in document.entities],
        "relations": relations,
    }
    infons = ({ANNOTATED: "true"} if document.reviewed else {}) | marks(document)
    empty: Record = {"annotations": [], "relations": []}
    return {"id": document.id, "infons": infons, "passages": [passage], **empty}
