import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import ChartmarkError
from chartmark.core.progress import stage
from chartmark.neural.batches import fitting, shuffled_batches
from chartmark.neural.device import choose_device
from chartmark.neural.dropout import cheapen_dropout
from chartmark.neural.holdout import hold_out
from chartmark.neural.loop import Lesson, Plan, TrainingLoop
from chartmark.neural.options import TrainingOptions

INPUTS = torch.linspace(-1, 1, 64)[:, None]
PLAN = Plan(rate=0.05, epochs=12, steps=1, most_epochs=40)
ONES = np.ones(len(INPUTS), np.int64)


def trainer(seed=0, **options):
    def build():
        layers = torch.nn.Linear(1, 16), torch.nn.Dropout(0.1), torch.nn.Linear(16, 1)
        return torch.nn.Sequential(*layers)

    return TrainingLoop(build, TrainingOptions(precision="full", device="cpu", **options), seed)


def fit(made, score=None, lengths=ONES, plan=PLAN):
    """Teach it to triple a number. Returns how many epochs that took."""
    epochs = []

    def lesson(done):
        epochs.append(done)
        return Lesson(lengths, lambda r: ((made.network(INPUTS[r]) - 3 * INPUTS[r]) ** 2).sum(), 64)

    made.fit(lesson, plan, score)
    return len(epochs)


def outputs(made, draw=None):
    ((_, found),) = made.predict(ONES, lambda rows: made.network(INPUTS[rows]), draw)
    return found


def test_it_learns_the_same_for_a_seed_and_leaves_the_callers_randomness_alone():
    first, again, other = trainer(), trainer(), trainer(seed=1)
    state = torch.get_rng_state()
    for made in (first, again, other):
        fit(made)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.allclose(outputs(first), 3 * INPUTS, atol=0.2)
    assert torch.equal(outputs(first), outputs(again))
    assert not torch.equal(outputs(first), outputs(other))


def test_reset_restores_the_initial_weights():
    made = trainer()
    initial = outputs(made)
    fit(made)
    assert not torch.equal(outputs(made), initial)
    made.reset()
    assert torch.equal(outputs(made), initial)


def test_it_stops_early_and_keeps_the_best_epoch():
    made, seen = trainer(patience=2), []

    def score():
        seen.append(outputs(made))
        return -abs(len(seen) - 7)

    assert fit(made, score) == 9
    assert torch.equal(outputs(made), seen[6])


def test_a_small_set_gets_more_epochs_unless_they_are_given():
    plan = Plan(0.05, epochs=2, steps=20, most_epochs=40)
    assert (fit(trainer(), plan=plan), fit(trainer(epochs=3), plan=plan)) == (5, 3)


def test_dropout_draws_differ_and_repeat():
    made = trainer()
    assert torch.equal(outputs(made, 0), outputs(made, 0))
    assert not torch.equal(outputs(made, 0), outputs(made, 1))
    assert torch.equal(outputs(made), outputs(made))


def test_a_batch_too_long_for_one_call_takes_the_same_step():
    whole, split = trainer(), trainer()
    for made, length in ((whole, 1), (split, 1000)):
        made.network[1].p = 0
        fit(made, lengths=ONES * length)
    assert torch.allclose(outputs(whole), outputs(split), atol=1e-3)


def test_progress_rises_to_its_total():
    told = []
    with stage("Learning", lambda *report: told.append(report)), stage("part"):
        fit(trainer())
    counts = [done for task, done, _ in told if task == "Learning, part"]
    assert counts == sorted(counts)
    assert len(set(counts)) > 40
    assert told[-1][1] == told[-1][2]


def test_divergence_is_an_error_not_a_model():
    made = trainer()
    made.network[0].bias.data[0] = torch.nan
    with pytest.raises(ChartmarkError, match="diverged"):
        fit(made)


@pytest.mark.parametrize(("native", "narrow"), [(True, torch.bfloat16), (False, torch.float16)])
def test_a_gpu_is_chosen_with_mixed_precision(monkeypatch, native, narrow):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: native)
    device = choose_device(TrainingOptions())
    assert (device.kind, device.narrow) == ("cuda", narrow)
    assert choose_device(TrainingOptions(precision="full")).narrow is None
    assert choose_device(TrainingOptions(device="cpu")).kind == "cpu"


def test_cheap_dropout_hides_the_share_asked_for_and_keeps_the_mean():
    network = torch.nn.Sequential(torch.nn.Dropout(0.25))
    cheapen_dropout(network)
    torch.manual_seed(0)
    found = network(torch.ones(20_001, 8))
    assert torch.allclose((found == 0).float().mean(0), torch.tensor(0.25), atol=0.02)
    assert found.mean().item() == pytest.approx(1, abs=0.01)


@given(st.lists(st.integers(0, 500), max_size=60), st.integers(1, 20))
def test_batches_hold_every_row_once_within_their_limits(lengths, size):
    lengths, rows = np.array(lengths, np.int64), np.arange(len(lengths))
    batches = shuffled_batches(lengths, size, np.random.default_rng(0))
    groups = list(fitting(rows, lengths, 400))
    for split in (batches, groups):
        assert sorted(row for part in split for row in part) == rows.tolist()
    assert all(len(batch) <= size for batch in batches)
    assert all(len(g) == 1 or len(g) * lengths[g].max() <= 400 for g in groups)


def test_batches_waste_little_on_padding():
    rng = np.random.default_rng(0)
    lengths = rng.lognormal(3.5, 0.7, 5000).astype(int)
    batches = shuffled_batches(lengths, 16, rng)
    assert sum(len(b) * lengths[b].max() for b in batches) < 1.15 * lengths.sum()


def test_whole_documents_are_held_out_and_only_when_they_can_tell():
    documents = np.repeat(np.arange(100), 10)
    held = hold_out(documents, np.ones(1000, bool), 0.1, 0)
    assert held.sum() == 100
    assert set(documents[held]).isdisjoint(documents[~held])
    assert not hold_out(documents, np.arange(1000) % 10 == 0, 0.1, 0).any()
    assert not hold_out(np.zeros(1000, int), np.ones(1000, bool), 0.1, 0).any()
