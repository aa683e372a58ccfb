"""Rules for strings that follow a grammar, or that must come close to one."""

import re
from itertools import accumulate
from random import Random
from string import digits

from falsework.bench.judge.rules.rule import Rule
from falsework.core.values import Args
from falsework.inputs.shapes import balanced


def _reduces(text: str, part: str, atom: str) -> bool:
    """Return whether replacing each such part by the atom, again and again, leaves the atom."""
    while (reduced := re.sub(part, atom, text)) != text:
        text = reduced
    return text == atom


def braces(rng: Random, size: int) -> Args:
    def expression(room: int) -> str:
        if room < 2:
            return "".join(rng.choices("abcz", k=rng.choice((1, 1, 1, 2))))
        count = rng.randint(2, min(room, 3))
        parts = [expression(rng.randint(room // count, room - 1)) for _ in range(count)]
        return "{" + ",".join(parts) + "}" if rng.random() < 0.6 else "".join(parts)

    return (expression(1 + min(size, 12) // 2),)


def is_braced(text: str) -> bool:
    return _reduces(text, r"[a-z]+|\{a(?:,a)+\}", "a")


def formula(rng: Random, size: int) -> Args:
    def groups(room: int, depth: int) -> str:
        text = ""
        while room > 0:
            inner = rng.randint(1, room) if depth < 4 and rng.random() < 0.3 else 0
            atom = rng.choice(("H", "He", "B", "Be", "O", "Uuo"))
            text += f"({groups(inner, depth + 1)})" if inner else atom
            text += rng.choice(("", "", "2", "3", "10", "21"))
            room -= max(inner, 1)
        return text

    return (groups(min(size, 150), 0),)


def is_formula(text: str) -> bool:
    """Return whether it is a formula with counts of two digits at most, so totals fit 32 bits."""
    count = r"(?:[1-9]\d|[2-9])?"
    return _reduces(re.sub(rf"[A-Z][a-z]*{count}", "#", text), rf"#+|\(#\){count}", "#")


def _apply(sign: str, left: int, right: int) -> int | None:
    if sign == "/":
        return int(left / right) if right else None
    value = {"+": left + right, "-": left - right, "*": left * right}[sign]
    return value if abs(value) < 2**31 else None


def postfix(rng: Random, size: int) -> Args:
    tokens: list[str] = []
    stack: list[int] = []
    left, reach = min(size, 5000), rng.choice((3, 20, 200))
    while left or len(stack) > 1:
        if left and (len(stack) < 2 or rng.random() < 0.5):
            stack.append(rng.randint(-reach, reach))
            tokens.append(str(stack[-1]))
            left -= 1
        elif (value := _apply(sign := rng.choice("+-*/"), *stack[-2:])) is not None:
            stack[-2:] = [value]
            tokens.append(sign)
    return (tokens,)


def can_be_evaluated(tokens: list[str]) -> bool:
    stack: list[int] = []
    for token in tokens:
        if re.fullmatch(r"0|-?(?:[1-9]\d?|1\d\d|200)", token):
            stack.append(int(token))
        elif token not in ("+", "-", "*", "/") or len(stack) < 2:
            return False
        else:
            if (value := _apply(token, *stack[-2:])) is None:
                return False
            stack[-2:] = [value]
    return len(stack) == 1


def mountains(rng: Random, size: int) -> Args:
    text = "".join(balanced(min(4 * size, 50), "()", rng))
    return (text.translate(str.maketrans("()", "10")),)


def is_mountain_range(text: str) -> bool:
    heights = list(accumulate(1 if bit == "1" else -1 for bit in text))
    return min(heights) == heights[-1] == 0


def shuffled_brackets(rng: Random, size: int) -> Args:
    return ("".join(rng.sample("[]" * size, 2 * size)),)


def passengers(rng: Random, size: int) -> Args:
    seats = rng.sample(range(100), min(size, 100))
    ages = (rng.choice((59, 60, 61, rng.randrange(100), rng.randrange(100))) for _ in seats)
    return (
        [
            f"{rng.randrange(10**10):010}{rng.choice('MFO')}{age:02}{seat:02}"
            for age, seat in zip(ages, seats, strict=True)
        ],
    )


def numeral(rng: Random, _: int) -> Args:
    """Draw the parts of a decimal number in order, each perhaps missing, and perhaps a stray."""
    signs, whole = ("", "", "+", "-"), ("", "0", "7", "19", "305")
    parts = [rng.choice(each) for each in (signs, whole, ("", "."), whole)]
    parts += [rng.choice(each) for each in ("eE", signs, whole)] * rng.randrange(2)
    parts.insert(rng.randint(0, len(parts)), rng.choice(("", "", "", "", *".+-eEfx")))
    return ("".join(parts),)


def padded_integer(rng: Random, _: int) -> Args:
    long = "".join(rng.choices(digits, k=rng.randint(1, 25)))
    number = rng.choice(("", long, str(rng.randrange(999)), str(2**31 + rng.randint(-2, 2))))
    before = ("", "", "", "  ", " ", "a", "."), ("", "", "-", "-", "+", "+-", "- "), ("", "", "000")
    after = rng.choice(("", "", " ", " 8", ".5", "e2", "-3", "+"))
    return ("".join(map(rng.choice, before)) + number + after,)


def numbers_among_letters(rng: Random, size: int) -> Args:
    numbers = ("", "0", "1", "10", "7", "9" * 25, "9" * 24 + "8", str(2**32 + 1), str(2**64 + 1))
    parts = ("0" * rng.choice((0, 0, 1, 3)) + rng.choice(numbers) for _ in range(min(size, 30)))
    return (rng.choice(("a", "xz")).join(parts),)


def two_abbreviations(rng: Random, size: int) -> Args:
    def abbreviated(text: str) -> str:
        cut = rng.choice((1, 1, 2, 3, 11))
        head = text[:cut] if cut < 4 and rng.random() < 0.6 else str(len(text[:cut]))
        return head + abbreviated(text[cut:]) if text else ""

    text = "".join(rng.choices("ab", k=min(2 * size, 40)))
    return abbreviated(text), abbreviated(rng.choice((text, text, text[::-1], text + "a")))


RULES = {
    "brace-expansion-ii": Rule(valid=is_braced, draw=braces),
    "check-if-an-original-string-exists-given-two-encoded-strings": Rule(
        valid=lambda one, other: not re.search(r"\d{4}", f"{one} {other}"), draw=two_abbreviations
    ),
    "evaluate-reverse-polish-notation": Rule(valid=can_be_evaluated, draw=postfix),
    "goal-parser-interpretation": Rule(
        valid=lambda text: bool(re.fullmatch(r"(G|\(\)|\(al\))+", text)),
        draw=lambda rng, size: ("".join(rng.choices(("G", "()", "(al)"), k=min(size, 25))),),
    ),
    "minimum-number-of-swaps-to-make-the-string-balanced": Rule(
        valid=lambda text: 2 * text.count("[") == len(text), draw=shuffled_brackets
    ),
    "number-of-atoms": Rule(valid=is_formula, draw=formula),
    "number-of-different-integers-in-a-string": Rule(draw=numbers_among_letters),
    "number-of-senior-citizens": Rule(
        valid=lambda rows: all(re.fullmatch(r"\d{10}[MFO]\d{4}", row) for row in rows),
        draw=passengers,
    ),
    "special-binary-string": Rule(valid=is_mountain_range, draw=mountains),
    "string-to-integer-atoi": Rule(draw=padded_integer),
    "valid-number": Rule(also="s consists of letters, digits, '+', '-' and '.'", draw=numeral),
}
