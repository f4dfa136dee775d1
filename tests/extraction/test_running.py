import csv
import os
import shutil
from dataclasses import replace

import pytest

import chartmark
from chartmark import ChartmarkError, Pipeline, extract
from chartmark.cli import main
from chartmark.core import UsageError
from chartmark.extraction.journal import open_journal
from tests.extraction.runs import beside, clean, contents, interrupt
from tests.models.notes import notes, scored


def rewrite(source, documents):
    chartmark.write(list(documents), source, "jsonl", overwrite=True)


@pytest.fixture
def poisoned(monkeypatch):
    """A model that fails on any note with the word "poison", and quotes it."""
    annotate = Pipeline.annotate

    def failing(self, corpus, *arguments):
        for document in corpus.documents:
            if "poison" in document.text:
                raise ValueError(document.text)
        return annotate(self, corpus, *arguments)

    monkeypatch.setattr(Pipeline, "annotate", failing)


def test_the_output_is_what_the_pipeline_finds_and_nothing_else_is_left(model, source, out):
    result = extract(model, source, out)
    expected = list(chartmark.load(model).pipe(chartmark.read(source)))
    written = list(chartmark.read(out))
    assert (written, scored(written)) == (expected, scored(expected))
    assert (result.documents, result.failed, beside(out)) == (60, 0, ["out"])


@pytest.mark.parametrize("to", ["jsonl", "brat", "tables", "omop"])
@pytest.mark.parametrize(("task", "reused"), [("Extracting", 21), ("Writing", 60)])
def test_an_interrupted_run_goes_on(model, source, out, to, task, reused):
    interrupt(model, source, out, to=to, task=task)
    assert beside(out) == ["out.chartmark-journal"]
    assert os.name == "nt" or (out.parent / beside(out)[0]).stat().st_mode & 0o077 == 0
    result = extract(model, source, out, to=to)
    whole = extract(model, source, source.with_name("whole"), to=to)
    assert (result.reused, result.documents, result.loss) == (reused, 60, whole.loss)
    assert contents(out) == contents(source.with_name("whole"))


def test_going_on_follows_a_source_that_changed_meanwhile(model, source, out):
    interrupt(model, source, out)
    _, second, *rest = chartmark.read(source)
    rewrite(source, [*reversed(rest), replace(second, text="We started heparin.")])
    assert extract(model, source, out).reused == 19
    assert contents(out) == clean(model, source)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "another model"),
        ({"to": "conll"}, "with --to jsonl"),
        ({"given_entities": True}, "without --given-entities"),
    ],
)
def test_going_on_another_way_is_refused(model, other_model, source, out, options, message):
    rewrite(source, notes(60, 1))
    interrupt(model, source, out)
    used = model if options else other_model
    with pytest.raises(ChartmarkError, match=f"{message}.*--overwrite"):
        extract(used, source, out, **options)
    assert extract(used, source, out, overwrite=True, **options).reused == 0
    assert contents(out) == clean(used, source, **options)


def test_two_runs_at_once_are_refused(model, source, out):
    with open_journal(out), pytest.raises(ChartmarkError, match="Another run"):
        extract(model, source, out)


@pytest.mark.parametrize("moment", ["Extracting", "Writing"])
def test_a_file_that_appears_meanwhile_is_kept(model, source, out, moment):
    for _ in range(2):
        with pytest.raises(ChartmarkError, match="already exists"):
            extract(
                model, source, out, progress=lambda now, *_: now == moment and out.write_text("my")
            )
    assert contents(out) == b"my"


@pytest.mark.parametrize("to", ["jsonl", "brat", "pubtator", "tables", "omop"])
@pytest.mark.parametrize("interrupted", [False, True])
def test_update_adds_new_and_changed_notes(model, other_model, source, out, to, interrupted):
    extract(model, source, out, to=to)
    old, new = list(chartmark.read(source)), [note.bare() for note in notes(30, 2)]
    old[55] = replace(old[55], text="We started heparin 5 mg on the ward.")
    rewrite(source, new + old[50:])
    before = contents(out.parent)
    with pytest.raises(ChartmarkError, match="another model"):
        extract(other_model, source, out, to=to, update=True)
    assert contents(out.parent).keys() == before.keys()
    assert contents(out) == before["out"]
    if interrupted:
        interrupt(model, source, out, to=to, update=True)
    result = extract(model, source, out, to=to, update=True)
    assert (result.documents, result.reused) == (90, 9 + 21 * interrupted)
    assert ("out.chartmark-journal" in beside(out)) == (to in ("tables", "omop"))
    rewrite(source, old + new)
    updated, whole = contents(out), clean(model, source, to=to)
    if to == "brat":  # A folder reads back in the order of its names.
        for files in (updated, whole):
            files["chartmark.meta"] = sorted(files["chartmark.meta"].splitlines())
    assert updated == whole


def test_update_keeps_the_earlier_choices_for_tables(model, source, out, tmp_path):
    (tmp_path / "list.csv").write_bytes(b"term,group\nwarfarin,anticoagulant\n")
    concepts = chartmark.read_concepts(tmp_path / "list.csv")
    writing = chartmark.WriteOptions(table_format="parquet", concepts=concepts)
    extract(model, source, out, to="tables", writing=writing)
    rewrite(source, [*chartmark.read(source), *(note.bare() for note in notes(3, 2))])
    extract(model, source, out, to="tables", update=True)
    assert contents(out) == clean(model, source, to="tables", writing=writing)


def test_a_note_given_without_entities_is_not_assessed(model, source, out):
    rewrite(source, [*notes(1), chartmark.Document("raw", "We started heparin.")])
    extract(model, source, out, to="tables", given_entities=True)
    with (out / "notes.csv").open(encoding="utf-8-sig", newline="") as file:
        results = {row["note"]: row["result"] for row in csv.DictReader(file)}
    assert results == {"0-0": "mentioned", "raw": "not assessed"}


def test_update_refuses_what_it_cannot_continue(model, source, out):
    shutil.copy(source, out)
    with pytest.raises(ChartmarkError, match="did not write"):
        extract(model, source, out, update=True)
    assert (contents(out), beside(out)) == (contents(source), ["out"])
    out.unlink()
    extract(model, source, out, to="tables")
    out.with_name("out.chartmark-journal").unlink()
    with pytest.raises(ChartmarkError, match="cannot be updated without"):
        extract(model, source, out, to="tables", update=True)


def test_a_deleted_result_does_not_come_back(model, source, out):
    extract(model, source, out, to="tables")
    shutil.rmtree(out)
    rewrite(source, notes(2, 7))
    assert extract(model, source, out, to="tables", update=True).documents == 2


def test_confirmed_work_in_a_project_counts_as_a_change(model, source, out, tmp_path):
    for name, documents in {"raw": chartmark.read(source), "done": notes(60, 1)}.items():
        rewrite(source, documents)
        chartmark.init(tmp_path / name, schema=chartmark.load(model).schema)
        chartmark.import_notes(tmp_path / name, source)
    extract(model, tmp_path / "raw", out, to="tables")
    before = contents(out)
    assert extract(model, tmp_path / "raw", out, to="tables", update=True).reused == 60
    assert extract(model, tmp_path / "done", out, to="tables", update=True).reused == 0
    assert contents(out) != before


def test_failures_are_listed_and_the_rest_go_on(model, source, out, poisoned, capsys):
    documents = list(chartmark.read(source))
    rewrite(source, [*documents[:7], replace(documents[7], text="poison"), *documents[8:]])
    source.write_bytes(source.read_bytes() + b'{"poison\n')
    with pytest.raises(SystemExit, match="1"):
        main(["extract", str(model), str(source), "--out", str(out), "--workers", "1"])
    unread, unannotated = out.with_name("out.failures.log").read_text().splitlines()
    shown = capsys.readouterr().err
    assert "notes.jsonl:61" in unread
    assert unannotated == "Note '1-7' failed: an unexpected ValueError."
    assert f"{unread}\n{unannotated}" in shown
    assert "poison" not in shown
    assert len(list(chartmark.read(out))) == 59
    rewrite(source, documents)
    assert extract(model, source, out, update=True).reused == 59
    assert beside(out) == ["out"]


def test_a_note_that_the_format_cannot_write_is_a_failure(model, source, out, monkeypatch):
    conll = type(chartmark.formats.FORMATS["conll"])
    write = conll.write

    def fussy(self, documents, export):
        documents = list(documents)
        if any(document.id in ("1-3", "1-40") for document in documents):
            raise ChartmarkError("It has a control character.")
        write(self, documents, export)

    monkeypatch.setattr(conll, "write", fussy)
    result = extract(model, source, out, to="conll")
    assert (result.documents, result.failed) == (58, 2)
    assert result.failures.read_text().startswith("Note '1-3' failed: It has a control")


def test_a_run_in_which_every_note_fails_replaces_nothing(model, source, out, poisoned):
    out.write_text("earlier")
    rewrite(source, [chartmark.Document("a", "poison")])
    with pytest.raises(ChartmarkError, match="Every note failed"):
        extract(model, source, out, overwrite=True)
    assert contents(out.parent) == {"out": b"earlier"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "--workers"),
        ({"update": True, "overwrite": True}, "Give one"),
        ({"to": "text"}, "no findings"),
        ({"to": "medcattrainer"}, "read, not written"),
    ],
)
def test_wrong_options_are_refused(model, source, out, options, message):
    with pytest.raises(UsageError, match=message):
        extract(model, source, out, **options)
