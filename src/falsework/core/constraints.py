"""What a description says about valid inputs, as data."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.core.values import Value


@dataclass(frozen=True)
class Number:
    value: int | float


@dataclass(frozen=True)
class Index:
    """The `i` of `nums[i]`. A rule holds for every position that its indices can take."""

    name: str


@dataclass(frozen=True)
class Place:
    """An argument or a part of one, such as `k`, `grid[i][0]` or `words[i].length`."""

    name: str
    """The parameter, as the signature spells it."""
    steps: tuple["Term", ...] = ()
    measure: Literal["value", "length", "nodes"] = "value"
    """`nodes` is the length of a tree, which leaves out the gaps in its notation."""

    def each(self) -> "Place":
        return Place(self.name, (*self.steps, Index("ijklmn"[min(len(self.steps), 5)])))

    def at(self, position: int) -> "Place":
        return Place(self.name, (*self.steps, Number(position)))


@dataclass(frozen=True)
class Apply:
    """Arithmetic (`+ - * / % ^`) or a function. `sum`, `min` or `max` of a place ranges over it."""

    operator: str
    operands: tuple["Term", ...]


Term: TypeAlias = Number | Index | Place | Apply
Comparator: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]


@dataclass(frozen=True)
class Relation:
    left: Term
    comparator: Comparator
    right: Term


@dataclass(frozen=True)
class OneOf:
    place: Place
    choices: tuple[Value, ...]


@dataclass(frozen=True)
class Alphabet:
    place: Place
    characters: str


@dataclass(frozen=True)
class Distinct:
    """No value occurs twice in all of these places together."""

    places: tuple[Place, ...]


@dataclass(frozen=True)
class Within:
    """Every value at `place` is also one of the values at `source`."""

    place: Place
    source: Place


@dataclass(frozen=True)
class Rearranges:
    """The sequence at `place` holds the items of the one at `source`, in any order."""

    place: Place
    source: Place


@dataclass(frozen=True)
class Subsequence:
    """The sequence at `place` is the one at `source` with some items left out."""

    place: Place
    source: Place


@dataclass(frozen=True)
class Occurs:
    """How often a value is found at a place, over all the positions of its indices."""

    place: Place
    value: Value
    least: int
    most: int | None = None


TraitKind: TypeAlias = Literal[
    "ascending",
    "descending",
    "ascending-columns",
    "descending-columns",
    "unrepeated",
    "repeated",
    "not-blank",
    "no-leading-zero",
    "no-trailing-zero",
    "single-spaced",
    "balanced",
    "search-tree",
    "perfect-tree",
    "no-repeated-edges",
    "acyclic",
    "connected",
    "tree-edges",
    "mutual",
    "reachable",
]


@dataclass(frozen=True)
class Trait:
    """A property of the whole sequence at a place. An edge is a row that starts with its ends.

    `mutual` and `reachable` are of adjacency lists: the graph is undirected, and it is connected.
    """

    place: Place
    kind: TraitKind


Rule: TypeAlias = (
    Relation | OneOf | Alphabet | Distinct | Within | Rearranges | Subsequence | Occurs | Trait
)


@dataclass(frozen=True)
class Constraints:
    """For a design class, rules hold for each call together with the constructor's arguments."""

    unread: tuple[str, ...] = ()
    """Stated conditions that were not understood, so generated inputs may break them."""
    rules: tuple[Rule, ...] = ()
    calls: int | None = None
    """The most calls that a design class receives."""
    negatives: bool = False
    """The wording expects negative numbers where no bound says otherwise."""
    empties: bool = False
    """The wording expects empty sequences where no bound says otherwise."""
    matrices: bool = False
    """The wording speaks of a matrix, so rows are of one length even if a bound lets them vary."""
