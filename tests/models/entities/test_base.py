import numpy as np
import pytest

from chartmark.models.entities import Spans


def test_a_passage_is_right_when_its_spans_are_and_no_other_is():
    # A chosen span, an alternative that overlaps it, one that stands apart, and a certain one.
    firsts, lasts = np.array([0, 1, 3, 9]), np.array([2, 2, 4, 10])
    chosen = np.array([True, False, False, True])
    spans = Spans(firsts, lasts, firsts * 0, np.float32([0.8, 0.2, 0.25, 1]), chosen)
    confidence = spans.confidence(np.array([0, 5, 8]), np.array([5, 8, 12]))
    assert confidence == pytest.approx([0.8 * 0.75, 1, 1])
