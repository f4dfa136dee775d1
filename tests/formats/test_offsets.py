import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import InvalidValueError
from chartmark.formats.common.offsets import Offsets


@pytest.mark.parametrize(
    ("unit", "codec", "width"),
    [
        ("UTF-16 units", "utf-16-le", 2),
        ("UTF-8 bytes", "utf-8", 1),
        ("code points", "utf-32-le", 4),
    ],
)
@given(text=st.text("aé测💊", max_size=12))
def test_offsets_agree_with_encoding(unit, codec, width, text):
    offsets = Offsets(text, unit)
    edges = [len(text[:point].encode(codec)) // width for point in range(len(text) + 1)]
    assert [offsets.to_units(point) for point in range(len(edges))] == edges
    assert [offsets.to_point(edge) for edge in edges] == list(range(len(edges)))
    for inside in set(range(edges[-1])).difference(edges):
        with pytest.raises(InvalidValueError, match="inside a character"):
            offsets.to_point(inside)
