"""Messages for someone in a browser, who has menus where the command line has options."""

import re
from collections.abc import Mapping
from typing import Final

_INSTEAD: Final = {
    r"Name its format with --from.*": "Check the kind of file and its text encoding.",
    r"Name its encoding with --encoding.*": "Choose another text encoding and try again.",
    r"give --encoding": "choose its text encoding",
    r"Unknown --encoding": "Unknown text encoding",
    r"Give --(\w+)-column one of": r"Choose the \1 column from",
    r"Give --date-order .*": "Choose the date order and try again.",
    r"with --line-column": "as the line number",
    r"with --patient-column": "as the patient",
    r" Give --correct .*": "",
    r"--synonym-separator ,": "choosing commas between synonyms",
    r"only --to jsonl": "only JSONL",
    r", as in train --augment": "",
    r", so give --label too": ", so tick a label too",
    r", with --label": "",
    r", such as --set encoder=": ", such as ",
    r"Try a lower --set rate=": "Try a lower rate= under Further options",
    r"--set device=cpu": "device=cpu under Further options",
    r" To use the term lists alone, give --entities dictionary\.": "",
    r"Give it annotated ones with --given-entities, or train": "Train",
    r"Leave out --given-entities, or train": "Train",
    r" Give a list with --terms LABEL=FILE\.": " Add one in Set up.",
    r" Leave out --embeddings\.": "",
    r"Name either a patient or, with --note, one note": "Name either a patient or one note",
}


def without_options(message: str) -> str:
    for pattern, words in _INSTEAD.items():
        message = re.sub(pattern, words, message)
    return message


def loss_on_page(counts: Mapping[str, int]) -> dict[str, int]:
    """Counts by reason, the largest first."""
    ordered = sorted(counts.items(), key=lambda item: -item[1])
    return {without_options(reason): count for reason, count in ordered}
