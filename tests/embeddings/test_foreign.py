import gzip
import pickle

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import ft_ngram_hashes, save_facebook_model
from hypothesis import given
from hypothesis import strategies as st

from chartmark import ChartmarkError
from chartmark.embeddings import Vectors, load_embeddings
from chartmark.embeddings.foreign import kept
from chartmark.embeddings.ngrams import buckets_of, ngrams_of

WORDS = ["The", "perché", "the", "5", "a\u00a0b"]
RAW = np.random.default_rng(0).normal(size=(5, 4)).astype("<f4")
LINES = [" ".join([word, *map(str, row)]) for word, row in zip(WORDS, RAW, strict=True)]
GLOVE = "\n".join(LINES).encode()
ENTRIES = [word.encode() + b" " + row.tobytes() for word, row in zip(WORDS, RAW, strict=True)]
FILES = {
    "glove.txt": GLOVE,
    "word2vec.txt": b"5 4\n" + GLOVE + b"\n",
    "windows.VEC": b"\xef\xbb\xbf5 4\r\n" + GLOVE.replace(b"\n", b" \r\n") + b"\r\n\r\n",
    "tabs.tsv": GLOVE.replace(b" ", b"\t"),
    "gensim.bin": b"5 4\n" + b"".join(ENTRIES),
    "google.bin": b"5 4\n" + b"\n".join(ENTRIES) + b"\n",
}


def load(folder, name, data):
    (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return load_embeddings(folder / name).vectors


@pytest.mark.parametrize("packed", ["", ".gz"])
@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_vectors(tmp_path, name, packed):
    vectors = load(tmp_path, name + packed, FILES[name])
    assert vectors.words == ["the", "perché", "5", "a\u00a0b"]
    assert np.array_equal(vectors.matrix, Vectors.from_raw(vectors.words, RAW[[0, 1, 3, 4]]).matrix)
    assert vectors.clusters.shape == (4, 3)


def test_a_glove_word_may_hold_spaces(tmp_path):
    assert load(tmp_path, "g.txt", b"a 1 2\n. . . 3 4\nb 0 0").words == ["a", ". . .", "b"]


def test_reading_stops_after_the_commonest_words(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "MOST_WORDS", 3)
    data = b"16000000 4\n" + b"".join(ENTRIES[:4])
    assert load(tmp_path, "huge.bin", data).words == ["the", "perché", "5"]


@pytest.fixture(scope="module")
def fasttext(tmp_path_factory):
    path = tmp_path_factory.mktemp("fasttext") / "model.bin"
    sentences = [["Perché", "warfarin", "aspirin", "字", "a", "warfarina", "PERCHÉ"]] * 3
    model = FastText(sentences, vector_size=6, min_count=1, bucket=9000, workers=1, epochs=1)
    save_facebook_model(model, str(path))
    return model.wv, path.read_bytes()


@pytest.mark.parametrize("name", ["model.bin", "model.bin.gz"])
def test_a_fasttext_model_gives_the_vectors_that_gensim_does(fasttext, tmp_path, name):
    theirs, data = fasttext
    vectors = load(tmp_path, name, data)
    written = {word.lower(): word for word in reversed(theirs.index_to_key)}
    raw = theirs[[written[word] for word in vectors.words]]
    units = raw / np.linalg.norm(raw, axis=1, keepdims=True)

    assert len(vectors.words) == 6
    assert np.allclose(vectors.matrix, Vectors.from_raw(vectors.words, raw).matrix, atol=2e-3)
    known = [n for n in ngrams_of("aspirina", 3, 6) if n in "<aspirin> <warfarina>"]
    built = theirs.vectors_ngrams[buckets_of(known, 9000)].sum(axis=0)
    built = built / np.linalg.norm(built) - units.mean(axis=0)
    assert np.allclose(vectors.of(["Aspirina"]), built / np.linalg.norm(built), atol=5e-3)


@given(st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=12), st.integers(1, 4))
def test_ngrams_fall_in_fasttext_s_buckets(word, shortest):
    ours = buckets_of(ngrams_of(word, shortest, 5), 2_000_000)
    assert sorted(ours) == sorted(ft_ngram_hashes(word, shortest, 5, 2_000_000))


def test_a_cut_or_supervised_fasttext_model_is_refused(fasttext, tmp_path):
    data = fasttext[1]
    for size in (20, 100, len(data) // 2):
        with pytest.raises(ChartmarkError, match="ends too soon"):
            load(tmp_path, "cut.bin", data[:size])
    with pytest.raises(ChartmarkError, match="classifier"):
        load(tmp_path, "labels.bin", data[:72] + b"\2" + data[73:])


def test_a_fasttext_model_with_impossible_values_is_refused(fasttext, tmp_path):
    vectors, data = fasttext
    rows = vectors.vectors_ngrams
    with pytest.raises(ChartmarkError, match="too large"):
        load(tmp_path, "huge.bin", data.replace(rows.tobytes(), np.full_like(rows, 1e9).tobytes()))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps({"a": 1}), "pickle.*save_word2vec_format"),
        (b"PK\x03\x04", "Unpack"),
        (GLOVE.decode().encode("utf-16"), "UTF-8"),
        (b"", "not a file of word vectors"),
        (b"The patient takes warfarin.", "not a file of word vectors"),
        (b"5 99999999\n", "not a file of word vectors"),
        (b"a 1 2", "fewer than two"),
        (FILES["gensim.bin"][:-1], "ends too soon"),
        (b"4" + FILES["gensim.bin"][1:], "more than its first line"),
        (b"6 4\n" + GLOVE, "ends too soon"),
        (b"5 3\n" + GLOVE, r":2: Expected a word and 3 numbers"),
        (b"2 4\nsecret 0.1 0.2\nb 0.1 0.2 0.3 0.4", r":2: Expected a word and 4 numbers"),
        (b"a 1 2\nsecret 1 x", r":2: Expected a word and 2 numbers"),
        (b"2 2\na 1 nan\nb 1 2", "not finite"),
    ],
)
def test_a_bad_file_is_refused_without_quoting_it(tmp_path, data, message):
    with pytest.raises(ChartmarkError, match=message) as caught:
        load(tmp_path, "vectors", data)
    assert "secret" not in caught.value.cause


def test_a_path_with_no_embeddings_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(ChartmarkError, match="no embeddings here"):
            load_embeddings(path)
