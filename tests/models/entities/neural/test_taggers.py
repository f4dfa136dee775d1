from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import Document
from chartmark.models import load_pipeline, save_pipeline
from chartmark.models.entities.neural.labeller import Labeller
from chartmark.models.entities.transformer.reader import windows
from chartmark.text import Corpus
from chartmark.text.compiled import ranges
from tests.models.notes import fitted, found, note, notes, renamed, scored

both = pytest.mark.parametrize("name", ["bilstm-crf", "transformer"])


def tagger(name, documents, options):
    return fitted(documents, entities=name, relations=None, entity_options=options)


@both
def test_viterbi_decoding_and_samples(name, quick):
    model = tagger(name, notes(20), quick(name) | {"decoding": "viterbi", "epochs": 40})
    gold = list(notes(4, seed=1))
    assert [d.entities for d in model.pipe(gold)] == [d.entities for d in gold]
    corpus = Corpus(d.bare() for d in gold)
    spans = model.entities.predict(corpus, np.array([0, 4]))
    samples = model.entities.samples(corpus, spans, 6)
    assert samples.shape == (6, len(spans.firsts))
    assert samples.std(axis=0).max() > 0
    assert samples.mean(axis=0) == pytest.approx(spans.probabilities, abs=0.3)
    assert (samples == model.entities.samples(corpus, spans, 6)).all()


@both
def test_a_sentence_is_scored_the_same_in_any_company(name, quick):
    model = tagger(name, notes(5), quick(name) | {"epochs": 3})
    texts = ["Then warfarin.", "We started aspirin 5 mg on the ward and it provoked a rash at home"]
    alone, together = (
        model.entities.predict(Corpus(Document(t, t) for t in texts), np.arange(n)) for n in (1, 2)
    )
    assert len(alone.firsts)
    assert together.probabilities[together.firsts < 3] == pytest.approx(
        alone.probabilities, abs=1e-4
    )


@pytest.mark.parametrize("family", ["bert", "roberta", "xlnet"])
def test_each_family_learns_through_short_windows_and_loads(family, tiny, tmp_path):
    options = tiny(family, epochs=20, rate=1e-2, length=32, linear=False)
    model = tagger("transformer", notes(16), options)
    save_pipeline(model, tmp_path / "model")
    text = "we think today " * 30 + "We started warfarin 5 mg on the ward"
    assert ("warfarin", "Drug") in found(model(text))
    assert scored([load_pipeline(tmp_path / "model")(text)]) == scored([model(text)])


@given(st.lists(st.integers(1, 200), min_size=1, max_size=4), st.integers(8, 60))
def test_windows_speak_for_every_piece_once_with_context(lengths, room):
    highs = np.cumsum(lengths)
    lows = highs - lengths
    cut = windows(lows, highs, room)
    assert ranges(cut.opens, cut.closes).tolist() == list(range(highs[-1]))
    assert (cut.highs - cut.lows <= room).all()
    assert (np.isin(cut.opens, lows) | (cut.opens - cut.lows >= room // 8)).all()
    assert (np.isin(cut.closes, highs) | (cut.highs - cut.closes >= room // 8)).all()


def test_a_copy_of_a_held_out_note_is_neither_taught_nor_scored(quick, monkeypatch):
    real = list(notes(70))
    copies = [replace(d, id=f"copy of {d.id}", synthetic=d.id) for d in real]
    seen = {}

    def fit(self, text, layers, known, score):
        seen["taught"] = set(text.corpus.tokens.text_of(text.starts))
        score()

    def likely(self, text):
        seen["scored"] = set(text.corpus.tokens.text_of(text.starts))
        return [np.zeros((4, 0))]

    monkeypatch.setattr(Labeller, "fit", fit)
    monkeypatch.setattr(Labeller, "likely", likely)
    tagger("bilstm-crf", real + copies, quick("bilstm-crf"))
    assert 0 < max(seen["scored"]) < 70
    assert set(range(140)) - seen["taught"] == {n + k for n in seen["scored"] for k in (0, 70)}


def test_a_rare_entity_is_learned_among_many_empty_sentences(quick):
    empty = [note(f"Nothing new on day {n}.").confirmed() for n in range(200)]
    model = tagger("bilstm-crf", [*notes(6), *renamed(empty, "e")], quick("bilstm-crf"))
    assert found(model("Nothing new on day 300. Later digoxin provoked a rash at home.")) == [
        ("digoxin", "Drug"),
        ("rash", "Sign"),
    ]
