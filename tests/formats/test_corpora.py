"""Public corpora, against the counts that their authors publish."""

import pytest

from tests.formats.samples import load, round_trip


@pytest.mark.parametrize(
    ("folder", "notes", "pairs", "positives"),
    [("ddi/train", 714, 27_792, 4020), ("ddi/test", 191, 5716, 979)],
)
def test_ddi_keeps_every_pair(folder, notes, pairs, positives, corpora, tmp_path):
    documents, _ = load(corpora / folder)
    assert (len(documents), sum(len(d.relations) for d in documents)) == (notes, positives)
    back, loss = round_trip(documents, tmp_path, "ddi")
    assert (set(back), loss.counts) == (set(documents), {})
    assert sum(path.read_bytes().count(b"<pair ") for path in tmp_path.iterdir()) == pairs


@pytest.mark.parametrize(
    ("source", "name", "notes"),
    [
        ("ct-ebm-sp/dev", "brat", 240),
        ("ddi-brat/test", "brat", 303),
        ("maccrobat", "brat", 200),
        ("ncbi/train.txt", "pubtator", 592),
    ],
)
def test_a_corpus_survives_its_own_format(source, name, notes, corpora, tmp_path):
    documents, _ = load(corpora / source)
    back, loss = round_trip(documents, tmp_path / "out", name)
    assert (len(back), loss.counts) == (notes, {})
    assert set(back) == set(documents)


@pytest.mark.parametrize(
    "source", ["ncbi/conll/test.tsv", "multicardioner-it/dev.conll", "e3c-it/test.iob"]
)
def test_conll_has_an_entity_for_each_opening_tag(source, corpora):
    documents, _ = load(corpora / source)
    lines = (corpora / source).read_text("utf-8").splitlines()
    openings = sum(line.split()[-1].startswith("B-") for line in lines if line.strip())
    assert sum(len(document.entities) for document in documents) == openings
