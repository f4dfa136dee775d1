import json
import re
import tomllib
from pathlib import Path

import pytest
import tomli_w

from chartmark.core import (
    AttributeType,
    EntityType,
    InputError,
    InvalidValueError,
    RelationType,
    Schema,
    UsageError,
    schema_file,
)
from chartmark.core.schema_file import (
    SCHEMA_FILE,
    TEMPLATES,
    load_schema,
    schema_from_record,
    schema_to_record,
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_schema(path)

    return load


def test_every_bundled_file_is_a_template():
    folder = Path(schema_file.__file__).parent / "templates"
    assert {path.stem for path in folder.iterdir()} == set(TEMPLATES)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_ready_to_annotate_with(name):
    schema = load_schema(name)
    size = len(schema.entities)

    assert [entity.key for entity in schema.entities] == list("123456789"[:size])
    assert len({entity.colour for entity in schema.entities} - {None}) == size
    assert any(entity.head for entity in schema.entities)
    assert all(x.description for x in (*schema.entities, *schema.relations, *schema.attributes))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_record_survives_json_and_toml_in_order(name):
    schema = load_schema(name)
    record = schema_to_record(schema)

    assert schema_from_record(record) == schema
    assert schema_from_record(json.loads(json.dumps(record, sort_keys=True))) == schema
    assert schema_from_record(tomllib.loads(tomli_w.dumps(record))) == schema


@pytest.mark.parametrize("schema", [Schema(), Schema(relations=(RelationType("unused", ()),))])
def test_a_bare_schema_survives_as_a_record(schema):
    assert schema_from_record(schema_to_record(schema)) == schema


def test_template_directions():
    n2c2, medication, made, ddi = map(load_schema, ("n2c2", "medication", "made", "ddi"))

    assert (medication.entities, medication.relations) == (n2c2.entities, n2c2.relations)
    assert [r.arguments for r in n2c2.relations] == [((x, "Drug"),) for x in n2c2.entity_labels[1:]]
    assert {r.name: r.arguments for r in made.relations}["do"] == (("Drug", "Dose"),)
    assert made.relations[-1].allows("ADE", "Severity")
    assert all(r.symmetric and len(r.arguments) == 16 for r in ddi.relations)


def test_a_template_name_is_not_shadowed_by_a_corpus(tmp_path, monkeypatch):
    (tmp_path / "ddi").mkdir()
    monkeypatch.chdir(tmp_path)
    assert load_schema("ddi").entity_labels == ("drug", "brand", "group", "drug_n")


def test_short_forms_with_a_bom_and_crlf(load):
    text = """\ufeffentities = ["Fármaco", "Dose", { name = "Form", key = "f" }]
attributes = ["negated", { name = "side", labels = "Form", values = ["left", "right"] }]
[[relations]]
name = "of"
from = ["Dose", "Form"]
to = "Fármaco"
"""
    assert load(text.replace("\n", "\r\n")) == Schema(
        (EntityType("Fármaco"), EntityType("Dose"), EntityType("Form", key="f")),
        (RelationType("of", (("Dose", "Fármaco"), ("Form", "Fármaco"))),),
        (AttributeType("negated"), AttributeType("side", ("Form",), ("left", "right"))),
    )


def test_the_manual_example_loads(load):
    manual = (Path(__file__).parents[2] / "docs" / "schemas.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual.partition("## Negation")[0], re.DOTALL)
    assert [load(example).entity_labels[0] for example in examples] == ["Drug", "Drug"]


RELATION = 'entities = ["A", "B"]\n[[relations]]\nname = "r"\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no entity labels"),
        ("entities = [A]", "not valid TOML.*line 1"),
        pytest.param("a = " + "[" * 5000, "nested too deeply|not valid TOML", id="deep"),
        pytest.param(b"#" * (SCHEMA_FILE.longest + 1), "at most", id="large"),
        pytest.param("a = " + "9" * 5000, "too long a number", id="digits"),
        ('entities = ["é"]'.encode("latin-1"), "UTF-8"),
        ('entity = ["A"]', "Unknown key 'entity'. Choose from: entities"),
        ("[entities.A]", r"headed \[\[entities\]\]"),
        ('entities = [{name = "A", head = 0}]', '"head" must be true or false'),
        ("entities = [1]", "Entry 1 of entities: It must be a table"),
        ('entities = ["A", {key = "1"}]', "Entry 2 of entities: It needs a name"),
        ('entities = ["A", "A"]', "'A' twice"),
        ('entities = [{name = "A", color = "#fff"}]', "'A'.*Unknown key 'color'.*colour"),
        ('entities = [{name = "A", colour = "red;x"}]', "hex code"),
        ('entities = [{name = "A", key = 1}]', '"key" must be text'),
        ('entities = [{name = "A", key = "12"}]', "single character"),
        ('entities = [{name = "A", head = "false"}]', "true or false"),
        ('entities = ["A"]\nattributes = [{name = "x", values = [1]}]', "list of them"),
        (RELATION + 'from = "A"', "'from' and 'to'"),
        (RELATION + 'from = "A"\nto = "b"', "label 'b', which the schema lacks"),
        (RELATION + 'from = "A"\narguments = [["A", "B"]]', "not both"),
        (RELATION + 'arguments = ["AB"]', "needs pairs"),
        (RELATION + 'arguments = [["A"]]', "needs pairs"),
    ],
)
def test_a_bad_file_is_refused_by_name(load, content, message):
    with pytest.raises(InputError, match=rf"mine\.toml: .*({message})"):
        load(content)


def test_an_unknown_name_lists_the_templates():
    with pytest.raises(UsageError, match=r"'n2c3' is neither.*n2c2"):
        load_schema("n2c3")


@pytest.mark.parametrize("record", [[], None, {"entities": None}, {"entities": [{"name": 3}]}])
def test_a_bad_record_is_refused(record):
    with pytest.raises(InvalidValueError):
        schema_from_record(record)
