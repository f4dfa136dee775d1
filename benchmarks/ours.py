"""Our models, behind the same two methods as the peers."""

from collections.abc import Sequence
from typing import Self

from chartmark import Document, Pipeline, Recipe, infer_schema
from chartmark.distant import Dictionary
from chartmark.text import Corpus

MINI = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Ours:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(self, documents: Sequence[Document], terms: Dictionary | None = None) -> Self:
        self.pipeline = Pipeline(infer_schema(documents), self.recipe)
        self.pipeline.use_terms(terms)
        self.pipeline.fit(Corpus(documents, self.recipe.language))
        return self

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        return list(self.pipeline.pipe(documents, given_entities=not self.recipe.entities))


class Fast(Ours):
    """The `fast` models of these layers, with default options."""

    def __init__(self, language: str, *layers: str) -> None:
        every = ("entities", "relations", "attributes")
        names = {layer: "fast" if layer in layers else None for layer in every}
        super().__init__(Recipe(**names, language=language))


def linker(language: str = "en", model: str = "transformer", **options: object) -> Ours:
    return Ours(Recipe(None, model, {}, options, language, attributes=None))


def tagger(language: str, model: str, **options: object) -> Ours:
    return Ours(Recipe(model, None, options, {}, language, attributes=None))


def named(options: dict[str, object]) -> str:
    """The options as a cell of a table."""
    return " ".join(f"`{key}={value}`".lower() for key, value in options.items()) or "defaults"
