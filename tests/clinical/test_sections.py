import pytest

from chartmark.clinical.sections import sections


def heading_of(text, word):
    return next((h for start, h in reversed(sections(text)) if start <= text.index(word)), "")


@pytest.mark.parametrize(
    ("text", "word", "heading"),
    [
        ("Allergies:\npenicillin", "penicillin", "Allergies"),
        ("Seen today.\r\n\r\nFAMILY HISTORY\r\nStroke in mother", "Stroke", "FAMILY HISTORY"),
        ("Anamnesi familiare: ictus", "ictus", "Anamnesi familiare"),
        ("Doing well. Plan: stop warfarin", "warfarin", "Plan"),
        ("Plan: 1. stop warfarin", "warfarin", "Plan"),
        ("## Medicación\naspirina", "aspirina", "Medicación"),
        ("Exam:\nBP: 120/80\nrash", "rash", "Exam"),
        ("Medications:\nWarfarin: 5 mg\naspirin", "aspirin", "Medications"),
        ("Problems:\nCOPD\nGERD\ngout", "gout", "Problems"),
        ("Allergies: none\n\nStarted aspirin.", "aspirin", ""),
        ("EXAM\nChest: clear\n\nrash on arm", "rash", "EXAM"),
        ("She told the nurse on the ward this: pain", "pain", ""),
    ],
)
def test_a_word_falls_under_its_heading(text, word, heading):
    assert heading_of(text, word) == heading


def test_offsets_point_at_the_headings():
    assert sections("💊\nMeds:\r\nx\nPLAN:") == [(2, "Meds"), (11, "PLAN")]
    assert sections("") == []
