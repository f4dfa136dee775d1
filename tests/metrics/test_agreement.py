import random
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score

import chartmark
from chartmark.core import ChartmarkError, Review
from chartmark.metrics.agreement import Version, agree
from tests.models.notes import SCHEMA, note, notes


def between(first, second):
    pairs = [(Version("ann", a), Version("bob", b)) for a, b in zip(first, second, strict=True)]
    return agree(pairs, SCHEMA, "en", 0)


def test_entity_kappa_is_cohens_over_words():
    rng = random.Random(0)
    ours = rng.choices(["Drug", "Sign", ""], k=200)
    theirs = [label if rng.random() < 0.7 else rng.choice(["Drug", ""]) for label in ours]
    a, b = (
        note(" ".join(f"[w|{x}]" if x else "w" for x in side)).confirmed()
        for side in (ours, theirs)
    )
    found = between([a], [b]).overall
    assert found.words == 200
    assert found.entities.overall.kappa == pytest.approx(cohen_kappa_score(ours, theirs))
    drug = ([label == "Drug" for label in side] for side in (ours, theirs))
    assert found.entities.labels["Drug"].kappa == pytest.approx(cohen_kappa_score(*drug))
    same = sum(x == y != "" for x, y in zip(ours, theirs, strict=True))
    assert found.entities.overall.f1 == pytest.approx(
        2 * same / (len(a.entities) + len(b.entities))
    )
    assert between([b], [a]).overall.entities == found.entities


def test_relations_are_compared_on_shared_entities_and_end_to_end():
    gold = list(notes(10))
    other = [replace(d, relations=d.relations[:1]) for d in gold[:3]]
    other += [d.map_entities(lambda e: None if e.label == "Dose" else e) for d in gold[3:5]] + gold[
        5:
    ]
    found = between(gold, other).overall
    assert found.relations.overall.f1 == pytest.approx(2 * 15 / (18 + 15))
    assert found.end_to_end_relations.overall.f1 == pytest.approx(2 * 15 / (20 + 15))
    ours = ["dose"] * 8 + ["causes"] * 10 + [""] * 10
    theirs = ["dose"] * 8 + ["causes"] * 7 + [""] * 13
    assert found.relations.overall.kappa == pytest.approx(cohen_kappa_score(ours, theirs))


def test_only_text_that_both_confirmed_is_compared():
    a, b = note("[a|Drug] [b|Drug]").confirmed(), note("[a|Drug] b")
    found = between([a], [replace(b, reviewed=(Review(0, 1),))]).overall
    assert (found.words, found.entities.overall.f1, found.entities.overall.kappa) == (1, 1, None)
    assert between([a], [b]) is None


def test_sources_are_compared_two_by_two(tmp_path):
    gold = list(notes(8))
    for name, work in {
        "ann": gold,
        "bob": gold,
        "cy": [d.bare().confirmed() for d in gold],
    }.items():
        chartmark.write(work, tmp_path / f"{name}.jsonl", "jsonl")
    found = chartmark.agreement(sorted(tmp_path.iterdir()))
    assert {p.annotators: p.entities.overall.f1 for p in found.pairs} == {
        ("ann", "bob"): 1,
        ("ann", "cy"): 0,
        ("bob", "cy"): 0,
    }
    chartmark.write([replace(gold[0], text=gold[0].text + " ")], tmp_path / "odd.jsonl", "jsonl")
    with pytest.raises(ChartmarkError, match="different text in ann and in odd"):
        chartmark.agreement([tmp_path / "ann.jsonl", tmp_path / "odd.jsonl"])
