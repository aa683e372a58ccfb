"""Detect a reply that repeats the same lines, as small models do until they are stopped."""

_LONGEST_CYCLE = 24
_FEWEST_REPEATS = 4
# Honest code repeats short lines, such as the rows of a grid, so a loop must also be long.
_FEWEST_LINES = 12


def is_looping(text: str) -> bool:
    """Return whether the finished lines of `text` end in one cycle, over and over."""
    lines = [line.strip() for line in text.split("\n")[:-1]]
    for cycle in range(1, _LONGEST_CYCLE + 1):
        span = max(cycle * _FEWEST_REPEATS, _FEWEST_LINES)
        if len(lines) >= span and lines[-span:-cycle] == lines[-span + cycle :]:
            return True
    return False
