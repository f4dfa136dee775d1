import chartmark
from chartmark.api.stats import PairCount
from tests.models.notes import note


def test_counts(tmp_path):
    text = "[aspirin|Drug] [5 mg|Dose] and [rash|Sign]. Then [nausea|Sign]."
    documents = [note(text, ("dose", 1, 0), ("causes", 0, 3)).confirmed(), note("Well.", id="b")]
    chartmark.write(documents, tmp_path / "a.jsonl", "jsonl")
    found = chartmark.stats(tmp_path / "a.jsonl")
    assert (found.documents, found.annotated, found.sentences, found.words) == (2, 1, 3, 8)
    assert found.entities == {"Sign": 2, "Drug": 1, "Dose": 1}
    assert (found.relations_by_distance, found.distance) == ({0: 1, 1: 1}, 1)
    assert found.pairs == {
        "(no relation)": PairCount(1, 5),
        "dose": PairCount(1, 5),
        "causes": PairCount(1, 7),
    }


def test_ddi_has_its_published_candidate_pairs(corpora):
    found = chartmark.stats(corpora / "ddi/train", schema="ddi")
    assert (found.candidate_pairs, found.distance) == (27_792, 0)
