"""What a TypeSystem.xml says about the features of each layer."""

import warnings
from functools import lru_cache
from typing import Final

from chartmark.formats.common.safe_xml import parse
from chartmark.formats.common.source import SourceFile
from chartmark.formats.xmi.layers import References

TYPE_SYSTEM: Final = "TypeSystem.xml"


def references_beside(file: SourceFile) -> References:
    names = (TYPE_SYSTEM, TYPE_SYSTEM.lower())
    found = next(filter(None, (file.source.find(file.folder, name) for name in names)), None)
    return _of_file(found) if found else {}


@lru_cache(maxsize=1)
def _of_file(file: SourceFile) -> References:
    from lxml import etree

    # Parsed here first, so that dkpro-cassis never sees an entity declaration.
    xml = etree.tostring(parse(file), encoding="unicode")
    try:
        return _of_xml(xml)
    except Exception:  # dkpro-cassis has no error class of its own for a bad file.
        remedy = "Export it again, or remove it to read the notes without it"
        raise file.error(None, "This is not a valid UIMA type system", remedy) from None


@lru_cache(maxsize=1)
def _of_xml(xml: str) -> References:
    """Kept, because a project repeats the same file for every note."""
    from cassis import load_typesystem  # type: ignore[import-untyped]

    with warnings.catch_warnings(action="ignore"):
        system = load_typesystem(xml)
    return {
        kind.name: frozenset(
            feature.name
            for feature in kind.all_features
            if not system.is_primitive(feature.rangeType)
        )
        for kind in system.get_types()
    }
