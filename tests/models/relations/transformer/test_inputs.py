"""What the encoder is shown."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.models.relations.transformer import inputs as p
from chartmark.models.relations.transformer.inputs import marked, masked, view_of
from chartmark.models.relations.transformer.packing import packed
from chartmark.models.relations.windows import window
from chartmark.neural.pretrained import read_vocabulary
from tests.models.notes import note
from tests.models.relations import toy

NAMES = {p.START_1: "<S1>", p.END_1: "<E1>", p.START_2: "<S2>", p.END_2: "<E2>"}


@pytest.fixture(scope="module")
def show(tiny):
    """Gives the passes of a note, each with its pieces spelled out."""

    def passes(make, document, family="bert", hidden=False, length=64, distance=0, **options):
        vocabulary = read_vocabulary(Path(tiny(family)["encoder"]))
        pairs = toy.pairs_of([note(document) if isinstance(document, str) else document], distance)
        view = view_of(pairs, vocabulary, hidden)
        own = vocabulary.frames[0] if make is packed else vocabulary
        spell = vocabulary._tokenizer.id_to_token
        return [
            (each, [spell(piece) for piece in each.cells[:, p.PIECE]])
            for each in make(pairs, view, own, length, **options)
        ]

    return passes


def with_markers(each, words):
    return " ".join(NAMES.get(r, w) for r, w in zip(each.cells[:, p.ROLE], words, strict=True))


def test_masking_replaces_the_two_entities_and_no_other(show):
    found = show(masked, "[word|Drug] relieved [dry cough|Sign] not [fever|Sign]")
    assert [" ".join(words) for _, words in found] == [
        "[CLS] @ drug $ relieved @ sign $ not fever [SEP]",
        "[CLS] @ drug $ relieved dry cough not @ sign $ [SEP]",
    ]


def test_a_shared_sentence_appears_twice_marked_differently(show):
    ((each, words),) = show(marked, "[word|Drug] relieved [dry cough|Sign]")
    assert with_markers(each, words) == (
        "[CLS] <S1> word <E1> relieved dry cough [SEP] word relieved <S2> dry cough <E2> [SEP]"
    )
    assert each.reads.tolist() == [[0, 1, 3, 10, 13]]
    assert each.cells[:, p.SEGMENT].tolist() == [0] * 8 + [1] * 7


def test_sentences_between_the_two_are_left_out(show):
    ((each, words),) = show(marked, "Given [word|Drug]. We think. No [rash|Sign].", distance=2)
    expected = "[CLS] given <S1> word <E1> . [SEP] no <S2> rash <E2> . [SEP]"
    assert with_markers(each, words) == expected


@pytest.mark.parametrize(("family", "name"), [("roberta", "<s>"), ("xlnet", "<cls>")])
def test_the_summary_is_read_where_the_family_puts_it(show, family, name):
    ((each, words),) = show(marked, "[word|Drug] relieved [rash|Sign]", family)
    assert words[each.reads[0, 0]] == name
    assert each.cells[each.reads[0, 1:], p.ROLE].tolist() == list(NAMES)


@pytest.mark.parametrize("make", [masked, marked])
def test_text_that_looks_like_a_marker_has_no_role(show, make):
    plain = toy.marked(("word", "Drug"), "relieved", ("rash", "Sign"))
    tricky = toy.marked(("word", "Drug"), "[s1] [E2] [SEP] @Drug$", ("rash", "Sign"))
    ((usual, usual_words),), ((each, words),) = (show(make, d, length=128) for d in (plain, tricky))
    assert np.count_nonzero(each.cells[:, p.ROLE]) == np.count_nonzero(usual.cells[:, p.ROLE])
    assert words.count("[SEP]") == usual_words.count("[SEP]")


@pytest.mark.parametrize("make", [masked, marked, packed])
def test_long_text_keeps_both_entities_and_the_words_beside_them(show, make):
    filler = "word " * 700
    long = toy.marked(
        filler, "started", ("mg", "Drug"), filler, "provoked", ("rash", "Sign"), filler
    )
    options = {"reach": 0, "anchored": False} if make is packed else {}
    ((each, words),) = show(make, replace(long, sentences=((0, len(long.text)),)), **options)
    assert each.cells[:, p.POSITION].max() < 64
    assert {"started", "provoked"} <= set(words)


def test_packed_markers_take_the_positions_of_their_entities(show):
    markup = "[word|Drug] relieved [dry cough|Sign] not [fever|Sign]"
    ((each, words),) = show(packed, markup, reach=0, anchored=False)
    assert " ".join(words) == "[CLS] word relieved dry cough not fever [SEP] word dry cough fever"
    assert each.cells[8:, p.POSITION].tolist() == [1, 3, 4, 6]
    assert each.cells[:, p.GROUP].tolist() == [0] * 8 + [1, 2, 2, 3]
    assert each.reads.tolist() == [[0, 8, 8, 9, 10], [0, 8, 8, 11, 11]]


def test_partners_are_packed_behind_each_first_entity(show):
    found = show(packed, "[mg|Drug] or [word|Drug] or [mg|Drug]", reach=0, anchored=True)
    assert [each.rows.tolist() for each, _ in found] == [[0, 1], [2]]
    assert found[0][0].cells[1:6, p.ROLE].tolist() == [p.ANCHOR, 0, 0, 0, p.NAMESAKE]


def test_hidden_mentions_leave_one_piece_even_when_nested(show):
    markup = "[[word|Drug] rash|Sign] was due to [dry cough|Sign]"
    ((each, words),) = show(packed, markup, hidden=True, reach=0, anchored=False)
    assert " ".join(words[:7]) == "[CLS] drug was due to sign [SEP]"
    assert len(each.rows) == 2


@given(st.integers(32, 90), st.lists(st.integers(0, 400), min_size=4, max_size=4))
def test_a_window_fits_and_holds_the_start_of_both(size, places):
    low, a, b, last = sorted(places)
    parts = window((a, a + 1), (b, b + 1), (low, last + 1), size)
    held = [place for part in parts for place in range(*part)]
    assert held == sorted(set(held))
    assert {a, b} <= set(held) <= set(range(low, last + 1))
    assert len(held) <= size
