"""The tools that chartmark is compared with, each set up as a competent user would.

They share only the document model with chartmark, so that its tokens and candidate pairs
neither help nor slow them. Each has `fit(documents)` and `predict(documents)`.
"""

import random
import tempfile
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any, Self

import pycrfsuite
import spacy
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example
from spacy.util import filter_spans
from thinc.api import fix_random_seed

from chartmark.core import MAX_NOTE_LENGTH, Document, Entity, Relation


def _blank(language: str) -> Language:
    nlp = spacy.blank(language)
    nlp.max_length = MAX_NOTE_LENGTH
    nlp.add_pipe("sentencizer")
    return nlp


def _with_outermost(doc: Doc, entities: Iterable[Entity]) -> Doc:
    """Mark the entities that one tag a token can hold: unbroken, and the longest of a nest."""
    spans = (
        doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
        for entity in entities
        if len(entity.fragments) == 1
    )
    doc.set_ents(filter_spans(span for span in spans if span))
    return doc


def _words(sentence: Iterable[Token]) -> list[Token]:
    return [token for token in sentence if not token.is_space]


class CrfSuite:
    """python-crfsuite with passive-aggressive updates, on 17 window features and IOB2 tags."""

    def __init__(self, language: str = "en", iterations: int = 30) -> None:
        self.nlp, self.iterations = _blank(language), iterations

    def fit(self, documents: Iterable[Document]) -> Self:
        trainer = pycrfsuite.Trainer("pa", {"max_iterations": self.iterations}, verbose=False)
        for note in documents:
            for sentence in _with_outermost(self.nlp(note.text), note.entities).sents:
                if tokens := _words(sentence):
                    tags = [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type else "O" for t in tokens]
                    trainer.append(_window_features(tokens), tags)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.crfsuite"
            trainer.train(str(path))
            # The tagger reads from these bytes without copying them, so they must outlive it.
            self._model = path.read_bytes()
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(self._model)
        return self

    def predict(self, documents: Iterable[Document]) -> list[Document]:
        return [
            replace(note.bare(), entities=tuple(self._entities(note.text)), predicted="crfsuite")
            for note in documents
        ]

    def _entities(self, text: str) -> Iterator[Entity]:
        found: list[tuple[str, int, int]] = []
        for sentence in self.nlp(text).sents:
            tokens, previous = _words(sentence), ""
            for token, tag in zip(tokens, self.tagger.tag(_window_features(tokens)), strict=True):
                if label := tag[2:]:
                    start = found.pop()[1] if tag[0] == "I" and label == previous else token.idx
                    found.append((label, start, token.idx + len(token)))
                previous = label
        return (Entity(label, ((start, end),)) for label, start, end in found)


def _window_features(tokens: Sequence[Token]) -> list[list[str]]:
    words = ["<s>", "<s>", *(token.lower_ for token in tokens), "</s>", "</s>"]
    shapes = ["<s>", "<s>", *(token.shape_ for token in tokens), "</s>", "</s>"]
    return [
        [
            "bias",
            "word=" + words[i],
            "shape=" + shapes[i],
            "prefix2=" + words[i][:2],
            "prefix3=" + words[i][:3],
            "prefix4=" + words[i][:4],
            "suffix2=" + words[i][-2:],
            "suffix3=" + words[i][-3:],
            "suffix4=" + words[i][-4:],
            "word-2=" + words[i - 2],
            "word-1=" + words[i - 1],
            "word+1=" + words[i + 1],
            "word+2=" + words[i + 2],
            "shape-1=" + shapes[i - 1],
            "shape+1=" + shapes[i + 1],
            f"before={words[i - 1]} {words[i]}",
            f"after={words[i]} {words[i + 1]}",
        ]
        for i in range(2, len(words) - 2)
    ]


class SpacyNer:
    """spaCy's default `ner` component, trained from a blank pipeline."""

    def __init__(self, language: str = "en", epochs: int = 10, seed: int = 0) -> None:
        self.language, self.epochs, self.seed = language, epochs, seed

    def fit(self, documents: Iterable[Document]) -> Self:
        fix_random_seed(self.seed)
        self.nlp = _blank(self.language)
        # Sentences, not notes, make the batches: a few epochs then give many updates.
        examples = [
            Example(self.nlp.make_doc(sentence.text), sentence.as_doc())
            for note in documents
            for sentence in _with_outermost(self.nlp(note.text), note.entities).sents
            if sentence.text.strip()
        ]
        self.nlp.remove_pipe("sentencizer")
        self.nlp.add_pipe("ner")
        optimizer = self.nlp.initialize(lambda: examples)
        rng = random.Random(self.seed)
        for _ in range(self.epochs):
            rng.shuffle(examples)
            for start in range(0, len(examples), 32):
                self.nlp.update(examples[start : start + 32], drop=0.1, sgd=optimizer)
        return self

    def predict(self, documents: Iterable[Document]) -> list[Document]:
        notes = list(documents)
        docs = self.nlp.pipe((note.text for note in notes), batch_size=64)
        return [
            replace(note.bare(), entities=tuple(map(_entity, doc.ents)), predicted="spacy")
            for note, doc in zip(notes, docs, strict=True)
        ]


def _entity(span: Span) -> Entity:
    return Entity(span.label_, ((span.start_char, span.end_char),))


@dataclass(frozen=True)
class _Sentence:
    """Lower-cased words, and the range of them that each of the sentence's entities takes."""

    words: list[str]
    places: dict[Entity, tuple[int, int]]


@dataclass(frozen=True)
class Pair:
    """Two entities of one sentence, in reading order."""

    sentence: _Sentence
    first: Entity
    second: Entity

    @property
    def types(self) -> frozenset[str]:
        return frozenset((self.first.label, self.second.label))


_UNRELATED = "none"


class _PairClassifier:
    """Classifies the same-sentence pairs of given entities whose types were related in training.

    A class is a relation label with its direction, so one prediction settles both.
    """

    name: str

    def __init__(self, language: str = "en", seed: int = 0) -> None:
        self.nlp, self.seed = _blank(language), seed

    def fit(self, documents: Iterable[Document]) -> Self:
        self.fit_pairs(*self.labelled_pairs(documents))
        return self

    def labelled_pairs(self, documents: Iterable[Document]) -> tuple[list[Pair], list[str]]:
        """Learn which types may be related, and give the training pairs with their classes."""
        notes = list(documents)
        self.types = {frozenset((r.head.label, r.tail.label)) for n in notes for r in n.relations}
        pairs, classes = [], []
        for note in notes:
            gold = {}
            for r in note.relations:
                gold[r.head, r.tail] = ("=" if r.symmetric else ">") + r.label
                gold.setdefault((r.tail, r.head), ("=" if r.symmetric else "<") + r.label)
            for pair in self._pairs(note):
                pairs.append(pair)
                classes.append(gold.get((pair.first, pair.second), _UNRELATED))
        return pairs, classes

    def fit_pairs(self, pairs: Sequence[Pair], classes: Sequence[str]) -> None:
        self.model = self._estimator(pairs, classes).fit(self._inputs(pairs), classes)

    def predict(self, documents: Iterable[Document]) -> list[Document]:
        notes = list(documents)
        pairs = [(index, pair) for index, note in enumerate(notes) for pair in self._pairs(note)]
        classes = self.model.predict(self._inputs(pair for _, pair in pairs)) if pairs else []
        found = defaultdict(list)
        for (index, pair), name in zip(pairs, map(str, classes), strict=True):
            if name != _UNRELATED:
                ends = (pair.second, pair.first) if name[0] == "<" else (pair.first, pair.second)
                found[index].append(Relation(name[1:], *ends, symmetric=name[0] == "="))
        return [
            replace(
                note.bare(), entities=note.entities, relations=(*found[i],), predicted=self.name
            )
            for i, note in enumerate(notes)
        ]

    def features(self, pair: Pair) -> Any:
        raise NotImplementedError

    def _estimator(self, pairs: Sequence[Pair], classes: Sequence[str]) -> Any:
        raise NotImplementedError

    def _inputs(self, pairs: Iterable[Pair]) -> Iterator[Any]:
        # One pair at a time: a corpus of long sentences has tens of millions of n-grams.
        return map(self.features, pairs)

    def _pairs(self, note: Document) -> Iterator[Pair]:
        for sentence in self._sentences(note):
            pairs = (Pair(sentence, *two) for two in combinations(sentence.places, 2))
            yield from (pair for pair in pairs if pair.types in self.types)

    def _sentences(self, note: Document) -> Iterator[_Sentence]:
        """The corpus's own sentences where it gives them, and otherwise spaCy's."""
        doc = self.nlp(note.text)
        bounds = note.sentences or [(s.start_char, s.end_char) for s in doc.sents]
        tokens = _words(doc)
        starts, ends = [t.idx for t in tokens], [t.idx + len(t) for t in tokens]
        entity_starts = [entity.start for entity in note.entities]
        for start, end in bounds:
            low, high = bisect_right(ends, start), bisect_left(starts, end)
            inside = slice(bisect_left(entity_starts, start), bisect_left(entity_starts, end))
            places = {
                e: (bisect_right(ends, e.start) - low, min(bisect_left(starts, e.end), high) - low)
                for e in note.entities[inside]
            }
            yield _Sentence([token.lower_ for token in tokens[low:high]], places)


class LinearSvm(_PairClassifier):
    """scikit-learn's linear SVM on blinded word 1-3-grams around a pair, its types and its gap."""

    name = "linear-svm"

    WINDOW = 8

    def features(self, pair: Pair) -> list[str]:
        places = pair.sentence.places
        (a, b), (c, d) = places[pair.first], places[pair.second]
        words: list[str | None] = list(pair.sentence.words)
        for entity, (start, end) in places.items():
            if start < end:
                words[start:end] = [f"@{entity.label}", *[None] * (end - start - 1)]
        first, second = f"@1{pair.first.label}", f"@2{pair.second.label}"
        parts = {
            "before": [*words[max(0, a - self.WINDOW) : a], first],
            "between": [first, *words[b:c], second],
            "after": [second, *words[max(b, d) :][: self.WINDOW]],
        }
        types, gap = f"{first} {second}", max(0, c - b).bit_length()
        features = [types, f"gap {gap}", f"{types} gap {gap}"]
        for name, part in parts.items():
            kept = [word for word in part if word]
            for n in (1, 2, 3):
                features += (
                    f"{name} {' '.join(kept[i : i + n])}" for i in range(len(kept) - n + 1)
                )
        return features

    def _estimator(self, pairs: Sequence[Pair], classes: Sequence[str]) -> Any:
        # Unweighted classes lose recall; fully balanced ones flood rare labels with false alarms.
        weights = dict.fromkeys(classes, 3.0) | {_UNRELATED: 1.0}
        return make_pipeline(
            TfidfVectorizer(analyzer=list, binary=True, min_df=2, use_idf=False),
            # The solver and tolerance are LIBLINEAR's own defaults.
            LinearSVC(class_weight=weights, dual=True, tol=0.1, random_state=self.seed),
        )


class Forest(_PairClassifier):
    """The random forest of Liang et al. (2024), without its search of settings.

    Lower-cased words stand in for lemmas, every entity counts as a rival, and the negation flag
    is NegEx's forward rule with English cues.
    """

    name = "forest"

    _CUES = frozenset(
        ("no", "not", "n't", "without", "never", "neither", "nor", "denies", "denied")
    )
    _STOPS = frozenset(("but", "however", "although", "though", "except", "yet"))

    def features(self, pair: Pair) -> dict[str, float]:
        words, places = pair.sentence.words, pair.sentence.places
        between = self._between(pair)
        (a, b), (c, _) = places[pair.first], places[pair.second]
        others = [e.label for e, (start, end) in places.items() if b <= start and end <= c]
        return {
            "tokens": len(between),
            "characters": max(0, pair.second.start - pair.first.end),
            "punctuation": sum(not any(map(str.isalnum, word)) for word in between),
            "position": len(others),
            "first negated": self._negated(words[:a]),
            "second negated": self._negated(words[:c]),
            "but": "but" in words,
            **Counter(f"entity={label}" for label in others),
            **Counter(f"word={word}" for word in between if word in self.vocabulary),
        }

    def _estimator(self, pairs: Sequence[Pair], classes: Sequence[str]) -> Any:
        counts = Counter(word for pair in pairs for word in self._between(pair))
        self.vocabulary = {word for word, _ in counts.most_common(50)}
        return make_pipeline(
            DictVectorizer(sparse=False),
            RandomForestClassifier(
                100, class_weight="balanced", min_samples_leaf=2, random_state=self.seed
            ),
        )

    @staticmethod
    def _between(pair: Pair) -> list[str]:
        places = pair.sentence.places
        return pair.sentence.words[places[pair.first][1] : places[pair.second][0]]

    def _negated(self, before: Sequence[str]) -> bool:
        nearest = next((w for w in reversed(before) if w in self._CUES or w in self._STOPS), None)
        return nearest in self._CUES
