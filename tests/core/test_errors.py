import pickle

from chartmark.core import InputError


def test_an_input_error_keeps_its_place_across_processes():
    error = pickle.loads(pickle.dumps(InputError("a.ann", 3, "Bad offset.", "Export it again")))
    assert str(error) == "a.ann:3: Bad offset. Export it again."


def test_line_and_remedy_are_optional():
    assert str(InputError("a.zip", None, "Not a zip")) == "a.zip: Not a zip."
