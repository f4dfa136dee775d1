import pytest

from chartmark.core import UsageError
from chartmark.core.options import Options, route, validate

OWNERS = {"entities": {"epochs", "threshold"}, "strategy": {"threshold", "random_share"}}


class Sample(Options):
    rate: float = 0.5


def test_text_is_converted_and_defaults_fill_the_rest():
    assert (validate(Sample, {"rate": "0.25"}).rate, validate(Sample, {}).rate) == (0.25, 0.5)


@pytest.mark.parametrize("value", ["fast", "nan", "inf", ""])
def test_a_bad_value_names_its_option(value):
    with pytest.raises(UsageError, match="Bad value for option 'rate'"):
        validate(Sample, {"rate": value})


def test_an_unknown_option_lists_the_choices():
    with pytest.raises(UsageError, match="Choose from: rate"):
        validate(Sample, {"pace": 1})


def test_each_setting_reaches_its_owner():
    assert route({"epochs": 1, "strategy.threshold": 2, "random-share": 3}, OWNERS) == {
        "entities": {"epochs": 1},
        "strategy": {"threshold": 2, "random_share": 3},
    }


def test_a_common_option_reaches_every_model_that_is_not_given_its_own():
    owners = {"entities": {"encoder"}, "relations": {"encoder"}, "attributes": set()}
    assert route({"relations.encoder": "b", "encoder": "a"}, owners) == {
        "entities": {"encoder": "a"},
        "relations": {"encoder": "b"},
        "attributes": {},
    }


@pytest.mark.parametrize(
    ("key", "message"),
    [("threshold", "entities.threshold or strategy.threshold"), ("strategy.epochs", "Unknown")],
)
def test_a_setting_needs_exactly_one_owner(key, message):
    with pytest.raises(UsageError, match=message):
        route({key: 1}, OWNERS)
