"""Generators of inputs that are mostly strings. Each takes a source of chance and a size."""

from random import Random
from string import ascii_lowercase, digits

from falsework.bench.judge.rules.conditions import slanted
from falsework.core.values import Args


def _letters(rng: Random, pool: str = ascii_lowercase) -> str:
    return "".join(rng.sample(pool, rng.choice((2, 2, 3, 4, len(pool)))))


def _word(rng: Random, letters: str, longest: int, shortest: int = 1) -> str:
    return "".join(rng.choices(letters, k=rng.randint(shortest, longest)))


def _shuffled(rng: Random, text: str) -> str:
    return "".join(rng.sample(text, len(text)))


def _pieces(rng: Random, text: str) -> list[str]:
    cuts = sorted(rng.sample(range(1, len(text)), rng.randrange(len(text))))
    return [text[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def score_operations(rng: Random, size: int) -> Args:
    operations, scores = [], 0
    for _ in range(min(size, 1000)):
        operation = rng.choice(
            [str(rng.randint(-99, 99)), *"CD+"[: 2 * scores]] * 2 + ["0", "9000"]
        )
        scores += -1 if operation == "C" else 1
        operations.append(operation)
    return (operations,)


def slanted_text(rng: Random, size: int) -> Args:
    rows = rng.randint(1, min(size, 50))
    return slanted(_word(rng, _letters(rng) + " ", 2 * size, size).rstrip(), rows), rows


def transactions(rng: Random, size: int) -> Args:
    names, cities = (["ann", "bo", "cy"][: rng.randint(1, 3)], ["oslo", "rome", "lima"])
    made: list[str] = []
    for _ in range(min(size, 1000)):
        time = rng.choice(
            (0, 59, 60, 61, 120, 121, 1000, rng.randint(0, 200), rng.randint(0, 1000))
        )
        amount = rng.choice((5, 999, 1000, 1001, rng.randint(0, 1100), rng.randint(0, 1100)))
        fresh = f"{rng.choice(names)},{time},{amount},{rng.choice(cities)}"
        made.append(rng.choice(made) if made and rng.random() < 0.1 else fresh)
    return (made,)


def paragraph(rng: Random, size: int) -> Args:
    words = [_word(rng, ascii_lowercase, 4) for _ in range(rng.randint(1, 5))]
    cases = (str.lower, str.lower, str.title, str.upper)
    marks = (" ", " ", " ", ", ", ",", "! ", "? ", "; ", ". ", "' ")
    text = "".join(
        rng.choice(cases)(rng.choice(words)) + rng.choice(marks) for _ in range(min(size, 150))
    )
    return text.rstrip(), rng.sample(words, rng.randrange(len(words)))


def sentence(rng: Random, size: int) -> Args:
    words = [_word(rng, ascii_lowercase, 7) for _ in range(min(size, 15_000))]
    return (" ".join(words).capitalize(),)


def rings(rng: Random, size: int) -> Args:
    rods = _letters(rng, digits)
    return ("".join(rng.choice("RGB") + rng.choice(rods) for _ in range(min(2 * size, 100))),)


def file_names(rng: Random, size: int) -> Args:
    suffixes = ("", "", "", "", "", "(1)", "(1)", "(2)", "(3)", "(0)", "(10)", "(1)(1)", "(2)(1)")
    stems = ["a", "b1"][: rng.randint(1, 2)]
    return ([rng.choice(stems) + rng.choice(suffixes) for _ in range(min(size, 50_000))],)


def two_splittings(rng: Random, size: int) -> Args:
    text = _word(rng, _letters(rng), min(size, 999))
    other = rng.choice((text, text, text + text[0], _shuffled(rng, text)))
    return _pieces(rng, text), _pieces(rng, other)


def partly_sorted_digits(rng: Random, size: int) -> Args:
    source = target = _word(rng, _letters(rng, digits), size, size)
    for _ in range(rng.randint(1, 4)):
        start, stop = sorted((rng.randint(0, size), rng.randint(0, size)))
        target = target[:start] + "".join(sorted(target[start:stop])) + target[stop:]
    return rng.choice(((source, target), (source, target), (source, _shuffled(rng, source))))


def renamed_letters(rng: Random, size: int) -> Args:
    text = _word(rng, _letters(rng), min(size, 50_000))
    return text, text.translate(str.maketrans(ascii_lowercase, _shuffled(rng, ascii_lowercase)))


def scrambled(rng: Random, size: int) -> Args:
    def scramble(text: str) -> str:
        if len(text) < 2:
            return text
        cut = rng.randrange(1, len(text))
        return "".join(rng.sample([scramble(text[:cut]), scramble(text[cut:])], 2))

    text = _word(rng, _letters(rng), min(size, 30), min(size, 30))
    return text, scramble(text) if rng.random() < 0.5 else _shuffled(rng, text)


def concatenated_words(rng: Random, size: int) -> Args:
    letters, width = _letters(rng), rng.randint(1, 3)
    words = [_word(rng, letters, width, width) for _ in range(1 + min(size, 300) // 4)]
    parts = []
    for _ in range(rng.randint(1, 4)):
        parts += rng.sample(words, len(words))
        parts.append(rng.choice(("", "", rng.choice(words), rng.choice(letters))))
    return "".join(parts), words


def alien_words(rng: Random, size: int) -> Args:
    order, letters = _shuffled(rng, ascii_lowercase), _letters(rng)
    words = [_word(rng, letters, 4) for _ in range(min(1 + size // 2, 100))]
    return sorted(words, key=lambda word: list(map(order.index, word))), order


def halves_of_target(rng: Random, size: int) -> Args:
    target = _word(rng, _letters(rng, digits[1:]), 6, 2)
    cuts = rng.choices(range(1, len(target)), k=min(size + 1, 100))
    return [rng.choice((target[:cut], target[cut:])) for cut in cuts], target


def recipes(rng: Random, size: int) -> Args:
    count = min(size, 100)
    names = rng.sample([a + b for a in ascii_lowercase for b in ascii_lowercase], count + 4)
    dishes, supplies = names[:count], names[count:-1]
    needs = [list(dict.fromkeys(rng.choices(names + supplies * count, k=3))) for _ in dishes]
    return dishes, [each[: rng.randint(1, 3)] for each in needs], supplies


def long_runs(rng: Random, size: int) -> Args:
    letters = _letters(rng)
    lengths = rng.choices((1, 1, 2, 3, 8, 9, 10, 11, *[99, 100] * (size > 11)), k=1 + size // 3)
    text = "".join(rng.choice(letters) * length for length in lengths[:100])[:100]
    return text, rng.randint(0, min(len(text), 4))


def common_prefixes(rng: Random, size: int) -> Args:
    """Draw the matrix of a real word, over as many as 28 letters, sometimes with one flaw."""
    count = min(size, 200) if size != 12 else rng.randint(25, 28)
    word = range(count) if size == 12 else rng.choices(range(rng.randint(1, 4)), k=count)
    table = [[0] * (count + 1) for _ in range(count + 1)]
    for row in reversed(range(count)):
        for column in range(count):
            table[row][column] = (word[row] == word[column]) * (1 + table[row + 1][column + 1])
    if rng.random() < 0.3:
        row, column = rng.randrange(count), rng.randrange(count)
        table[row][column] = table[column][row] = rng.randint(0, count - max(row, column))
    return ([row[:-1] for row in table[:-1]],)
