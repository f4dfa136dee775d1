from chartmark.core import Document, Entity, LossReport, Review
from chartmark.text import Corpus
from chartmark.text.tags import supervision
from tests.models.notes import note


def test_nested_entities_get_an_outer_and_an_inner_layer():
    corpus, loss = Corpus([note("a [b [c|B] d|A] [e|B]").confirmed()]), LossReport()
    layers = supervision(corpus, "AB", loss).layers(loss)
    assert [tags.tolist() for tags in layers] == [[-1, 0, 2, 4, 7], [-1, -1, 7, -1, 7]]
    assert not loss.counts


def test_unreviewed_text_and_later_labels_are_unknown():
    reviews = (Review(0, 7, frozenset("A")), Review(4, 7, frozenset("B")))
    document, loss = note("one two six\n\n[ten|A]", reviewed=reviews), LossReport()
    known = supervision(Corpus([document]), "AB", loss)
    assert known.unknown[known.states].tolist() == [[0, 1], [0, 0], [1, 1], [1, 1]]
    assert known.sentences.tolist() == [0]
    assert loss.counts == {"entity not learned: its text is not confirmed": 1}


def test_what_tags_cannot_hold_is_counted():
    spans = [("A", ((0, 4), (15, 18))), ("A", ((20, 23),)), ("C", ((5, 8),)), ("B", ((27, 35),))]
    entities = tuple(Entity(*span) for span in spans)
    document, loss = Document("a", "left and right arm, broken ribs. Sad", entities), LossReport()
    supervision(Corpus([document.confirmed()]), "AB", loss)
    assert loss.counts == {
        "entity learned as one span: it has several fragments": 1,
        "entity learned as whole tokens: it starts or ends inside one": 2,
        "entity not learned: the schema lacks its label": 1,
        "entity that can be found only in parts: it spans sentences": 1,
    }


def test_unconfirmed_text_between_the_parts_of_an_entity_is_not_learned_as_that():
    parts = Entity("Sign", ((0, 4), (28, 31)))
    note = Document("n", "Rash today. Slept well. The arm.", (parts,), reviewed=(Review(0, 11),))
    assert not len(supervision(Corpus([note]), ["Sign"], LossReport()).labels)
    assert len(supervision(Corpus([note.confirmed()]), ["Sign"], LossReport()).labels) == 1
