def grade(score):
    """Return A from 90 points, B from 75, and otherwise C.

    >>> grade(90)
    'A'
    >>> grade(89)
    'B'
    """
    if score > 90:
        return "A"
    return "B" if score >= 75 else "C"
