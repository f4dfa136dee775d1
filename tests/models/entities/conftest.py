import pytest


@pytest.fixture(scope="session")
def quick(tiny):
    """Gives the options that make an entity model small enough to learn in a second or two."""

    def options(name):
        if name == "transformer":
            return tiny(epochs=25, rate=1e-2, batch=32)
        if name == "bilstm-crf":
            sizes = {"units": 16, "letter_units": 8, "word_size": 16}
            return {
                **sizes,
                "epochs": 25,
                "rate": 0.04,
                "batch": 32,
                "dropout": 0.2,
                "precision": "full",
            }
        return {}

    return options
