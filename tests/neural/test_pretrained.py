import json
import shutil
from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

from chartmark.core import ChartmarkError, Document
from chartmark.neural import pretrained
from chartmark.neural.encoder import Encoder
from chartmark.neural.options import EncoderOptions
from chartmark.neural.pretrained import locate, read_network, read_vocabulary
from chartmark.text import Corpus

families = pytest.mark.parametrize("family", ["bert", "roberta", "xlnet"])


@pytest.fixture
def folder(tiny, tmp_path):
    return Path(shutil.copytree(tiny()["encoder"], tmp_path / "encoder"))


@pytest.fixture
def hub(monkeypatch):
    """An empty cache, and the names that were asked of a hub that has nothing."""
    asked = []

    def download(name, **_):
        asked.append(name)
        raise OSError

    monkeypatch.setattr(pretrained, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(pretrained, "snapshot_download", download)
    return asked


@families
def test_the_encoders_own_pieces_cannot_be_spelled_in_a_note(tiny, family):
    vocabulary = read_vocabulary(Path(tiny(family)["encoder"]))
    pieces = vocabulary.pieces(Corpus([Document("a", "[SEP] [CLS] </s> <s> <sep> <cls> <pad>")]))
    assert set(pieces.ids).isdisjoint(vocabulary.frames[1].ids)


@families
def test_every_token_has_a_piece_of_its_own_note(tiny, family):
    texts = ["", "💊 İlaç:\r\nrash500mg", "\u200b", "\ud83d fever\x00", " rash \u0301"]
    corpus = Corpus(Document(str(n), text) for n, text in enumerate(texts))
    vocabulary = read_vocabulary(Path(tiny(family)["encoder"]))
    pieces, bounds = vocabulary.pieces(corpus), corpus.tokens.bounds
    assert (pieces.firsts < pieces.lasts).all()
    assert pieces.lasts.max() <= len(pieces.ids)
    assert (pieces.lasts[bounds[2:-1] - 1] <= pieces.firsts[bounds[2:-1]]).all()
    rash = slice(pieces.firsts[bounds[4]], pieces.lasts[bounds[4]])
    assert pieces.ids[rash].tolist() == vocabulary.spell("rash").tolist()


@pytest.mark.parametrize(("family", "able"), [("bert", True), ("roberta", True), ("xlnet", False)])
def test_which_families_can_be_packed(tiny, family, able):
    assert Encoder(Path(tiny(family)["encoder"]), EncoderOptions()).packable is able


def test_code_that_comes_with_an_encoder_is_never_run(folder):
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    with pytest.raises(ChartmarkError, match="code of its own, which is never run"):
        read_network(folder, 0.1)
    assert not (folder / "ran").exists()


def test_an_encoder_without_all_its_weights_is_refused(folder):
    weights = load_file(folder / "model.safetensors")
    save_file(
        {k: v for k, v in weights.items() if "layer.1" not in k}, folder / "model.safetensors"
    )
    with pytest.raises(ChartmarkError, match="weights are missing"):
        read_network(folder, 0.1)


def test_an_encoder_without_its_vocabulary_is_refused(folder):
    (folder / "tokenizer.json").unlink()
    with pytest.raises(ChartmarkError, match="cannot be used as an encoder"):
        read_vocabulary(folder)


def test_nothing_is_downloaded_unless_it_is_named(hub, tmp_path, monkeypatch):
    with pytest.raises(ChartmarkError, match=r"--set encoder=.*multilingual"):
        locate(None, "it")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    for mistyped in ("models/absent", "./absent", str(tmp_path / "absent")):
        with pytest.raises(ChartmarkError, match="does not exist"):
            locate(mistyped, "en")
    assert hub == []
    with pytest.raises(ChartmarkError, match="could not be downloaded"):
        locate("someone/encoder", "en")
    assert hub == ["someone/encoder"]


def test_an_encoder_that_was_downloaded_is_used_without_asking_again(hub, folder, monkeypatch):
    monkeypatch.setattr(pretrained, "try_to_load_from_cache", lambda _, name: str(folder / name))
    assert locate("someone/encoder", "en") == folder
    assert hub == []


def test_no_gpu_kernel_may_come_from_the_hub():
    from transformers.integrations import hub_kernels

    assert not hub_kernels._kernels_enabled()
