"""Finding hashed keys again."""

import numpy as np

from chartmark.text.compiled import Ints, compiled


@compiled
def index_keys(keys: Ints) -> Ints:
    """An open-addressing table of (key, row) for distinct keys."""
    size = 16
    while size < 3 * len(keys):
        size *= 2
    table = np.full((size, 2), -1, np.int64)
    for row in range(len(keys)):
        slot = keys[row] & (size - 1)
        while table[slot, 1] >= 0:
            slot = (slot + 1) & (size - 1)
        table[slot, 0], table[slot, 1] = keys[row], row
    return table


@compiled
def find_key(table: Ints, key: int) -> int:
    """The row of a key, or -1."""
    slot = key & (len(table) - 1)
    while table[slot, 1] >= 0 and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return int(table[slot, 1])


@compiled
def find_keys(table: Ints, keys: Ints) -> Ints:
    rows = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        rows[place] = find_key(table, keys[place])
    return rows
