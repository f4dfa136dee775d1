from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binom

from chartmark.analysis.verdicts import verdicts
from chartmark.core import AttributeType, ChartmarkError, EntityType, Schema
from chartmark.distant.concepts import Concept
from chartmark.formats import WriteOptions
from chartmark.metrics import Counts, evaluate
from chartmark.metrics.bootstrap import Bootstrap
from chartmark.metrics.design import Unit
from chartmark.metrics.diagnostic import by_note
from chartmark.metrics.errors import errors_in
from chartmark.metrics.evaluation import Scorer
from chartmark.metrics.intervals import estimate
from chartmark.metrics.pairing import pair_up
from chartmark.metrics.planning import Stratum, plans
from tests.models.notes import note

SHARES = np.array([0.018, 0.05, 0.932])


def drawn(rng, rates, counts):
    """A stratified sample of 5,000 notes, of which the model flags those of the first stratum."""
    rows, units = [], []
    for stratum, size in enumerate(rng.multinomial(5000, SHARES)):
        for truth in rng.random(count := min(size, counts[stratum])) < rates[stratum]:
            rows.append({"bleed": (bool(truth), stratum == 0)})
            units.append(Unit(len(units), str(stratum), size / count))
    return rows, units


@pytest.mark.parametrize("rates", [(0.8, 0.08, 0.0017), (0.9, 0.076, 0), (0.8, 0.04, 0.004)])
def test_weighted_intervals_cover_the_truth_at_2_percent_prevalence(rates):
    rng, events = np.random.default_rng(0), SHARES * rates
    clear = SHARES - events
    truth = {
        "sensitivity": events[0] / events.sum(),
        "specificity": clear[1:].sum() / clear.sum(),
        "ppv": rates[0],
        "npv": clear[1:].sum() / SHARES[1:].sum(),
        "prevalence": events.sum(),
    }
    assert truth["prevalence"] == pytest.approx(0.02, abs=0.0002)
    covered, prevalences = [], []
    for seed in range(250):
        rows, units = drawn(rng, rates, (60, 60, 80))
        found = by_note(rows, units, seed)["bleed"]
        counts = [Counts(t and g, g and not t, t and not g) for t, g in (r["bleed"] for r in rows)]
        f1 = estimate(counts, Bootstrap(units, seed)).interval
        intervals = [*(getattr(found, key).interval for key in truth), f1]
        values = [*truth.values(), 2 * events[0] / (events.sum() + SHARES[0])]
        covered.append([low <= x <= high for (low, high), x in zip(intervals, values, strict=True)])
        prevalences.append(found.prevalence.value)
    assert np.mean(covered, axis=0).min() >= 0.92
    assert np.mean(covered) < 0.99
    assert np.mean(prevalences) == pytest.approx(0.02, abs=0.0015)


def test_a_plan_gives_about_the_interval_that_it_promises():
    rates, rng = (0.8, 0.08, 0.0017), np.random.default_rng(0)
    strata = [Stratum(round(5000 * s), n == 0, rates[n]) for n, s in enumerate(SHARES)]
    counts, margin = next(plan for plan in plans(strata) if plan[1] <= 0.15)
    found = (by_note(*drawn(rng, rates, counts))["bleed"].sensitivity.interval for _ in range(30))
    assert np.mean([(high - low) / 2 for low, high in found]) == pytest.approx(margin, rel=0.2)
    assert sum(counts) < 1500
    assert [counts for counts, _ in plans([Stratum(3, True, 0.7)])] == [[3]]


@pytest.mark.parametrize("patients", [10, 60])
def test_intervals_cover_the_truth_when_errors_go_by_patient(patients):
    rng, covered = np.random.default_rng(1), []
    for seed in range(300):
        mentions = rng.poisson(8 * rng.exponential(size=patients))
        hits = rng.binomial(mentions, rng.beta(4, 1, patients))
        counts = map(Counts, hits, rng.poisson(1.6, patients), mentions - hits)
        score = estimate(list(counts), Bootstrap(list(map(Unit, range(patients))), seed))
        covered += [score.interval[0] <= 0.8 <= score.interval[1]] if score.interval else []
    assert 0.92 <= np.mean(covered) <= 0.99


def test_for_independent_notes_it_is_the_mid_p_interval():
    rows = [{"x": (True, n < 12)} for n in range(12)] + [{"x": (False, False)}] * 500
    found = by_note(rows, list(map(Unit, range(512))))["x"].sensitivity
    exact = brentq(lambda p: binom.pmf(12, 12, p) / 2 - 0.025, 0, 1)
    assert found.interval == pytest.approx((exact, 1), abs=0.02)


def pair(id, found=True, **fields):
    gold = note("Took [warfarin|Drug].", id=id, **fields).confirmed()
    return gold, replace(gold if found else gold.bare(), reviewed=(), predicted="m")


def scores(pairs, **options):
    return Scorer(pair_up(*zip(*pairs, strict=True)), **options)


def test_many_notes_of_few_patients_say_little():
    def width(patients):
        pairs = [
            pair(f"n{n}", n % patients % 5 > 0, patient=f"p{n % patients}") for n in range(200)
        ]
        interval = scores(pairs).evaluation().entities.labels["Drug"].interval
        return interval and interval[1] - interval[0]

    assert width(4) is None
    assert width(10) > 3 * width(200)


def test_nine_examples_are_too_few_and_the_same_seed_repeats():
    pairs = [pair(f"n{n}", n > 2) for n in range(10)]
    assert scores(pairs[:9]).evaluation().entities.micro.interval is None
    first, again, other = (scores(pairs, seed=n).evaluation().to_json() for n in (0, 0, 1))
    assert first == again != other
    for mean in ("micro", "macro", "weighted"):
        found = first["entities"][mean]
        assert found["interval"][0] < found["f1"] < found["interval"][1]


def test_scores_by_a_column_whatever_its_case():
    pairs = [
        pair(f"n{n}", n % 2, meta={"Hospital": ["A", "B", "A", " "][n % 4]}) for n in range(40)
    ]
    groups = scores(pairs).evaluation("hospital").groups
    assert {k: g.entities.micro.recall for k, g in groups.items()} == {"(blank)": 1, "A": 0, "B": 1}
    with pytest.raises(ChartmarkError, match="Choose from: Hospital"):
        scores(pairs).evaluation("ward")


def test_notes_with_probabilities_are_weighted_back_and_kept_apart_from_random_ones():
    def sampled(n, chance):
        return pair(
            f"s{chance}{n}",
            chance == "1",
            meta={"sample_stratum": chance, "sample_probability": chance},
        )

    pairs = [sampled(n, chance) for n in range(10) for chance in ("1", "0,25")]
    alone = evaluate(*zip(*pairs, strict=True))
    assert (alone.entities.micro.recall, alone.entities.micro.support) == (pytest.approx(0.2), 20)
    both = evaluate(*zip(*pairs, pair("random"), strict=True))
    assert (both.entities.micro.support, both.sample.entities) == (1, alone.entities)
    with pytest.raises(ChartmarkError, match="must be above 0"):
        evaluate(*zip(sampled(0, "7"), strict=True))


def test_the_tables_count_a_denied_mention_as_none_and_join_a_patients_notes():
    schema = Schema((EntityType("Drug"),), (), (AttributeType("negated"),))

    def said(document, value):
        return document.map_entities(lambda e: replace(e, attributes={"negated": value}))

    cases = [("false", "false"), ("false", "true"), ("true", "false"), *[("true", "true")] * 3]
    pairs = [
        tuple(map(said, pair(f"n{n}", patient=f"p{n // 2}"), values))
        for n, values in enumerate(cases)
    ]
    paired = pair_up(
        [*(gold for gold, _ in pairs), note("", id="unread", patient="p0")], [p for _, p in pairs]
    )
    options = WriteOptions(concepts=(Concept("warfarin", group="anticoagulant"),))
    found = Scorer(
        paired, verdicts=verdicts(paired.gold, paired.predicted, schema, options)
    ).evaluation()
    for column in ("Drug", "anticoagulant (concepts)", "(any finding)"):
        shares = (vars_of(found.tables[table][column]) for table in ("notes", "patients"))
        assert list(shares) == [(1 / 2, 3 / 4, 1 / 2, 3 / 4), (1, 1 / 2, 1 / 2, 1)]
    assert found.partial_patients == 1


def vars_of(accuracy):
    return tuple(
        getattr(accuracy, key).value for key in ("sensitivity", "specificity", "ppv", "npv")
    )


def test_errors_are_told_apart_by_kind():
    gold = note(
        "[a|Drug] [b c|Dose] [d|Sign] [e|Sign] f", ("dose", 1, 0), ("causes", 0, 2)
    ).confirmed()
    found = note("[a|Drug] [b|Dose] c [d|Drug] e [f|Sign]", ("dose", 1, 0), ("treats", 0, 2))
    assert sorted((e.layer, e.kind) for e in errors_in(gold, found, ())) == [
        *(("entities", kind) for kind in ("boundary", "confusion", "false alarm", "miss")),
        ("relations", "boundary"),
        ("relations", "confusion"),
    ]
