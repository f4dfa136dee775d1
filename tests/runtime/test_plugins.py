import json

import pytest

from chartmark.core import UsageError
from chartmark.runtime.plugins import Registry


def test_only_the_name_asked_for_is_imported():
    registry = Registry("reader", {"json": "json:loads", "broken": "no_such_module:read"})
    registry.register("mine", len)

    assert list(registry) == ["json", "broken", "mine"]
    assert "broken" in registry
    assert (registry["json"], registry["mine"]) == (json.loads, len)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(UsageError, match=r"Unknown reader 'x'\. Choose from: json\."):
        Registry("reader", {"json": "json:loads"})["x"]
