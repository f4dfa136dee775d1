from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import (
    Document,
    Entity,
    Judgement,
    LossReport,
    Relation,
    Review,
    UsageError,
    merge_spans,
)
from chartmark.distant import Term, synthesise, without_leaks
from tests.formats.samples import counted
from tests.models.notes import found, note, notes, renamed

TERMS = ["apixaban", "acido folico", "é💊x"]


def gold(markup, *links, **fields):
    return note(markup, *links, **fields).confirmed()


def texts(made):
    return sorted(copy.text for copy in made.documents)


def names(count):
    return [f"name{number}" for number in range(count)]


@st.composite
def tangles(draw):
    """One sentence of distinct words, with entities that nest, cross and come in fragments."""
    words = [f"w{letter}" + "o" * draw(st.integers(0, 12)) for letter in "abcdefgh"]
    text = " ".join(words)
    places = [(text.index(word), text.index(word) + len(word)) for word in words]
    ranges = st.tuples(st.integers(0, 7), st.integers(0, 2)).map(
        lambda pick: (places[pick[0]][0], places[min(7, sum(pick))][1])
    )
    entity = st.builds(
        Entity,
        st.sampled_from(["Drug", "Drug", "Sign"]),
        st.lists(ranges, min_size=1, max_size=2).map(merge_spans),
        code=st.just("old"),
    )
    drawn = draw(st.lists(entity, min_size=2, max_size=5, unique_by=lambda e: e.key))
    entities = [replace(e, attributes={"n": str(n)}) for n, e in enumerate(drawn)]
    pairs = [draw(st.permutations(entities))[:2] for _ in range(3)]
    links = tuple(Relation(f"r{n}", *pair, symmetric=n == 0) for n, pair in enumerate(pairs))
    judged = (Judgement(*pairs[0], frozenset({"r0"})),)
    return Document("n", text, tuple(entities), links, (Review(0, len(text)),), judged)


def structure(document):
    links = {(r.label, r.head.attributes, r.tail.attributes) for r in document.relations}
    judged = [(j.first.attributes, j.second.attributes, j.relations) for j in document.judgements]
    return [(e.label, e.attributes) for e in document.entities], links, judged


def letters(entity):
    return {at for start, end in entity.fragments for at in range(start, end)}


@given(origin=tangles(), seed=st.integers(0, 9))
def test_offsets_nesting_and_relations_follow_the_new_words(origin, seed):
    made = synthesise([origin], {"Drug": [Term(text, text) for text in TERMS]}, seed=seed)
    free = [
        entity
        for entity in origin.entities
        if entity.label == "Drug" and len(entity.fragments) == 1
        if all(
            not letters(entity) & letters(other) or letters(entity) < letters(other)
            for other in origin.entities
            if other != entity
        )
    ]
    assert made.counts.get("Drug").used == (len(TERMS) if free else 0)
    for copy in made.documents:
        assert structure(copy) == structure(origin)
        pairs = list(zip(origin.entities, copy.entities, strict=True))
        swaps = {old.quote(origin.text): new.quote(copy.text) for old, new in pairs if old in free}
        assert set(swaps.values()) <= set(TERMS)

        def swapped(words, swaps=swaps):
            for old, new in swaps.items():
                words = words.replace(old, new)
            return words

        assert copy.text == swapped(origin.text)
        for old, new in pairs:
            before, after = old.quote(origin.text), new.quote(copy.text)
            assert after == swapped(before)
            assert new.code == (after if old in free else "old" if before == after else None)
        assert copy.reviewed == (Review(0, len(copy.text)),)
        assert copy.sentences == ((0, len(copy.text)),)


def test_a_copy_is_one_sentence_with_its_origin_and_patient():
    markup = "A [rash|Sign] came.\r\nWe gave [aspirin|Drug] [5 mg|Dose]. All is well."
    origin = gold(markup, ("dose", 2, 1), ("causes", 1, 0), id="a", patient="7")
    made = synthesise([origin], {"Drug": ["apixaban"]})
    (copy,) = made.documents
    expected = gold("We gave [apixaban|Drug] [5 mg|Dose].", ("dose", 1, 0), id="a-synthetic-1")
    marks = {"patient": "7", "split": "train", "synthetic": "a", "sentences": ((0, 22),)}
    assert copy == replace(expected, **marks)
    assert counted(made.loss, "leads to another sentence") == 1


def test_rare_labels_reach_the_median_evenly_and_those_without_a_list_are_named():
    corpus = [gold("A [rash|Sign] after [5 mg|Dose].", id=f"s{n}") for n in range(14)]
    corpus += [gold(f"On day {n} [aspirin|Drug].", id=f"d{n}") for n in range(2)]
    corpus += [gold("In the [ward|Place].")]
    made = synthesise(corpus, {"Drug": TERMS})
    assert (made.counts["Drug"].before, made.counts["Drug"].after) == (2, 14)
    assert Counter(copy.synthetic for copy in made.documents) == {"d0": 6, "d1": 6}
    assert Counter(found(copy)[0][0] for copy in made.documents) == dict.fromkeys(TERMS, 4)
    assert made.notices() == ["Rare, and given no terms: Place"]


@pytest.mark.parametrize(
    ("listed", "cap", "used"), [(40, None, 40), (40, 7, 6), (5000, None, 1000)]
)
def test_a_lone_label_uses_every_term_up_to_the_cap(listed, cap, used):
    made = synthesise([gold("[aspirin|Drug] or [x|Drug]")], {"Drug": names(listed)}, cap=cap)
    count = made.counts["Drug"]
    assert (count.after - count.before, count.used, count.capped) == (used, used, used < listed)
    assert len({words for copy in made.documents for words, _ in found(copy)}) == used
    assert made.notices() == ["Stopped at the cap: Drug"] * count.capped


def test_a_cap_of_nothing_is_refused():
    with pytest.raises(UsageError, match="at least 1"):
        synthesise([], {}, cap=0)


def test_the_seed_decides_and_a_second_run_adds_to_the_first():
    corpus, lists = list(notes(3)), {"Drug": names(9), "Sign": ["hives"]}
    first, same, other = (synthesise(corpus, lists, seed=seed) for seed in (1, 1, 2))
    assert first == same != other
    again = synthesise([*corpus, *first.documents], lists, seed=1)
    assert again.counts["Drug"].before == first.counts["Drug"].after
    assert {copy.synthetic for copy in again.documents} <= {origin.id for origin in corpus}
    assert {copy.id for copy in again.documents}.isdisjoint(copy.id for copy in first.documents)


def test_one_name_gets_one_term_and_two_names_get_two():
    origin = gold("[Aspirin|Drug] and [heparin|Drug], then [aspirin|Drug] alone")
    for copy in synthesise([origin], {"Drug": names(7)}).documents:
        first, second, third = (words for words, _ in found(copy))
        assert first.lower() == third != second


def test_repeated_terms_count_once_and_conflicting_codes_give_none():
    listed = [Term("apixaban", "1"), Term("APIXABAN", "2"), "edoxaban", Term("edoxaban", "3"), " "]
    made = synthesise([gold("[aspirin|Drug]")], {"Drug": listed})
    codes = {copy.text: copy.entities[0].code for copy in made.documents}
    assert codes == {"apixaban": None, "edoxaban": "3"}


def test_only_confirmed_text_is_copied_and_what_was_unknown_stays_so():
    partly = note("Seen. Gave [aspirin|Drug] now. Stopped [heparin|Drug] then.")
    drugs = frozenset({"Drug"})
    corpus = [
        replace(partly, reviewed=(Review(0, 41, drugs, frozenset()),)),
        note("Guessed [aspirin|Drug].", id="p", predicted="model"),
        note("Unread [aspirin|Drug].", id="u"),
        gold("An [aspirin|Drug]ate.", id="w"),
    ]
    (copy,) = synthesise(corpus, {"Drug": ["apixaban"]}).documents
    assert (copy.text, copy.reviewed) == (
        "Gave apixaban now.",
        (Review(0, 18, drugs, frozenset()),),
    )


@pytest.mark.parametrize("split", ["validation", "test"])
def test_nothing_of_a_held_out_note_is_copied(split):
    corpus = [
        gold("Only here [aspirin|Drug].", id="own", split=split, patient="7"),
        Document("bare", "Plan: TAKE  aspirin\r\ndaily . Stop name0 now. Bye", split=split),
        gold("Take [aspirin|Drug] daily.", id="shared"),
        gold("Same patient [aspirin|Drug].", id="kin", patient="7"),
        gold("Stop [aspirin|Drug] now.", id="alike"),
        gold("Keep [aspirin|Drug].", id="free"),
    ]
    for seed in range(4):
        made = synthesise(corpus, {"Drug": names(2)}, seed=seed)
        assert "Keep name0." in texts(made)
        assert set(texts(made)) <= {"Keep name0.", "Keep name1.", "Stop name1 now."}
        assert made.counts["Drug"].after == 4 + len(made.documents)
        assert made.counts["Drug"].used == 2


def test_synthetic_text_goes_when_its_origin_is_held_out_later():
    copies = [
        Document("origin", "one", synthetic="t0"),
        Document("patient", "two", synthetic="gone", patient="7"),
        Document("words", "we started", synthetic="gone"),
        Document("fine", "three", synthetic="gone"),
        Document("empty", "", synthetic="gone"),
    ]
    loss, held = LossReport(), renamed(notes(1), "t", split="test", patient="7")
    assert [kept.id for kept in without_leaks(held + copies, loss)] == ["t0", "fine", "empty"]
    assert loss.counts.total() == 3


@pytest.mark.parametrize(
    ("markup", "term", "expected"),
    [
        ("Con [aspirina|X]", "Calcipotriolo + Betametasone", "calcipotriolo + betametasone"),
        ("Con [aspirina|X]", "ACIDO FOLICO", "acido folico"),
        ("Con [Aspirina|X]", "ACIDO FOLICO", "Acido folico"),
        ("Con [ASPIRINA|X]", "vaccino mRNA", "VACCINO mRNA"),
        ("DATO [ASA|X]", "acido folico", "ACIDO FOLICO"),
        ("Con [ASA|X]", "Acido folico", "acido folico"),
        ("- [ASA|X] al mattino", "acido folico", "Acido folico"),
        ("Con [aspirina|X]", "VITAMINA B12", "vitamina B12"),
        ("Dato e preso [ferro|X]", "CALCIO E VITAMINA E", "calcio e vitamina E"),
        ("Con [aspirina|X]", "VACCINO HPV", "vaccino HPV"),
        ("Dopo FANS, [aspirina|X]", "ALTRI FANS", "altri FANS"),
        ("Con [aspirina|X]", "Schema FOLFIRINOX", "schema FOLFIRINOX"),
        ("Con [aspirina|X]", "CellCept", "CellCept"),
        ("Con [aspirina|X]", "NSAID", "NSAID"),
    ],
)
def test_a_term_takes_the_case_of_the_mention_and_acronyms_keep_theirs(markup, term, expected):
    (copy,) = synthesise([gold(markup)], {"X": [term]}).documents
    assert found(copy) == [(expected, "X")]
