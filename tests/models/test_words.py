import numpy as np
import pytest

from chartmark.core import infer_schema
from chartmark.models import load_pipeline, save_pipeline
from tests.models.notes import fitted, found, note, notes, scored

# Nothing in their spelling or their sentence tells these apart: only the vectors do.
WORDS = ["".join(letters) for letters in np.random.default_rng(0).choice([*"abcdefgh"], (100, 6))]
DRUGS, OTHERS = WORDS[:50], WORDS[50:]


@pytest.fixture
def vectors(tmp_path):
    rng, words = np.random.default_rng(0), [*WORDS, "warfarin", "rash", "provoked"]
    rows = rng.normal(0, 0.1, (len(words), 8))
    rows[:50, 0] += 1
    rows[50:, 1] += 1
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    (path := tmp_path / "vectors.txt").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("name", ["fast", "bilstm-crf"])
def test_vectors_find_unannotated_names_and_travel_with_the_model(name, vectors, tmp_path):
    texts = [f"We saw [{w}|Drug] today." for w in DRUGS[:40]]
    texts += [f"We saw {w} today." for w in OTHERS[:40]]
    train = [note(text, id=text).confirmed() for text in texts]
    recipe = {"entities": name, "entity_options": {"embeddings": str(vectors)}}
    save_pipeline(fitted(train, infer_schema(train), **recipe), tmp_path / "model")
    vectors.unlink()
    new = [f"We saw {word} today." for word in (*DRUGS[40:], *OTHERS[40:])]
    named = [word for d in load_pipeline(tmp_path / "model").pipe(new) for word, _ in found(d)]
    assert len(set(named) ^ set(DRUGS[40:])) <= 1


def test_a_relation_model_keeps_its_clusters(vectors, tmp_path):
    train, test = list(notes(6)), list(notes(4, seed=1))
    model = fitted(train, entities=None, relation_options={"embeddings": str(vectors)})
    save_pipeline(model, tmp_path / "model")
    vectors.unlink()
    plain, own, loaded = (
        scored(each.pipe(test, given_entities=True))
        for each in (fitted(train, entities=None), model, load_pipeline(tmp_path / "model"))
    )
    assert plain != own == loaded
