"""Negation of given entities: the cues alone and the `fast` model, beside a window classifier."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from benchmarks.corpora import CT_EBM, timed
from chartmark import Document, Pipeline, Recipe, infer_schema
from chartmark.core import FALSE, Entity
from chartmark.metrics import evaluate
from chartmark.text import Corpus

HEADER = (
    "Corpus",
    "System",
    "Negated F1",
    "All attributes F1",
    "Training, s",
    "Predicting, s",
    "Speed against the SVM",
)
_WORD = re.compile(r"\w+|[^\w\s]")


def _window(text: str, entity: Entity, before: Sequence[Entity]) -> dict[str, int]:
    left = _WORD.findall(text[max(0, entity.start - 80) : entity.start].lower())[:-9:-1]
    right = _WORD.findall(text[entity.end : entity.end + 40].lower())[:4]
    names = [f"label {entity.label}", f"name {entity.quote(text).lower()}"]
    for side, words in (("left", left), ("right", right)):
        names += [f"{side} {word}" for word in words]
        names += [f"{side} {place} {word}" for place, word in enumerate(words[:3])]
        names.append(f"{side} pair {words[:2]}")
    names += [f"entity {place} {other.label}" for place, other in enumerate(reversed(before))]
    return dict.fromkeys(names, 1)


class WindowSvm:
    """A linear SVM for each attribute, over the words and entities around a mention."""

    def _rows(self, documents: Sequence[Document]) -> Iterator[dict[str, int]]:
        for note in documents:
            for place, entity in enumerate(note.entities):
                yield _window(note.text, entity, note.entities[max(0, place - 3) : place])

    def fit(self, documents: Sequence[Document]) -> Self:
        self.vectoriser = DictVectorizer()
        matrix = self.vectoriser.fit_transform(self._rows(documents))
        matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")
        entities = [entity for note in documents for entity in note.entities]
        self.models = {
            name: LinearSVC(C=0.3, random_state=0).fit(
                matrix, [entity.attributes.get(name, FALSE) for entity in entities]
            )
            for name in infer_schema(documents).attribute_names
        }
        return self

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        matrix = self.vectoriser.transform(self._rows(documents))
        answers = zip(*(m.predict(matrix).tolist() for m in self.models.values()), strict=True)
        return [
            replace(
                note.bare(),
                entities=tuple(
                    replace(e, attributes=dict(zip(self.models, next(answers), strict=True)))
                    for e in note.entities
                ),
                predicted="svm",
            )
            for note in documents
        ]


class Ours:
    def __init__(self, language: str, learns: bool) -> None:
        self.recipe, self.learns = Recipe(None, None, language=language), learns

    def fit(self, documents: Sequence[Document]) -> Self:
        self.pipeline = Pipeline(infer_schema(documents), self.recipe)
        if self.learns:
            self.pipeline.fit(Corpus(documents, self.recipe.language))
        return self

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        return list(self.pipeline.pipe(documents, given_entities=True))


def rows() -> Iterator[tuple[str, ...]]:
    data, times = CT_EBM, []
    train, test = data.train, data.test
    for name, system in {
        "window SVM": WindowSvm(),
        "`fast`": Ours(data.language, learns=True),
        "cues alone": Ours(data.language, learns=False),
    }.items():
        _, training = timed(partial(system.fit, train))
        found, seconds = timed(partial(system.predict, test), 3)
        times.append(seconds)
        scores = evaluate(test, found).attributes
        f1 = (f"{score.f1:.3f}" for score in (scores.labels["Assertion=Negated"], scores.micro))
        yield (
            data.name,
            name,
            *f1,
            f"{training:.1f}",
            f"{seconds:.2f}",
            f"{times[0] / seconds:.1f}x",
        )
