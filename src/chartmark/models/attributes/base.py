"""What every attribute model provides, and how annotations become numbers and back."""

from pathlib import Path
from typing import Any, ClassVar, Final, Protocol

import numpy as np

from chartmark.clinical.cues import Cues
from chartmark.core import FALSE, TRUE, Entity, LossReport, Schema, includes
from chartmark.core.frozen import FrozenMap
from chartmark.core.options import Options
from chartmark.text import Corpus
from chartmark.text.compiled import Bools, Ints, ranges

UNKNOWN: Final = -1
"""The answer for an attribute that nobody checked, or that a model cannot assess."""


class AttributeAnswers:
    """The answers that each attribute of a schema can have. Answer 0 is always `FALSE`."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.names = schema, schema.attribute_names
        self.values = [
            (FALSE, *(value for value in attribute.values or [TRUE] if value != FALSE))
            for attribute in schema.attributes
        ]
        rows = [[a.applies_to(x) for a in schema.attributes] for x in schema.entity_labels]
        # The last row is for labels that the schema lacks.
        self._applies = np.array([*rows, [False] * len(self.names)], np.bool_)

    def applicable(self, corpus: Corpus) -> Bools:
        """(mentions, attributes): whether the mention's label can have the attribute."""
        return self._applies[corpus.mentions.label_numbers(self.schema.entity_labels)]

    def reviewed(self, corpus: Corpus) -> Bools:
        """(mentions, attributes): whether reviews that name the attribute cover the mention."""
        tokens, mentions = corpus.tokens, corpus.mentions
        out = np.zeros((len(mentions), len(self.names)), np.bool_)
        reviews = [(n, r) for n, note in enumerate(corpus.documents) for r in note.reviewed]
        for column, name in enumerate(self.names):
            spans = [(n, r.start, r.end) for n, r in reviews if includes(r.attributes, name)]
            unread = np.ones(len(tokens), np.bool_)
            unread[ranges(*tokens.within(*np.array(spans, np.int64).reshape(-1, 3).T))] = False
            before = np.append(0, np.cumsum(unread))
            out[:, column] = before[mentions.lasts] == before[mentions.firsts]
        return out

    def known(self, corpus: Corpus, loss: LossReport) -> Ints:
        """(mentions, attributes): the annotated answer, or `UNKNOWN`."""
        applicable = self.applicable(corpus)
        reviewed = applicable & self.reviewed(corpus)
        answers = np.where(reviewed, 0, UNKNOWN)
        columns = {name: column for column, name in enumerate(self.names)}
        for row, entity in enumerate(corpus.mentions.entities):
            for name, value in entity.attributes.items():
                column = columns.get(name)
                if column is not None and applicable[row, column] and value in self.values[column]:
                    answers[row, column] = self.values[column].index(value)
                elif value != FALSE:
                    loss.add("attribute not learned: the schema does not allow it there")
                    if column is not None:
                        answers[row, column] = UNKNOWN
        # Values that were given where nobody said "no" of the others would teach that all have one.
        loose = (answers > 0) & ~reviewed
        count, others = loose.sum(axis=0), (applicable & (answers == UNKNOWN)).sum(axis=0)
        loose &= (count > (answers == 0).sum(axis=0)) & (4 * others > count)
        loss.add(
            "attribute not learned: the entities without it were not checked", int(loose.sum())
        )
        return np.where(loose, UNKNOWN, answers)

    def marked(self, entities: list[Entity], answers: Ints) -> list[Entity]:
        """The entities with these answers in place of their own attributes."""
        rows = list(map(tuple, answers.tolist()))
        maps = {
            row: FrozenMap(
                (name, values[answer])
                for name, values, answer in zip(self.names, self.values, row, strict=True)
                if answer != UNKNOWN
            )
            for row in set(rows)
        }
        return [
            Entity(e.label, e.fragments, new, e.code, e.score) if new or e.attributes else e
            for e, new in zip(entities, map(maps.__getitem__, rows), strict=True)
        ]


class AttributeModel(Protocol):
    Options: ClassVar[type[Options]]

    cues: Cues
    """They work before any fitting, and are saved with the model."""

    def __init__(self, choices: AttributeAnswers, options: Any, seed: int, cues: Cues) -> None: ...

    def fit(self, corpus: Corpus, answers: Ints) -> None:
        """Learn from these (mentions, attributes) answers alone, passing over `UNKNOWN`."""

    def assessed(self) -> Bools:
        """Whether it has grounds, in cues or examples, to answer for each attribute."""

    def predict(self, corpus: Corpus) -> Ints:
        """(mentions, attributes), with `UNKNOWN` where one is not assessed or cannot apply."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...
