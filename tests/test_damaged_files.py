"""Valid files with seeded damage are read, or refused without quoting a note."""

import random
import re
from dataclasses import replace

import pytest

from chartmark.clinical.cues import read_cues
from chartmark.core import ChartmarkError, Relation
from chartmark.core.schema_file import load_schema
from chartmark.distant import read_terms
from chartmark.distant.concepts import read_concepts
from chartmark.embeddings.foreign import read_foreign
from chartmark.formats import FORMATS, ReadOptions, read, read_annotation_conf, write
from chartmark.simulation.study_file import read_study
from tests.formats.samples import DOSE, DRUG, NOTE

ODD = [
    *(b"", b"-1", b"0", b"1.5", b"9" * 20, b"9" * 5000, b"1e999", b"NaN", "²".encode()),
    *(b"null", b"true", b"[]", b"{}", b'""', b"[null]", b"[" * 3000, b'"\\ud800"'),
    *(b"\xff", b"\0", b"\n", b"\r", b"\t", b'"', b" ", b";", b"|", b"<"),
]
WRITTEN = "jsonl brat ddi pubtator conll csv bioc bioc-json xmi label-studio prodigy doccano"
LISTS = {
    "terms.csv": (lambda path: list(read_terms(path)), "term,synonyms,code\nasa,a b|c d,1\n"),
    "concepts.csv": (read_concepts, "term,group,concept_id\nasa,pain,12\nmorphine,pain,13\n"),
    "schema.toml": (load_schema, 'entities = ["A"]\n[[relations]]\nname="r"\nfrom="A"\nto="A"\n'),
    "annotation.conf": (read_annotation_conf, "[entities]\nA\n[relations]\nr\tArg1:A, Arg2:A\n"),
    "cues.toml": (read_cues, '[negated]\nbefore = ["n{o,ot}"]\nreach = 5\n'),
    "study.toml": (read_study, 'train="a"\ntest="b"\nout="c"\ntask="entities"\nseeds=2\n'),
    "words.vec": (read_foreign, "2 2\nfever 0.1 0.2\nrash -0.5 1\n"),
}


def refusals(paths, reader, rounds=100):
    rng, messages = random.Random(0), []
    reader()
    for _ in range(rounds):
        path = rng.choice(paths)
        whole = path.read_bytes()
        parts = re.findall(rb'"[\w ]*"|\w+|.', whole, re.DOTALL)
        parts[rng.randrange(len(parts))] = rng.choice(rng.choice([ODD, ODD, parts]))
        path.write_bytes(b"".join(parts))
        try:
            reader()
        except ChartmarkError as error:
            messages.append(str(error))
        path.write_bytes(whole)
    return messages


@pytest.mark.parametrize("name", [*WRITTEN.split(), "pairs-tsv"])
def test_damaged_notes(name, tmp_path):
    note = replace(NOTE, relations=(Relation("Of", DOSE, DRUG),), patient="007")
    source = tmp_path / ("out" if FORMATS[name].folder else f"out{FORMATS[name].suffixes[0]}")
    write([note], source, name)
    paths = sorted(path for path in tmp_path.rglob("*") if path.is_file())

    messages = refusals(paths, lambda: list(read(source, ReadOptions(format=name))))

    assert messages
    assert [message for message in messages if "warfarin 5" in message] == []


@pytest.mark.parametrize("name", LISTS)
def test_damaged_lists_and_settings(name, tmp_path):
    (reader, text), path = LISTS[name], tmp_path / name
    path.write_text(text, encoding="utf-8")

    assert refusals([path], lambda: reader(path))
