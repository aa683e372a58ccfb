"""Whether two answers are the same answer."""

import cmath
import math
import re
from typing import Literal, TypeAlias

from falsework.core.behaviour import Behaviour
from falsework.core.task import Answers, Case
from falsework.core.values import Opaque, Value, show
from falsework.intake.literals import UnreadableError, whole_value
from falsework.languages.python.outcomes import Drained

Match: TypeAlias = Literal["same", "different", "undecided"]

_SEQUENCES = (list, tuple)
_SETS = (set, frozenset)
_COLLECTIONS = _SEQUENCES + _SETS
_NUMBERS = (int, float, complex)
_DECIMAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_NO_SOLUTION = frozenset({"-1", "no", "impossible", "none"})


def answer_of(outcome: Behaviour, answers: Answers) -> Value:
    """The part of an outcome that the description calls the answer."""
    if answers.printed:
        return outcome.printed.rstrip("\n")
    arguments = outcome.arguments
    if answers.in_place is None or arguments is None or answers.in_place >= len(arguments):
        return outcome.value
    changed = arguments[answers.in_place]
    if not answers.counted:
        return changed
    count = outcome.value
    if isinstance(count, int) and isinstance(changed, _SEQUENCES) and 0 <= count <= len(changed):
        return changed[:count]
    # Slicing would forgive a count that is negative or too large.
    return Opaque("impossible count", repr(count))


def match(expected: Value, actual: Value, answers: Answers) -> Match:
    """Compare as the description says. `undecided` means that both may be right."""
    if _same(expected, actual, answers.tolerance, answers.any_order, answers.any_inner_order):
        return "same"
    if answers.many_valid and _both_may_be_right(expected, actual):
        return "undecided"
    return "different"


def as_returned(outcome: Behaviour, expected: Value) -> Value:
    """The result as `==` sees it, to which a generator or a range is no list."""
    value = outcome.value
    if not isinstance(outcome, Drained):
        return value
    if outcome.type in ("dict_keys", "dict_items") and isinstance(expected, _SETS):
        return expected if _same(expected, value, 0) else value
    return Opaque(outcome.type, show(value))


def match_exactly(expected: Value, actual: Value) -> Match:
    """Compare as the user's own `==` would, except that NaN equals NaN."""
    return "same" if _equal(expected, actual) else "different"


def match_output(expected: str, actual: str, answers: Answers) -> Match:
    """Compare what two whole programs printed, word by word."""
    if answers.any_case:
        expected, actual = expected.lower(), actual.lower()
    wanted, printed = expected.split(), actual.split()
    if _same_words(wanted, printed, answers):
        same_layout = _layout(expected, answers) == _layout(actual, answers)
        return "same" if same_layout else "different"
    if answers.any_order and _rows(expected, answers) == _rows(actual, answers):
        return "same"
    if answers.many_valid and wanted and printed and _gives_up(wanted) == _gives_up(printed):
        return "undecided"
    return "different"


def match_printed(expected: str, actual: str, answers: Answers) -> Match:
    """Compare what two functions printed. A description may spell `[1, 2]` as `[1,2]`."""
    verdict = match_output(expected, actual, answers)
    if verdict == "same" or not re.match(r"(?i)\s*[\[({]|\s*(?:true|false)\s*$", expected):
        return verdict
    try:
        return match(whole_value(expected), whole_value(actual), answers)
    except UnreadableError:
        return verdict


def looks_printed_as(expected: Value, actual: Value) -> bool:
    """Return whether `expected` is how a person would write down what `print(actual)` shows."""
    if isinstance(expected, float) and isinstance(actual, float):
        places = len(repr(expected).partition(".")[2])
        return places > 1 and abs(expected - actual) < 10.0**-places
    return isinstance(actual, str) and show(expected, None) == actual


def with_trailing(case: Case, actual: str) -> str:
    """Return a sample's output, with as many of the lines after it as the program has printed."""
    missing = len(actual.split()) - len(case.expected.split())
    lines = []
    for line in case.trailing.split("\n"):
        if missing <= 0:
            break
        lines.append(f"{line}\n")
        missing -= len(line.split())
    return "".join([case.expected, *lines])


def _layout(output: str, answers: Answers) -> list[Value]:
    """Return what counts of an output's spacing. Spaces at the end of a line never do."""
    if answers.layout == "words":
        return []
    lines = output.rstrip().split("\n")
    if answers.layout == "lines":
        return [len(line.split()) for line in lines if line.strip()]
    return [re.findall(r"(\s*+)\S++", line.rstrip()) for line in lines]


def _same(
    left: Value, right: Value, tolerance: float, unordered: bool = False, inner: bool = False
) -> bool:
    if left == right:
        return True
    if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
        return _close(left, right, tolerance)
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(
            _same(value, right[key], tolerance, inner) for key, value in left.items()
        )
    if not (isinstance(left, _COLLECTIONS) and isinstance(right, _COLLECTIONS)):
        return False
    if len(left) != len(right):
        return False
    if unordered or isinstance(left, _SETS) or isinstance(right, _SETS):
        left, right = _in_order(left, inner), _in_order(right, inner)
    return list(left) == list(right) or all(
        _same(one, other, tolerance, inner) for one, other in zip(left, right, strict=True)
    )


def _close(left: complex, right: complex, tolerance: float) -> bool:
    whole = isinstance(left, int) or isinstance(right, int)
    if whole and all(isinstance(n, int) or n.real.is_integer() for n in (left, right)):
        return False
    try:
        if cmath.isnan(left) or cmath.isnan(right):
            return cmath.isnan(left) and cmath.isnan(right)
        # A relative tolerance would let a large integer be off by a half, or by thousands.
        return cmath.isclose(left, right, rel_tol=0 if whole else tolerance, abs_tol=tolerance)
    except OverflowError:
        return False


def _in_order(members: Value, inner: bool) -> list[Value]:
    if set(map(type, members)) in ({int}, {str}):
        return sorted(members)
    return sorted(members, key=lambda member: _rank(member, inner))


def _rank(value: Value, unordered: bool = False) -> tuple[int, Value]:
    """A total order on plain data, in which answers that match lie side by side."""
    if isinstance(value, int):
        return 0, value
    if isinstance(value, float):
        return (1, 0) if math.isnan(value) else (0, round(value, 9))
    if isinstance(value, str):
        return 2, value
    if isinstance(value, _COLLECTIONS):
        ranks = [_rank(member) for member in value]
        return 3, sorted(ranks) if unordered or isinstance(value, _SETS) else ranks
    if isinstance(value, dict):
        return 4, sorted((_rank(key), _rank(member)) for key, member in value.items())
    return 5, repr(value)


def _equal(left: Value, right: Value) -> bool:
    if left == right:
        return True
    if isinstance(left, float) and isinstance(right, float):
        return math.isnan(left) and math.isnan(right)
    if type(left) is not type(right):
        return False
    if isinstance(left, _SEQUENCES):
        return len(left) == len(right) and all(map(_equal, left, right))
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(_equal(left[key], right[key]) for key in left)
    return False


def _both_may_be_right(left: Value, right: Value) -> bool:
    if _is_no_answer(left) or _is_no_answer(right):
        return False
    return _alike(left, right)


def _is_no_answer(value: Value) -> bool:
    if isinstance(value, _SEQUENCES):
        return len(value) <= 2 and all(member == -1 for member in value)
    if isinstance(value, (str, dict, *_SETS)):
        return not value
    return value is None or value is False or value == -1


def _alike(left: Value, right: Value) -> bool:
    """Of one type and depth. Lengths may differ, as those of two valid paths do."""
    if isinstance(left, _COLLECTIONS) and isinstance(right, _COLLECTIONS):
        one, other = (next((m for m in side if m is not None), None) for side in (left, right))
        return one is None or other is None or _alike(one, other)
    if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
        return isinstance(left, bool) == isinstance(right, bool)
    return type(left) is type(right)


def _same_words(wanted: list[str], printed: list[str], answers: Answers) -> bool:
    return wanted == printed or (
        not answers.exact_numbers
        and len(wanted) == len(printed)
        and all(
            one == other or _same_decimal(one, other, answers.tolerance)
            for one, other in zip(wanted, printed, strict=True)
        )
    )


def _same_decimal(one: str, other: str, tolerance: float) -> bool:
    if not ("." in one + other and _DECIMAL.fullmatch(one) and _DECIMAL.fullmatch(other)):
        return False
    try:
        left, right = (int(w) if w.lstrip("+-").isdigit() else float(w) for w in (one, other))
    except ValueError:  # more digits than `int` reads
        return False
    return _same(left, right, tolerance)


def _rows(output: str, answers: Answers) -> list[list[str]]:
    rows = [words for line in output.splitlines() if (words := line.split())]
    if answers.any_inner_order or len(rows) == 1:
        rows = [sorted(words) for words in rows]
    return sorted(rows)


def _gives_up(words: list[str]) -> bool:
    return len(words) == 1 and words[0].lower() in _NO_SOLUTION
