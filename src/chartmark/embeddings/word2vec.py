"""Training word2vec and fastText with gensim."""

from collections.abc import Iterator
from typing import Any, Final

import numpy as np
from gensim.models import FastText, Word2Vec  # type: ignore[import-untyped]

from chartmark.core import ChartmarkError, Progress
from chartmark.embeddings.ngrams import Ngrams, NgramUses, buckets_of
from chartmark.embeddings.options import FastTextOptions, Word2vecOptions
from chartmark.embeddings.spool import Spool, sentences_of
from chartmark.embeddings.vectors import Vectors, word_key

_BUCKETS_A_WORD: Final = 15
_MOST_BUCKETS: Final = 1_000_000


def train_vectors(
    spool: Spool,
    counts: dict[str, int],
    epochs: int,
    skipgram: bool,
    options: Word2vecOptions,
    seed: int,
    progress: Progress,
) -> Vectors:
    total, faults = epochs * spool.tokens, []

    def sentences() -> Iterator[list[str]]:
        done = 0
        try:
            for block in spool.blocks(epochs, np.random.default_rng(seed)):
                progress("Training", done, total)
                found = sentences_of(word_key(block))
                done += sum(map(len, found))
                yield from found
        except BaseException as fault:
            # This runs in one of gensim's threads, and it would wait for ever for a dead one.
            faults.append(fault)

    model = _model(len(counts), spool.tokens, skipgram, options, seed)
    model.build_vocab_from_freq(counts)
    model.train(sentences(), total_words=total, epochs=1)
    if faults:
        raise faults[0]
    words = list(counts)
    raw = model.wv.vectors[[model.wv.key_to_index[word] for word in words]]
    if not np.abs(raw).max() < np.finfo(np.float16).max:
        raise ChartmarkError("Training diverged. Try a lower --set rate=.")
    if not isinstance(options, FastTextOptions):
        return Vectors.from_raw(words, raw)
    sizes = options.shortest, options.longest
    names = NgramUses(words, *sizes).most_shared()
    table = model.wv.vectors_ngrams[buckets_of(names, model.wv.bucket)].astype(np.float16)
    return Vectors.from_raw(words, raw, Ngrams(names, table, *sizes))


def _model(words: int, tokens: int, skipgram: bool, options: Word2vecOptions, seed: int) -> Any:
    # In little text every word is a large share, and the usual 1e-4 would thin them all out.
    sample = float(np.clip(100 / tokens, 1e-4, 1e-2)) if options.sample is None else options.sample
    shared = {
        "sg": skipgram,
        "vector_size": options.width,
        "window": options.window,
        "negative": options.negatives,
        "alpha": options.rate,
        "sample": sample,
        "workers": options.workers,
        "min_count": 1,
        "seed": seed % 2**32,
    }
    if isinstance(options, FastTextOptions):
        buckets = min(_BUCKETS_A_WORD * words + 10_000, _MOST_BUCKETS)
        return FastText(min_n=options.shortest, max_n=options.longest, bucket=buckets, **shared)
    return Word2Vec(**shared)
