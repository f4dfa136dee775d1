"""Fitting and restoring the reader of `bilstm-crf`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from chartmark.core.options import Options
from chartmark.models.entities.bilstm_crf.options import BilstmCrfOptions
from chartmark.models.entities.neural.model import NeuralTagger

if TYPE_CHECKING:
    from chartmark.models.entities.neural.network import Reader, SentenceBatch


class BilstmCrf(NeuralTagger[BilstmCrfOptions]):
    Options: ClassVar[type[Options]] = BilstmCrfOptions

    def _new_reader(self, text: "SentenceBatch") -> Callable[[], "Reader"]:
        from chartmark.models.entities.bilstm_crf.lexicon import Lexicon
        from chartmark.models.entities.bilstm_crf.reader import WordReader

        lexicon = Lexicon.of(text, self.options.read_embeddings())
        return lambda: WordReader(lexicon, self.options)

    def _saved_reader(self, folder: Path) -> "Reader":
        from chartmark.models.entities.bilstm_crf.lexicon import Lexicon
        from chartmark.models.entities.bilstm_crf.reader import WordReader

        return WordReader(Lexicon.load(folder), self.options)
