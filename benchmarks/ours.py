"""The `fast` models with default options, behind the same two methods as the peers."""

from collections.abc import Sequence
from typing import Self

from chartmark import Document, Pipeline, Recipe, infer_schema
from chartmark.text import Corpus


class Fast:
    def __init__(self, language: str, *layers: str) -> None:
        every = ("entities", "relations", "attributes")
        self.recipe = Recipe(
            **{x: "fast" if x in layers else None for x in every}, language=language
        )

    def fit(self, documents: Sequence[Document]) -> Self:
        self.pipeline = Pipeline(infer_schema(documents), self.recipe)
        self.pipeline.fit(Corpus(documents, self.recipe.language))
        return self

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        return list(self.pipeline.pipe(documents, given_entities=not self.recipe.entities))
