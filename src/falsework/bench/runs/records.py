"""What a run stores: one manifest, and one record for each job."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, Self, TypeAlias

from falsework.bench.runs.json_lines import VIA_STORED_FORM
from falsework.core.attempt import Origin, Reference, Suggestions
from falsework.core.result import Evidence, Status, Step
from falsework.core.task import Program
from falsework.core.usage import Usage
from falsework.core.values import Opaque
from falsework.guest import wire
from falsework.models import Reply, Request

ErrorKind: TypeAlias = Literal["model", "input", "sandbox", "internal"]


class JobKey(NamedTuple):
    model: str
    strategy: str
    item_id: str


@dataclass(frozen=True)
class Cell:
    """One model with one strategy, which is run on every item."""

    model: str
    strategy: str
    executes: bool = False
    """The strategy runs code while it works."""


@dataclass(frozen=True)
class PlannedItem:
    id: str
    slug: str
    difficulty: str | None
    category: str


@dataclass(frozen=True)
class Manifest:
    dataset: str
    language: str
    items: tuple[PlannedItem, ...]
    cells: tuple[Cell, ...]
    seed: int = 0
    rounds: int = 2
    dataset_digest: str = ""
    """A digest of all that the items hold."""
    prompts: Mapping[str, str] = field(default_factory=dict)
    """A digest of each part of the strategies' wording."""
    suite: str = ""
    """The version of the judge's rules."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """Each model's weights, or its provider and host."""
    created: str = ""
    falsework: str = ""
    """The release that began the run."""

    def jobs(self) -> Iterator[JobKey]:
        return (JobKey(c.model, c.strategy, item.id) for c in self.cells for item in self.items)


@dataclass(frozen=True)
class Exchange:
    """One request to a model, and its answer."""

    request: Annotated[Request, VIA_STORED_FORM]
    reply: Annotated[Reply, VIA_STORED_FORM]


@dataclass(frozen=True)
class Grounds:
    """What a strategy gave besides its code, which labelling needs."""

    references: tuple[Annotated[Reference, VIA_STORED_FORM], ...] = ()
    generator: Annotated[Program, VIA_STORED_FORM] | None = None
    cases: str = ""
    """The inputs that a model suggested, encoded."""
    cases_version: Literal[1] = 1
    """How `cases` is encoded. Version 1, which a record may leave out, is `guest.wire`'s JSON."""

    @classmethod
    def of(cls, references: tuple[Reference, ...], suggestions: Suggestions) -> Self:
        encoded = wire.dumps(suggestions.cases) if suggestions.cases else b""
        return cls(references, suggestions.generator, encoded.decode(errors="surrogatepass"))

    def suggestions(self) -> Suggestions:
        encoded = self.cases.encode(errors="surrogatepass")
        return Suggestions(wire.loads(encoded, Opaque) if encoded else (), self.generator)


@dataclass(frozen=True)
class JobRecord:
    """One job's result. It is stored when the strategy ends, and again once it is judged."""

    model: str
    strategy: str
    item_id: str
    slug: str
    language: str
    difficulty: str | None
    category: str
    buggy_code: str
    code: str | None = None
    """The strategy's last program, which is the one judged. None after an error."""
    origin: Origin | None = None
    grounds: Grounds = field(default_factory=Grounds)
    steps: tuple[Annotated[Step, VIA_STORED_FORM], ...] = ()
    warnings: tuple[str, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    unused: tuple[Exchange, ...] = ()
    """Paid for before an interruption, and not asked again after it. Not part of `usage`."""
    usage: Annotated[Usage, VIA_STORED_FORM] = field(default_factory=Usage)
    seconds: float = 0.0
    """Processing time: the model and execution, without queueing, labelling or judging."""
    error: str | None = None
    error_kind: ErrorKind | None = None
    """A job with an error has not passed. It stays in the denominator."""
    status: Status | None = None
    evidence: Evidence | None = None
    rewrite: bool = False
    changed_lines: int = 0
    passed: bool | None = None
    """None until it is judged, and where the judge itself failed."""
    verdict: str | None = None
    """None until it is judged."""
    failure: str = ""
    """The first failing case, or why the judge failed."""
    suite: str = ""

    @property
    def job(self) -> JobKey:
        return JobKey(self.model, self.strategy, self.item_id)
