import json
import shutil
from dataclasses import replace

import pytest

from chartmark.core import InputError, Relation
from chartmark.formats import write
from tests.formats.samples import DOSE, DRUG, NOTE, counted, load, put, quotes, round_trip


def xmi(layers):
    return (
        '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" '
        'xmlns:c="http:///webanno/custom.ecore" '
        'xmlns:s="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore">'
        f'{layers}<cas:Sofa xmi:id="1" sofaID="_InitialView" sofaString="{NOTE.text}"/></xmi:XMI>'
    )


def drug(label):
    return xmi(f'<c:Span xmi:id="2" sofa="1" begin="3" end="11" value="{label}"/>')


def test_custom_layers_and_links_without_a_type_system(tmp_path):
    layers = (
        '<s:Token xmi:id="9" sofa="1" begin="0" end="2"/>'
        '<c:Drug xmi:id="2" sofa="1" begin="3" end="11" dose="4" polarity="NEG" entityID="C1"/>'
        '<c:Dose xmi:id="3" sofa="1" begin="12" end="16" value="5"/>'
        '<c:DrugDoseLink xmi:id="4" role="Has" target="3"/>'
        '<c:Drug xmi:id="5" sofa="1" begin="12" end="13" inception_internal_predicted="true"/>'
    )
    (note,), loss = load(put(tmp_path, {"a.xml": xmi(layers)}))
    first = replace(DRUG, attributes={"polarity": "NEG"}, code="C1")
    second = replace(DOSE, attributes={"value": "5"})
    assert (note.entities, note.relations) == ((first, second), (Relation("Has", first, second),))
    assert counted(loss, "'Token'") == counted(loss, "prediction") == 1


def test_cassis_loads_what_is_written(tmp_path):
    from cassis import load_cas_from_xmi, load_typesystem

    first = replace(DRUG, attributes={"not now": "true", "end": "today"}, code="C1")
    note = replace(NOTE, entities=(first, DOSE), relations=(Relation("Of", DOSE, first),))
    _, loss = round_trip([replace(NOTE, id="before"), note], tmp_path / "out", "xmi")
    system = load_typesystem(tmp_path / "out/TypeSystem.xml")
    (link,) = load_cas_from_xmi(tmp_path / "out/n1.xmi", system).select("webanno.custom.Relation")
    assert (link.Governor.get_covered_text(), link.Dependent.identifier) == ("5 mg", "C1")
    assert (link.Dependent.not_now, counted(loss, "UIMA allows")) == ("true", 2)


@pytest.mark.parametrize(
    ("curation", "ann", "expected"),
    [
        ("CURATION_FINISHED", "FINISHED", ["Curated"]),
        ("CURATION_IN_PROGRESS", "FINISHED", ["Drug", "Dose"]),
        ("NEW", "IN_PROGRESS", []),
    ],
)
def test_a_project_gives_one_finished_version(curation, ann, expected, tmp_path):
    users = {"ann": ann, "bob": "IN_PROGRESS"}
    settings = {
        "source_documents": [{"name": "n.txt", "state": curation}],
        "annotation_documents": [
            {"name": "n.txt", "user": u, "state": s} for u, s in users.items()
        ],
    }
    files = {
        "exportedproject.json": json.dumps(settings),
        "source/n.txt": NOTE.text,
        "annotation/n.txt/bob.xmi": drug("Draft"),
        "curation/n.txt/CURATION_USER.xmi": drug("Curated"),
    }
    project = put(tmp_path / "project", files)
    write([NOTE], tmp_path / "ann", "xmi")
    shutil.make_archive(project / "annotation/n.txt/ann", "zip", tmp_path / "ann")
    (note,), loss = load(shutil.make_archive(tmp_path / "export", "zip", project))
    assert (note.id, [label for label, _ in quotes(note)]) == ("n", expected)
    assert (note.annotated, counted(loss, "set aside")) == (bool(expected), 2)


@pytest.mark.parametrize("name", ["a.xmi", "TypeSystem.xml"])
def test_entity_declarations_are_refused(name, tmp_path):
    files = {"a.xmi": drug("Drug"), "TypeSystem.xml": "<typeSystemDescription/>"}
    files[name] = '<!DOCTYPE x [<!ENTITY e SYSTEM "other.txt">]>' + files[name]
    with pytest.raises(InputError, match="declares entities"):
        load(put(tmp_path, files))


def test_e3c(corpora):
    notes, _ = load(corpora / "e3c-it/xmi")
    assert len(notes) == 5
    assert {("ACTOR", "Anna"), ("EVENT", "vive")} <= set(quotes(notes[0]))
    assert "TIMEX3" in {entity.label for entity in notes[0].entities}
    assert "PERTAINS" in {relation.label for relation in notes[0].relations}
