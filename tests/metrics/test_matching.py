from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import merge_spans
from chartmark.metrics.matching import match, overlaps

spans = st.builds(lambda start, size: (start, start + size), st.integers(0, 20), st.integers(1, 6))
keys = st.tuples(st.lists(spans, min_size=1, max_size=3).map(merge_spans), st.sampled_from("AB"))


def characters(key):
    return {index for start, end in key[0] for index in range(start, end)}


@given(st.sets(keys, max_size=8), st.sets(keys, max_size=8))
def test_overlaps_are_those_that_share_a_character_and_a_label(gold, predicted):
    found = {(a, b) for a, partners in overlaps(gold, predicted).items() for b in partners}
    assert found == {
        (a, b) for a in gold for b in predicted if a[1] == b[1] and characters(a) & characters(b)
    }


@given(st.lists(st.sets(st.sampled_from("abcde"), max_size=3), min_size=5, max_size=5))
def test_matching_is_one_to_one_and_as_large_as_any(options):
    partners = match(range(5), set("abcde"), lambda item: sorted(options[item]))

    assert all(partner in options[item] for item, partner in partners.items())
    assert len(set(partners.values())) == len(partners)
    assert len(partners) == max(
        sum(letter in allowed for letter, allowed in zip(order, options, strict=True))
        for order in permutations("abcde")
    )


def test_a_long_chain_is_moved_along_without_recursion():
    size = 5000
    predicted = {f"p{index}" for index in range(size + 1)}

    def near(item):
        return ["p0"] if item == size else [f"p{item}", f"p{item + 1}"]

    assert len(match(range(size + 1), predicted, near)) == size + 1


def test_equal_items_stay_together():
    assert match(["a", "b"], {"a", "c"}, {"a": ["a", "c"], "b": ["a"]}.get) == {"a": "a"}
