import json

import pytest

from chartmark.core import InputError
from tests.formats.samples import load, put, quotes

TEXT = "Started lisinopril and metformin for hypertension"
SPANS = [(8, 18), (23, 32), (37, 49)]


def doccano(text, spans):
    return {"text": text, "label": [[*span, "Drug"] for span in spans]}


def jsonl(text, spans):
    return {"text": text, "entities": [{"label": "Drug", "start": a, "end": b} for a, b in spans]}


def prodigy(text, spans):
    return {"text": text, "spans": jsonl(text, spans)["entities"], "answer": "accept"}


def source(folder, records):
    lines = (json.dumps({"id": number} | record) for number, record in enumerate(records))
    return put(folder, {"a.jsonl": "\n".join(lines)})


@pytest.mark.parametrize("tool", [doccano, jsonl, prodigy])
@pytest.mark.parametrize(
    ("text", "spans", "cause"),
    [
        ("Seen.\r\n\r\n" + TEXT, [(a + 7, b + 7) for a, b in SPANS[:1]], "from LF to CRLF"),
        ("Seen.\n\n" + TEXT, [(a + 9, b + 9) for a, b in SPANS[:1]], "from CRLF to LF"),
        ("Día ± " + TEXT, [(a + 8, b + 8) for a, b in SPANS[:2]], "count bytes"),
        (TEXT, [(a, b - 1) for a, b in SPANS], "one too small"),
        (TEXT, [(a + 1, b + 1) for a, b in SPANS[:2]], "count from 1"),
        (TEXT, [(4, 14)], "probably edited"),
    ],
)
def test_offsets_that_cut_words_are_refused_with_the_cause(tool, text, spans, cause, tmp_path):
    with pytest.raises(InputError, match=rf"a\.jsonl:1: .*inside a word.*{cause}"):
        load(source(tmp_path, [tool(text, spans)]))


def test_one_wrong_file_among_right_ones_is_refused(tmp_path):
    source(tmp_path / "right", [jsonl(TEXT, SPANS) | {"id": f"r{n}"} for n in range(20)])
    source(tmp_path / "wrong", [jsonl(TEXT, [(a, b - 1) for a, b in SPANS])] * 2)
    with pytest.raises(InputError, match=r"wrong.a\.jsonl:1"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("anticoagulants", [(4, 13)]),
        ("metformin500mg", [(0, 9), (9, 12), (12, 14)]),
        ("chest painNo feverSeen", [(0, 10), (13, 18)]),
        ("患者服用阿司匹林后头痛", [(4, 8), (9, 11)]),
        (TEXT, [*SPANS, (37, 42), (42, 49)]),
    ],
)
def test_parts_of_words_that_people_do_mark_are_read(text, spans, tmp_path):
    (note,), _ = load(source(tmp_path, [doccano(text, spans)]))
    assert len(quotes(note)) == len(spans)
