import pickle

from chartmark.core import InputError
from chartmark.core.errors import safe_message


def test_an_input_error_keeps_its_place_across_processes():
    error = pickle.loads(pickle.dumps(InputError("a.ann", 3, "Bad offset.", "Export it again")))
    assert str(error) == "a.ann:3: Bad offset. Export it again."


def test_line_and_remedy_are_optional():
    assert str(InputError("a.zip", None, "Not a zip")) == "a.zip: Not a zip."


def test_a_lack_of_memory_is_said_plainly():
    assert safe_message(MemoryError("warfarin")) == "there was not enough memory."
