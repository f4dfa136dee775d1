from dataclasses import replace

import pytest

from chartmark.core import TRUE, Document, Entity, InputError, Relation
from tests.formats.samples import NOTE, counted, load, put, quotes, round_trip

XML = """<?xml version="1.0" encoding="UTF-8"?>
<document id="d1">
  <sentence id="s0" text="Take cäre.&#xd;&#xa;"/>
  <sentence id="s1" text=""/>
  <sentence id="s2" text="Vitamin A or K with warfarin.">
    <entity id="e0" charOffset="0-8" type="drug" text="Vitamin A"/>
    <entity id="e1" charOffset="0-6;13-13" type="drug" text="Vitamin K"/>
    <entity id="e2" charOffset="20-27" type="drug" text="warfarin"/>
    <pair id="p0" e1="e0" e2="e1" ddi="false"/>
    <pair id="p1" e1="e0" e2="e2" ddi="true"/>
    <pair id="p2" e1="e2" e2="e1" ddi="true" type="effect"/>
  </sentence>
</document>
"""


@pytest.mark.parametrize(
    "content",
    [XML, "\ufeff" + XML.replace("\n", "\r\n"), XML.replace("UTF-8", "UTF-16").encode("utf-16")],
)
def test_sentences_offsets_and_pairs(content, tmp_path):
    (note,), loss = load(put(tmp_path, {"a.XML": content}))
    assert note.text == "Take cäre.\r\n\n\nVitamin A or K with warfarin."
    assert (note.id, note.sentences) == ("d1", ((0, 12), (14, 43)))
    assert [quote for _, quote in quotes(note)] == ["Vitamin K", "Vitamin A", "warfarin"]
    assert note.relations == (Relation("effect", note.entities[0], note.entities[2], True),)
    assert counted(loss, "no type") == 1
    assert round_trip([note], tmp_path / "out", "ddi")[0] == [note]
    assert (tmp_path / "out/d1.xml").read_text("utf-8").count("<pair") == 3


def test_lines_become_sentences_without_cutting_an_entity(tmp_path):
    sign, drug = Entity("Sign", ((0, 10),)), Entity("Drug", ((11, 19),))
    relation = Relation("With", sign, drug, symmetric=True)
    note = Document("a", "chest\npain\nwarfarin", (sign, drug), (relation,)).confirmed()
    (copy,), loss = round_trip([note], tmp_path / "out", "ddi")
    assert (copy.entities, copy.sentences) == (note.entities, ((0, 10), (11, 19)))
    assert loss.counts == {"relation across sentences dropped": 1}


def test_a_dropped_attribute_is_unknown_not_absent(tmp_path):
    note = NOTE.map_entities(lambda entity: replace(entity, attributes={"Negated": TRUE}))
    (copy,), _ = round_trip([note], tmp_path / "out", "ddi")
    assert copy.reviewed[0].attributes == frozenset()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("20-27", "20-99", ":8: .*past the 29 characters"),
        ("20-27", "19-26", ":8: .*not the text quoted"),
        ("20-27", "20", ":8: .*malformed"),
        ('e1="e2"', 'e1="e9"', ":11: .*no entity"),
        (' ddi="false"', "", ":9: .*needs ddi"),
        ("with warfarin.", "& warfarin", ":5: .*well-formed"),
    ],
)
def test_faults_are_located(old, new, cause, tmp_path):
    with pytest.raises(InputError, match=cause) as error:
        load(put(tmp_path, {"a.xml": XML.replace(old, new)}))
    assert "warfarin" not in str(error.value)


@pytest.mark.parametrize("value", ['SYSTEM "secret.dat"', '"ha ha"'])
@pytest.mark.parametrize("use", ["Take", "<pair"])
def test_entity_declarations_are_refused(value, use, tmp_path):
    xml = XML.replace("<document", f"<!DOCTYPE document [<!ENTITY x {value}>]><document")
    with pytest.raises(InputError, match="declares entities"):
        load(put(tmp_path, {"a.xml": xml.replace(use, f"&x;{use}"), "secret.dat": "secret"}))


def test_another_encoding_must_be_named(tmp_path):
    put(tmp_path, {"a.xml": XML.encode("cp1252")})
    with pytest.raises(InputError, match="--encoding"):
        load(tmp_path)
    assert load(tmp_path, encoding="cp1252")[0][0].text.startswith("Take cäre")
