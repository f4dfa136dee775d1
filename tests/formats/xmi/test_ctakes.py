from tests.formats.samples import load, put, quotes

PACKAGES = " ".join(
    f'xmlns:{name}="http:///org/apache/ctakes/typesystem/type/{name}.ecore"'
    for name in ("textsem", "refsem", "syntax", "relation")
)
XMI = f"""<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" {PACKAGES}>
<cas:Sofa xmi:id="1" sofaID="_InitialView" sofaString="Mother had gout. No knee pain."/>
<syntax:Chunk xmi:id="2" sofa="1" begin="0" end="6" chunkType="NP"/>
<textsem:Predicate xmi:id="3" sofa="1" begin="7" end="10"/>
<textsem:DiseaseDisorderMention xmi:id="4" sofa="1" begin="11" end="15" polarity="1" typeID="2"
  subject="family_member" historyOf="1" ontologyConceptArr="7 8"/>
<textsem:SignSymptomMention xmi:id="5" sofa="1" begin="25" end="29" polarity="-1"
  subject="patient" ontologyConceptArr="10"/>
<textsem:AnatomicalSiteMention xmi:id="6" sofa="1" begin="20" end="24" polarity="0"/>
<refsem:UmlsConcept xmi:id="7" cui="C1" code="11"/><refsem:UmlsConcept xmi:id="8" cui="C1"/>
<refsem:UmlsConcept xmi:id="9" cui="C2"/><cas:FSArray xmi:id="10" elements="9"/>
<relation:LocationOfTextRelation xmi:id="11" category="location_of" arg1="12" arg2="13"/>
<relation:RelationArgument xmi:id="12" argument="5"/>
<relation:RelationArgument xmi:id="13" argument="6"/>
</xmi:XMI>"""


def test_clinical_mentions_are_predictions_with_their_codes_and_assertions(tmp_path):
    (note,), _ = load(put(tmp_path, {"a.xmi": XMI}))
    assert (note.predicted, note.reviewed) == ("ctakes", ())
    assert [words for _, words in quotes(note)] == ["gout", "knee", "pain"]
    assert [entity.code for entity in note.entities] == ["C1", None, "C2"]
    holding = [[k for k, v in e.attributes.items() if v == "true"] for e in note.entities]
    assert holding == [["historical", "other_person"], [], ["negated"]]
    assert not note.entities[1].attributes
    assert [(r.label, r.head.code) for r in note.relations] == [("location_of", "C2")]
