import json
import random

import pytest

KINDS = {
    "The patient takes {} every morning .": ["Warfarin", "aspirin", "metformin", "digoxin"],
    "An x ray showed a broken {} bone .": ["femur", "tibia", "ulna", "perché"],
}


@pytest.fixture(scope="session")
def notes(tmp_path_factory):
    """Notes in which drugs share one context, and bones another."""
    rng, path = random.Random(0), tmp_path_factory.mktemp("notes") / "notes.jsonl"
    texts = (
        "\n\n".join(form.format(rng.choice(words)) for form, words in [*KINDS.items()] * 3)
        for _ in range(60)
    )
    path.write_text("\n".join(json.dumps({"id": str(n), "text": t}) for n, t in enumerate(texts)))
    return path
