from dataclasses import replace

from chartmark.active.checkpoints import Checkpoint, Trail
from chartmark.active.stopping import outlook
from chartmark.core import Review
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.replay import Simulation
from chartmark.simulation.report import write_report
from tests.models.notes import SCHEMA, note, notes

KEYS = ("entities:", "entities:Drug")


def points(change=0.005, rates=(0.9, 0.6, 0.3), f1s=(), predicted=KEYS):
    return [
        Checkpoint(
            1000 * 2**n,
            dict.fromkeys(predicted, 100),
            {},
            dict.fromkeys(predicted, change),
            dict.fromkeys(KEYS, (round(100 * rate), 100)),
            dict.fromkeys(KEYS, f1s[n]) if f1s else {},
            {},
        )
        for n, rate in enumerate((0, *rates))
    ]


def state(found, examples=500, pool=10**6):
    return outlook(found, {"entities": {"Drug": examples}}, pool).signals[-1].state


def test_stable_predictions_need_a_second_signal():
    steady = (0.9, 0.8, 0.8)
    assert state(points()) == "learned"
    assert state(points(change=0.05)) == "improving"
    assert state(points(rates=steady)) == "improving"
    assert state(points(rates=steady, f1s=(0.5, 0.8, 0.805, 0.81))) == "learned"
    assert state(points(rates=steady, f1s=(0.5, 0.6, 0.7, 0.8))) == "improving"


def test_the_less_text_is_left_the_less_there_is_to_gain():
    assert [state(points(change=0.03), pool=pool) for pool in (10**6, 16_000)] == [
        "improving",
        "learned",
    ]


def test_a_rare_or_silent_label_is_never_learned():
    assert state(points(), examples=49) == "lacks examples"
    assert state(points(predicted=KEYS[:1])) == "never predicted"
    assert not outlook(points(predicted=()), {"entities": {"Drug": 500}}, 10**6).stop


def test_only_unread_text_counts_as_change_and_only_read_text_as_corrections():
    gold = note("[a|Drug] " * 100)
    half = gold.map_entities(lambda e: e if e.start < 100 else None)
    trail = Trail()
    trail.add(100, [gold.map_entities(lambda e: e if e.start >= 20 else None)], [gold.bare()])
    trail.add(120, [gold], [replace(half, reviewed=(Review(0, 100),))])
    assert trail.points[1].change == dict.fromkeys(KEYS, 0)
    assert trail.points[1].edits == dict.fromkeys(KEYS, (10, 50))
    trail.add(144, [half], [replace(half, reviewed=(Review(0, 100),))])
    assert trail.points[2].change == dict.fromkeys(KEYS, 1)
    assert Trail.from_json(trail.to_json()) == trail


def test_a_simulation_marks_the_stop_whatever_the_test_notes_say(tmp_path):
    def run(test):
        experiment = Experiment("both", step=0.1, until=0.9)
        return list(
            Simulation(list(notes(120)), test, SCHEMA, experiment).active("fast", "random", 0)
        )

    steps = run(list(notes(5, seed=1)))
    assert [steps[0].stop, steps[-1].stop] == [False, True]
    wrong = [replace(d, relations=d.relations[:1]) for d in notes(9, seed=2)]
    assert [step.learned for step in run(wrong)] == [step.learned for step in steps]
    write_report(steps, tmp_path / "report.html", {})
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "would stop" in page
    assert f"<td>{next(step for step in steps if step.stop).words:,}</td>" in page
