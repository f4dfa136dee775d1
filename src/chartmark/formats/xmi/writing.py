"""Notes as XMI files with one span layer and one relation layer, and their type system."""

import re
from collections.abc import Iterable
from typing import Any, Final

from chartmark.core import Document, LossReport
from chartmark.formats.common.base import Export
from chartmark.formats.common.marks import MARKS, marks
from chartmark.formats.common.plain import save
from chartmark.formats.common.safe_xml import ILLEGAL, count_illegal
from chartmark.formats.xmi.layers import CONFIRMED, MARKED, RESERVED
from chartmark.formats.xmi.type_system import TYPE_SYSTEM

_STRING: Final = "uima.cas.String"
_LIBRARY_NAMES: Final = ("type", "self", "xmiid", "get", "set")


def _feature_name(attribute: str) -> str:
    """A name that UIMA allows, and that means nothing else."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", attribute)
    plain = name[0].isalpha() and name.lower() not in (*RESERVED, *_LIBRARY_NAMES)
    return name if plain else f"attribute_{name}"


class _Layers:
    def __init__(self, attributes: set[str]) -> None:
        from cassis import TypeSystem  # type: ignore[import-untyped]

        self.system = system = TypeSystem()
        # INCEpTION's own layers have this prefix, and it knows a relation by these two features.
        self._entity = system.create_type("webanno.custom.Entity")
        self._relation = system.create_type("webanno.custom.Relation")
        self._confirmed = system.create_type(CONFIRMED, "uima.cas.TOP")
        self._marked = system.create_type(MARKED, "uima.cas.TOP")
        for name in MARKS:
            system.create_feature(self._marked, name, _STRING)
        for end in ("Governor", "Dependent"):
            system.create_feature(self._relation, end, self._entity)
        system.create_feature(self._relation, "label", _STRING)
        for name in ("label", "identifier", *sorted(set(map(_feature_name, attributes)))):
            system.create_feature(self._entity, name, _STRING)

    def xmi(self, document: Document, loss: LossReport) -> str:
        from cassis import Cas

        count_illegal(document.text, loss)
        cas = Cas(self.system)
        cas.sofa_string, cas.sofa_mime = ILLEGAL.sub(" ", document.text), "text"
        spans: dict[object, Any] = {}
        for entity in document.entities:
            features = {_feature_name(name): value for name, value in entity.attributes.items()}
            renamed = len(entity.attributes.keys() - features.keys())
            loss.add("attribute written under a name that UIMA allows", renamed)
            loss.add("attribute dropped", len(entity.attributes) - len(features))
            given = {"label": entity.label, "identifier": entity.code, **features}
            spans[entity.key] = self._entity(begin=entity.start, end=entity.end, **given)
            cas.add(spans[entity.key])
        for relation in document.relations:
            ends = {"Governor": spans[relation.head.key], "Dependent": spans[relation.tail.key]}
            place = {"begin": relation.tail.start, "end": relation.tail.end}
            cas.add(self._relation(label=relation.label, **place, **ends))
        if document.reviewed:
            cas.add(self._confirmed())
        if found := marks(document):
            cas.add(self._marked(**found))
        return str(cas.to_xmi(pretty_print=True))


def write_folder(documents: Iterable[Document], export: Export) -> None:
    attributes = set(export.schema.attribute_names if export.schema else ())
    layers = _Layers(attributes)
    for document in documents:
        used = {name for entity in document.entities for name in entity.attributes}
        if not used <= attributes:  # A type that is in use takes no more features.
            attributes |= used
            layers = _Layers(attributes)
        save(export.path / f"{document.id}.xmi", layers.xmi(document, export.loss))
    save(export.path / TYPE_SYSTEM, layers.system.to_xml())
