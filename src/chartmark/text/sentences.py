"""Where sentences start in clinical text: prose, lists without full stops, and wrapped lines."""

import re

from chartmark.text.languages import Language

_STOP = re.compile(r"[.!?…。！？؟।](?:(?<=[。！？])|[\"'”’»)\]]*[^\S\r\n]+(?=\S))")
_LINE = re.compile(r"[^\r\n\f\v\x85\u2028\u2029]*(?:\r\n|.|$)", re.DOTALL)
_COUNTER = r"\(?(?:\d{1,2}|[A-Za-z]|[ivx]{2,3}|[IVX]{2,3})"
_ITEM = re.compile(rf"[-*•·‣◦#>]\s|[•·‣◦]|{_COUNTER}[.)]\s|[^\W\d][\w /&'-]{{0,30}}:(?:\s|$)")
_NUMBERING = re.compile(rf"\s*{_COUNTER}")

# Text is wrapped at 60 to 132 columns. With longer lines, a break is a paragraph's end.
_NARROWEST, _WIDEST = 58, 135


def sentence_starts(text: str, language: Language) -> list[int]:
    """Offsets at which a new sentence begins, in no order."""
    lines = _LINE.findall(text)
    # One long line, such as an address, does not undo the wrapping of the rest.
    widths = sorted(len(line.rstrip()) for line in lines)
    width = widths[-1 - len(widths) // 10]
    starts, at, previous = [], 0, ""
    for line in lines:
        body = line.strip()
        if body and not (previous and _continues(previous, body, width, language)):
            starts.append(at)
        for stop in _STOP.finditer(line):
            if _ends_sentence(line, stop.start(), line[stop.end() : stop.end() + 2], language):
                starts.append(at + stop.end())
        at, previous = at + len(line), line.rstrip()
    return starts


def _ends_sentence(line: str, stop: int, following: str, language: Language) -> bool:
    if line[stop] != ".":
        return not following[:1].islower()
    before = _word_before(line, stop)
    word = before.lower()
    if word in language.leading:
        # "mild MR. No effusion" is a finding; "MR. SMITH" is a title.
        return word in ("mr", "st") and before.isupper() and not following.isupper()
    if stop < 16 and _NUMBERING.fullmatch(line, 0, stop):
        return False
    if len(word) == 1 and before.isupper():
        title = _word_before(line, stop - 2).lower()
        if title.rstrip(".") in language.leading and not title.startswith("fig"):
            return False  # "Dr. A. Rossi"
    dotted = "." in word and word[-1].isalpha()
    if dotted or word in language.trailing or (len(word) == 1 and word.isalpha()):
        return following[:1].isupper() and not following[1:].isupper() and following[1:] != "."
    return len(word) > 3 or not following[:1].islower()


def _word_before(line: str, end: int) -> str:
    end = max(0, end)
    words = line[max(0, end - 12) : end].rsplit(None, 1)
    return words[-1].lstrip("([\"'") if words and not line[end - 1].isspace() else ""


def _continues(line: str, following: str, width: int, language: Language) -> bool:
    """Whether the next line goes on with this line's sentence."""
    if line[-1] in ".!?…。！？" and _ends_sentence(line, len(line) - 1, following[:2], language):
        return False
    if line[-1] == ":" or _ITEM.match(following):
        return False
    if line[-1] in ",(" or line.rpartition(" ")[2] in language.joining:
        return True
    if line[-1] == "." and _word_before(line, len(line) - 1).lower() in language.leading:
        return True
    first_word = following.partition(" ")[0]
    full = len(line) + 1 + len(first_word) > width - 4
    if not (_NARROWEST <= width <= _WIDEST and full):
        return False
    # A capital after a full line is a name in wrapped prose, or the next item of a list.
    return not first_word.istitle() or ". " in line or ". " in following or following[-1] == "."
