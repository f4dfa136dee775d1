"""The headings of a clinical note, found by their shape so that any language works."""

import re
from typing import Final

_LETTER: Final = r"[^\W\d_]"
_WORDS: Final = rf"{_LETTER}(?:{_LETTER}|[\u0300-\u036f'\u2019/&(),-]| (?=\S)){{0,59}}"
# A heading opens a line or follows a full stop: exports often flatten a note to one line.
_CANDIDATE: Final = re.compile(
    rf"\n[ \t#*_=\ufeff]*(?:\d{{1,2}}[.)] +(?=[A-Z]{{4}}))?({_WORDS})[ \t*_=]*([:\uff1a]|(?=\r?\n))"
    rf"|\.[ \t]+({_WORDS})(:)"
)
_MOST_WORDS: Final = 6
_NUMBER_NEXT: Final = re.compile(r"[ \t*_]*[<>~\u2264\u2265+-]?[ \t]*\d(?![.)] )")
_LINE_END: Final = re.compile(r"[ \t*_]*\r?(?:\n|\Z)")
_BLANK_LINE: Final = re.compile(r"\n[ \t\r]*\n")


def sections(text: str) -> list[tuple[int, str]]:
    """Where each section starts and its heading as written, in ascending order.

    A section runs to the next one. A heading with text after it on its line governs only its
    paragraph, after which the heading above it resumes, or an empty one if there is none. A
    label before a number (`BP: 120/80`) is a field and no heading.
    """
    found: list[tuple[int, str]] = []
    block, inline_end = "", None
    for start, heading, after in _headings(text):
        if inline_end is not None:
            found += _resumed(text, inline_end, start, block)
        found.append((start, heading))
        if _LINE_END.match(text, after):
            block, inline_end = heading, None
        else:
            inline_end = after
            # Capitals mark a heading of the first rank, which closes the one above.
            if heading.isupper() or not block.isupper():
                block = ""
    if inline_end is not None:
        found += _resumed(text, inline_end, len(text), block)
    return found


def _resumed(text: str, start: int, end: int, heading: str) -> list[tuple[int, str]]:
    gap = _BLANK_LINE.search(text, start, end)
    return [(gap.end(), heading)] if gap and text[gap.end() : end].strip(" \t\r\n#*_=") else []


def _headings(text: str) -> list[tuple[int, str, int]]:
    """Each heading's start, its words, and the end of its colon."""
    found = []
    # The line break in front lets the pattern open with a literal, which is much quicker.
    for match in _CANDIDATE.finditer(f"\n{text}\n"):
        group = 1 if match[1] else 3
        heading, after = match[group].rstrip(), min(match.end() - 1, len(text))
        if heading.count(" ") >= _MOST_WORDS:
            continue
        start = match.start(group) - 1
        if not match[group + 1]:
            wanted = _stands_alone(heading, text, start)
        else:
            wanted = not _NUMBER_NEXT.match(text, after) and (
                not heading[0].islower() or (group == 1 and heading.count(" ") < 3)
            )
        if wanted:
            found.append((start, heading, after))
    return found


def _stands_alone(line: str, text: str, start: int) -> bool:
    """Whether a line with no colon is a heading rather than an item such as `COPD` in a list."""
    before = text[max(0, start - 12) : start]
    if before.rstrip(" ").endswith(("#", "**", "==")):
        return True
    lead = before.rstrip()
    opens_paragraph = not lead or before[len(lead) :].count("\n") > 1
    if not line.isupper() or len(line) < 3 or (lead.endswith(":") and not opens_paragraph):
        return False
    return opens_paragraph or len(line) > 5 or (len(line) > 3 and lead.endswith("."))
