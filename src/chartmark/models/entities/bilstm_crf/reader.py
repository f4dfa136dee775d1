"""Reading sentences with a character LSTM and a word LSTM."""

from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor, nn

from chartmark.models.entities.bilstm_crf.lexicon import LETTERS, Lexicon
from chartmark.models.entities.bilstm_crf.options import BilstmCrfOptions
from chartmark.models.entities.neural.network import TRAIT_WIDTH, Reader, SentenceBatch
from chartmark.neural.loop import Plan
from chartmark.neural.recurrent import BothWays, final_states
from chartmark.text.compiled import Ints

_SPREAD: Final = 0.5
"""The usual size of a number in the input, whichever part it comes from."""
_AS_NEW, _MISTYPED = 0.1, 0.1
"""How often a common word loses its row, and a letter is swapped for another, in training.
Without them the network learns the names by heart and finds no others."""


class WordReader(Reader):
    def __init__(self, lexicon: Lexicon, options: BilstmCrfOptions) -> None:
        super().__init__()
        self.lexicon, self.width = lexicon, 2 * options.units
        self.letters = nn.Embedding(LETTERS, options.letter_units)
        self.speller = BothWays(options.letter_units, options.letter_units)
        self.words = nn.Embedding(len(lexicon.keys) + 1, options.word_size)
        nn.init.normal_(self.words.weight, std=0.1)
        self.mix, self.scale = nn.Parameter(torch.zeros(3)), nn.Parameter(torch.tensor(_SPREAD))
        given = sum(part.width for part in (lexicon.vectors, lexicon.language_model) if part)
        inputs = TRAIT_WIDTH + 2 * options.letter_units + options.word_size + given
        self.dropout, self.context = nn.Dropout(options.dropout), BothWays(inputs, options.units)

    def plan(self) -> Plan:
        return Plan(rate=6e-3, epochs=10, steps=2000, most_epochs=40, clip=5.0)

    def lengths(self, batch: SentenceBatch) -> Ints:
        return batch.ends - batch.starts

    def forward(self, batch: SentenceBatch, traits: Tensor) -> Tensor:
        states: Tensor = self.context(self.dropout(self.inputs(batch, traits)), self.lengths(batch))
        return states

    def inputs(self, batch: SentenceBatch, traits: Tensor) -> Tensor:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, device=traits.device)

        lexicon, forms = self.lexicon, self.lexicon.forms(batch.corpus)
        # Each spelling is read once, however often the batch has it.
        kinds, kind = np.unique(forms.spelling[batch.tokens], return_inverse=True)
        sizes = forms.sizes[kinds]
        letters = forms.letters[kinds][np.arange(forms.letters.shape[1]) < sizes[:, None]]
        if self.training:
            mistyped = torch.rand(len(letters)).numpy() < _MISTYPED
            letters[mistyped] = letters[torch.randperm(len(letters)).numpy()][mistyped]
        spelt = final_states(self.speller(self.letters(tensor(letters)), sizes), sizes)
        rows = forms.rows[batch.tokens]
        if self.training and len(lexicon.keys):
            # The fewer notes a word is in, the more often it is shown as a new one.
            draws = torch.rand(len(rows)).numpy()
            rows = rows * (draws > _AS_NEW + 1 / lexicon.notes[rows - 1])
        parts = [traits, spelt.index_select(0, tensor(kind)), self.words(tensor(rows))]
        if forms.vectors is not None:
            vectors = forms.vectors[kinds[kind]]
            parts.append(tensor(vectors) * (_SPREAD * vectors.shape[1] ** 0.5))
        if lexicon.language_model:
            layers = tensor(lexicon.states(lexicon.language_model, batch)).float()
            layers = nn.functional.layer_norm(layers, layers.shape[2:])
            parts.append((layers * (self.scale * self.mix.softmax(0))[:, None]).sum(1))
        return torch.cat([part.float() for part in parts], 1)

    def save(self, folder: Path) -> None:
        self.lexicon.save(folder)
