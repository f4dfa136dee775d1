"""Random work on a project, beside a reference: no confirmation is lost, and none is invented."""

import random
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import combinations, count

import pytest

import chartmark
from chartmark.core import AttributeType, Document, Entity, EntityType, RelationType, Review, Schema
from chartmark.core.coverage import Coverage
from chartmark.core.renaming import Renames
from chartmark.distant import Term
from chartmark.project.configuration import SettingsChange, change_settings
from chartmark.project.term_lists import set_terms
from chartmark.workbench.annotate import search, sheets
from chartmark.workbench.review.disputes import read_disputes, settle
from tests.project.projects import config, edit, make, relabel, rows, table
from tests.project.teams import enrol
from tests.workbench.reference import Mark, Reference

SCHEMA = Schema(
    tuple(map(EntityType, ("Drug", "Dose", "Sign"))),
    (RelationType("dose", (("Dose", "Drug"),)), RelationType("causes", (("Drug", "Sign"),))),
    (AttributeType("negated", ("Sign",)),),
)
NOTES = ("given", "first", "second")
PASSAGES = [(note, sentence) for note in NOTES for sentence in (0, 1)]
WIDTH = len("Aaaa bbbb and cccc dddd and eeee ffff and warfarin. ")
PEOPLE = ("ann", "bob")


def text_of(note):
    words = [f"{note[0].upper()}{letter * 3}" for letter in "abcdefghijkl"]
    sentence = "{} {} and {} {} and {} {} and warfarin. "
    return (sentence.format(*words[:6]) + sentence.format(*words[6:])).strip()


def span_of(mark):
    start = mark.sentence * WIDTH + 14 * mark.slot
    return start, start + (8 if mark.slot == 3 else 9 if mark.wide else 4)


def slot_at(start):
    return start // WIDTH, start % WIDTH // 14


@dataclass
class Page:
    """A task as the annotation screen holds it."""

    person: str
    sheet: sheets.Sheet
    opened: Reference
    ids: dict
    marks: dict
    links: set
    suggested: set
    past: list = field(default_factory=list)

    @property
    def passage(self):
        return self.sheet.note, self.sheet.start // WIDTH

    @property
    def pair(self):
        return frozenset(n for n, id in self.ids.items() if id in (self.sheet.pair or ()))


class Team:
    def __init__(self, folder, seed):
        self.rng, self.numbers = random.Random(seed), count(1)
        self.ref, self.page = Reference(SCHEMA, SCHEMA), None
        self.tasks, self.flagged = {}, {}
        given = [Mark("given", 0, slot, label) for slot, label in enumerate(SCHEMA.entity_labels)]
        notes = [Document(note, text_of(note)) for note in NOTES]
        read = Review(0, WIDTH - 1, frozenset(SCHEMA.entity_labels), frozenset(), frozenset())
        entities = tuple(Entity(m.label, (span_of(m),)) for m in given)
        notes[0] = replace(notes[0], entities=entities, reviewed=(read,))
        self.project = make(folder, notes, schema=SCHEMA)
        self.ref.marks = {next(self.numbers): mark for mark in given}
        self.ref.confirmed, self.ref.readings = (
            set(self.ref.marks),
            {PASSAGES[0]: [{*read.entities}]},
        )
        enrol(self.project, **dict.fromkeys(PEOPLE, "reviewer"))
        self.bench = chartmark.Workbench(self.project)
        set_terms(self.bench.store, "Drug", [Term("warfarin")], "ann")
        change_settings(self.bench.store, SettingsChange(calibration=0, double_share=1), "ann")

    def step(self):
        if self.page:
            steps = [self.change] * 5 + [self.undo] * 2 + [self.end] * 3 + [self.restart]
        else:
            steps = [self.open] * 4 + [self.go_back] * 3 + [self.open_pair] * 2
            steps += [self.change_labels] * 3 + [self.annotate_twice]
        self.rng.choice(steps)()
        self.check()

    def restart(self):
        self.bench.close()
        self.bench = chartmark.Workbench(self.project)

    # Opening a task

    def open(self):
        note, sentence = self.rng.choice(PASSAGES)
        place = search.Place(note=note, start=sentence * WIDTH)
        for task in search.request_passages(self.bench.store, [place], "Wanted.").tasks:
            self.show(self.rng.choice(PEOPLE), lambda bench, task=task: bench.task(task))

    def go_back(self):
        if self.tasks:
            task = self.rng.choice(sorted(self.tasks))
            self.show(self.tasks[task], lambda bench: bench.task(task))

    def open_pair(self):
        self.show(self.rng.choice(PEOPLE), lambda bench: bench.next_task("pair"))

    def show(self, person, fetch):
        if (sheet := fetch(self.bench.by(person))) is None:
            return
        ref, ids, marks, suggested = self.ref, {}, {}, set()
        there = {(m.sentence, m.slot): n for n, m in ref.marks.items() if m.note == sheet.note}
        for shown in sheet.entities:
            slot = slot_at(shown.fragments[0][0])
            if not shown.suggested:
                ids[there[slot]], marks[there[slot]] = shown.id, ref.marks[there[slot]]
            elif slot not in there:
                assert slot[1] == 3, "Only a listed term is suggested, and no deleted mark"
                suggested.add(number := next(self.numbers))
                ids[number], marks[number] = shown.id, Mark(sheet.note, *slot, shown.label)
        assert marks.keys() - suggested == set(filter(ref.shows, there.values()))
        links = {x for x in ref.links if x[0] in marks and ref.shows(x)}
        assert len(links) == len(sheet.relations)
        self.page = Page(person, sheet, deepcopy(ref), ids, marks, links, suggested)

    # Editing

    def change(self):
        page, rng, schema = self.page, self.rng, self.ref.schema
        page.past.append((dict(page.marks), set(page.links), set(page.suggested), self.export()))
        number = rng.choice([*page.marks, *page.pair, None])
        kind = rng.choice(["add", "add", "resize", "relabel", "deny", "remove", "link", "link"])
        if kind == "link":
            self.change_link()
        elif kind == "add" or number not in page.marks:
            hidden = (m for n, m in self.ref.marks.items() if not self.ref.shows(n))
            taken = {(m.note, m.sentence, m.slot) for m in (*page.marks.values(), *hidden)}
            place = page.sheet.note, rng.choice([page.passage[1], 0, 1]), rng.randrange(3)
            if place not in taken:
                page.marks[next(self.numbers)] = Mark(*place, rng.choice(schema.entity_labels))
        elif kind == "remove":
            del page.marks[number]
        else:
            mark = page.marks[number]
            label = rng.choice(schema.entity_labels) if kind == "relabel" else mark.label
            wide = mark.wide ^ (kind == "resize" and mark.slot < 3)
            denied = mark.denied ^ (kind == "deny" and self.ref.deniable(label))
            page.marks[number] = replace(mark, label=label, wide=wide, denied=denied)
            page.suggested.discard(number)
        page.links = {x for x in page.links if x[0] in page.marks and x[1] in page.marks}
        self.send("save")

    def change_link(self):
        page = self.page
        choices = [
            (a, b, kind.name)
            for a in page.marks
            for b in page.marks
            for kind in self.ref.schema.relations
            if a != b and kind.allows(page.marks[a].label, page.marks[b].label)
        ]
        asked = [link for link in choices if {*link[:2]} == page.pair]
        if choices:
            page.links ^= {link := self.rng.choice(asked or choices)}
            page.suggested -= {*link[:2]}

    def undo(self):
        page = self.page
        if page.past:
            page.marks, page.links, page.suggested, earlier = page.past.pop()
            self.send("save")
            assert self.export() == earlier

    def end(self):
        action = self.rng.choice(["confirm"] * 4 + ["skip", "flag", "reopen"])
        self.send(action)
        if action == "reopen":
            self.page.sheet.state, self.page.opened = "open", deepcopy(self.ref)
            self.send("skip")
        if action == "flag":
            self.flagged[self.page.sheet.task] = (
                self.page.sheet.unit == "passage" and self.page.passage
            )
        elif action != "skip":
            self.flagged.pop(self.page.sheet.task, None)
        self.tasks[self.page.sheet.task] = self.page.person
        self.page = None

    def message(self, page, action):
        def id(number):
            return page.ids.get(number, f"N{number}")

        (attribute,) = self.ref.known.attribute_names
        marks = [
            sheets.Mark(
                id=id(n),
                label=m.label,
                fragments=[span_of(m)],
                attributes={attribute: "true"} if m.denied else {},
                suggested=n in page.suggested,
            )
            for n, m in page.marks.items()
        ]
        links = [sheets.Link(head=id(a), tail=id(b), label=label) for a, b, label in page.links]
        return edit(page.sheet, action, entities=marks, relations=links)

    def send(self, action):
        page, bench = self.page, self.bench.by(self.page.person)
        message = self.message(page, action)
        page.sheet.revision = bench.save(page.sheet.task, message)
        if self.rng.random() < 0.2:  # The reply was lost.
            assert bench.save(page.sheet.task, message) == page.sheet.revision
        self.ref = ref = deepcopy(page.opened)
        own = {
            n: m for n, m in page.marks.items() if n not in page.suggested or action == "confirm"
        }
        ref.edit(page.sheet.note, own, set(page.links))
        finished = page.sheet.state == "confirmed"
        if finished and action in ("flag", "reopen"):
            self.take_back(page)
        elif page.sheet.unit == "pair":
            if action == "confirm" and len(page.pair & own.keys()) == 2:
                ref.answer(page.pair)
            if finished and any(pair == page.pair for pair, _ in ref.answered):
                ref.confirmed |= {
                    x for x in page.links - page.opened.links if {*x[:2]} == page.pair
                }
        elif action == "confirm":
            ref.confirm(page.passage)
        elif finished and ref.read_for(page.passage) & {*ref.known.entity_labels}:
            ref.vouch(page.passage, besides={*page.opened.marks, *page.opened.links})
        self.accept_corrected_links()
        ref.close_links()

    def accept_corrected_links(self):
        """A link counts at once where the export says that its absence was confirmed."""
        ref, settled = self.ref, {d.id: Coverage(d) for d in chartmark.read(self.project)}
        for link in filter(ref.shows, ref.links):
            ends = [((span_of(ref.marks[n]),), ref.marks[n].label) for n in link[:2]]
            if settled[ref.marks[link[0]].note].relation(*ends, link[2]):
                ref.confirmed.add(link)

    def take_back(self, page):
        ref = self.ref
        if page.sheet.unit == "pair":
            ref.answered = {(pair, label) for pair, label in ref.answered if pair != page.pair}
            ref.confirmed -= {x for x in ref.links if {*x[:2]} == page.pair and ref.shows(x)}
            return
        ref.readings[page.passage] = [read - ref.names() for read in ref.readings[page.passage]]
        inside = {n for n, m in ref.marks.items() if m.passage == page.passage and ref.shows(n)}
        links = {x for x in ref.links if ref.shows(x) and inside & {*x[:2]}}
        ref.surely_assessed -= inside
        ref.confirmed -= {*inside, *links, *(end for link in links for end in link[:2])}
        ref.confirm_what_was_read(page.sheet.note)
        judged = (
            j for note in self.export() for j in note.judgements if note.id == page.sheet.note
        )
        ends = {(page.sheet.note, *slot_at(e.start)) for j in judged for e in (j.first, j.second)}
        ref.confirmed |= {n for n, m in ref.marks.items() if (m.note, m.sentence, m.slot) in ends}

    def annotate_twice(self):
        """The text is unknown until both have confirmed it and any difference is settled."""
        ann, bob = map(self.bench.by, PEOPLE)
        if (sheet := ann.next_task()) is None or not sheet.blind:
            return sheet and ann.save(sheet.task, edit(sheet, "skip"))
        ref, passage = self.ref, (sheet.note, sheet.start // WIDTH)
        hidden = {m.slot for n, m in ref.marks.items() if m.passage == passage and not ref.shows(n)}
        labels = ref.schema.entity_labels
        marks = {
            next(self.numbers): Mark(*passage, slot, self.rng.choice(labels))
            for slot in (0, 1)
            if slot not in hidden
        }
        ann.save(
            sheet.task, self.message(Page("ann", sheet, ref, {}, marks, set(), set()), "confirm")
        )
        assert ann.task(sheet.task).state == "awaiting"
        self.check()
        other, fewer = bob.next_task(), dict(list(marks.items())[: self.rng.choice([1, 2])])
        bob.save(
            other.task, self.message(Page("bob", other, ref, {}, fewer, set(), set()), "confirm")
        )
        if fewer != marks:
            self.check()
            (double,) = read_disputes(self.bench.store).disputed
            settle(self.bench.store, double, ["first"], other.schema_revision, "bob")
        assert ann.task(sheet.task).state == "confirmed"
        same = {replace(m, denied=False): n for n, m in ref.marks.items()}
        marks = {same.get(mark, number): mark for number, mark in marks.items()}
        shown = {n: m for n, m in ref.marks.items() if m.note == sheet.note and ref.shows(n)}
        marks |= {n: m for n, m in shown.items() if m.passage != passage}
        kept = {x for x in ref.links if {*x[:2]} <= marks.keys() and ref.shows(x)}
        kept = {x for x in kept if {marks[n].passage for n in x[:2]} != {passage}}
        ref.edit(sheet.note, marks, kept)
        drafts = kept - ref.confirmed
        ref.confirm(passage)
        ref.confirmed -= drafts
        return None

    # Changing the labels

    def change_labels(self):
        ref, rng, new = self.ref, self.rng, f"name{next(self.numbers)}"
        schema, renames, recheck = ref.schema, {}, rng.random() < 0.5
        kind = rng.choice(["add", "rename", "swap", "merge", "retire", "restore", "extend"])
        layer = rng.choice(["entities", "entities", "relations", "attributes"])
        names = [item.name for item in getattr(schema, layer)]
        a, b = (rng.choice(names or [None]) for _ in "ab")
        ends = tuple(rng.choice(schema.entity_labels) for _ in "ab")
        if kind == "restore":
            schema = ref.known
            ref.surely_assessed = set(filter(ref.shows, ref.surely_assessed & ref.marks.keys()))
        elif kind == "add" and layer == "entities":
            schema = replace(schema, entities=(*schema.entities, EntityType(new)))
        elif kind == "add" or (kind == "extend" and layer == "relations" and a):
            more = RelationType(new if kind == "add" else a, (ends,))
            schema = Schema.joining(schema.entities, (*schema.relations, more), schema.attributes)
        elif kind == "extend":
            more = [replace(attribute, labels=ends[:1]) for attribute in schema.attributes]
            schema = Schema.joining(schema.entities, schema.relations, (*schema.attributes, *more))
        elif kind == "retire" and a and (layer != "entities" or names[1:]):
            layers = ("entities", "relations", "attributes")
            schema = schema.without(*([a] * (each == layer) for each in layers))
        elif kind != "retire" and a:
            renames = {"rename": {a: new}, "swap": {a: b, b: a}, "merge": {a: b}}[kind]
            schema = Renames(**{layer: renames}).schema(schema)
        relabel(self.bench.store, schema, recheck, **{layer: renames})
        if kind in ("extend", "merge"):
            ref.answered = {(p, x) for p, x in ref.answered if self.stays_answered(p, x, renames)}
        ref.rename(renames, recheck)
        ref.known, ref.schema = config(self.bench.store).known, schema

    def stays_answered(self, pair, label, renames):
        old = [self.ref.marks[n].label for n in pair]
        now = config(self.bench.store).known.links(*(renames.get(x, x) for x in old))
        return label in self.ref.known.links(*old) or renames.get(label, label) not in now

    # Comparing

    def export(self):
        return list(chartmark.read(self.project))

    def check(self):
        ref, notes = self.ref, {note.id: note for note in self.export()}
        keys = {n: ((span_of(m),), m.label) for n, m in ref.marks.items()}
        sure = [n for n in ref.marks if n in ref.confirmed]
        assert {
            (d.id, e.key, "true" in e.attributes.values())
            for d in notes.values()
            for e in d.entities
        } == {(ref.marks[n].note, keys[n], ref.marks[n].denied) for n in sure}
        assert {(d.id, *r.key) for d in notes.values() for r in d.relations} == {
            (ref.marks[a].note, keys[a], keys[b], label)
            for a, b, label in ref.links & ref.confirmed
        }
        settled = {id: Coverage(note) for id, note in notes.items()}
        for note, sentence in PASSAGES:
            word = ((sentence * WIDTH + 10, sentence * WIDTH + 13),)
            read = {x for x in ref.known.entity_labels if settled[note].entity((word, x))}
            assert read == ref.read_for((note, sentence)) & {*ref.known.entity_labels}
        linked = {frozenset(link[:2]) for link in ref.links}
        for a, b in combinations(filter(ref.shows, sure), 2):
            pair, note = frozenset((a, b)), ref.marks[a].note
            for label in (
                ref.schema.links(keys[a][1], keys[b][1]) if note == ref.marks[b].note else ()
            ):
                known = settled[note].relation(keys[a], keys[b], label)
                assert known or (pair, label) not in ref.answered
                assert not known or pair in ref.considered | linked
        self.check_tables(sure)
        self.check_flags()
        assert not rows(self.bench.store, "PRAGMA foreign_key_check")

    def check_flags(self):
        """A flag stays until its text is confirmed, in its own task or in another."""
        found = dict(rows(self.bench.store, "SELECT task, state FROM tasks"))
        assert {task for task in found if found[task] == "flagged"} <= self.flagged.keys()
        for task, passage in list(self.flagged.items()):
            if found[task] != "flagged":
                assert found[task] == "closed"
                assert not passage or self.ref.names() <= self.ref.read_for(passage)
                del self.flagged[task]

    def check_tables(self, sure):
        ref = self.ref
        cells = {(row["note"], int(row["start"])): row for row in table(self.project)}
        shown = {(ref.marks[n].note, span_of(ref.marks[n])[0]): n for n in sure if ref.shows(n)}
        assert cells.keys() == shown.keys()
        for place, number in shown.items():
            mark = ref.marks[number]
            for attribute in (a for a in ref.schema.attributes if a.applies_to(mark.label)):
                allowed = {"no"} if number in ref.assessed else set()
                allowed |= set() if number in ref.surely_assessed else {"not assessed"}
                assert cells[place][attribute.name] in ({"yes"} if mark.denied else allowed)


@pytest.mark.parametrize("seed", range(8))
def test_the_export_and_the_tables_follow_the_reference(tmp_path, seed):
    team = Team(tmp_path, seed)
    try:
        for _ in range(100):
            team.step()
    finally:
        team.bench.close()
