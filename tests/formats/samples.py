"""Documents and helpers shared by the format tests."""

import datetime

from hypothesis import strategies as st

from chartmark.core import (
    FALSE,
    SPLITS,
    TRUE,
    Document,
    Entity,
    Judgement,
    LossReport,
    Relation,
    Review,
    merge_spans,
)
from chartmark.formats import ReadOptions, read, write

DRUG = Entity("Drug", ((2, 10),))
DOSE = Entity("Dose", ((11, 15),))
NOTE = Document("n1", "💊 warfarin 5 mg", (DRUG, DOSE)).confirmed()


def put(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def load(source, **options):
    loss = LossReport()
    return list(read(source, ReadOptions(**options), loss)), loss


def round_trip(documents, dest, name, **options):
    loss = LossReport()
    count = write(documents, dest, name, loss=loss, **options)
    return (load(dest)[0] if count else []), loss


def counted(loss, words):
    return sum(count for reason, count in loss.counts.items() if words in reason)


def quotes(document):
    return [(entity.label, entity.quote(document.text)) for entity in document.entities]


_PIECES = [
    *["warfarin", "5", "mg", "İlaç", "e\u0301", "💊", ". ", "Dr. ", "<b>&\"'", "|t|", "#"],
    *[" ", " ", "  ", "\t", "\n", "\r\n", "\r", "\u00a0", "\u2028", "\x0c", "-DOCSTART-"],
]
_IDS = ["a", "A", "a/b", "../x", "CON", "00123", "x" * 300, "é", "e\u0301", "a|t|b", " a\n", ".a"]
_LABELS = ["Drug", "Dose", "Side effect"]
_VALUES = st.sampled_from([TRUE, FALSE, "Past", "not now"])


@st.composite
def _entities(draw, length):
    edges = st.lists(st.integers(0, length), min_size=2, max_size=2, unique=True)
    spans = draw(st.lists(edges.map(sorted).map(tuple), min_size=1, max_size=2))
    return Entity(
        draw(st.sampled_from(_LABELS)),
        merge_spans(spans),
        draw(st.dictionaries(st.sampled_from(["Negated", "Status"]), _VALUES)),
        draw(st.sampled_from([None, "D1", "MESH:D2", "code:3", "D4|D5"])),
        draw(st.sampled_from([None, 0.5])),
    )


@st.composite
def _documents(draw, id_):
    text = "".join(draw(st.lists(st.sampled_from(_PIECES), max_size=25)))
    state = draw(st.sampled_from(["reviewed", "reviewed", "predicted", "partial", "untouched"]))
    entities, relations, judgements = [], {}, []
    if text and state != "untouched":
        entities = draw(st.lists(_entities(len(text)), max_size=6, unique_by=lambda e: e.key))
    for _ in range(draw(st.integers(0, 4)) if len(entities) > 1 else 0):
        head, tail, *_ = draw(st.permutations(entities))
        label = draw(st.sampled_from(["Treats", "Interacts with"]))
        relation = Relation(label, head, tail, symmetric=label != "Treats")
        relations[relation.key] = relation
        if state == "partial":
            judgements.append(Judgement(head, tail, frozenset({label})))
    reviewed = {
        "reviewed": (Review(0, len(text)),),
        "partial": (Review(0, len(text.rstrip()) // 2, frozenset({"Drug"})),) * bool(text.strip()),
    }
    cut = text.find(" ", 1, -1)
    return Document(
        id_,
        text,
        tuple(entities),
        tuple(relations.values()),
        reviewed.get(state, ()),
        tuple(judgements),
        ((0, cut), (cut + 1, len(text))) if cut > 0 and draw(st.booleans()) else (),
        patient=draw(st.sampled_from([None, "007"])),
        date=draw(st.sampled_from([None, datetime.date(2021, 4, 3)])),
        split=draw(st.sampled_from([None, *SPLITS])),
        predicted="fast" if state == "predicted" else None,
        meta=draw(st.sampled_from([{}, {"ward": "4 East", "id": "other"}])),
    )


@st.composite
def corpora(draw):
    ids = draw(st.lists(st.sampled_from(_IDS), min_size=1, max_size=4, unique=True))
    return [draw(_documents(id_)) for id_ in ids]
