import json
from dataclasses import astuple, replace

import pytest

from chartmark.core import (
    FALSE,
    TRUE,
    ChartmarkError,
    Document,
    Entity,
    Judgement,
    Relation,
    Review,
)
from chartmark.metrics import Counts, Score, evaluate

TEXT = "Warfarin 5 mg daily. Aspirin 75 mg for left and right arm pain."


def entity(label, *edges, **attributes):
    return Entity(label, tuple(zip(edges[::2], edges[1::2], strict=True)), attributes)


WARFARIN, FIVE = entity("Drug", 0, 8), entity("Dose", 9, 13)
ASPIRIN, SEVENTY = entity("Drug", 21, 28), entity("Dose", 29, 34)
ALL = (WARFARIN, FIVE, ASPIRIN, SEVENTY)


def gold(entities=(), relations=(), id="n", reviewed=None, judgements=()):
    reviewed = (Review(0, len(TEXT)),) if reviewed is None else reviewed
    return Document(id, TEXT, entities, relations, reviewed, judgements)


def guess(entities=(), relations=(), id="n"):
    return Document(id, TEXT, entities, relations, predicted="model")


def counts(truth, predicted, **options):
    (note,) = evaluate([truth], [predicted], **options).notes
    return note


def test_averages():
    predicted = guess([WARFARIN, ASPIRIN, entity("Drug", 14, 19), entity("Form", 35, 38)])
    scores = evaluate([gold([WARFARIN, FIVE, ASPIRIN])], [predicted]).entities

    assert scores.labels == {
        "Dose": Score(0, 0, 0, 1),
        "Drug": Score(2 / 3, 1, 0.8, 2),
        "Form": Score(0, 0, 0, 0),
    }
    assert astuple(scores.micro)[:4] == pytest.approx((1 / 2, 2 / 3, 4 / 7, 3))
    assert astuple(scores.macro)[:4] == pytest.approx((2 / 9, 1 / 3, 0.8 / 3, 3))
    assert astuple(scores.weighted)[:4] == pytest.approx((4 / 9, 2 / 3, 1.6 / 3, 3))


def test_json_shape():
    result = json.loads(json.dumps(evaluate([gold(ALL)], [guess(ALL)]).to_json()))

    assert list(result) == ["entities", "attributes", "relations"]
    assert list(result["entities"]) == ["micro", "macro", "weighted", "labels"]
    assert list(result["relations"]) == ["micro", "macro", "weighted", "labels", "detection"]
    perfect = {"precision": 1, "recall": 1, "f1": 1, "support": 2}
    perfect |= dict.fromkeys(("interval", "precision_interval", "recall_interval"))
    assert result["entities"]["labels"]["Drug"] == perfect
    assert result["attributes"]["macro"] == {key: value and 0 for key, value in perfect.items()}


@pytest.mark.parametrize(
    ("edges", "strict", "lenient"),
    [
        ((39, 43, 54, 57), 1, 1),
        ((39, 57), 0, 1),
        ((56, 62), 0, 1),
        ((44, 53), 0, 0),  # In the gap between the fragments.
        ((57, 62), 0, 0),  # Touching only.
    ],
)
def test_fragments_count(edges, strict, lenient):
    truth, predicted = gold([entity("Site", 39, 43, 54, 57)]), guess([entity("Site", *edges)])
    assert counts(truth, predicted).entities["Site"].hits == strict
    assert counts(truth, predicted, lenient=True).entities["Site"].hits == lenient


def test_one_long_prediction_finds_one_entity_only():
    long, short = [entity("Drug", 0, 28)], [WARFARIN, ASPIRIN]
    assert counts(gold(short), guess(long), lenient=True).entities == {"Drug": Counts(1, 0, 1)}
    assert counts(gold(long), guess(short), lenient=True).entities == {"Drug": Counts(1, 1, 0)}


def test_direction_matters_but_not_for_detection():
    truth = gold(ALL, [Relation("of", FIVE, WARFARIN), Relation("of", SEVENTY, ASPIRIN)])
    predicted = guess(ALL, [Relation("of", WARFARIN, FIVE), Relation("to", SEVENTY, ASPIRIN)])
    note = counts(truth, predicted)

    assert note.relations == {"of": Counts(0, 1, 2), "to": Counts(0, 1, 0)}
    assert evaluate([truth], [predicted]).relations.detection == Score(1, 1, 1, 2)
    assert counts(truth, predicted, symmetric=["of"]).relations["of"] == Counts(1, 0, 1)


def test_a_flag_in_any_note_makes_the_label_symmetric_and_both_ways_count_once():
    forth, back = Relation("mix", WARFARIN, ASPIRIN), Relation("mix", ASPIRIN, WARFARIN)
    flagged = [replace(forth, symmetric=True)]
    result = evaluate(
        [gold(ALL, [back]), gold(ALL, [back], id="m")],
        [guess(ALL, [forth, back]), guess(ALL, flagged, id="m")],
    )
    assert result.relations.micro == Score(1, 1, 1, 2)


@pytest.mark.parametrize(("label", "lenient"), [("Dose", 1), ("Form", 0)])
def test_a_relation_needs_both_arguments(label, lenient):
    near = entity(label, 9, 10)
    truth = gold(ALL, [Relation("of", FIVE, WARFARIN)])
    predicted = guess([near, WARFARIN], [Relation("of", near, WARFARIN)])

    assert counts(truth, predicted).relations["of"] == Counts(0, 1, 1)
    note = counts(truth, predicted, lenient=True)
    assert note.relations["of"] == note.detection == Counts(lenient, 1 - lenient, 1 - lenient)


def test_attributes():
    truth = gold(
        [
            entity("Drug", 0, 8, negated=TRUE, status="stopped", past=FALSE),
            entity("Drug", 21, 28, negated=TRUE),
        ]
    )
    predicted = guess(
        [
            entity("Drug", 0, 8, negated=TRUE, status="started", past=FALSE),
            entity("Drug", 21, 25, negated=TRUE),
        ]
    )
    result = evaluate([truth], [predicted])

    assert result.entities.micro.f1 == 0.5
    assert result.notes[0].attributes == {
        "negated": Counts(1, 1, 1),
        "status=stopped": Counts(0, 0, 1),
        "status=started": Counts(0, 1, 0),
    }
    assert counts(truth, predicted, lenient=True).attributes["negated"] == Counts(2, 0, 0)


def test_unseen_mentions_are_scored_apart():
    train = Document("t", "WARFARIN 5\nmg", (entity("Brand", 0, 8), FIVE)).confirmed()
    predicted = guess([WARFARIN, SEVENTY, entity("Dose", 14, 19)])
    result = evaluate([gold(ALL)], [predicted], seen=iter([train]))

    assert result.notes[0].unseen == {"Drug": Counts(0, 0, 1), "Dose": Counts(1, 1, 0)}
    assert result.to_json()["unseen"]["micro"]["support"] == 2


def test_missing_notes_are_misses_and_the_rest_are_counted():
    result = evaluate(
        iter([gold(ALL), gold(ALL, id="lost"), Document("raw", TEXT), gold(id="empty")]),
        iter([guess(ALL), guess(ALL, id="raw"), guess(ALL, id="x"), guess([FIVE], id="empty")]),
    )
    assert (result.entities.micro.precision, result.entities.micro.recall) == (0.8, 0.5)
    assert result.notices() == [
        "Gold notes missing from the predictions, scored as misses: 1",
        "Predicted notes with no gold note, not scored: 1",
        "Gold notes that nobody has reviewed, not scored: 1",
    ]


@pytest.mark.parametrize(
    ("truth", "predicted", "message"),
    [
        ([gold()], [Document("n", TEXT.replace(". ", ".\r\n"))], "different text.*offset 20"),
        ([gold()], [guess(id="m")], "no id in common.*'n'.*'m'"),
        ([gold()], [], "no id in common"),
        ([gold(), Document("m", TEXT)], [guess(id="m")], "no id in common"),
        ([guess(ALL)], [gold(ALL)], "model's output"),
        ([gold(), gold()], [guess()], "Two gold notes"),
        ([gold()], [guess(), guess()], "Two predicted notes"),
        ([Document("n", TEXT)], [guess()], "nothing to score"),
        ([], [guess()], "nothing to score"),
    ],
)
def test_refusals(truth, predicted, message):
    with pytest.raises(ChartmarkError, match=message) as error:
        evaluate(truth, predicted)
    assert "Warfarin" not in str(error.value)


def test_only_reviewed_text_and_labels_are_scored():
    review = Review(0, 20, entities=frozenset({"Drug"}), attributes=frozenset({"negated"}))
    truth = gold([WARFARIN, SEVENTY], reviewed=(review,))
    drug, dose = entity("Drug", 0, 8, negated=TRUE, past=TRUE), entity("Dose", 9, 13, negated=TRUE)
    predicted = guess([drug, dose, entity("Drug", 14, 19), ASPIRIN], [Relation("of", dose, drug)])
    result = evaluate([truth], [predicted])

    assert result.notes[0].entities == {"Drug": Counts(1, 1, 0)}
    assert result.notes[0].attributes == {"negated": Counts(0, 1, 0)}
    assert result.notes[0].relations == {}
    assert result.unscored.annotations_outside_reviews == 6


def test_neighbouring_reviews_cover_an_entity_but_not_a_link():
    truth = gold(ALL, reviewed=(Review(0, 20), Review(21, 63)))
    links = [Relation("of", FIVE, ASPIRIN), Relation("of", SEVENTY, ASPIRIN)]
    note = counts(truth, guess([*ALL, entity("Drug", 14, 28)], links))

    assert note.entities["Drug"] == Counts(2, 1, 0)
    assert note.relations == {"of": Counts(0, 1, 0)}


def test_a_prediction_past_the_review_can_find_a_reviewed_entity():
    truth = gold([FIVE], reviewed=(Review(0, 13),))
    note = counts(truth, guess([entity("Dose", 9, 19)]), lenient=True)
    assert note.entities == {"Dose": Counts(1, 0, 0)}


def test_judged_pairs_are_scored_for_their_labels():
    judgements = (Judgement(FIVE, WARFARIN), Judgement(FIVE, ASPIRIN, frozenset({"of"})))
    truth = gold(ALL, [Relation("of", FIVE, WARFARIN)], reviewed=(), judgements=judgements)
    links = [
        Relation("of", FIVE, WARFARIN),
        Relation("of", FIVE, ASPIRIN),
        Relation("to", FIVE, ASPIRIN),
        Relation("of", SEVENTY, ASPIRIN),
    ]
    note = counts(truth, guess(ALL, links))

    assert note.entities == {}
    assert note.relations == {"of": Counts(1, 1, 0)}
    assert note.detection == Counts(1, 1, 0)


def test_a_link_near_a_pair_judged_no_is_a_lenient_false_alarm():
    near = entity("Dose", 9, 10)
    truth = gold(ALL, reviewed=(), judgements=(Judgement(FIVE, ASPIRIN),))
    predicted = guess([near, ASPIRIN], [Relation("of", near, ASPIRIN)])

    assert counts(truth, predicted).relations == {}
    assert counts(truth, predicted, lenient=True).relations == {"of": Counts(0, 1, 0)}


def test_scoring_on_training_notes_is_pointed_out():
    gold = [Document(split, "text", split=split).confirmed() for split in ("train", "test")]
    (notice,) = evaluate(gold, gold).notices()
    assert notice.endswith("train split, scored: 1")
    assert evaluate(gold[1:], gold[1:]).notices() == []
