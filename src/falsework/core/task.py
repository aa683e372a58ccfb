"""What is to be debugged, and what it should do."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.core.constraints import Constraints
from falsework.core.patch import Symbol
from falsework.core.signature import Signature
from falsework.core.values import Args, Value


@dataclass(frozen=True)
class Program:
    """Source text with `\\n` line ends."""

    code: str
    language: str = "python"
    arguments: tuple[str, ...] = ()
    """For a checker or a validator: what follows the usual words on its command line."""


@dataclass(frozen=True)
class Surroundings:
    """Where a Python file lies, and the local modules that it needs."""

    module: str = ""
    """The name under which it is imported, or "" for code that came without a file."""
    modules: tuple[tuple[str, str, str], ...] = ()
    """The name, path and source of each. If there are any, the file's own is listed, empty."""


@dataclass(frozen=True)
class Case:
    """An input and the answer expected for it."""

    args: Args
    expected: Value
    name: str = ""
    """Where it came from, such as `example 2` or `test_sum.py:14`."""
    exact: bool = False
    """The user wrote `==`, so the description's looser rules of comparison do not apply."""
    verbatim: bool = False
    """It is a doctest: the result must be shown as `expected` is, so `1.0` is not `1`."""
    trailing: str = ""
    """What follows a pasted sample's output with no mark between. Its first lines may be more
    output, so a program that prints them too is not wrong."""
    as_printed: bool = False
    """The answer was written as `print` shows it: a string without quotes, a float perhaps cut."""


@dataclass(frozen=True)
class UnreadSample:
    """A sample that the statement's text alone does not settle."""

    name: str
    reason: str
    """Why not, as half a sentence."""
    statement: str = ""
    """The text from which a model might copy it out."""
    readings: tuple[Case, ...] = ()
    """The ways in which it can be read."""
    is_exhaustive: bool = True
    """One of the readings is right, so a program that fails them all is wrong."""
    likeliest: Case | None = None
    """The reading that the statement's wording points to."""


ALL_FUNCTIONS = "*"


@dataclass(frozen=True)
class Script:
    """A test that must be executed, because it is more than one input and one answer."""

    source: str
    """Python, whole: the test with whatever it needs before it. It passes if nothing is raised."""
    name: str = ""
    function: str | None = None
    """The pytest function to call once `source` has run, as `test_x` or `TestClass.test_x`.

    `ALL_FUNCTIONS` runs each that pytest finds, in one session.
    """
    doctest: bool = False
    """`source` is an interactive session to be checked as `doctest` would."""
    together: bool = False
    """It runs in the program's own process, as it must to patch the program or share its files.

    Otherwise it runs in another, where the program cannot see what is expected.
    """
    subject: Literal["entry", "helper", "other"] = "entry"
    """What it tests: the entry point, a function that this uses, or another of the file's."""
    folder: str = ""
    """Where it lies among `files`."""
    files: tuple[tuple[str, bytes], ...] = ()
    """Each conftest.py that applies to it and each file of data that it names, by path."""
    modules: tuple[tuple[str, str, str], ...] = ()
    """The local modules that it imports, as in `Surroundings`."""


Test: TypeAlias = Case | Script


@dataclass(frozen=True)
class Answers:
    """How the description says that answers are compared."""

    any_order: bool = False
    any_inner_order: bool = False
    """The members of the answer are themselves unordered groups."""
    many_valid: bool = False
    """Several answers are right, or the answer is random, so a difference may convict no one."""
    tolerance: float = 1e-6
    in_place: int | None = None
    """The position of the argument that holds the answer after the call."""
    counted: bool = False
    """With `in_place`: the function returns how many leading items of that argument count."""
    printed: bool = False
    """The answer is the text that the function prints."""
    any_case: bool = False
    """Printed text may have `yes` for `YES`."""
    exact_numbers: bool = False
    """Printed numbers count as they are spelled, so `2.5` is not `2.50`."""
    layout: Literal["words", "lines", "columns"] = "words"
    """What counts in printed text: its words, their lines too, or also the spaces before them."""


@dataclass(frozen=True)
class Spec:
    """What the code should do. It holds no code, so a reference written from it is blind."""

    description: str = ""
    signature: Signature | None = None
    """None when the file does not parse and no entry point can be made out."""
    examples: tuple[Case, ...] = ()
    constraints: Constraints = Constraints()
    answers: Answers = Answers()
    time_limit: float | None = None
    """Seconds for one input, where the statement gives a limit."""


@dataclass(frozen=True)
class Task:
    """All that a strategy may know."""

    code: str
    """The whole of the file `name`, with `\\n` line ends."""
    spec: Spec = Spec()
    tests: tuple[Test, ...] = ()
    """Everything that the user vouches for: the description's examples, then their tests."""
    language: str = "python"
    name: str = "solution.py"
    candidates: tuple[str, ...] = ()
    """The user's proposals: each a unified diff, a whole file or single definitions."""
    reference: Program | None = None
    generator: Program | None = None
    """The user's program that prints one input."""
    answer_checker: Program | None = None
    """The user's program that says whether an answer is right."""
    input_validators: tuple[Program, ...] = ()
    """The problem's programs that say whether an input is valid."""
    has_unused_validators: bool = False
    """The problem has others that cannot be run, so an input that passes may still be invalid."""
    rounds: int = 2
    thorough: bool = False
    quick_repairs: bool = True
    seed: int = 0
    warnings: tuple[str, ...] = ()
    """What could not be read, such as an example, for the user to see."""
    surroundings: Surroundings = Surroundings()
    other_tests: tuple[Script, ...] = ()
    """The file's tests of its other functions. The pipeline settles them before any strategy."""
    guards: tuple[Script, ...] = ()
    """Those of them that the original passes. They vouch for no fix, but none may break them."""
    unread_samples: tuple[UnreadSample, ...] = ()
    """Samples that are not yet among the tests. The pipeline settles them before any strategy."""
    tests_unused: bool = False
    """The user gave examples or tests, but the code shows nothing that they could call."""
    suspect: Symbol | None = None
    """In a project, the function of `name` that is looked at first."""

    @property
    def focus(self) -> Symbol:
        """The function that the spec describes."""
        entry = self.spec.signature
        return self.suspect or Symbol(self.name, entry.qualified if entry else "")
