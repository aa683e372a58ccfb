"""The whole repair of a project by a capable model, with the Scaffold Stream beside it."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL
from falsework.core.task import Task
from falsework.errors import ModelError
from falsework.events import Finished, Notice, emit
from falsework.models import Model, profile_of
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.strategies.project.conversation import Conversation
from falsework.strategies.project.lead import Attempts, Lead
from falsework.strategies.project.siblings import Siblings
from falsework.strategies.sr_exec.quick_repairs import try_quick_repairs
from falsework.workspace.project.workspace import ProjectWorkspace

_TURNS, _TURNS_A_ROUND = 8, 6
GUESSED = "This edit was found by a search among small edits, and is not the model's."


def turns_for(task: Task) -> int:
    return (_TURNS + _TURNS_A_ROUND * task.rounds) * (2 if task.thorough else 1)


class ProjectRepair:
    """Holds what a run has found, so that one which is stopped loses nothing."""

    def __init__(self, task: Task, model: Model, workspace: ProjectWorkspace, said: str) -> None:
        """`said` is the user's description or bug report."""
        self.attempts, self.siblings = Attempts(workspace), Siblings(model, workspace, said)
        self._task, self._model, self._workspace, self._said = task, model, workspace, said
        self._guess: Attempt | None = None

    @property
    def best(self) -> Attempt:
        """A quick repair is a guess, so it counts only where nothing else passes the tests."""
        attempts = self.attempts
        return self._guess if self._guess and not attempts.is_promising else attempts.best

    async def run(self) -> None:
        task, attempts = self._task, self.attempts
        await self._try_candidates()
        if not attempts.has_fix and task.quick_repairs:
            await self._try_quick_repairs()
        conversation = Conversation(self._model, "action", turns_for(task))
        try:
            if profile_of(self._model).concurrent:
                self.siblings.begin()
            await Lead(conversation, attempts, self.siblings, task.rounds).run(self._said)
        except ModelError as error:
            if not (attempts.has_fix or self._guess):
                raise
            emit(Notice(f"The model failed, so the fix was checked without it. {error}"))
        if not attempts.has_fix and self._guess:
            await attempts.add(self._guess)
            if attempts.has_fix:
                await self.siblings.check(self._guess.patch)

    async def _try_candidates(self) -> None:
        task, workspace = self._task, self._workspace
        patches = [ask.placed(each, task, workspace, ORIGINAL) for each in task.candidates]
        for patch in patches:
            if not self.attempts.has_fix:
                output = ask.output_of(patch, task, workspace)
                emit(Finished("A1", "A candidate was supplied", output))
                await self.attempts.add(Attempt(patch, "candidate"))

    async def _try_quick_repairs(self) -> None:
        candidates = Candidates(self._task, self._workspace)
        await try_quick_repairs(candidates)
        if (guess := candidates.best).patch:
            self._guess = replace(guess, doubts=(*guess.doubts, GUESSED))
