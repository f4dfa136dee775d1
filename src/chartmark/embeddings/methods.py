"""The methods of learning embeddings, by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from chartmark.core import ChartmarkError, Document, Progress, unknown_name
from chartmark.core.options import Settings, route, validate
from chartmark.core.settings import check_language
from chartmark.embeddings.folder import describe
from chartmark.embeddings.options import (
    ElmoOptions,
    FastTextOptions,
    MethodOptions,
    Word2vecOptions,
)
from chartmark.embeddings.sources import recorded
from chartmark.embeddings.spool import Spool
from chartmark.neural.options import require_neural
from chartmark.runtime.extras import require_extra
from chartmark.runtime.temporary import nameless_file


@dataclass(frozen=True)
class Method:
    options: type[MethodOptions]
    reads: int
    """Tokens to train on by default, over all epochs. A slower method gets fewer."""
    fewest_epochs: int = 3


METHODS: Final = {
    "word2vec-cbow": Method(Word2vecOptions, 40_000_000),
    "word2vec-skipgram": Method(Word2vecOptions, 30_000_000),
    "fasttext-cbow": Method(FastTextOptions, 16_000_000),
    "fasttext-skipgram": Method(FastTextOptions, 16_000_000),
    "elmo": Method(ElmoOptions, 6_000_000, fewest_epochs=1),
}
_MOST_EPOCHS: Final = 30
_MUCH_TEXT: Final = 20_000_000


@dataclass(frozen=True)
class Learned:
    documents: int
    tokens: int
    words: int


class Embedder:
    """A method with its options. Making one checks them, before any text is read."""

    def __init__(self, method: str, settings: Settings, language: str, seed: int) -> None:
        if method not in METHODS:
            raise unknown_name("method", method, METHODS)
        check_language(language)
        self.method, self.language, self.seed = method, language, seed
        kind = METHODS[method].options
        values = route(settings, {"embeddings": set(kind.model_fields)})["embeddings"]
        self.options = validate(kind, values)
        if kind is ElmoOptions:
            require_neural(method)
        else:
            require_extra("embeddings", method, "gensim")

    def learn(self, documents: Iterable[Document], folder: Path, progress: Progress) -> Learned:
        """Fill an empty, private folder."""
        with nameless_file(folder) as file:
            spool = Spool(file, recorded(documents, folder), self.language)
            least = self.options.min_count or (2 if spool.tokens < _MUCH_TEXT else 5)
            counts = spool.vocabulary(least, self.options.words)
            if len(counts) < 2:
                raise ChartmarkError(
                    f"Too little text to learn from: of {spool.tokens:,} tokens, fewer than two "
                    f"different words occur {least} or more times."
                )
            epochs = self.options.epochs or self._epochs(spool.tokens)
            self._train(spool, counts, epochs, folder, progress)
        options = self.options.model_dump() | {"epochs": epochs, "min_count": least}
        made = {"method": self.method, "language": self.language, "seed": self.seed}
        read = {"documents": spool.documents, "tokens": spool.tokens}
        describe(folder, {**made, "options": options, **read})
        return Learned(spool.documents, spool.tokens, len(counts))

    def _epochs(self, tokens: int) -> int:
        method = METHODS[self.method]
        return min(max(round(method.reads / tokens), method.fewest_epochs), _MOST_EPOCHS)

    def _train(
        self, spool: Spool, counts: dict[str, int], epochs: int, folder: Path, progress: Progress
    ) -> None:
        if isinstance(options := self.options, Word2vecOptions):
            from chartmark.embeddings.word2vec import train_vectors

            skipgram = self.method.endswith("skipgram")
            vectors = train_vectors(spool, counts, epochs, skipgram, options, self.seed, progress)
        else:
            from chartmark.embeddings.elmo.training import train_language_model

            assert isinstance(options, ElmoOptions)
            model, vectors = train_language_model(
                spool, list(counts), epochs, options, self.seed, progress
            )
            model.save(folder)
        progress("Clustering", 0, None)
        vectors.save(folder)
