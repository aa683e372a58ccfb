"""Let the model lead: it looks, edits and hears from the tests, until a fix stands."""

from dataclasses import dataclass, field, replace

from falsework.core.attempt import Attempt, Origin
from falsework.core.patch import ORIGINAL, Patch, Symbol
from falsework.core.sibling import Sibling
from falsework.events import Finished, Notice, Proposed, Started, emit
from falsework.languages import language_named
from falsework.languages.python.parser import diagnose
from falsework.strategies.project.actions import Action, Turn
from falsework.strategies.project.briefing import first_request, tests_answer
from falsework.strategies.project.conversation import Conversation, first_request_room
from falsework.strategies.project.looking import MOST_ACTIONS, look, shortened
from falsework.strategies.project.siblings import Siblings
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_code
from falsework.text.apply_diff import is_diff
from falsework.text.fences import fenced
from falsework.workspace.project.extra_tests import tests_in
from falsework.workspace.project.workspace import ProjectWorkspace
from falsework.workspace.protocol import Placement, RefusedEdit, Report, file_edits

_DONE = ("done", "finish")
_NO_ACTION = "That reply holds no action. Write one on a line of its own, such as `Action: done`."
_SIBLINGS_SHOWN = 5


@dataclass
class Attempts:
    """Tests each attempt, and keeps the best: of those that get furthest, the latest."""

    workspace: ProjectWorkspace
    best: Attempt = Attempt()
    broken_by: dict[Patch, Report] = field(default_factory=dict)
    """The attempts that mend the failing test and break another."""
    _reach: tuple[bool, ...] = ()

    @property
    def has_fix(self) -> bool:
        return bool(self._reach) and all(self._reach)

    @property
    def is_promising(self) -> bool:
        """Whether the best attempt has failed no test so far."""
        return self._reach[:2] == (True, True) and self.best.patch not in self.broken_by

    async def add(self, attempt: Attempt) -> Report:
        """Return the report of the first tests that fail, or else that of the whole suite."""
        report = await self.workspace.test(attempt.patch)
        if report.clean:
            self._keep(attempt, report, whole=False)  # in case the run is stopped
            emit(Started("tests", "Running the tests that the change can affect"))
            report = await self.workspace.test(attempt.patch, "all")
            text = "No test that passed before fails" if report.clean else "It breaks another test"
            emit(Finished("tests", text, "\n".join(check.test.name for check in report.failures)))
        self._keep(attempt, report, whole=report.clean)
        return report

    def _keep(self, attempt: Attempt, report: Report, *, whole: bool) -> None:
        compiles = report.diagnostic is None
        mends = compiles and not any(check.test.name in report.goals for check in report.failures)
        if mends and report.failures:
            self.broken_by[attempt.patch] = report
        if attempt.patch and (reach := (compiles, mends, whole)) >= self._reach:
            self._reach = reach
            self.best = attempt
            emit(Proposed(attempt))


@dataclass
class Lead:
    """One conversation in which the model repairs a project. Its fix is left in `attempts`."""

    conversation: Conversation
    attempts: Attempts
    siblings: Siblings
    revisions: int
    """How often failing sibling tests may still be shown."""
    _patch: Patch = ORIGINAL
    _cause: str = ""
    _origin: Origin = "candidate"
    _shown: set[str] = field(default_factory=set)

    async def run(self, description: str) -> None:
        """Work from the original, or else from a fix at hand if sibling tests doubt it."""
        start = ""
        if self.attempts.has_fix:
            self._patch = self.attempts.best.patch
            if not (doubts := await self._sibling_failures()):
                return
            start = (
                f"This edit has been made already, and counts as yours:\n{self._diff()}\n{doubts}"
            )
        room = first_request_room(self.conversation.model)
        text: str | None = first_request(self._workspace, description, start, room)
        while text and (turn := await self.conversation.next_turn(text, self._patch)):
            text = await self._carry_out(turn)

    @property
    def _workspace(self) -> ProjectWorkspace:
        return self.attempts.workspace

    async def _carry_out(self, turn: Turn) -> str | None:
        """Return the answer to a reply, or None if the work is over."""
        actions = self._actions(turn)
        had_fix = self.attempts.has_fix and self.attempts.best.patch == self._patch
        if not actions:
            return None if had_fix else _NO_ACTION
        self._cause = turn.cause or self._cause
        before, answers, refused = self._patch, [], False
        for action in actions[:MOST_ACTIONS]:
            if action.verb in ("edit", "undo"):
                try:
                    answers.append(self._edit(action))
                except RefusedEdit as refusal:
                    emit(Finished("action", "An edit was refused", str(refusal)))
                    answers.append(f"[edit]\nRefused, and not applied: {refusal}")
                    refused = True
            elif action.verb not in (*_DONE, "test"):
                answers.append(await look(action, self._workspace.explorer, self._patch, "action"))
        if len(actions) > MOST_ACTIONS:
            answers.append(f"Only the first {MOST_ACTIONS} actions were carried out.")
        verbs = {action.verb for action in actions[:MOST_ACTIONS]}
        done = not verbs.isdisjoint(_DONE) and (not refused or not turn.actions)
        if self._patch == before and not done and "test" not in verbs:
            return "\n\n".join(answers)
        if objection := await self._objection():
            gives_up = done and "edit" not in verbs and self._patch == before
            return None if gives_up else "\n\n".join([*answers, objection])
        passed = "All tests pass. Reply with `Action: done`, or go on."
        return None if done else "\n\n".join([*answers, passed])

    def _actions(self, turn: Turn) -> list[Action]:
        """Return a reply's actions. A diff or definitions alone are an edit that ends the work."""
        verbs = {action.verb for action in turn.actions}
        if verbs - set(_DONE):
            return list(turn.actions)
        raw = turn.text.lstrip().startswith(("diff --git", "--- ")) or not turn.blocks
        edits = [text for text in ([turn.text] if raw else turn.blocks) if _is_diff(text)]
        if not edits and not (verbs and self._patch):  # after an edit, code is only a quotation
            code = "\n".join(fenced(b, "python") for b in turn.blocks if not tests_in(b))
            home = self._workspace.read(self._patch, self._workspace.found.focus.path) or ""
            python = language_named("python")
            edits = [
                *filter(None, [read_code(code if turn.blocks else turn.text, python, None, home)])
            ]
        return [*(Action("edit", body=e) for e in edits), Action("done")] if edits or verbs else []

    def _edit(self, action: Action) -> str:
        if action.verb == "undo":
            self._patch, self._cause = ORIGINAL, ""
            emit(Finished("action", "undo"))
            return "[undo]\nThe project is as it was."
        if not action.body.strip():
            raise RefusedEdit("Put a diff or definitions in a code block below the action.")
        near, note = self._near(action.argument), ""
        try:
            placement = self._workspace.edit(self._patch, action.body, near)
        except RefusedEdit as refusal:
            placement = self._on_original(action, near, refusal)
            note = (
                " It fits only the original text, so it replaces your earlier edits of its files."
            )
        if placement.left_out:
            parts = ", ".join(f"`{part}`" for part in placement.left_out[:10])
            emit(Notice(f"Left out of a proposal: {parts}."))
            note += f" These parts have no place, and were left out: {parts}."
        if placement.patch == self._patch:
            return f"[edit]\nThat changes nothing.{note}"
        self._patch = placement.patch
        emit(Finished("action", f"edit {', '.join(self._patch.paths)}", self._diff()))
        return f"[edit]\nApplied.{note}"

    def _on_original(self, action: Action, near: Symbol, refusal: RefusedEdit) -> Placement:
        """Place a diff that was written against the original, as models do to try again."""
        try:
            placement = self._workspace.edit(ORIGINAL, action.body, near)
        except RefusedEdit:
            raise refusal from None
        files = dict(self._patch.files) | dict(placement.patch.files)
        return replace(placement, patch=Patch(tuple(sorted(files.items()))))

    def _near(self, argument: str) -> Symbol:
        """Return the likeliest function of the file that an edit names."""
        found, path = self._workspace.found, argument.partition(":")[0].removeprefix("./")
        if "." not in path or " " in path or path == found.focus.path:
            return found.focus
        in_file = (suspect.symbol for suspect in found.suspects if suspect.module.name == path)
        return next(in_file, Symbol(path, ""))

    async def _objection(self) -> str | None:
        """Test the edits, and return what speaks against them."""
        if not self._patch:
            return "Nothing is changed, so the test still fails."
        best = self.attempts.best
        attempt = Attempt(self._patch, self._origin, self._cause)
        if self._patch == best.patch:
            attempt = replace(best, cause=self._cause or best.cause)
        report = await self.attempts.add(attempt)
        if not report.clean:
            answer = tests_answer(report, self._workspace, self._patch)
            emit(Finished("action", "A test fails with the edits", answer))
            return f"[tests]\n{answer}\n\nAll your edits so far:\n{self._diff()}"
        return await self._sibling_failures()

    async def _sibling_failures(self) -> str | None:
        """Return the failing sibling tests in words, if one of them has not been shown yet."""
        failing = [s for s in await self.siblings.check(self._patch) if not s.passes]
        if not self.revisions or {sibling.name for sibling in failing} <= self._shown:
            return None
        self.revisions -= 1
        self._shown |= {sibling.name for sibling in failing}
        self._origin = "integration"
        failures = "\n\n".join(map(_described, failing[:_SIBLINGS_SHOWN]))
        return prompt("project_siblings_failed", failures=failures)

    def _diff(self) -> str:
        diff = "".join(edit.diff() for edit in file_edits(self._workspace, self._patch))
        return fenced(shortened(diff, 6000), "diff")


def _is_diff(text: str) -> bool:
    return is_diff(text) and diagnose(text) is not None


def _described(sibling: Sibling) -> str:
    before = "passed before your fix" if sibling.passed_before else "failed before your fix too"
    return f"{fenced(sibling.source, 'python')}\n{sibling.name} {before}. Now: {sibling.error}"
