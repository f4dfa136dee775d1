from dataclasses import replace

import pytest

from chartmark.core import Entity, InputError
from tests.formats.samples import NOTE, counted, load, put, quotes, round_trip


def mention(id_, offset, length, words):
    place = f'<location offset="{offset}" length="{length}"/>'
    inside = f'<infon key="type">X</infon>{place}<text>{words}</text>'
    return f'<annotation id="{id_}">{inside}</annotation>'


def collection(tmp_path, inside, offset=5, doctype=""):
    xml = (
        f"{doctype}<collection><source/><document><id>n</id>"
        "<passage><offset>0</offset><text>Né</text></passage>"
        f"<passage><offset>{offset}</offset><text>è warfarin 5 mg</text>\n{inside}</passage>"
        "</document></collection>"
    )
    (note,), loss = load(put(tmp_path, {"a.xml": xml}))
    return note, loss


@pytest.mark.parametrize(("passage", "offset"), [(3, 5), (4, 7)])
def test_the_quote_settles_code_points_or_bytes(passage, offset, tmp_path):
    note, _ = collection(tmp_path, mention(1, offset, 8, "warfarin"), passage)
    assert (note.text, quotes(note)) == ("Né\nè warfarin 5 mg", [("X", "warfarin")])


@pytest.mark.parametrize(
    ("words", "message"), [("", "bytes or characters"), ("aspirin", r"a\.xml:2: .*not the text")]
)
def test_offsets_that_nothing_settles_are_refused(words, message, tmp_path):
    with pytest.raises(InputError, match=message):
        collection(tmp_path, mention(1, 7, 8, words))


@pytest.mark.parametrize(
    ("roles", "start", "symmetric"),
    [(("Arg2", "Arg1"), 16, False), (("subject", "object"), 7, False), (("", ""), 7, True)],
)
def test_only_roles_give_direction(roles, start, symmetric, tmp_path):
    nodes = "".join(f'<node refid="{n}" role="{role}"/>' for n, role in enumerate(roles))
    mentions = mention(0, 7, 8, "warfarin") + mention(1, 16, 4, "5 mg")
    note, loss = collection(tmp_path, f"{mentions}<relation>{nodes}</relation><relation/>")
    assert [(r.head.start, r.symmetric) for r in note.relations] == [(start, symmetric)]
    assert counted(loss, "not between two mentions") == 1


def test_a_document_without_annotations_is_unannotated(tmp_path):
    assert not collection(tmp_path, "")[0].annotated


@pytest.mark.parametrize("padding", [0, 20_000])
@pytest.mark.parametrize("entity", ['SYSTEM "other.txt"', '"ha"'])
def test_entity_declarations_are_refused(entity, padding, tmp_path):
    doctype = f"<!DOCTYPE collection [{' ' * padding}<!ENTITY e {entity}>]>"
    put(tmp_path, {"a.xml": f"{doctype}<collection><document><id>&e;</id></document></collection>"})
    with pytest.raises(InputError, match="declares entities"):
        load(tmp_path / "a.xml", format="bioc")


@pytest.mark.parametrize("name", ["bioc", "bioc-json"])
def test_fragments_codes_and_attributes_named_like_infons(name, tmp_path):
    entity = Entity("Drug", ((2, 5), (11, 15)), {"type": "oral", "Negated": "true"}, "RX:1")
    note = replace(NOTE, entities=(entity,))
    assert round_trip([note], tmp_path / "a", name)[0] == [note]
