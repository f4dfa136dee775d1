"""A trained language model, which gives each token a vector in its context."""

import json
from pathlib import Path
from typing import Final

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import layer_norm

from chartmark.embeddings.elmo.network import LAYERS, BiLanguageModel, WordBatch, characters
from chartmark.embeddings.folder import LANGUAGE_MODEL_FILES
from chartmark.embeddings.vectors import intact
from chartmark.neural.loop import TrainingLoop
from chartmark.neural.options import TrainingOptions
from chartmark.text import Corpus
from chartmark.text.compiled import Ints, ranges
from chartmark.text.spellings import spellings

_CONFIG, _WEIGHTS = LANGUAGE_MODEL_FILES
_LONGEST: Final = 2048
"""A sentence of more tokens is read in parts of this many."""


class LanguageModel:
    """Frozen. `width` is that of one layer, with both directions joined."""

    def __init__(self, units: int, weights: dict[str, Tensor]) -> None:
        self._units, self.width = units, 2 * units
        # In 16 bits a sentence's result would depend on the others in its batch.
        options = TrainingOptions.model_validate({"precision": "full"})
        self._trainer = TrainingLoop(lambda: BiLanguageModel(units), options, seed=0)
        self._trainer.network.load_state_dict(weights)

    def layers(self, corpus: Corpus, starts: Ints, ends: Ints) -> NDArray[np.float16]:
        """(tokens of these sentences in order, 3, width): the characters' layer, then the LSTMs'.

        Each direction of each layer has mean 0 and variance 1, so that they can be mixed.
        """
        trainer, spelt = self._trainer, spellings(corpus)
        used, text = np.unique(spelt.of[ranges(starts, ends)], return_inverse=True)
        codes, text = characters(["", *(spelt.words[number] for number in used)]), text + 1
        opens = np.cumsum(ends - starts) - (ends - starts)
        within = np.arange(len(text)) - np.repeat(opens, ends - starts)
        edges = np.append(np.flatnonzero(within % _LONGEST == 0), len(text))
        found = np.empty((len(text), LAYERS, self.width), np.float16)

        def run(rows: Ints) -> None:
            batch = WordBatch.of(text, edges[rows], edges[rows + 1])
            words = trainer.network.spell(trainer.tensor(codes[batch.words]))
            states = trainer.network(words, trainer.tensor(batch.ways))
            sentence = np.repeat(np.arange(len(rows)), batch.lengths)
            place = ranges(np.zeros_like(rows), batch.lengths)
            ways = []
            for way, at in zip(states, (place + 1, batch.lengths[sentence] - place), strict=True):
                chosen = torch.stack(way, 2)[trainer.tensor(sentence), trainer.tensor(at)]
                ways.append(layer_norm(chosen, (self._units,)).half())
            found[ranges(edges[rows], edges[rows + 1])] = torch.cat(ways, 2).cpu().numpy()

        trainer.predict(np.diff(edges), run)
        return found

    def save(self, folder: Path) -> None:
        (folder / _CONFIG).write_text(json.dumps({"units": self._units}), encoding="ascii")
        weights = self._trainer.network.state_dict()
        save_file({name: w.cpu().clone() for name, w in weights.items()}, folder / _WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "LanguageModel":
        with intact(folder, SafetensorError, RuntimeError):
            units = int(json.loads((folder / _CONFIG).read_bytes())["units"])
            return cls(units, load_file(folder / _WEIGHTS))
