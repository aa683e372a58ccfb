"""Small problems, with right and wrong programs for each."""


def block(code):
    return f"```python\n{code}```"


# Its examples convict the bug, and no single small edit mends it.
STREAK = """\
Return the length of the longest run in `temps` in which each value is above the one before.

Input: temps = [3, 5, 6, 2, 4]
Output: 3

Input: temps = [1, 2, 1, 2, 3, 4]
Output: 4

Input: temps = [7]
Output: 1

Input: temps = [5, 1, 2, 0, 3, 9, 1, 2, 0, 4]
Output: 3

Constraints:
1 <= temps.length <= 30
-50 <= temps[i] <= 50
"""
STREAK_BUGGY = """\
def longest_streak(temps: list[int]) -> int:
    best = current = 1  # a single day is a run
    for i in range(1, len(temps)):
        if temps[i] > temps[i - 1]:
            current += 1
        best = max(best, current)
    return best
"""
STREAK_FIXED = STREAK_BUGGY.replace("+= 1\n", "+= 1\n        else:\n            current = 1\n")
STREAK_NEARLY = STREAK_FIXED.replace("] > temps", "] >= temps")
STREAK_REFERENCE = """\
def longest_streak(temps):
    spans = [(a, b) for a in range(len(temps)) for b in range(a + 1, len(temps) + 1)]
    rising = []
    for a, b in spans:
        part = temps[a:b]
        if part == sorted(set(part)):
            rising.append(b - a)
    return max(rising)
"""
STREAK_SECOND_REFERENCE = """\
def longest_streak(temps):
    marks = "".join("u" if x < y else " " for x, y in zip(temps, temps[1:]))
    return 1 + max(map(len, marks.split(" ")))
"""
STREAK_WRONG_REFERENCE = STREAK_SECOND_REFERENCE.replace("x < y", "x <= y")
