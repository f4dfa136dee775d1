"""Every neural model on a GPU. These are skipped where there is none."""

import pytest
import torch

from chartmark.metrics import evaluate
from chartmark.models import load_pipeline, save_pipeline
from tests.models.notes import fitted, notes

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU")


@pytest.mark.parametrize(
    ("layer", "model", "options"),
    [
        ("entities", "bilstm-crf", {}),
        ("entities", "transformer", {"linear": False}),
        ("relations", "bilstm", {}),
        *(
            ("relations", "transformer", {"input": form, "linear": False})
            for form in ("packed", "markers", "masked")
        ),
    ],
)
def test_a_model_learns_on_the_gpu_and_then_runs_without_one(
    tiny, tmp_path, monkeypatch, layer, model, options
):
    if model == "transformer":
        options = tiny(device="auto", precision="auto", **options)
    given, gold = layer == "relations", list(notes(10, seed=1))
    recipe = {"entities": None, "relations": None, layer: model}
    recipe["relation_options" if given else "entity_options"] = options
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.max_memory_allocated()
    pipeline = fitted(list(notes(60)), **recipe)
    assert torch.cuda.max_memory_allocated() > before
    save_pipeline(pipeline, tmp_path / "model")
    on_gpu = list(load_pipeline(tmp_path / "model").pipe(gold, given_entities=given))
    assert getattr(evaluate(gold, on_gpu), layer).micro.f1 > 0.9
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)
    assert list(load_pipeline(tmp_path / "model").pipe(gold, given_entities=given)) == on_gpu
