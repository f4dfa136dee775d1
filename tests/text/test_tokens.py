import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.text import Tokens


def offsets(texts):
    tokens = Tokens(texts)
    rows = np.arange(len(tokens))
    return list(zip(*(column.tolist() for column in tokens.spans(rows, rows + 1)), strict=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("metformin500mg/day", "metformin 500 mg / day"),
        ("0.5 mg, 1,000 IU.", "0.5 mg , 1,000 IU ."),
        ("dailyContinue mEq CellCept", "daily Continue mEq CellCept"),
        ("dell'aspirina 0,5 mg è", "dell ' aspirina 0,5 mg è"),
        ("¿Náuseas? niño", "¿ Náuseas ? niño"),
        ("cafe\u0301ine Straße", "cafe\u0301ine Straße"),
        ("\n\n a\u00a0b\t\tc\x00d", "a b c d"),
        ("[SEP] @Drug$", "[ SEP ] @ Drug $"),
        ("服用5mg", "服 用 5 mg"),
        ("5.", "5 ."),
        ("", ""),
    ],
)
def test_tokens(text, words):
    assert [text[start:end] for _, start, end in offsets([text])] == words.split()


@pytest.mark.parametrize(
    ("text", "start"), [("💊 warfarin", 2), ("Meds:\r\nwarfarin", 7), ("İlaç: warfarin", 6)]
)
def test_offsets_are_code_points_of_the_note(text, start):
    assert offsets(["💊 earlier", "", text])[-1] == (2, start, start + 8)


def test_a_word_ignores_case_and_accents_but_its_shape_does_not():
    tokens = Tokens(["İlaç ilac ILAC ilac\u0327 ilaz"])
    assert (tokens.words == tokens.words[0]).tolist() == [True, True, True, True, False]
    assert len(set(tokens.shapes[:3])) == 3


@given(st.lists(st.text() | st.text("aB1., \r\n\u0301\u200d\ud83d"), max_size=4))
def test_every_visible_character_is_in_one_token_whatever_the_batch(texts):
    together = offsets(texts)
    for number, text in enumerate(texts):
        own = [(start, end) for n, start, end in together if n == number]
        assert own == [(start, end) for _, start, end in offsets([text])]
        covered = [at for start, end in own for at in range(start, end)]
        assert covered == sorted(set(covered))
        assert {at for at, c in enumerate(text) if c.isprintable() and c != " "} <= set(covered)


def test_words_to_read_are_runs_between_spaces():
    tokens = Tokens(["take 5mg/day now"])
    assert tokens.count_words(np.array([0, 2, 3]), np.array([6, 4, 3])).tolist() == [3, 1, 0]
