"""A layer that is complete is exported, and one that is not never passes for it."""

from dataclasses import replace

import pytest

import chartmark
from chartmark.core import EntityType, Judgement, Review
from tests.formats.samples import put
from tests.models.notes import note
from tests.project.projects import make, stored, work_through

TEXT = "We gave [warfarin|Drug] [5 mg|Dose] and [aspirin|Drug]. Later, [heparin|Drug] was held."
GOLD = note(TEXT, ("dose", 1, 0), id="n").confirmed()
UNLINKED = replace(GOLD, relations=(), reviewed=(Review(0, len(GOLD.text), relations=frozenset()),))


@pytest.mark.parametrize("to", ["brat", "ddi"])
@pytest.mark.parametrize("through_jsonl", [False, True])
def test_a_fully_answered_pair_queue_is_complete(open_bench, tmp_path, to, through_jsonl):
    bench = open_bench([UNLINKED])
    assert len(work_through(bench, [GOLD], "pair")) == 2
    source = bench.store.path
    if through_jsonl:
        chartmark.export(source, source := tmp_path / "corpus.jsonl")
    chartmark.convert(source, tmp_path / "out", to)
    (back,) = chartmark.read(tmp_path / "out")
    assert (back.entities, len(back.relations)) == (GOLD.entities, 1)
    assert "dose" in back.reviewed[0].relations


def test_unanswered_pairs_are_not_written_as_unrelated(tmp_path):
    judged = replace(
        UNLINKED, relations=GOLD.relations, judgements=(Judgement(*GOLD.entities[:2]),)
    )
    result = chartmark.export(make(tmp_path, [judged]), tmp_path / "out", "ddi")
    (back,) = chartmark.read(tmp_path / "out")
    assert (back.entities, len(back.relations)) == (GOLD.entities, 1)
    assert "dose" not in back.reviewed[0].relations
    assert 'ddi="false"' not in (tmp_path / "out/n.xml").read_text()
    assert any("not fully reviewed for dose" in line for line in result.loss.lines())


def test_a_relation_that_cannot_be_placed_costs_no_entity(tmp_path):
    def article(id, second):
        mentions = [(0, 4, "Iron", "Drug", "D1"), (5, 9, "Rash", "Sign", "D2"), second]
        rows = ("\t".join(map(str, (id, *row))) for row in (*mentions, ("CID", "D1", "D2")))
        return "\n".join([f"{id}|t|Iron Rash Rash", *rows])

    both = [article(id, (10, 14, "Rash", "Sign", code)) for id, code in (("a", "D2"), ("b", "D3"))]
    chartmark.convert(
        put(tmp_path / "in", {"x.pubtator": "\n\n".join(both)}), tmp_path / "o", "brat"
    )
    found = [(len(d.entities), d.reviewed[0].relations) for d in stored(tmp_path / "o").values()]
    assert found == [(3, frozenset()), (3, None)]


def test_labels_outside_the_given_schema_are_not_scored(tmp_path):
    guess = replace(GOLD.map_entities(lambda e: e if e.label == "Drug" else None), reviewed=())
    chartmark.write([GOLD], tmp_path / "gold.jsonl", "jsonl")
    chartmark.write([replace(guess, predicted="m")], tmp_path / "found.jsonl", "jsonl")
    schema = chartmark.Schema((EntityType("Drug"),))
    scores = chartmark.evaluate(tmp_path / "gold.jsonl", tmp_path / "found.jsonl", schema=schema)
    assert (scores.entities.micro.support, scores.entities.micro.f1) == (3, 1)
