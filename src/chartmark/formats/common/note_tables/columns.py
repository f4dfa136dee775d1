"""Which column holds a note's text, id, patient and date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Final

from chartmark.core import UsageError
from chartmark.formats.common.options import ReadOptions
from chartmark.tabular import Table, plain_name

_NOTE: Final = "note document doc report letter clinicalnote nota referto documento informe lettera"
_PERSON: Final = "patient pat pt person subject participant paziente paz paciente assistito"
_KEY: Final = "id key identifier number num no nr code codice cod codigo numero"
_DAY: Final = "date data fecha"
_EVENT: Final = "service chart encounter visit contact entry creation created visita consulta"
_PATIENT_HINT: Final = re.compile(
    r"(?<!in)(?<!out)patient|pazient|pacient|mrn|pseudon|\b(?:pat|pt|paz|pac|person|persona|subj"
    r"|subject|participant|member|client|pid|cf|nhs|nhc|cip|ssn|dni|historia|cartella)\b"
    r"|\b(?:study|case|record|chart|hospital|anon|research|unique) ?(?:id|no|number)\b"
)
_ABOUT_PATIENT: Final = re.compile(
    r"\b(?:age|sex|gender|race|ethnicity|class|type|status|weight|height|language|location|dob"
    r"|birth|date|enc|csn|zip|eta|sesso|edad|sexo|tipo|line|text)\b"
)
_DATE_HINT: Final = re.compile(r"\b(?:date|datetime|dttm|dt|fecha)\b|^data \w|\w{3}date$")
_OTHER_DATE: Final = re.compile(r"birth|death|nasc|nacim|decess|export|extract|load|update|modif")
OWN_COLUMNS: Final = ("id", "patient", "date", "split", "text")
"""How the tables that we write begin. A note's other fields follow."""
META: Final = "meta."
"""Marks another field whose name would be recognised as one of those."""
_ROLES: Final = ("text", "id", "patient", "date", "line", "split")


def _words(words: str) -> frozenset[str]:
    return frozenset(map(plain_name, words.split()))


def _pairs(firsts: str, seconds: str) -> frozenset[str]:
    """Each two words joined either way round, as note_id, id_nota and fecha_de_nota."""
    pairs = list(product(firsts.split(), seconds.split()))
    links = ("", "of", "de", "del", "dela", "della")
    return frozenset([a + b for a, b in pairs] + [b + x + a for a, b in pairs for x in links])


TEXT: Final = (
    _pairs(_NOTE, "text txt body content testo texto") | _words("text testo texto"),
    _words("clinical_note clinical_notes note_clinica nota_clinica full_text free_text raw_text")
    | _words("narrative transcription discharge_summary progress_note testo_libero texto_libre"),
    _words("note notes report letter document body content nota notas referto informe")
    | _words("diario anamnesi evolucion contenuto contenido"),
)
CLEAR_TEXT: Final = TEXT[0] | TEXT[1]
"""Names that a table of anything but notes would hardly use."""
ID: Final = (
    _pairs(_NOTE + " text", "id"),
    _pairs(_NOTE, _KEY) - _pairs(_NOTE, "code codice cod codigo number num no nr numero"),
    _words("id identifier identificativo identificador"),
    _words("note_csn_id row_id accession accession_number"),
)
PATIENT: Final = (
    _pairs(_PERSON, "id"),
    _words("mrn pat_mrn pat_mrn_id patient_mrn medical_record_number nhc nhs_number"),
    _pairs(_PERSON, _KEY),
    _words("patient paziente paciente empi hospital_number codice_fiscale historia_clinica"),
)
DATE: Final = (
    _pairs(_NOTE, _DAY + " dt"),
    _words(_DAY),
    _pairs(_NOTE, "datetime dttm timestamp") | _words("datetime timestamp data_ora fecha_hora"),
    _pairs(_EVENT, _DAY),
    _pairs(_EVENT, "datetime dttm") | _words("charttime note_time created_at"),
)
SPLIT: Final = (_words("split"),)
LINE: Final = _words("line riga linea") | _pairs("line riga linea", "number num no nr numero note")
RANKS: Final = {"text": TEXT, "id": ID, "patient": PATIENT, "date": DATE, "split": SPLIT}
KNOWN: Final = frozenset().union(*TEXT, *ID, *PATIENT, *DATE)


def _spaced(column: str) -> str:
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column))
    return " ".join(map(plain_name, parts))


def may_hold(role: str, column: str) -> bool:
    """Whether an unrecognised column is too like a patient's or a date's to pass over."""
    words = _spaced(column)
    if role == "patient":
        return bool(_PATIENT_HINT.search(words)) and not _ABOUT_PATIENT.search(words)
    return role == "date" and bool(_DATE_HINT.search(words)) and not _OTHER_DATE.search(words)


@dataclass(slots=True)
class Roles:
    """The name of the column for each role that has one."""

    columns: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, UsageError] = field(default_factory=dict)

    def certain(self) -> dict[str, str]:
        if self.doubts:
            raise UsageError("\n".join(map(str, self.doubts.values())))
        return self.columns


def named_columns(options: ReadOptions) -> dict[str, str]:
    names = {role: getattr(options, f"{role}_column", None) for role in _ROLES}
    return {role: name for role, name in names.items() if name is not None}


def expected_names(options: ReadOptions) -> list[str]:
    """Names by which the header is told from a title."""
    return [*KNOWN, *(name for name in named_columns(options).values() if name != "none")]


def is_own(columns: Sequence[str]) -> bool:
    return tuple(columns[: len(OWN_COLUMNS)]) == OWN_COLUMNS


def text_rank(columns: Sequence[str], options: ReadOptions) -> int | None:
    """How surely a table holds notes: 0 is surest, and None is not at all."""
    ranks = TEXT if options.text_column is None else ({plain_name(options.text_column)},)
    names = set(map(plain_name, columns))
    return next((rank for rank, known in enumerate(ranks) if names & known), None)


def find_roles(table: Table, options: ReadOptions) -> Roles:
    """Named columns first, so that none of them is recognised as something else."""
    roles, named = Roles(), named_columns(options)
    for role in [*named, *(role for role in RANKS if role not in named)]:
        try:
            if role in named:
                place = _named(table, role, named[role], roles)
            else:
                place = _recognised(table, role, roles)
        except UsageError as doubt:
            roles.doubts[role] = doubt
        else:
            if place is not None:
                roles.columns[role] = table.columns[place]
    if "line" in roles.columns and "id" not in roles.columns | roles.doubts:
        roles.doubts["id"] = table.doubt("needs note ids to join its lines by", "--id-column")
    return roles


def _named(table: Table, role: str, name: str, roles: Roles) -> int | None:
    if name.lower() == "none" and role != "text":
        return None
    place = table.column(name, f"--{role}-column")
    for other, column in roles.columns.items():
        # With one note for each patient, one column may well identify both.
        if column == table.columns[place] and {role, other} != {"id", "patient"}:
            fault = f"cannot have {column!r} as both its {other} and its {role}"
            raise table.doubt(fault, f"--{role}-column")
    return place


def _recognised(table: Table, role: str, roles: Roles) -> int | None:
    option = f"--{role}-column"
    # A patient column stays one when it is named as the id too.
    taken = {name for other, name in roles.columns.items() if (role, other) != ("patient", "id")}
    free = replace(table, columns=tuple("" if c in taken else c for c in table.columns))
    place = free.recognise(RANKS[role], option)
    if place is None and role == "text":
        raise table.doubt("has no obvious column of note text", option)
    if place is None:
        for column in free.columns:
            if may_hold(role, column) or (role == "patient" and _second_id(column, roles)):
                doubt = free.doubt(f"may have the {role} in {column[:40]!r}", option)
                raise UsageError(f"{str(doubt).removesuffix('.')}, or none.")
    return place


def _second_id(column: str, roles: Roles) -> bool:
    """Beside a note_id, a bare id is likely to be the patient's."""
    return plain_name(column) == "id" and roles.columns.get("id", column) != column
