import shutil

import pytest

from chartmark.core import AttributeType, EntityType, InputError, RelationType, Schema
from chartmark.formats import read_annotation_conf, read_schema, write
from tests.formats.samples import NOTE, load, put

CONF = """\
[entities]
!Medication
\tDrug
\tDose
-----
# Retired
[events]
Bleed\tTheme?:Drug
[relations]
<THING>=Drug|Dose|Retired
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>
Causes    Arg1:<THING>,  Arg2:<EVENT>
With\tArg1:Drug, Arg2:Drug, <REL-TYPE>:symmetric-transitive
With\tArg1:Drug, Arg2:Dose
[attributes]
Negated\tArg:<ANY>
Status\tArg:<ENTITY>, Value:Past|Now
Gone\tArg:Retired
"""
SCHEMA = Schema(
    (EntityType("Drug"), EntityType("Dose"), EntityType("Bleed")),
    (
        RelationType("Causes", (("Drug", "Bleed"), ("Dose", "Bleed"))),
        RelationType("With", (("Drug", "Drug"), ("Drug", "Dose")), symmetric=True),
    ),
    (AttributeType("Negated"), AttributeType("Status", ("Drug", "Dose"), ("Past", "Now"))),
)


def test_macros_groups_and_symmetry(tmp_path):
    assert read_annotation_conf(put(tmp_path, {"x.conf": CONF}) / "x.conf") == SCHEMA


def test_a_written_schema_is_found_again(tmp_path):
    out = tmp_path / "out"
    write([NOTE], out, "brat", schema=SCHEMA)
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "out")
    assert read_schema(out) == read_schema(out / "n1.ann") == read_schema(archive) == SCHEMA
    assert read_schema(put(out, {"other.jsonl": ""}) / "other.jsonl") is None


def test_the_configuration_gives_symmetry_but_does_not_limit_labels(tmp_path):
    ann = "T1\tNew 0 1\ta\nT2\tNew 2 3\tb\nR1\tWith Arg1:T2 Arg2:T1"
    (note,), loss = load(put(tmp_path, {"annotation.conf": CONF, "x/a.txt": "a b", "x/a.ann": ann}))
    assert note.relations[0].symmetric
    assert not loss.counts


@pytest.mark.parametrize(
    ("conf", "cause"),
    [("", "no labels"), ("[entities]\nA\n[relations]\nR Arg1:A", ":4: A relation needs two")],
)
def test_a_bad_configuration_is_refused(conf, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_schema(put(tmp_path, {"annotation.conf": conf}))
