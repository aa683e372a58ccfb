"""Rules for boards, mazes and rectangles."""

import math
from collections import Counter
from itertools import product
from random import Random
from typing import TypeAlias

from falsework.bench.judge.rules.rule import Rule
from falsework.core.values import Args

_Cell: TypeAlias = tuple[int, int]

_JUMPS = [(a, b) for a, b in product((-2, -1, 1, 2), repeat=2) if abs(a) != abs(b)]


def _beside(cell: _Cell) -> list[_Cell]:
    row, column = cell
    return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]


def _islands(grid: list[list[int]]) -> list[list[_Cell]]:
    cells = [(r, c) for r, row in enumerate(grid) for c, value in enumerate(row) if value]
    unseen, islands = set(cells), []
    for start in cells:
        if start in unseen:
            unseen.remove(start)
            islands.append(island := [start])
            for cell in island:  # grows while it is walked
                island += (fresh := [other for other in _beside(cell) if other in unseen])
                unseen.difference_update(fresh)
    return islands


def two_largest_islands(grid: list[list[int]]) -> Args:
    land = {cell for island in sorted(_islands(grid), key=len)[-2:] for cell in island}
    return ([[int((r, c) in land) for c in range(len(grid))] for r in range(len(grid))],)


def knights_walk(rng: Random, size: int) -> Args:
    """Draw a walk by Warnsdorff's rule, which is mostly a whole tour, not always from a corner."""

    def onward(cell: _Cell) -> list[_Cell]:
        return [to for a, b in _JUMPS if (to := (cell[0] + a, cell[1] + b)) in free]

    side = 3 + size % 5
    free = set(product(range(side), range(side)))
    walk = [rng.choice(((0, 0), (0, 0), (0, 0), (0, side - 1), (2, 2)))]
    free.remove(walk[0])
    while options := onward(walk[-1]):
        walk.append(min(options, key=lambda cell: len(onward(cell)) + rng.random()))
        free.remove(walk[-1])
    walk += sorted(free)
    if rng.random() < 0.2:
        walk[-2:] = walk[:-3:-1]
    return ([[walk.index((r, c)) for c in range(side)] for r in range(side)],)


def winding_street(rng: Random, size: int) -> Args:
    """Draw streets under a walk from corner to corner, of which one cell may then be changed."""
    height, width = (rng.randint(1, min(2 + size // 2, 60)) for _ in range(2))
    grid = [rng.choices(range(1, 7), k=width) for _ in range(height)]
    free = set(product(range(height), range(width))) - {(0, 0)}
    walk = [rng.choice(((-1, 0), (0, -1))), (0, 0)]
    while walk[-1] != (height - 1, width - 1):
        if steps := [cell for cell in _beside(walk[-1]) if cell in free]:
            walk.append(rng.choice(steps))
            free.remove(walk[-1])
        else:
            walk.pop()
    walk.append(rng.choice(((height, width - 1), (height - 1, width))))
    for before, (r, c), after in zip(walk, walk[1:], walk[2:], strict=False):
        sides = sorted("UDLR"[_beside((r, c)).index(cell)] for cell in (before, after))
        grid[r][c] = 1 + ["LR", "DU", "DL", "DR", "LU", "RU"].index("".join(sides))
    if rng.random() < 0.4:
        r, c = rng.choice(walk[1:-1])
        grid[r][c] = rng.randint(1, 6)
    return (grid,)


def maze_with_keys(rng: Random, size: int) -> Args:
    height = rng.randint(1, min(30, 1 + size // 2))
    width = rng.randint(3, min(30, 3 + size // 2))
    keys = "abcdef"[: rng.randint(1, min(6, (height * width - 1) // 2))]
    cells = [*keys, *keys.upper(), "@"]
    cells += rng.choices(".#", (1, rng.random() / 2), k=height * width - len(cells))
    rng.shuffle(cells)
    return (["".join(cells[at : at + width]) for at in range(0, len(cells), width)],)


def keys_match_locks(grid: list[str]) -> bool:
    letters = Counter(filter(str.isalpha, "".join(grid)))
    keys = "abcdef"[: len(letters) // 2]
    return bool(keys) and letters == Counter(keys + keys.upper())


def tiling(rng: Random, size: int) -> Args:
    """Draw a rectangle cut into pieces, of which one may then be lost, doubled or moved."""
    side = 3 + 2 * math.isqrt(size)
    pieces = [[-2, 1, side, side]]
    for _ in range(min(size, 10_000)):
        piece, axis = rng.choice(pieces), rng.randrange(2)
        if piece[axis + 2] - piece[axis] > 1:
            pieces.append(other := list(piece))
            piece[axis + 2] = other[axis] = rng.randrange(piece[axis] + 1, piece[axis + 2])
    first, *rest = rng.sample(pieces, len(pieces))
    moved = [first[0] + 1, first[1], first[2] + 1, first[3]]
    return (rest + rng.choice(([first], [first], [first], [], [first] * 2, [first] * 3, [moved])),)


def word_on_board(rng: Random, size: int) -> Args:
    """Draw a board, and a word along a walk on it, which may step on a cell twice."""
    height, width = (rng.randint(1, min(6, 2 + size // 3)) for _ in range(2))
    letters = "ABCDabcd"[: rng.randint(3, 8)]
    board = {cell: rng.choice(letters) for cell in product(range(height), range(width))}
    walk, careful = [rng.choice(list(board))], rng.random() < 0.7
    while len(walk) < min(size, 15):
        steps = [to for to in _beside(walk[-1]) if to in board and not (careful and to in walk)]
        if not steps:
            break
        walk.append(rng.choice(steps))
    rows = [[board[r, c] for c in range(width)] for r in range(height)]
    return rows, "".join(board[cell] for cell in walk)


RULES = {
    "check-if-there-is-a-valid-path-in-a-grid": Rule(draw=winding_street),
    "check-knight-tour-configuration": Rule(draw=knights_walk),
    "max-sum-of-rectangle-no-larger-than-k": Rule(admits=lambda best: best >= -(10**6)),
    "minimum-moves-to-reach-target-with-rotations": Rule(
        also="grid[i][j] is 0 or 1\ngrid[0][0] == grid[0][1] == 0"
    ),
    "perfect-rectangle": Rule(also="xi < ai\nyi < bi", draw=tiling),
    "queens-that-can-attack-the-king": Rule(
        also="queens is unique", valid=lambda queens, king: king not in queens
    ),
    "rectangle-overlap": Rule(
        also="rec1[0] < rec1[2]\nrec1[1] < rec1[3]\nrec2[0] < rec2[2]\nrec2[1] < rec2[3]"
    ),
    "shortest-bridge": Rule(mend=two_largest_islands, valid=lambda grid: len(_islands(grid)) == 2),
    "shortest-path-to-get-all-keys": Rule(valid=keys_match_locks, draw=maze_with_keys),
    "unique-paths-iii": Rule(also="grid has exactly one 1\ngrid has exactly one 2"),
    "word-search": Rule(draw=word_on_board),
}
