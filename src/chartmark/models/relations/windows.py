"""The part of a long text that shows a pair."""

Range = tuple[int, int]


def around(target: Range, bounds: Range, size: int) -> Range:
    """At most `size` positions within the bounds, as evenly about the target as they allow."""
    spare = max(0, size - (target[1] - target[0]))
    low = max(bounds[0], min(target[0] - spare // 2, bounds[1] - size))
    return low, min(bounds[1], low + size)


def window(first: Range, second: Range, bounds: Range, size: int) -> tuple[Range, ...]:
    """At most `size` positions in one or two ranges, which hold the start of both entities.

    Long text loses its outer words, then its middle. The ranges lie on a grid, so that pairs
    which stand near each other share them.
    """
    low, high = bounds
    if high - low <= size:
        return (bounds,)
    step = size // 8
    start = max(low, low + ((first[0] - low) // step - 1) * step)
    if second[0] + 2 * step <= start + size:
        start = min(start, high - size)
        return ((start, start + size),)
    other = min(low + ((second[0] - low) // step - 2) * step, high - 4 * step)
    return (start, min(start + 4 * step, other)), (other, other + 4 * step)
