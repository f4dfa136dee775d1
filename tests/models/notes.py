"""Small annotated notes for the tests of models, the learner and the commands."""

import random
import re
from dataclasses import replace

from chartmark.core import Document, Entity, EntityType, Relation, RelationType, Schema
from chartmark.models import Pipeline, Recipe
from chartmark.text import Corpus

SCHEMA = Schema(
    (EntityType("Drug"), EntityType("Dose"), EntityType("Sign")),
    (RelationType("dose", (("Dose", "Drug"),)), RelationType("causes", (("Drug", "Sign"),))),
)
DRUGS = ["warfarin", "aspirin", "metformin", "digoxin", "insulin", "heparin"]
SIGNS = ["rash", "nausea", "dry cough"]


def note(markup, *links, id="note", **fields):
    """An unreviewed note from `[words|Label]` markup and (label, head number, tail number)."""
    text, entities, opened = "", [], []
    for part in re.split(r"(\[|\|\w+\])", markup):
        if part == "[":
            opened.append(len(text))
        elif part.startswith("|"):
            entities.append(Entity(part[1:-1], ((opened.pop(), len(text)),)))
        else:
            text += part
    relations = tuple(Relation(label, entities[a], entities[b]) for label, a, b in links)
    return Document(id, text, tuple(entities), relations, **fields)


def notes(count, seed=0):
    """Confirmed notes of three sentences, each with three candidate pairs and two relations."""
    rng = random.Random(seed)
    for number in range(count):
        drugs, signs = rng.sample(DRUGS, 3), rng.sample(SIGNS, 2)
        yield note(
            f"We started [{drugs[0]}|Drug] [{rng.randrange(1, 500)} mg|Dose] on the ward. "
            f"Later [{drugs[1]}|Drug] provoked a [{signs[0]}|Sign] at home. "
            f"The [{signs[1]}|Sign] had gone long before [{drugs[2]}|Drug] was given.",
            ("dose", 1, 0),
            ("causes", 2, 3),
            id=f"{seed}-{number}",
        ).confirmed()


def renamed(documents, prefix, **fields):
    return [replace(d, id=f"{prefix}{n}", **fields) for n, d in enumerate(documents)]


def fitted(documents, schema=SCHEMA, **recipe):
    pipeline = Pipeline(schema, Recipe(**recipe))
    pipeline.fit(Corpus(documents))
    return pipeline


def found(document):
    return [(entity.quote(document.text), entity.label) for entity in document.entities]


def scored(documents):
    """Annotations with their scores, which equality would ignore."""
    return [[(a.key, a.score) for a in (*d.entities, *d.relations)] for d in documents]
