"""A small task that any relation model should learn: the verb decides the label."""

import random

import numpy as np

from chartmark.core import Document, Entity, EntityType, Relation, RelationType, Schema
from chartmark.text import Corpus, PairClasses, candidates, possible_classes

SCHEMA = Schema(
    (EntityType("Drug"), EntityType("Sign")),
    (
        RelationType("treats", (("Drug", "Sign"),)),
        RelationType("causes", (("Drug", "Sign"),)),
        RelationType("clashes", (("Drug", "Drug"),), symmetric=True),
    ),
)
CLASSES = PairClasses(SCHEMA)
NAMES = {"Drug": ["alpham", "betol", "gammex", "deltin"], "Sign": ["rash", "fever", "dry cough"]}
# Each is the first label, the words between, the second label, and the relation.
TEMPLATES = [
    ("Drug", "relieved the", "Sign", "treats"),
    ("Drug", "provoked a", "Sign", "causes"),
    ("Sign", "was due to", "Drug", "causes"),
    ("Drug", "interferes with", "Drug", "clashes"),
    ("Drug", "was stopped before the", "Sign", None),
    ("Drug", "was bought along with", "Drug", None),
    ("Sign", "had gone long before", "Drug", None),
]


def marked(*parts, id="note"):
    """A note from strings and (words, label) tuples, with a space after each."""
    text, entities = "", []
    for part in parts:
        if isinstance(part, tuple):
            part, label = part
            entities.append(Entity(label, ((len(text), len(text) + len(part)),)))
        text += part + " "
    return Document(id, text, tuple(entities))


def toy_notes(count, seed):
    rng = random.Random(seed)
    for number in range(count):
        first, between, second, label = rng.choice(TEMPLATES)
        names = rng.choice(NAMES[first]), rng.choice(NAMES[second])
        opening = rng.choice(["Today", "We think", "On the ward"])
        note = marked(opening, (names[0], first), between, (names[1], second), ".")
        head, tail = sorted(note.entities, key=lambda entity: entity.label)
        relations = (Relation(label, head, tail, label == "clashes"),) if label else ()
        yield Document(str(number), note.text, note.entities, relations).confirmed()


def pairs_of(documents, distance=0):
    return candidates(Corpus(documents), CLASSES, distance)


def toy(count, seed=0):
    """Candidate pairs and the one class that each has."""
    pairs = pairs_of(toy_notes(count, seed))
    return pairs, possible_classes(pairs)[0]


def answers(model, pairs):
    """The class that the model gives each pair."""
    probabilities = model.probabilities(pairs)[:, 1:]
    return np.where(probabilities.max(axis=1) >= model.threshold, probabilities.argmax(1) + 1, 0)
