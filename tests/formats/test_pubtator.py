from dataclasses import replace

import pytest

from chartmark.core import InputError, Relation
from tests.formats.samples import DOSE, DRUG, NOTE, counted, load, put, quotes, round_trip

ARTICLE = (
    "007|t|Warfarin risk\n007|a|It causes bleeding | pain.\n"
    "007\t0\t8\tWarfarin\tChemical\t D1\n007\t24\t32\tbleeding\tDisease\tD2\n"
    "007\t35\t39\tpain\tDisease\n007\tCID\tD1\tD2\n\n"
)


@pytest.mark.parametrize("content", [ARTICLE, "\ufeff\r\n" + ARTICLE.replace("\n", "\r\n")])
def test_mentions_codes_and_relations(content, tmp_path):
    (note,), _ = load(put(tmp_path, {"a.txt": content}))
    assert (note.id, [e.code for e in note.entities]) == ("007", ["D1", "D2", None])
    assert quotes(note) == [("Chemical", "Warfarin"), ("Disease", "bleeding"), ("Disease", "pain")]
    assert [(r.label, r.head.code, r.tail.code) for r in note.relations] == [("CID", "D1", "D2")]
    back, loss = round_trip([note], tmp_path / "out", "pubtator")
    assert (back, loss.counts) == ([note], {})


def test_a_relation_between_repeated_concepts_leaves_relations_unknown(tmp_path):
    (note,), loss = load(put(tmp_path, {"a.txt": ARTICLE.replace("Disease\n", "Disease\tD2\n")}))
    assert (note.relations, note.reviewed[0].relations) == ((), frozenset())
    assert counted(loss, "relation") == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("24\t32", "23\t31", ":4: .*not the text quoted"),
        ("007\t35", "008\t35", ":5: .*own id"),
        ("\tpain\tDisease", "\tpain", ":5: .*malformed"),
        ("| pain", "|\npain", ":3: .*not a PubTator line"),
    ],
)
def test_faults_are_located(old, new, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load(put(tmp_path, {"a.txt": ARTICLE.replace(old, new)}))


def test_relations_that_cannot_be_written_read_back_as_unknown(tmp_path):
    note = replace(NOTE, relations=(Relation("Of", DOSE, DRUG),))
    (copy,), loss = round_trip([note], tmp_path / "out", "pubtator")
    assert (copy.relations, copy.reviewed[0].relations) == ((), frozenset())
    assert counted(loss, "relation dropped") == 1


def test_any_white_space_may_pad_an_offset(tmp_path):
    put(tmp_path, {"a.txt": ARTICLE, "b.txt": ARTICLE.replace("24\t32", "\x1e24\t32 ")})
    assert load(tmp_path / "b.txt")[0] == load(tmp_path / "a.txt")[0]
