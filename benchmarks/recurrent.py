"""Words a second in training `bilstm-crf`, beside the same network written the usual way."""

import itertools
import random
from collections.abc import Iterator
from functools import partial

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torchcrf import CRF

from benchmarks.corpora import CT_EBM, NCBI, timed, words
from benchmarks.ours import named, tagger
from chartmark import Document, LossReport, infer_schema
from chartmark.text import Corpus
from chartmark.text.spellings import spellings
from chartmark.text.tags import supervision

HEADER = ("Corpus", "System", "Words a second", "Against the faster `pytorch-crf`")

BATCH = 16


class Usual(nn.Module):
    """Our default sizes, on padded batches."""

    def __init__(self, vocabulary: int, tags: int, packed: bool) -> None:
        super().__init__()
        self.letters, self.words = nn.Embedding(1021, 25), nn.Embedding(vocabulary, 50)
        self.traits, self.dropout, self.packed = nn.Embedding(1021, 32), nn.Dropout(0.5), packed
        self.speller = nn.LSTM(25, 25, batch_first=True, bidirectional=True)
        self.context = nn.LSTM(132, 100, batch_first=True, bidirectional=True)
        self.head, self.crf = nn.Linear(200, tags), CRF(tags, batch_first=True)

    def _pack(self, vectors, lengths):
        if not self.packed:
            return vectors
        return pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False)

    def forward(self, letters, ids, shapes, tags, mask):
        sizes = (letters > 0).sum(2).flatten().clamp(min=1)
        ends = self.speller(self._pack(self.letters(letters.flatten(0, 1)), sizes))[1][0]
        spelt = ends.transpose(0, 1).reshape(*ids.shape, -1)
        inputs = self.dropout(torch.cat((spelt, self.words(ids), self.traits(shapes)), 2))
        states = self.context(self._pack(inputs, mask.sum(1)))[0]
        states = pad_packed_sequence(states, batch_first=True)[0] if self.packed else states
        return -self.crf(self.head(self.dropout(states)), tags, mask, reduction="mean")


def usual_epoch(notes: list[Document], language: str, *, by_length: bool):
    """Everything is made into tensors beforehand, outside the time taken."""
    corpus, labels = Corpus(notes, language), infer_schema(notes).entity_labels
    written, bounds = spellings(corpus), corpus.sentences.tolist()
    tags = supervision(corpus, labels, LossReport()).layers(LossReport())[0].clip(0)
    codes = [torch.tensor([1 + ord(c) % 1020 for c in word[:24]]) for word in written.words]
    letters = pad_sequence(codes, batch_first=True)
    columns = torch.tensor(
        [written.of.tolist(), (corpus.tokens.shapes % 1021).tolist(), tags.tolist()]
    )
    sentences = [columns[:, a:b].T for a, b in itertools.pairwise(bounds)]
    random.Random(0).shuffle(sentences)
    sentences.sort(key=len if by_length else lambda _: 0)
    batches = []
    for at in range(0, len(sentences), BATCH):
        padded = pad_sequence(sentences[at : at + BATCH], batch_first=True, padding_value=-1)
        mask, (ids, shapes, wanted) = padded[..., 0] >= 0, padded.clamp(min=0).unbind(2)
        spelt = letters[ids] * mask[..., None]
        batches.append((spelt[..., : (spelt > 0).sum(2).max()], ids, shapes, wanted, mask))
    # Batches of like length have so little padding that it is usual to leave it in.
    network = Usual(len(codes), 4 * len(labels) + 1, packed=not by_length)
    optimiser = torch.optim.AdamW(network.parameters(), 6e-3, fused=True)

    def epoch() -> None:
        for batch in batches:
            network(*batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            optimiser.zero_grad()

    return epoch


def rows() -> Iterator[tuple[str, ...]]:
    for data in (NCBI, CT_EBM):
        notes = data.train[:200]
        runs = {
            "`pytorch-crf`, random batches": usual_epoch(notes, data.language, by_length=False),
            "`pytorch-crf`, batches of like length": usual_epoch(
                notes, data.language, by_length=True
            ),
        }
        for options in ({"precision": "full"}, {}):
            # Every sentence is shown, as it is to the peer.
            ours = tagger(data.language, "bilstm-crf", epochs=1, holdout=0, empty=1e6, **options)
            runs[f"`bilstm-crf`, {named(options)}"] = partial(ours.fit, notes)
        speeds = {name: words(notes) / timed(run, 2)[1] for name, run in runs.items()}
        best = max(speed for name, speed in speeds.items() if "pytorch" in name)
        for name, speed in speeds.items():
            yield data.name, name, f"{speed:,.0f}", f"{speed / best:.1f}x"
