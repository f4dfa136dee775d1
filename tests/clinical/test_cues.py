import pytest

from chartmark.clinical.cues import parse_cues, read_cues
from chartmark.core import FALSE, AttributeType, EntityType, InputError, InvalidValueError, Schema
from chartmark.core.schema_file import load_schema
from chartmark.models import Pipeline, Recipe
from tests.models.notes import note

MEDICATION = load_schema("medication")


def assessed(markup, language="en", schema=MEDICATION, cues=None):
    pipeline = Pipeline(schema, Recipe(None, None, language=language))
    if cues:
        pipeline.use_cues(parse_cues(cues))
    (found,) = pipeline.pipe([note(markup)], given_entities=True)
    return [dict(entity.attributes) for entity in found.entities]


def held(*args):
    return [
        " ".join(name if value == "true" else value for name, value in a.items() if value != FALSE)
        for a in assessed(*args)
    ]


CASES = {
    "en": [
        ("No allergy to [penicillin|Drug].", ["negated"]),
        ("No known allergies to [penicillin|Drug].", ["negated"]),
        ("Return if [bleeding|ADE] occurs on [warfarin|Drug].", ["hypothetical", ""]),
        ("history of [GI bleed|ADE]", ["historical"]),
        ("No history of [GI bleed|ADE].", ["negated historical"]),
        ("A three-day history of [cough|Reason].", [""]),
        ("Family history: [stroke|Reason].\nTakes [aspirin|Drug].", ["other_person", ""]),
        ("FAMILY HISTORY\n[Stroke|Reason].\n\nPLAN\n[Aspirin|Drug]", ["other_person", ""]),
        ("Past medical history:\n[AF|Reason] on [warfarin|Drug]", ["historical", ""]),
        (
            "Denies [rash|ADE], [itch|ADE] or [fever|ADE] but has [pain|ADE].",
            ["negated"] * 3 + [""],
        ),
        ("No [rash|ADE]. Has [pain|ADE].", ["negated", ""]),
        ("[Bleeding|ADE] was ruled out.", ["negated"]),
        ("[Bleeding|ADE] cannot be ruled out.", ["hypothetical"]),
        ("[Bleeding|ADE]: no.", ["negated"]),
        ("[Warfarin|Drug]: no [bleeding|ADE].", ["", "negated"]),
        ("No change in [warfarin|Drug].", ["continued"]),
        ("[Warfarin|Drug] stopped and [apixaban|Drug] started.", ["stopped", "started"]),
        ("Do not stop [warfarin|Drug].", [""]),
    ],
    "it": [
        ("Nessuna allergia alla [penicillina|Drug].", ["negated"]),
        ("Tornare in caso di [sanguinamento|ADE].", ["hypothetical"]),
        ("Pregressa [emorragia digestiva|ADE].", ["historical"]),
        ("Anamnesi familiare: [ictus|Reason].", ["other_person"]),
        ("Sospeso [warfarin|Drug] per [ematuria|ADE].", ["stopped", ""]),
        ("[Linfoma non Hodgkin|Reason] e [anemia|ADE].", ["", ""]),
    ],
    "es-MX": [
        ("Sin alergia a la [penicilina|Drug].", ["negated"]),
        ("Volver si presenta [sangrado|ADE].", ["hypothetical"]),
        ("Antecedentes de [hemorragia digestiva|ADE].", ["historical"]),
        ("ANTECEDENTES FAMILIARES:\n[ictus|Reason]", ["historical other_person"]),
        ("Se suspende [warfarina|Drug].", ["stopped"]),
    ],
}


@pytest.mark.parametrize(
    ("language", "markup", "expected"), [(k, *case) for k, cases in CASES.items() for case in cases]
)
def test_cues_assess_before_any_training(language, markup, expected):
    assert held(markup, language) == expected


def schema_of(*attributes):
    return Schema((EntityType("Sign"),), (), attributes)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Negation", (), ["true", FALSE, FALSE]),
        ("is_negated", ("yes", "no"), ["yes", "no", "no"]),
        ("Assertion", ("Negated", "Speculated"), ["Negated", FALSE, FALSE]),
        ("assertion", ("present", "absent"), ["absent", "present", "present"]),
        ("Experiencer", ("Patient", "Other"), ["Patient", "Patient", "Other"]),
        ("severity", ("mild", "other"), [None] * 3),
    ],
)
def test_kinds_find_their_attribute_by_name(name, values, expected):
    markup = "No [rash|Sign]. Has [pain|Sign]. Mother has [gout|Sign]."
    found = assessed(markup, schema=schema_of(AttributeType(name, (), values)))
    assert [attributes.get(name) for attributes in found] == expected


def test_what_has_no_cues_is_left_unassessed_until_the_user_gives_some():
    markup = "Pas de [fièvre|ADE]. Une [toux|ADE]."
    assert assessed(markup, "fr") == [{}, {}]
    own = '[negated]\nbefore = ["pas {de,d\'}"]'
    assert assessed(markup, "fr", cues=own) == [{"negated": "true"}, {"negated": FALSE}]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[negated", "not valid TOML"),
        ('before = ["no"]', "under a kind"),
        ('[negated]\nbefor = ["no"]', "Use: before"),
        ('[negated]\nbefore = "no"', "must be a list"),
        ("[negated]\nreach = -1", "whole number"),
        (f'[negated]\nbefore = ["{"{a,b}" * 40}"]', "more than"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(source, message, tmp_path):
    with pytest.raises(InvalidValueError, match=message):
        parse_cues(source)
    (tmp_path / "cues.toml").write_text(source, encoding="utf-8-sig")
    with pytest.raises(InputError, match=message):
        read_cues(tmp_path / "cues.toml")
