import numpy as np
import pytest

import chartmark
from chartmark import ChartmarkError, Document
from chartmark.embeddings.elmo import LanguageModel, training
from chartmark.text import Corpus


@pytest.fixture(scope="module")
def taught(notes, tmp_path_factory):
    """The model, and the size and mean loss of each shard that it was trained on."""
    out, shards = tmp_path_factory.mktemp("elmo"), []
    lesson = training._Course.lesson

    def watched(course, sentences):
        plain, losses = lesson(course, sentences), []
        shards.append((sum(map(len, sentences)), plain.answers, losses))

        def loss(rows):
            losses.append((value := plain.loss(rows)).item())
            return value

        return training.Lesson(plain.lengths, loss, plain.answers)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "_SHARD", 1400)
        patch.setattr("chartmark.embeddings.spool._SENTENCES_A_BLOCK", 10)
        patch.setattr(training._Course, "lesson", watched)
        settings = {"units": 16, "epochs": 3, "batch": 16, "rate": 0.02}
        chartmark.embed(notes, out, "elmo", settings=settings)
    return LanguageModel.load(out), [(size, sum(sums) / count) for size, count, sums in shards]


def layers(model, *texts):
    corpus = Corpus(Document(str(n), text) for n, text in enumerate(texts))
    bounds = corpus.tokens.bounds
    return model.layers(corpus, bounds[:-1], bounds[1:]).astype(np.float32)


def test_it_learns_from_all_the_text_in_bounded_shards(taught):
    sizes, losses = zip(*taught[1], strict=True)
    assert sum(sizes) == 3 * 2880
    assert max(sizes) < 1500
    # One word in nine is among four, and nothing says which form opens a sentence.
    assert 0.15 < losses[-1] < 1 < losses[0]


def test_each_way_sees_only_its_own_side(taught):
    model = taught[0]
    first, second = layers(model, "he takes aspirin every day", "he takes Femur every day").reshape(
        2, 5, 3, 2, model.width // 2
    )
    changed = np.abs(first - second).max(axis=-1) > 0

    assert changed[:, 0].tolist() == [[n == 2] * 2 for n in range(5)]
    for layer in (1, 2):
        assert changed[:, layer].tolist() == [[n >= 2, n <= 2] for n in range(5)]


def test_a_sentence_does_not_depend_on_the_others(taught):
    model, text = taught[0], "İlaç 💊 acetylsalicylicacidtablets 字 \ud800"
    alone = layers(model, text)
    among = layers(model, "a broken ulna", "", text, "one two three four five six", "word " * 2100)

    assert among.shape == (3 + 5 + 6 + 2100, 3, model.width)
    assert np.isfinite(among).all()
    assert np.allclose(among[3:8], alone, atol=4e-3)
    assert layers(model, "").shape == (0, 3, model.width)


def test_sentences_come_in_the_order_asked_for(taught):
    model, corpus = taught[0], Corpus([Document("1", "a broken ulna he takes aspirin")])
    found = model.layers(corpus, np.array([3, 0]), np.array([6, 2]))
    assert found.dtype == np.float16
    assert np.allclose(found, layers(model, "he takes aspirin", "a broken"), atol=4e-3)


def test_saving_changes_nothing_and_damage_is_refused(taught, tmp_path):
    taught[0].save(tmp_path)
    again = LanguageModel.load(tmp_path)
    assert np.array_equal(layers(again, "takes digoxin"), layers(taught[0], "takes digoxin"))

    (tmp_path / "language-model.json").write_text('{"units": 8}')
    with pytest.raises(ChartmarkError, match="missing or damaged"):
        LanguageModel.load(tmp_path)
