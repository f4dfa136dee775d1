"""A scripted annotator replays CT-EBM-SP's gold labels through the HTTP API, beside `simulate`."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import chartmark
from benchmarks.corpora import CT_EBM
from chartmark import Document, Entity, Experiment, infer_schema
from chartmark.metrics import evaluate
from chartmark.simulation.replay import Simulation
from tests.serving import Server

HEADER = ("Words read", "Measure", "Workbench", "Reference", "Ratio")
STAGES = (10_000, 40_000)
ROUND = 50
"""Passages confirmed before the script lets training catch up, as a person's pace would."""

Sheet = dict[str, Any]


def rows() -> Iterator[tuple[str, ...]]:
    gold = {note.id: note for note in CT_EBM.train}
    schema = replace(infer_schema(CT_EBM.train), attributes=())
    curve = _simulated(schema)
    with tempfile.TemporaryDirectory() as folder:
        source, project = Path(folder, "notes.jsonl"), Path(folder, "replay.chartmark")
        chartmark.write((note.bare() for note in gold.values()), source, "jsonl")
        chartmark.init(project, schema=schema, language="es", distance=0, test_share=0)
        chartmark.import_notes(project, source)
        with Server(project) as server:
            words = 0
            for stage in STAGES:
                edits = np.zeros(2)
                while words < stage:
                    for _ in range(ROUND):
                        sheet = server.call("POST", "/tasks/next", {})
                        edits += _correct(server, sheet, gold[sheet["note"]])
                        words += len(sheet["text"][sheet["start"] : sheet["end"]].split())
                    time.sleep(0.3)
                    _wait_for_training(server)
                model = chartmark.train(project).pipeline
                scores = evaluate(CT_EBM.test, model.pipe(CT_EBM.test))
                for layer, f1s in zip(("entities", "relations"), curve[1:], strict=True):
                    ours, theirs = getattr(scores, layer).micro.f1, np.interp(words, curve[0], f1s)
                    yield _row(words, f"F1 of {layer}, against `simulate`", ours, theirs, ".3f")
                yield _row(words, "Edits in the queue, against no suggestions", *edits, ",.0f")
            edits = np.zeros(2)
            for _ in range(20):
                sheet = server.call("POST", "/tasks/next", {"unit": "note"})
                edits += _correct(server, sheet, gold[sheet["note"]])
            yield _row(words, "Edits in 20 random notes, against no suggestions", *edits, ",.0f")


def _row(words: int, measure: str, ours: float, theirs: float, form: str) -> tuple[str, ...]:
    return f"{words:,}", measure, f"{ours:{form}}", f"{theirs:{form}}", f"{ours / theirs:.2f}"


def _wait_for_training(server: Server) -> None:
    """Until it has been idle twice in a row, since one step can follow another at once."""
    for _ in range(2):
        server.wait_for(lambda: server.call("GET", "/training")["state"] == "idle")
        time.sleep(0.2)


def _simulated(schema: chartmark.Schema) -> np.ndarray:
    experiment = Experiment("both", language="es", settings={"distance": 0})
    points = []
    for step in Simulation(CT_EBM.train, CT_EBM.test, schema, experiment).active("fast", "auto", 0):
        points.append((step.words, step.entity_f1, step.relation_f1))
        if step.words > STAGES[-1] + 2000:
            break
    return np.array(points).T


def _correct(server: Server, sheet: Sheet, gold: Document) -> tuple[int, int]:
    """Make the task match the gold and confirm it. Returns the edits that took, and the edits
    that it would have taken with no suggestions.

    Adding, deleting, relabelling or resizing an entity is one edit, and so is adding, deleting or
    changing a relation. Deleting an entity takes its relations with it.
    """
    shown = {
        mark["id"]: Entity(mark["label"], tuple(map(tuple, mark["fragments"])))
        for mark in sheet["entities"]
    }
    own = {shown[mark["id"]] for mark in sheet["entities"] if not mark["suggested"]}
    plain = gold.map_entities(lambda entity: Entity(entity.label, entity.fragments))
    inside = {e for e in plain.entities if e.start < sheet["end"] and sheet["start"] < e.end}
    missed = sorted(inside - set(shown.values()), key=lambda entity: entity.key)
    edits, new = len(missed), list(missed)
    for id, entity in list(shown.items()):
        if entity not in inside | own:
            fix = next((m for m in missed if _one_edit_apart(entity, m)), None)
            if fix:
                missed.remove(fix)
                shown[id] = fix
            else:
                del shown[id]
                edits += 1
    shown |= {f"new{place}": entity for place, entity in enumerate(missed)}
    ids = {entity: id for id, entity in shown.items()}
    marks = [{"id": id, "label": e.label, "fragments": e.fragments} for id, e in shown.items()]

    def by_pair(links: list[Sheet]) -> dict[frozenset[str], tuple[str, str]]:
        return {frozenset((x["head"], x["tail"])): (x["label"], x["head"]) for x in links}

    offered = [x for x in sheet["relations"] if x["head"] in shown and x["tail"] in shown]
    near = [mark for mark in marks if shown[mark["id"]] in inside]
    for entity in new:
        body = {"entities": near, "focus": ids[entity]}
        offered = server.call("POST", f"/tasks/{sheet['task']}/links", body) + offered
    links = [
        {"label": r.label, "head": ids[r.head], "tail": ids[r.tail]}
        for r in plain.relations
        if r.head in ids and r.tail in ids
    ]
    # Only relations within the task are counted; the others come along at no cost to either side.
    right, given = by_pair(links), by_pair(offered)
    earlier = by_pair([link for link in sheet["relations"] if not link["suggested"]])
    pairs = {p for p in {*right, *given} - set(earlier) if all(shown[id] in inside for id in p)}
    edits += sum(right.get(pair) != given.get(pair) for pair in pairs)
    revisions = {key: sheet[key] for key in ("revision", "schema_revision")}
    edit = {**revisions, "entities": marks, "relations": links, "action": "confirm"}
    server.call("PUT", f"/tasks/{sheet['task']}", edit)
    return edits, len(inside - own) + len(pairs & set(right))


def _one_edit_apart(shown: Entity, gold: Entity) -> bool:
    overlap = shown.start < gold.end and gold.start < shown.end
    return shown.fragments == gold.fragments or (overlap and shown.label == gold.label)
