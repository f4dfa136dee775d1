"""Which attribute, and which value of it, each kind of cue stands for in a schema."""

import re
import unicodedata
from typing import Final

from chartmark.clinical.cues.lists import Cues, Kind
from chartmark.core import TRUE, AttributeType

_SYNONYMS: Final = {
    "negated": "negat(ed|ion|ive|[oa]|iv[oa]|zione)|neg|negad[oa]|negacion|absent|assente|ausente"
    "|denied|notpresent",
    "hypothetical": "hypothe(tical|sis)|conditional|ipotetic[oa]|hipotetic[oa]|condi[cz]ionale?",
    "uncertain": "uncertain(ty)?|speculat(ed|ion|ive)|possible|probable|suspected|hedged"
    "|incert[oa]|possibile|sospett[oa]|inciert[oa]|posible|especula(d[oa]|cion)",
    "historical": "histor(y|ical|ic[oa]?)(of)?|past|previous|storic[oa]|pregress[oa]|anamnestic[oa]"
    "|antecedentes?|pasad[oa]",
    "other_person": "otherperson|family(member|history|historyof)?|relative|nonpatient|notpatient"
    "|(associatedwith)?someoneelse|familiar(e|ita)?|altrapersona|otrapersona",
    "started": "start(ed)?|begun|initiated|iniziat[oa]|iniciad[oa]",
    "continued": "continue[ds]?|ongoing|unchanged|continua[td][oa]|proseguit[oa]",
    "changed": "changed?|(other)?dosechanged?|adjusted|modifica[td][oa]",
    "stopped": "stop(ped)?|discontinued?|ceased|sospes[oa]|suspendid[oa]",
}
_PERSON: Final = "experiencer|subject|soggetto|sujeto|experimentador"
_YES: Final = "true|yes|y|si|1"
_PLAIN: Final = (
    "present|presente|affirm(ed|ative)|pos|positive|patient|pa[cz]iente|certain|actual|factual"
    "|current|recent|notnegated|nonnegated|afirmad[oa]|affermat[oa]|no|n|0"
)
_STAND_INS: Final = {"uncertain": "hypothetical", "hypothetical": "uncertain"}
"""A schema with only one of these takes it to mean both."""


def targets(cues: Cues, attributes: tuple[AttributeType, ...]) -> list[dict[int, str]]:
    """For each attribute, the value that each kind of cue (by its place in the list) gives it."""
    found: list[dict[int, str]] = [{} for _ in attributes]
    for number, kind in enumerate(cues.kinds):
        values = [_value(a, _pattern(kind), kind.name) for a in attributes]
        if not any(values) and (other := _STAND_INS.get(kind.name)):
            values = [_value(a, _SYNONYMS[other], other) for a in attributes]
        for given, value in zip(found, values, strict=True):
            if value and not kind.empty:
                given[number] = value
    return found


def plain_value(attribute: AttributeType) -> str | None:
    """The value, such as `Present` or `Patient`, that holds where there is no cue."""
    return next((value for value in attribute.values if _is(_PLAIN, value)), None)


def _pattern(kind: Kind) -> str:
    own = [re.escape(_plain(name)) for name in (kind.name, *kind.names)]
    return "|".join([*own, *filter(None, [_SYNONYMS.get(kind.name)])])


def _value(attribute: AttributeType, pattern: str, kind: str) -> str | None:
    if kind == "other_person" and attribute.values and _is(_PERSON, attribute.name):
        named = _first(attribute.values, pattern)
        return named or _first(attribute.values, "other|altro|otro")
    if _is(f"(is)?({pattern})", attribute.name):
        return _first(attribute.values or (TRUE,), f"{_YES}|{pattern}")
    return _first(attribute.values, pattern)


def _first(values: tuple[str, ...], pattern: str) -> str | None:
    return next((value for value in values if _is(pattern, value)), None)


def _is(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, _plain(name)))


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
