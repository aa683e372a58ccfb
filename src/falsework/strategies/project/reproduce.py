"""Turn a bug report into a test that fails for the reported reason."""

import re
from dataclasses import dataclass, field

from falsework.core.patch import ORIGINAL
from falsework.errors import InputError
from falsework.events import Finished, emit
from falsework.strategies.project.actions import Turn
from falsework.strategies.project.conversation import Conversation, first_request_room
from falsework.strategies.project.looking import MOST_ACTIONS, look, shortened, shown
from falsework.strategies.prompts import prompt
from falsework.text.fences import fenced
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.explorer import Explorer, Span
from falsework.workspace.project.extra_tests import tests_in
from falsework.workspace.project.investigation import OpenProject
from falsework.workspace.project.runs import TestRun, run_pytest

_CPU = 10.0
_FILES_LISTED = 60
_NAMES_LOOKED_UP = 12
_CODE_WORD = re.compile(
    r"`([\w.]+)(?:\(.*?\))?`|\b([A-Za-z_][\w.]*)\(|\b(\w+_\w+|[A-Z][a-z]+[A-Z]\w*)\b"
)
_VERDICTS = ("AssertionError", "Failed", "OutOfTime")
_CONFIRM = (
    "If that is the failure which the report describes, reply with `Action: done`. If it is "
    "not, send another test."
)


@dataclass
class Reproduction:
    """One conversation that ends with a failing test, or with `InputError`."""

    conversation: Conversation
    project: OpenProject
    report: str
    path: str
    """Where the test lies in the copy."""
    _failing: str | None = None
    _tried: list[str] = field(default_factory=list)

    async def run(self) -> str:
        """Return the test file's text."""
        explorer = Explorer(self.project.copy, self.project.index)
        text, last_words = self._first_request(explorer), ""
        while turn := await self.conversation.next_turn(text, self._failing):
            verbs, test = {action.verb for action in turn.actions}, _test_in(turn)
            if "quit" in verbs:
                last_words = " ".join(re.split(r"[*#` ]*Action:", turn.text)[0].split())[:600]
                self._failing = None
                break
            looks = [a for a in turn.actions if a.verb not in ("test", "done", "edit")]
            if self._failing and not looks and test in (None, self._failing):
                return self._failing
            answers = [await look(a, explorer, ORIGINAL, "report") for a in looks[:MOST_ACTIONS]]
            answers += [await self._try(test)] if test else []
            text = "\n\n".join(answers) or "No test fails yet. Send one with `Action: test`."
        tried = "".join(f"\n{each}" for each in self._tried) or " The model wrote no test."
        said = last_words and f"\nThe model says: {last_words}"
        raise InputError(
            f"The report could not be reproduced, so nothing was repaired.{tried}{said}\n"
            "Add the exact input and what it should give, or name a failing test with --pytest."
        )

    async def _try(self, test: str) -> str:
        overlay = {self.path: test.encode(errors="replace")}
        session = await run_pytest(
            self.project.copy, overlay, nodes=[self.path], under=self.path, cpu=_CPU, waits=True
        )
        run = session.of(self.path)
        flaw = self._flaw(run)
        self._failing = None if flaw else test
        outcome = flaw or f"fails: {shortened(run.error, 1500)}"
        self._tried.append(f"This test {outcome}\n{fenced(shortened(test, 1200), 'python')}")
        emit(Finished("report", f"The test {outcome.splitlines()[0][:150]}", test))
        return f"[test]\nIt {outcome}\n{'' if flaw else _CONFIRM}".strip()

    def _flaw(self, run: TestRun) -> str:
        """Return why a run does not show the reported bug, as far as execution can tell."""
        if run.outcome != "failed":
            return "passes, so it does not show the bug." if run.passed else "is skipped."
        if run.obstacle:
            return f"{run.obstacle}, which the sandbox does not allow."
        kind = run.error.partition(":")[0]
        in_source = any(not is_test_file(path) for path, _ in run.frames)
        expected = kind in _VERDICTS or in_source or kind in self.report
        if not run.frames or not expected:
            return f"fails for a reason that the report does not give: {shortened(run.error, 1500)}"
        return ""

    def _first_request(self, explorer: Explorer) -> str:
        room = first_request_room(self.conversation.model)
        files = [name for name in explorer.files(ORIGINAL) if name.endswith(".py")]
        source = f"Python files: {', '.join(files[:_FILES_LISTED])}"
        fields = {
            "looking": prompt("project_looking"),
            "path": self.path,
            "report": fenced(shortened(self.report, room // 2)),
        }
        room -= len(prompt("project_reproduce", source=source, **fields))
        for span in _mentioned(self.report, explorer):
            block = f"\n\n{shown([span], explorer, ORIGINAL)}"
            if len(block) <= room // 2:
                source, room = source + block, room - len(block)
        return prompt("project_reproduce", source=source, **fields)


def _mentioned(report: str, explorer: Explorer) -> list[Span]:
    """Return the definitions of the words that a report writes as code."""
    words = dict.fromkeys("".join(found).rpartition(".")[2] for found in _CODE_WORD.findall(report))
    names = [word for word in words if len(word) > 2][:_NAMES_LOOKED_UP]
    spans = (span for name in names for span in explorer.definitions(ORIGINAL, name)[:2])
    return [span for span in spans if not is_test_file(span.path)]


def _test_in(turn: Turn) -> str | None:
    bodies = [action.body for action in turn.actions if action.verb == "test"]
    written = [code for code in turn.blocks or [turn.text] if tests_in(code)]
    return next(
        iter(bodies or ([] if "probe" in (a.verb for a in turn.actions) else written)), None
    )
