"""Which attribute values deny that the patient has a finding now."""

from collections.abc import Sequence
from typing import Final

from chartmark.core import FALSE, TRUE, AttributeType, unknown_name
from chartmark.tabular import plain_name

NEGATED: Final = "negated"
HISTORICAL: Final = "historical"
OTHER_PERSON: Final = "other person"

_DENYING = {
    word: reason
    for reason, words in {
        NEGATED: "negated negation negative neg negex absent denied ruledout notpresent nottaken "
        "negato negata negazione negativo assente negado negada negacion ausente",
        "hypothetical": "hypothetical hypothesis conditional future planned generic "
        "contraindicated ipotetico condizionale futuro hipotetico condicional contraindicado",
        "uncertain": "uncertain uncertainty possible probable suspected speculated speculation "
        "speculative hedged ruleout unlikely incerto possibile sospetto incierto posible sospecha "
        "especulado especulacion",
        HISTORICAL: "historical historic history historyof past pasthistory previous "
        "storico pregresso anamnesi passato historico antecedente antecedentes pasado",
        OTHER_PERSON: "otherperson family familymember familyhistory relative someoneelse "
        "associatedwithsomeoneelse notpatient nonpatient familiare altrapersona familiar "
        "otrapersona",
    }.items()
    for word in words.split()
}
_YES = {TRUE, "yes", "y", "1", "si"}
_NO = {FALSE, "no", "n", "0", "none"}
_AFFIRMING = {"affirmed", "affirmative", "present", "positive", "pos", "certain", "confirmed"}
_AFFIRMING |= {"asserted", "factual", "actual", "presente", "affermato", "afirmado", "positivo"}
_PRESENCE = {"presence", "present", "affirmed", "exists", "presente"}
_ASSERTION = {"assertion", "polarity", "certainty", "factuality", "asserzione", "asercion"}
_SUBJECT = {"experiencer", "subject", "soggetto", "sujeto", "experimentador"}
_PATIENT = {"patient", "self", "paziente", "paciente"}

Denials = dict[str, dict[str, str]]
"""For each attribute that can deny a finding, the values that do, with the reason to show."""


def denials(attributes: Sequence[AttributeType], stated: Sequence[str]) -> Denials:
    obvious = {
        kind.name: {v: why for v in _values(kind) if (why := _reason(kind, v))}
        for kind in attributes
    }
    if not stated:
        return {name: values for name, values in obvious.items() if values}
    found: Denials = {}
    for rule in stated:
        name, _, wanted = rule.partition("=")
        kind = next((a for a in attributes if plain_name(a.name) == plain_name(name)), None)
        if kind is None:
            raise unknown_name("attribute", name, list(obvious))
        key = plain_name(wanted or TRUE)
        same = next((words for words in (_YES, _NO) if key in words), {key})
        if not (values := [value for value in _values(kind) if plain_name(value) in same]):
            raise unknown_name(f"value of {kind.name}", wanted, _values(kind))
        for value in values:
            shown = kind.name if value == TRUE else f"{kind.name}={value}"
            found.setdefault(kind.name, {})[value] = obvious[kind.name].get(value, shown)
    return found


def tests_negation(kind: AttributeType, found: Denials) -> bool:
    """Whether the attribute would have said so, had the note denied the finding outright."""
    return NEGATED in found.get(kind.name, {}).values() or (
        kind.name in found and any(plain_name(value) == "affirmed" for value in kind.values)
    )


def _values(kind: AttributeType) -> tuple[str, ...]:
    return (*(kind.values or (TRUE,)), FALSE)


def _reason(kind: AttributeType, value: str) -> str | None:
    name, word = plain_name(kind.name), plain_name(value)
    if name.startswith("is"):
        name = name[2:]
    if word in _YES:
        return _DENYING.get(name)
    if word in _NO:
        return NEGATED if name in _PRESENCE else None
    if name in _SUBJECT:
        return None if word in _PATIENT else OTHER_PERSON
    if word in _DENYING:
        return _DENYING[word]
    # Among kinds of assertion, one that is not known to affirm must not pass for it.
    asserts = name in _ASSERTION | _PRESENCE or "affirmed" in map(plain_name, kind.values)
    known = word in _AFFIRMING or word in _PATIENT or word in ("notnegated", "nonnegated")
    return f"{kind.name}={value}" if asserts and not known else None
