def median(values):
    """Return the middle value, or the mean of the two middle values.

    >>> median([5, 1, 3])
    3
    >>> median([4, 1, 3, 2])
    2.5
    """
    ordered = sorted(values)
    middle = len(ordered) // 2
    if len(ordered) % 2 = 1
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2
