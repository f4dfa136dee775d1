from dataclasses import replace

import chartmark
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import SCHEMA, note, notes, renamed
from tests.project.projects import add, answer, bare, rows


def states(bench):
    found = chartmark.status(bench.store.path).outlook
    return found.stop, {signal.label: signal.state for signal in found.signals if signal.label}


def test_an_import_gets_an_outlook_at_once_and_a_rare_label_is_not_called_learned(open_bench):
    rare = [note(f"A sore [knee|Site] for {n} days.", id=f"rare{n}").confirmed() for n in range(2)]
    schema = replace(SCHEMA, entities=(*SCHEMA.entities, chartmark.EntityType("Site")))
    bench = open_bench([*rare, *notes(100), *bare(notes(100, seed=1))], schema=schema)
    assert chartmark.status(bench.store.path).outlook is None
    Trainer(bench.store).step()
    stop, labels = states(bench)
    assert (stop, labels.pop("Site"), set(labels.values())) == (True, "lacks examples", {"learned"})


def test_the_outlook_follows_the_work_and_no_test_note(open_bench):
    gold = {d.id: d for d in notes(40)}
    bench = open_bench(bare(gold.values()))
    trainer = Trainer(bench.store)
    for _ in range(12):
        sheet = bench.next_task("note")
        bench.save(sheet.task, answer(sheet, gold[sheet.note]).model_copy(update={"seconds": 60}))
        trainer.step()
        bench.suggester.refresh()
    found = chartmark.status(bench.store.path).outlook
    entities = found.signals[0]
    assert (found.stop, 60 * 23 < found.words_an_hour < 60 * 27) == (False, True)
    assert entities.corrections < entities.peak_corrections
    assert entities.hour_gain is not None
    assert entities.hour_examples > 100
    before = rows(bench.store, "SELECT * FROM findings")
    add(bench.store.path, renamed(notes(60, seed=5), "t", split="test"))
    trainer.step()
    assert (
        rows(bench.store, "SELECT * FROM findings"),
        chartmark.status(bench.store.path).outlook,
    ) == (before, found)
