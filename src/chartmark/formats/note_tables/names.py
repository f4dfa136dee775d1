"""What hospitals call their columns, in English, Italian and Spanish. Surer groups come first."""

import re
from itertools import product
from typing import Final

from chartmark.tabular import plain_name


def _words(words: str) -> frozenset[str]:
    return frozenset(map(plain_name, words.split()))


def _pairs(firsts: str, seconds: str) -> frozenset[str]:
    """Each two words joined either way round, as note_id, id_nota and fecha_de_nota."""
    pairs = list(product(firsts.split(), seconds.split()))
    links = ("", "of", "de", "del", "dela", "della")
    return frozenset([a + b for a, b in pairs] + [b + x + a for a, b in pairs for x in links])


_NOTE: Final = "note document doc report letter clinicalnote nota referto documento informe lettera"
_PERSON: Final = "patient pat pt person subject participant paziente paz paciente assistito"
_KEY: Final = "id key identifier number num no nr code codice cod codigo numero"
_DAY: Final = "date data fecha"
_EVENT: Final = "service chart encounter visit contact entry creation created visita consulta"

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


def _spaced(column: str) -> str:
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column))
    return " ".join(map(plain_name, parts))


def may_hold(role: str, column: str) -> bool:
    """Whether an unrecognised column is too like a patient's or a date's to pass over."""
    words = _spaced(column)
    if role == "patient":
        return bool(_PATIENT_HINT.search(words)) and not _ABOUT_PATIENT.search(words)
    return role == "date" and bool(_DATE_HINT.search(words)) and not _OTHER_DATE.search(words)
