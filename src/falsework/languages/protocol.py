"""What Falsework needs to know of a programming language."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.task import Script, Surroundings
from falsework.core.values import Args
from falsework.sandbox import Sandbox, WarmJob


@dataclass(frozen=True)
class Definition:
    """A function, method or class at the top of a file or of a class. Lines count from 1."""

    name: str
    kind: Literal["function", "class"]
    first_line: int
    """Decorators included."""
    last_line: int
    owner: str | None = None
    docstring: str = ""
    mentions: frozenset[str] = frozenset()
    """The names that its body uses."""


@dataclass(frozen=True)
class Token:
    """A piece of code that bears meaning: never a comment, a docstring or mere layout."""

    text: str
    line: int
    renamable: bool = False
    """A name that the program itself binds, such as a variable or a helper."""


@dataclass(frozen=True)
class Conditions:
    """How to run a program, and what to observe."""

    cpu: float | Sequence[float] = 2.0
    """Seconds of CPU for each input: one figure for all, or one for each."""
    memory: int = 1024 * 2**20
    arguments: bool = False
    """Report the arguments as they are after the call."""
    effects: bool = False
    """Report the arguments, the printed text, the fields of `self` and the files written.

    They are reported for a call that returned or raised, each cut to a bounded size.
    """
    keep_state: bool = False
    """Make all the calls in one loaded program, so that each sees what the earlier ones left.

    Otherwise each call starts from the globals and the files that the top level left.
    """
    surroundings: Surroundings = Surroundings()
    hash_seed: int = 0
    """Python's, for calls. Each seed starts an interpreter, and orders sets in its own way."""
    cover: bool = False
    trace: bool = False
    sanitize: bool = True
    """Build C and C++ with checks for undefined behaviour. Without, they start much sooner."""
    spare: WarmJob | None = None
    """Lets runs share one process. That is fast, but they can disturb each other: no evidence."""


class Language(Hashable, Protocol):
    """Reads and runs the programs of one language.

    Reading never executes anything, and works on code that does not parse. Running blocks, and may
    be done from several threads at once. Whatever the program does is a `Behaviour`; only a failure
    of the sandbox or the toolchain raises, as `SandboxError`.
    """

    name: str
    """`python`, `cpp`, `java` or `c`: also the tag of a code fence."""
    title: str
    suffixes: tuple[str, ...]

    def diagnose(self, code: str) -> Diagnostic | None:
        """Return the first syntax error, as far as reading alone can tell."""

    def definitions(self, code: str) -> list[Definition]: ...

    def signatures(self, code: str) -> list[Signature]:
        """Return every possible entry point: functions, methods, and design classes."""

    def tokens(self, code: str) -> list[Token]:
        """Return the tokens, block structure included. Equal tokens mean equal behaviour."""

    def runnable_lines(self, code: str) -> frozenset[int]:
        """Return the lines that `Conditions.cover` can report."""

    def splice(self, original: str, proposal: str, entry: Signature | None) -> str:
        """Put proposed code, be it a whole file or one function, into the original file."""

    def compile(self, sandbox: Sandbox, code: str) -> Diagnostic | None:
        """Return the first error that keeps the program from being run at all."""

    def run(
        self,
        sandbox: Sandbox,
        code: str,
        entry: Signature,
        inputs: Sequence[Args],
        conditions: Conditions,
    ) -> Generator[Behaviour, None, None]:
        """Yield one outcome for each input, in order. Closing the generator ends the run."""

    def run_many(
        self,
        sandbox: Sandbox,
        codes: Sequence[str],
        entry: Signature,
        args: Args,
        conditions: Conditions,
    ) -> Generator[Behaviour, None, None]:
        """Yield one outcome for each of many variants of a program, on one input, cheaply.

        The variants may share a process, so this sifts candidates and proves nothing.
        """

    def run_script(
        self, sandbox: Sandbox, code: str, entry: Signature, script: Script, conditions: Conditions
    ) -> Behaviour:
        """Run a test against the program. It has passed if it `returned` None.

        The value of a test that proves nothing says why: "skipped" or "never-called".
        """
