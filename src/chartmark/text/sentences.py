"""Where sentences start in clinical text: prose, lists without full stops, and wrapped lines."""

import re

from chartmark.text.languages import Language

_STOP = re.compile(r"[.!?…。！？؟।](?:(?<=[。！？])|[\"'”’»)\]]*[^\S\r\n]+(?=\S))")
_LINE = re.compile(r"[^\r\n\f\v\x85\u2028\u2029]*(?:\r\n|.|$)", re.DOTALL)
_ITEM = re.compile(r"[-*•·‣◦#>]\s|[•·‣◦]|\(?\w{1,2}[.)]\s|[^\W\d][\w /&'-]{0,30}:(?:\s|$)")
_NUMBERING = re.compile(r"\s*\(?\w{1,2}")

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
    before = line[max(0, stop - 12) : stop].rpartition(" ")[2].lstrip("([\"'")
    word = before.lower()
    if word in language.leading or (stop < 8 and _NUMBERING.fullmatch(line, 0, stop)):
        return False
    dotted = "." in word and word[-1].isalpha()
    if dotted or word in language.trailing or (len(word) == 1 and word.isalpha()):
        return following[:1].isupper() and not following[1:].isupper()
    return len(word) > 3 or not following[:1].islower()


def _continues(line: str, following: str, width: int, language: Language) -> bool:
    """Whether the next line goes on with this line's sentence."""
    if line[-1] in ".!?…。！？" and _ends_sentence(line, len(line) - 1, following[:2], language):
        return False
    if line[-1] == ":" or _ITEM.match(following):
        return False
    if line[-1] in ",(" or line.rpartition(" ")[2] in language.joining:
        return True
    first_word = following.partition(" ")[0]
    full = len(line) + 1 + len(first_word) > width - 4
    if not (_NARROWEST <= width <= _WIDEST and full):
        return False
    # A capital after a full line is a name in wrapped prose, or the next item of a list.
    return not first_word.istitle() or ". " in line or ". " in following or following[-1] == "."
