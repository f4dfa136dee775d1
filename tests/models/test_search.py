from dataclasses import replace

import pytest

import chartmark
from chartmark import ChartmarkError, Pipeline, Recipe, Search
from chartmark.distant import synthesise
from chartmark.models.search import cross_validate
from tests.models.notes import SCHEMA, note, notes


def far_notes(count):
    """Each has one relation, which crosses a sentence boundary."""
    markup = "We gave [aspirin|Drug] today. It provoked a [rash|Sign] at home."
    return [note(markup, ("causes", 0, 1), id=str(n)).confirmed() for n in range(count)]


def search(documents, grid, recipe=None, make=None, folds=3):
    make = make or (lambda recipe: Pipeline(SCHEMA, recipe))
    return cross_validate(documents, recipe or Recipe(attributes=None), Search(grid, folds), make)


def test_the_best_choice_is_refitted_on_every_note(tmp_path):
    chartmark.write(far_notes(12), tmp_path / "notes.jsonl", "jsonl")
    trained = chartmark.train(tmp_path / "notes.jsonl", search=Search({"distance": [0, 1]}, 3))
    assert [(t.options, t.f1, t.chosen) for t in trained.trials] == [
        ({"distance": 0}, 0, False),
        ({"distance": 1}, 1, True),
    ]
    assert (trained.pipeline.distance, trained.documents) == (1, 12)
    assert len(trained.pipeline(far_notes(1)[0].text).relations) == 1


def test_no_note_is_scored_by_a_model_that_saw_its_patient():
    documents = [replace(d, patient=f"p{n % 4}") for n, d in enumerate(notes(12))]
    held = []

    class Watched(Pipeline):
        def fit(self, corpus, progress):
            self.seen = {d.patient for d in corpus.documents}
            return super().fit(corpus)

        def pipe(self, documents, **options):
            assert self.seen.isdisjoint(d.patient for d in documents)
            held.extend(d.id for d in documents)
            return super().pipe(documents, **options)

    search(documents, {"threshold": [0.5]}, make=lambda recipe: Watched(SCHEMA, recipe))
    assert sorted(held) == sorted(d.id for d in documents)


def test_synthetic_text_stays_with_its_origin_and_is_never_scored():
    real, folds = list(notes(6)), []
    given = [replace(d, id=f"s{d.id}", synthetic=d.id) for d in real]
    given.append(replace(real[0], id="stray", synthetic="elsewhere"))

    class Watched(Pipeline):
        def fit(self, corpus, progress):
            self.seen = corpus.documents
            return super().fit(corpus)

        def pipe(self, documents, **options):
            folds.append((self.seen, documents))
            return super().pipe(documents, **options)

    def augment(documents):
        return synthesise(documents, {"Drug": [f"name{n}" for n in range(20)]}).documents

    wanted, recipe = Search({"entities.epochs": [1]}, 3), Recipe(attributes=None)
    cross_validate(given + real, recipe, wanted, lambda r: Watched(SCHEMA, r), augment=augment)
    assert sorted(d.id for _, held in folds for d in held) == [d.id for d in real]
    for taught, held in folds:
        assert len(taught) == 4 + 4 + 1 + 20
        assert {d.synthetic or d.id for d in taught}.isdisjoint(d.id for d in held)


def test_without_a_grid_each_model_tries_its_own_less_what_is_set():
    recipe = Recipe(None, "fast", relation_options={"dropout": 0.2}, attributes=None)
    chosen, trials = search(list(notes(9)), {}, recipe)
    assert [t.options for t in trials] == [{"epochs": 3}, {"epochs": 6}]
    assert chosen.relation_options["dropout"] == 0.2


def test_the_transformer_tries_the_published_grid(tiny):
    options = tiny()
    del options["epochs"]
    _, trials = search(far_notes(2), {}, Recipe(None, "transformer", {}, options), folds=2)
    tried = [(t.options["epochs"], t.options["batch"]) for t in trials]
    assert tried == [(epochs, batch) for epochs in (3, 4, 5, 6) for batch in (4, 8, 16)]


@pytest.mark.parametrize(
    ("grid", "count", "message"),
    [
        ({"rate": [0.1, "fast"]}, 9, "Bad value for option 'rate'"),
        ({"epochs": [1, 2]}, 9, "ambiguous"),
        ({"rate": []}, 9, "list of values"),
        ({"rate": [0.1] * 40, "folds": [2] * 40}, 9, "combinations"),
        ({"rate": [0.1]}, 2, "3 folds need as many"),
    ],
)
def test_a_search_that_cannot_work_is_refused(grid, count, message):
    with pytest.raises(ChartmarkError, match=message):
        search(list(notes(count)), grid)
