"""Validators: conditions on inputs that the language of constraints cannot put."""

import math
import re
from collections import Counter
from itertools import accumulate, pairwise

from falsework.inputs.traits import TRAITS


def has_scores_to_use(operations: list[str]) -> bool:
    scores: list[int] = []
    for operation in operations:
        if re.fullmatch(r"0|-?[1-9]\d{0,3}", operation):
            scores.append(int(operation))
        elif len(scores) < {"C": 1, "D": 1, "+": 2}.get(operation, math.inf):
            return False
        elif operation == "C":
            scores.pop()
        else:
            scores.append(scores[-1] + scores[-2 if operation == "+" else -1])
    return sum(map(abs, scores)) < 2**31


def no_adjacent_ones(bed: list[int], _: int) -> bool:
    return (1, 1) not in pairwise(bed)


def preorder_fits(preorder: list[int], inorder: list[int]) -> bool:
    """Return whether one tree has both orders. Ranked by the inorder, it is a search tree."""
    rank = {value: at for at, value in enumerate(inorder)}
    stack: list[int] = []
    floor = -1
    for position in map(rank.__getitem__, preorder):
        if position < floor:
            return False
        while stack and stack[-1] < position:
            floor = stack.pop()
        stack.append(position)
    return True


def postorder_fits(inorder: list[int], postorder: list[int]) -> bool:
    return preorder_fits(postorder[::-1], inorder[::-1])


def slanted(text: str, rows: int) -> str:
    width = max((at // rows + at % rows + 1 for at in range(len(text))), default=0)
    cells = [" "] * (rows * width)
    for at, character in enumerate(text):
        cells[at % rows * width + at // rows + at % rows] = character
    return "".join(cells)


def is_slanted(encoded: str, rows: int) -> bool:
    width = len(encoded) // rows
    text = "".join(encoded[start :: width + 1].ljust(rows)[:rows] for start in range(width))
    return slanted(text.rstrip(), rows) == encoded


def are_transactions(transactions: list[str]) -> bool:
    number = r"(0|[1-9]\d*)"
    forms = [
        re.fullmatch(rf"[a-z]{{1,10}},{number},{number},[a-z]{{1,10}}", t) for t in transactions
    ]
    return all(form and int(form[1]) <= 1000 and int(form[2]) <= 2000 for form in forms)


def end_is_reachable(jumps: list[int]) -> bool:
    reaches = accumulate((at + jump for at, jump in enumerate(jumps[:-1])), max)
    return all(reach > at for at, reach in enumerate(reaches))


def one_commonest_word(paragraph: str, banned: list[str]) -> bool:
    words = Counter(word for word in re.findall("[a-z]+", paragraph.lower()) if word not in banned)
    counts = [count for _, count in words.most_common(2)]
    # As in prose, a word is followed by at most one mark, and never joined to the next by it.
    prose = re.fullmatch(r"[A-Za-z]+(?:(?:[!?',;.]? |,)[A-Za-z]+)*[!?',;.]?", paragraph)
    return bool(prose and counts) and len(set(counts)) == len(counts)


def replacements_apply(values: list[int], operations: list[list[int]]) -> bool:
    present = set(values)
    for old, new in operations:
        if old not in present or new in present:
            return False
        present.remove(old)
        present.add(new)
    return True


def is_path(pairs: list[list[int]]) -> bool:
    degrees = Counter(end for pair in pairs for end in pair)
    return max(degrees.values()) <= 2 and TRAITS["tree-edges"](pairs)


def has_euler_trail(pairs: list[list[int]]) -> bool:
    surplus = Counter(start for start, _ in pairs) - Counter(end for _, end in pairs)
    return surplus.total() <= 1 and TRAITS["connected"](pairs)


def ugly_number_fits(n: int, a: int, b: int, c: int) -> bool:
    def multiples(*divisors: int) -> int:
        return 2 * 10**9 // math.lcm(*divisors)

    singles = multiples(a) + multiples(b) + multiples(c)
    return singles - multiples(a, b) - multiples(a, c) - multiples(b, c) + multiples(a, b, c) >= n
