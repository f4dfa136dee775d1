import pytest

from chartmark import AttributeType, ChartmarkError, EntityType, Relation, Schema
from chartmark.analysis.tables import records as table_records
from chartmark.formats import Export, WriteOptions
from chartmark.formats.tables import FORMAT
from tests.analysis.notes import CLEAR, MEDICATION, entity, pick, predicted, rows_of, tables

TEXT = "Medications:\n- 💊 warfarin 5 mg or 3 mg, with rash, itch, no bleeding.\n"


def records(table, notes, schema=None):
    return table_records(table, notes, schema, WriteOptions())


def warfarin():
    drug = entity(TEXT, "warfarin", **CLEAR)
    others = [
        entity(TEXT, "5 mg", "Strength"),
        entity(TEXT, "3 mg", "Strength"),
        entity(TEXT, "rash", "ADE", **CLEAR),
        entity(TEXT, "itch", "ADE"),
        entity(TEXT, "bleeding", "ADE", **CLEAR | {"negated": "true"}),
    ]
    links = tuple(Relation(f"{other.label}-Drug", other, drug) for other in others)
    return predicted("n", TEXT, drug, *others, relations=links)


@pytest.mark.parametrize("schema", [MEDICATION, None])
def test_a_head_lists_only_affirmed_partners_plainly(schema):
    (row,) = records("heads", [warfarin()], schema).rows
    assert (row["text"], row["start"], row["section"]) == ("warfarin", 17, "Medications")
    assert row["snippet"] == "💊 warfarin 5 mg or 3 mg, with rash, itch, no bleeding."
    assert (row["Strength"], row["ADE"]) == ("5 mg; 3 mg", "rash")
    assert row["ADE_not_affirmed"] == "itch (not assessed); bleeding (negated)"


def test_attributes_tell_no_from_unknown_from_inapplicable():
    negated = [row["negated"] for row in records("mentions", [warfarin()], MEDICATION).rows]
    assert negated == ["no", None, None, "no", "not assessed", "yes"]
    assert records("relations", [warfarin()], MEDICATION).rows[-1]["from_assertion"] == "negated"


def test_links_between_heads_keep_their_direction():
    first, second = entity("a b", "a"), entity("a b", "b")
    note = predicted("n", "a b", first, second, relations=(Relation("raises", first, second),))
    assert pick(records("heads", [note]).rows, "raises", "raises_from") == [
        ("b", None),
        (None, "a"),
    ]


def test_a_link_that_the_model_cannot_find_is_not_assessed(tmp_path):
    note, narrow = predicted("n", "a", entity("a", "a")), MEDICATION.without(["Route"], [], [])
    FORMAT.assemble([FORMAT.encode(note.bare(), note, narrow)], Export(tmp_path, MEDICATION))
    assert pick(rows_of(tmp_path / "heads.csv"), "Route", "Form") == [("not assessed", "")]


def test_no_documents_still_give_columns():
    columns, rows = records("heads", [], MEDICATION)
    assert rows == []
    assert "Strength" in [column.name for column in columns]


@pytest.mark.parametrize(
    ("name", "value", "assertion"),
    [
        ("Assertion", "Negated", "negated"),
        ("Assertion", "Speculated", "uncertain"),
        ("Assertion", "Odd", "Assertion=Odd"),
        ("Assertion", "Present", "not assessed"),
        ("Experiencer", "Family_member", "other person"),
        ("Status", "History_of", "historical"),
        ("Presence", "False", "negated"),
        ("is_negated", "Yes", "negated"),
        ("Negation", "false", "affirmed"),
        ("status", "stopped", "not assessed"),
        ("historical", "false", "not assessed"),
    ],
)
def test_names_decide_what_denies(name, value, assertion):
    note = predicted("n", "x", entity("x", "x", **{name: value}))
    assert records("mentions", [note]).rows[0]["assertion"] == assertion


def test_denials_can_be_stated(tmp_path):
    schema = Schema((EntityType("Drug"),), (), (AttributeType("mood", values=("a", "b")),))
    note = predicted("n", "x y", entity("x y", "x", mood="a"), entity("x y", "y", mood="b"))
    found = tables(tmp_path, [note], schema, denied_by=("Mood=B",))
    assert pick(found["mentions"], "assertion") == [("affirmed",), ("mood=b",)]
    with pytest.raises(ChartmarkError, match="mood"):
        tables(tmp_path, [note], schema, denied_by=("mod",))


def test_a_name_from_the_data_hides_no_column(tmp_path):
    note = predicted("n", "x", entity("x", "x", Date="soon"), day=2, meta={"result": "ok"})
    found = tables(tmp_path, [note], None)
    assert pick(found["mentions"], "date", "Date_2") == [("2024-01-02", "soon")]
    assert pick(found["notes"], "result", "result_2") == [("mentioned", "ok")]
