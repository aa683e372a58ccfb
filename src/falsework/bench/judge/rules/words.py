"""Rules for words that must resemble one another, or use certain letters, to be of interest."""

from random import Random
from string import ascii_lowercase

from falsework.bench.judge.rules.rule import Rule
from falsework.core.values import Args


def _word(rng: Random, letters: str, length: int) -> str:
    return "".join(rng.choices(letters, k=length))


def _swapped(rng: Random, text: str) -> str:
    letters, a, b = list(text), rng.randrange(len(text)), rng.randrange(len(text))
    letters[a], letters[b] = letters[b], letters[a]
    return "".join(letters)


def swapped_pair(rng: Random, size: int) -> Args:
    text = _word(rng, ascii_lowercase[: rng.choice((2, 4, 26))], min(size, 100))
    other = _swapped(rng, text)
    return text, rng.choice((other, other, _swapped(rng, other), other[:-1] + "z"))


def chained_anagrams(rng: Random, size: int) -> Args:
    words = [_word(rng, ascii_lowercase, rng.randint(2, 7))]
    for _ in range(min(size, 299)):
        word = _swapped(rng, rng.choice(words))
        words.append(word if rng.random() < 0.6 else _swapped(rng, word))
    return (rng.sample(words, len(words)),)


def ladder(rng: Random, size: int) -> Args:
    """Draw words that each differ by a letter from an earlier one. The last may be left out."""
    letters = rng.choice(("abz", "acxz", "abcmyz"))
    words = [_word(rng, letters, rng.randint(1, 5) if size <= 12 else 5)]
    for _ in range(min(3 * size, 400)):
        word = rng.choice(words[-3:])
        at = rng.randrange(len(word))
        words.append(word[:at] + rng.choice(letters.replace(word[at], "")) + word[at + 1 :])
    words = list(dict.fromkeys(words))
    listed = rng.sample(words, len(words) - (rng.random() < 0.4))
    return words[0], words[-1], listed


def two_repetitions(rng: Random, size: int) -> Args:
    unit = _word(rng, "ABZ", rng.randint(1, 4))
    first, second = (unit * rng.randint(1, min(size, 240)) for _ in range(2))
    return first, rng.choice((second, second, second, second + unit[0], _swapped(rng, second)))


def slid_pieces(rng: Random, size: int) -> Args:
    """Draw the same pieces in the same order with the gaps elsewhere, mostly by legal moves."""
    start = end = _word(rng, "LRXX", min(size + 1, 10_000))
    for _ in range(rng.randint(1, 6)):
        old, new = rng.choice((("XL", "LX"), ("RX", "XR")) * 5 + (("LX", "XL"), ("XR", "RX")))
        cut = rng.randrange(len(end))
        end = end[:cut] + end[cut:].replace(old, new, 1)
    return start, end


def keyboard_words(rng: Random, size: int) -> Args:
    rows = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    picked = rng.choices(rows, k=min(size, 20))
    words = [_word(rng, row * 2 + row.upper(), rng.randint(1, 6)) for row in picked]
    return ([word + rng.choice(("", "", rng.choice(ascii_lowercase))) for word in words],)


def items_and_rule(rng: Random, size: int) -> Args:
    names = ("red", "re", "pen", "name")
    items = [rng.choices(names, k=3) for _ in range(min(size, 10_000))]
    return items, rng.choice(("type", "color", "name")), rng.choice(names)


RULES = {
    "buddy-strings": Rule(draw=swapped_pair),
    "count-items-matching-a-rule": Rule(draw=items_and_rule),
    "greatest-common-divisor-of-strings": Rule(draw=two_repetitions),
    "keyboard-row": Rule(draw=keyboard_words),
    "maximum-number-of-balloons": Rule(
        draw=lambda rng, size: (_word(rng, "balloonz", min(4 * size, 10_000)),)
    ),
    "similar-string-groups": Rule(
        also="All words in strs have the same length\nstrs[i] is an anagram of strs[0]",
        draw=chained_anagrams,
    ),
    "swap-adjacent-in-lr-string": Rule(draw=slid_pieces),
    "word-ladder": Rule(draw=ladder),
    "word-ladder-ii": Rule(draw=ladder, admits=lambda found: len(found) < 2000, any_order=True),
}
