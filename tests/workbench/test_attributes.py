from dataclasses import replace

import pytest

from chartmark.core import (
    FALSE,
    TRUE,
    AttributeType,
    Document,
    EntityType,
    InvalidValueError,
    Schema,
)
from chartmark.distant import Term
from chartmark.project.configuration import SettingsChange, change_settings, view_project
from chartmark.project.live_model import LiveModel
from chartmark.project.term_lists import set_terms
from chartmark.workbench.learn.trainer import Trainer
from chartmark.workbench.workbench import Workbench
from tests.models.attributes.test_contract import TRAITS, marked
from tests.models.notes import SCHEMA, note
from tests.project.projects import config, edit, make, mark, passage, relabel, rows, stored

NEGATED = replace(SCHEMA, attributes=(AttributeType("negated", ("Sign",)),))


def attributes(project, id):
    return [dict(entity.attributes) for entity in stored(project)[id].entities]


def test_suggested_entities_come_with_attributes_that_count_as_accepted(tmp_path):
    project = make(tmp_path, [Document("a", "No rash but itch.")], schema=NEGATED)
    with Workbench(project) as bench:
        set_terms(bench.store, "Sign", [Term("rash"), Term("itch")], "lead")
        sheet = bench.next_task()
        assert [m.attributes for m in sheet.entities] == [{"negated": TRUE}, {}]
        sheet.entities[1].attributes["negated"] = FALSE
        bench.save(sheet.task, edit(sheet, "confirm"))
        query = "SELECT suggested, accepted, added FROM tasks WHERE state = 'confirmed'"
        assert rows(bench.store, query) == [(2, 2, 0)]
    assert attributes(project, "a") == [{"negated": TRUE}, {}]


def test_the_projects_cues_apply_at_once_and_a_bad_list_changes_nothing(tmp_path):
    with Workbench(make(tmp_path, [Document("a", "Zero rash.")], schema=NEGATED)) as bench:
        sheet, usual = bench.next_task(), view_project(bench.store).cues
        marks = [mark(sheet, "rash", "Sign")]
        assert bench.suggest_attributes(sheet.task, marks, "rash") == {}
        change_settings(bench.store, SettingsChange(cues='[negated]\nbefore = ["zero"]'), "lead")
        with pytest.raises(InvalidValueError):
            change_settings(bench.store, SettingsChange(cues="[negated"), "lead")
        bench.suggester.refresh()
        assert bench.suggest_attributes(sheet.task, marks, "rash") == {"negated": TRUE}
        change_settings(bench.store, SettingsChange(cues=""), "lead")
        assert view_project(bench.store).cues == usual != ""


def test_test_notes_get_no_suggested_attributes(tmp_path):
    blind = Document("a", "No rash.", split="test")
    with Workbench(make(tmp_path, [blind], schema=NEGATED)) as bench:
        sheet = bench.open_note("a")
        assert bench.suggest_attributes(sheet.task, [mark(sheet, "rash", "Sign")], "rash") == {}


def test_a_new_attribute_is_asked_and_its_proposals_count_only_once_confirmed(tmp_path):
    schema = Schema((EntityType("Sign"),))
    project = make(
        tmp_path,
        [note("No [rash|Sign].", id="a").confirmed(), note("Well.").confirmed()],
        schema=schema,
    )
    with Workbench(project) as bench:
        relabel(bench.store, replace(schema, attributes=NEGATED.attributes))
        sheet = bench.next_task()
        assert passage(sheet) == "No rash."
        assert [(m.attributes, m.proposed) for m in sheet.entities] == [({}, {"negated": TRUE})]
        bench.save(sheet.task, edit(sheet))
        assert attributes(project, "a") == [{}]
        bench.save(sheet.task, edit(bench.task(sheet.task), "confirm"))
        assert attributes(project, "a") == [{"negated": TRUE}]
        assert bench.next_task() is None


def test_the_live_trainer_learns_attributes(tmp_path):
    schema = Schema((EntityType("Sign"),), (), TRAITS.attributes)
    project = make(tmp_path, [*marked(60), Document("a", "Zero rash today.")], schema=schema)
    with Workbench(project) as bench:
        Trainer(bench.store).step()
        assert [m.attributes for m in bench.open_note("a").entities] == [{"negated": TRUE}]


def test_a_lesson_keeps_the_heading_above_it(tmp_path):
    text = "Seen today.\n\nFamily history:\nLarge family. Gout in one."
    with Workbench(make(tmp_path, [Document("a", text)], schema=NEGATED)) as bench:
        while "Gout" not in passage(sheet := bench.next_task()):
            bench.save(sheet.task, edit(sheet, "skip"))
        bench.save(sheet.task, edit(sheet, "confirm", entities=[mark(sheet, "Gout", "Sign")]))
        with bench.store.reading() as db:
            (lesson,) = LiveModel(bench.store).lessons(db, config(bench.store))
    assert lesson.text.startswith("Family history:")
