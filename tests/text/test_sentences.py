import textwrap

import pytest

from chartmark.core import Document, UsageError
from chartmark.text import Corpus
from chartmark.text.corpus import LONGEST_SENTENCE
from tests.models.notes import note


def sentences(document, language="en"):
    document = Document("a", document) if isinstance(document, str) else document
    spans = Corpus([document], language).sentence_tokens(0)
    return [document.text[tokens[0][0] : tokens[-1][1]] for tokens in spans]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Rossi gave 0.5 mg b.i.d. for pain. |It helped! |Why? |Nobody knows."),
        ("en", "Seen by Dr. A. Rossi today. |Take 1 tab. |Then stop."),
        ("en", "Seen by Dr.\nRossi today."),
        ("en", "Mild MR. |No effusion. |MR. SMITH agrees."),
        ("en", "No. |She takes vitamin D. |It grew E. coli, e.g. In urine."),
        ("en", "Meds:\r\n|warfarin 5 mg daily\r\n|aspirin 81 mg\r\n|- digoxin"),
        ("en", "1. Hold warfarin\n|2. Start heparin\n|iii. Review"),
        ("en", "She was treated with\nwarfarin\n\n|Plan"),
        ("it", "Il dott. Rossi prescrive 1 cpr. al giorno. |Il pz. sta bene."),
        ("es", "La Dra. Ruiz pauta 1 comp. cada día. |¿Mejora? |Sí."),
        ("pt-BR", "O Dr. Silva chegou. |Sem febre."),
        ("zh", "发热。|服药。"),
    ],
)
def test_boundaries(language, marked):
    expected = [part.strip() for part in marked.split("|")]
    assert sentences(marked.replace("|", ""), language) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("width", range(66, 86))
def test_wrapping_changes_no_sentence(width, newline):
    prose = [
        "The patient came back after three weeks abroad and was given warfarin 5 mg.",
        "Her dose was then raised because the clotting time stayed below its target range.",
        "She has since felt well.",
    ]
    text = newline.join(textwrap.wrap(" ".join(prose), width))
    assert [" ".join(sentence.split()) for sentence in sentences(text)] == prose


def test_no_boundary_falls_inside_an_entity():
    assert sentences(note("Has [dry\n\ncough|Sign]. Well.")) == ["Has dry\n\ncough.", "Well."]


def test_given_sentences_are_kept():
    document = Document("a", "One. Two three", sentences=((0, 8), (9, 14)))
    assert sentences(document) == ["One. Two", "three"]


@pytest.mark.parametrize("text", ["", " \r\n", "\n" * 100_000], ids=len)
def test_a_blank_note_has_none(text):
    assert sentences(text) == []


@pytest.mark.parametrize("text", ["word " * 2000, "." * 100_000, "a, b " * 700], ids=len)
def test_endless_text_is_broken_up_and_none_is_lost(text):
    corpus = Corpus([Document("a", text)])
    assert max(map(len, corpus.sentence_tokens(0))) <= LONGEST_SENTENCE
    assert "".join(sentences(text)).replace(" ", "") == text.replace(" ", "")


def test_a_language_must_be_a_code():
    with pytest.raises(UsageError, match="such as en"):
        Corpus([Document("a", "b")], "english")
