"""Finding a phrase among tokens, whatever its case and accents."""

import numpy as np

from chartmark.text.compiled import Ints
from chartmark.text.tokens import Tokens


def find_phrase(tokens: Tokens, phrase: str) -> tuple[Ints, Ints]:
    """First and last token of each occurrence. The last word may begin a longer one."""
    wanted = Tokens([phrase])
    count = len(wanted)
    firsts = np.arange(max(0, len(tokens) - count + 1) if count else 0)
    for place, word in enumerate(wanted.words[:-1]):
        firsts = firsts[tokens.words[firsts + place] == word]
    if count:
        final = firsts + count - 1
        letters = wanted.folds[wanted.starts[-1] : wanted.ends[-1]]
        begins = tokens.ends[final] - tokens.starts[final] >= len(letters)
        for place, letter in enumerate(letters):
            begins &= tokens.folds.take(tokens.starts[final] + place, mode="clip") == letter
        firsts = firsts[(tokens.words[final] == wanted.words[-1]) | (begins & (len(letters) > 2))]
    firsts = firsts[tokens.text_of(firsts) == tokens.text_of(firsts + count - 1)]
    return firsts, firsts + count
