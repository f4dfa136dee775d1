import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from io import BytesIO

import numpy as np
import pytest

import chartmark
from chartmark import ChartmarkError, Document
from chartmark.cli import main
from chartmark.core import UsageError
from chartmark.embeddings import Vectors, load_embeddings, spool
from chartmark.embeddings.methods import METHODS
from chartmark.runtime import extras

QUICK = {"width": 8, "epochs": 1, "min_count": 1}


def small(method):
    if method == "elmo":
        return {"units": 16, "epochs": 3, "rate": 0.01, "precision": "full", "device": "cpu"}
    return {"width": 16, "epochs": 10}


@pytest.fixture(scope="module")
def made(notes, tmp_path_factory):
    @cache
    def make(method):
        out = tmp_path_factory.mktemp("made") / method
        chartmark.embed(notes, out, method, settings=small(method))
        return out

    return make


def jsonl(path, *records):
    path.write_text("\n".join(json.dumps({"id": str(n), **r}) for n, r in enumerate(records)))
    return path


@pytest.mark.parametrize("method", METHODS)
def test_words_are_folded_and_have_unit_vectors(made, method):
    embeddings = load_embeddings(made(method))
    vectors = embeddings.vectors

    assert vectors.words[0] == "."
    assert {"warfarin", "perché"} < set(vectors.words)
    assert np.allclose(np.linalg.norm(vectors.matrix, axis=1), 1, atol=2e-3)
    assert vectors.clusters.shape == (len(vectors.words), 3)
    assert (vectors.of(["PERCHE\u0301"]) == vectors.matrix[vectors.words.index("perché")]).all()
    assert vectors.of([]).shape == (0, vectors.width)
    assert not vectors.of(["\ud800", "字"]).any()
    assert vectors.of(["warfarine"]).any() == method.startswith("fasttext")
    assert (embeddings.language_model is not None) == (method == "elmo")


@pytest.mark.parametrize("method", [name for name in METHODS if name != "elmo"])
def test_words_of_one_context_are_close(made, method):
    drug, other, bone = load_embeddings(made(method)).vectors.of(["Warfarin", "digoxin", "ulna"])
    assert drug @ other > drug @ bone + 0.3


def test_fasttext_places_a_misspelling_by_its_word(made):
    vectors = load_embeddings(made("fasttext-skipgram")).vectors
    misspelt, drug, bone = vectors.of(["Metformine", "metformin", "tibia"])
    assert misspelt @ drug > 0.9 > misspelt @ bone


@pytest.mark.parametrize("method", ["word2vec-cbow", "fasttext-skipgram", "elmo"])
def test_the_seed_decides_the_vectors(made, notes, tmp_path, method):
    first = load_embeddings(made(method)).vectors.matrix
    for seed in (0, 1):
        chartmark.embed(notes, tmp_path, method, settings=small(method), seed=seed, overwrite=True)
        assert np.array_equal(load_embeddings(tmp_path).vectors.matrix, first) == (seed == 0)


def test_saving_changes_nothing(made, tmp_path):
    vectors = load_embeddings(made("fasttext-cbow")).vectors
    vectors.save(tmp_path)
    again, words = Vectors.load(tmp_path), [*vectors.words, "aspirine"]
    assert np.array_equal(again.of(words), vectors.of(words))
    assert np.array_equal(again.clusters, vectors.clusters)


def test_clusters_follow_the_groups_of_words():
    rng = np.random.default_rng(0)
    group = np.arange(400) % 4
    raw = (np.eye(8)[group] + rng.normal(0, 0.05, (400, 8))).astype(np.float32)
    for level in Vectors.from_raw(list(map(str, range(400))), raw).clusters.T:
        assert len(set(zip(level, group, strict=True))) == len(set(level)) > 4


def test_a_folder_is_read_once_and_without_gensim_or_torch(made):
    assert load_embeddings(made("elmo")) is load_embeddings(made("elmo"))
    script = (
        "import sys, chartmark.embeddings as e; e.load_embeddings(sys.argv[1]).vectors.of(['a']);"
        "assert not {'torch', 'gensim'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, made("elmo")], check=True)


@pytest.mark.parametrize("name", ["embeddings.json", "vectors.json", "vectors.npz"])
@pytest.mark.parametrize("kept", [0, 50])
def test_a_damaged_folder_is_refused(notes, tmp_path, name, kept):
    chartmark.embed(notes, tmp_path, "word2vec-cbow", settings=QUICK)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    with pytest.raises(ChartmarkError, match="missing or damaged"):
        load_embeddings(tmp_path)


def test_nothing_held_out_or_synthetic_is_learned_from_any_source(tmp_path):
    dump = jsonl(
        tmp_path / "dump.jsonl",
        {"text": "kept words", "patient": "a"},
        {"text": "sibling", "patient": "b"},
        {"text": "tested\r\n"},
        {"text": "invented", "synthetic_from": "0"},
    )
    marked = jsonl(
        tmp_path / "marked.jsonl",
        {"text": "tested\n", "patient": "b", "split": "test"},
        {"text": "validated", "split": "validation"},
    )
    made = chartmark.embed([dump, marked], tmp_path / "out", "word2vec-cbow", settings=QUICK)

    assert load_embeddings(tmp_path / "out").vectors.words == ["kept", "words"]
    assert (made.documents, made.tokens, made.words) == (1, 2, 2)
    assert list(made.loss.counts.values()) == [1] * 5


def test_a_project_gives_its_language_and_its_training_patients(tmp_path):
    source = jsonl(
        tmp_path / "notes.jsonl",
        {"text": "dolore toracico", "patient": "a", "split": "train"},
        {"text": "febbre", "patient": "b", "split": "test"},
        {"text": "tosse", "patient": "b"},
    )
    project, out = tmp_path / "p.chartmark", tmp_path / "out"
    chartmark.init(project, schema="italian-clinical", language="it")
    chartmark.import_notes(project, source)
    made = chartmark.embed(project, out, "word2vec-cbow", settings=QUICK)

    assert load_embeddings(out).vectors.words == ["dolore", "toracico"]
    assert made.loss.lines() == ["2 x note not learned from: it is in the test split"]
    assert json.loads((out / "embeddings.json").read_text())["language"] == "it"


def test_a_failure_while_training_leaves_nothing_anywhere(notes, tmp_path, monkeypatch):
    (system := tmp_path / "system").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(system))

    def progress(task, done, total):
        if task == "Training" and done:
            assert not any(system.iterdir())
            raise OSError("disk gone")

    with pytest.raises(OSError, match="disk gone"):
        chartmark.embed(notes, tmp_path / "out", settings=QUICK, progress=progress)
    assert list(tmp_path.rglob("*")) == [system]


def test_overwriting_replaces_only_the_embeddings(made, notes, tmp_path):
    for file in made("elmo").iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    (tmp_path / "mine.txt").write_text("kept")
    with pytest.raises(ChartmarkError, match="--overwrite"):
        chartmark.embed(notes, tmp_path, settings=QUICK)
    assert load_embeddings(tmp_path).language_model == tmp_path

    chartmark.embed(notes, tmp_path, settings=QUICK, overwrite=True)

    assert load_embeddings(tmp_path).language_model is None
    names = {file.name for file in tmp_path.iterdir()}
    assert names == {"embeddings.json", "mine.txt", "sources.npy", "vectors.json", "vectors.npz"}
    assert os.name == "nt" or (tmp_path / "vectors.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("glove", {}, "Choose from: word2vec-cbow"),
        ("word2vec-cbow", {"longest": 4}, "Unknown option 'longest'"),
        ("fasttext-cbow", {"shortest": 7}, "less than shortest"),
    ],
)
def test_a_wrong_choice_is_refused(notes, tmp_path, method, settings, message):
    with pytest.raises(UsageError, match=message):
        chartmark.embed(notes, tmp_path / "out", method, settings=settings)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": ""}, "Too little text"),
        ({"text": "each word once"}, "Too little text"),
        ({"text": "a b a b", "split": "test"}, "(?s)no text to learn from.*test split"),
    ],
)
def test_too_little_text_is_refused(tmp_path, record, message):
    with pytest.raises(ChartmarkError, match=message):
        chartmark.embed(jsonl(tmp_path / "notes.jsonl", record), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("method", "extra"), [("elmo", "neural"), ("word2vec-cbow", "embeddings")])
def test_a_missing_extra_gives_the_command(notes, tmp_path, monkeypatch, method, extra):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ChartmarkError, match=rf"chartmark\[{extra}\]"):
        chartmark.embed(notes, tmp_path, method)


def test_the_spool_gives_every_token_in_each_epoch_and_forgets_rare_words(monkeypatch):
    monkeypatch.setattr(spool, "_MOST_COUNTED", 4)
    long = "a B " * 400
    notes = [Document("1", long, sentences=((0, len(long)),)), Document("2", "c\u00a0d. E\ud800")]
    text = spool.Spool(BytesIO(), notes, "en")
    found = [s for b in text.blocks(2, np.random.default_rng(0)) for s in spool.sentences_of(b)]

    assert [word for words in found for word in words] == [*long.split(), *"cd.E?"] * 2
    assert max(map(len, found)) == 300
    assert text.vocabulary(1, 10) == {"a": 400, "b": 400}


def test_the_command_names_what_it_could_not_read(notes, tmp_path, capsys):
    (broken := tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4")
    options = ["--method", "word2vec-skipgram", "--set", "width=4", "--set", "epochs=1"]
    with pytest.raises(SystemExit) as stop:
        main(["embed", str(notes), str(broken), "--out", str(tmp_path / "out"), *options])
    printed = capsys.readouterr()

    assert stop.value.code == 0
    assert "from 2,880 tokens in 60 notes" in printed.out
    assert "broken.pdf: This PDF is damaged" in printed.err
    assert load_embeddings(tmp_path / "out").vectors.width == 4
