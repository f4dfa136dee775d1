"""Lemmas, parts of speech and dependency labels for our tokens, from a spaCy model."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from chartmark.core import ChartmarkError
from chartmark.runtime.extras import require_extra
from chartmark.text.compiled import Ints
from chartmark.text.corpus import Corpus
from chartmark.text.spellings import spellings
from chartmark.text.tokens import GLUED

if TYPE_CHECKING:
    from spacy.language import Language


class Parse(NamedTuple):
    """A hash for each token."""

    lemmas: Ints
    tags: Ints
    dependencies: Ints


def parse(corpus: Corpus, model: str) -> Parse:
    return corpus.tokens.cached(("parse", model), lambda _: _parse(corpus, load_parser(model)))


@lru_cache(maxsize=1)
def load_parser(model: str) -> "Language":
    require_extra("spacy", "The option parser")
    import spacy

    # Given any other name, spaCy would import it, and a saved model could then choose code to run.
    if model in spacy.util.get_installed_models():
        return spacy.load(model, exclude=["ner"])
    if (folder := Path(model).expanduser()).joinpath("config.cfg").is_file():
        return spacy.load(folder, exclude=["ner"])
    raise ChartmarkError(
        f"There is no spaCy model {model!r}. Install it, or give parser= the folder that holds "
        "its config.cfg."
    )


def _parse(corpus: Corpus, nlp: "Language") -> Parse:
    from spacy.tokens import Doc

    spelt, spaced = spellings(corpus), np.append(corpus.tokens.gaps[1:] != GLUED, True)
    words = np.array([word.encode(errors="replace").decode() for word in spelt.words], object)
    # Annotations move sentence boundaries, and this is kept with the text alone.
    bounds = corpus.with_documents(note.bare() for note in corpus.documents).sentences

    def sentences() -> Iterator[Doc]:
        for low, high in pairwise(bounds.tolist()):
            yield Doc(nlp.vocab, words[spelt.of[low:high]].tolist(), spaced[low:high].tolist())

    found = (
        zlib.crc32(value.encode())
        for sentence in nlp.pipe(sentences())
        for token in sentence
        for value in ((token.lemma_ or token.text).lower(), token.pos_ or token.tag_, token.dep_)
    )
    return Parse(*np.fromiter(found, np.int64).reshape(-1, 3).T)
