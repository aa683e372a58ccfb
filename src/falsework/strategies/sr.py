"""Scaffold Reasoning as the paper has it, and its ablations: one request, nothing executed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from falsework.core.attempt import Attempt
from falsework.core.task import Task
from falsework.events import Finished, Started, emit
from falsework.languages import language_named
from falsework.models import Model
from falsework.strategies.ask import ask_for_patch, attempt_of, buggy, output_of, request
from falsework.strategies.candidates import Candidates
from falsework.strategies.prompts import prompt
from falsework.workspace.protocol import Workspace

STEPS = {
    "S1": "Write test cases for the problem, corner cases among them.",
    "S2": "Write a reference solution from the description alone, ignoring the buggy code.",
    "S3": "Explain how the reference solution works.",
    "A1": "Locate the faults in the buggy code, name their root cause, and propose a fix.",
    "I1": "Run the buggy code and the reference on test cases, and note where they differ.",
    "I2": "Compare the logic of the two, line by line.",
    "I3": "Write the final fix, drawing on every step above.",
}
_TO_THE_REFERENCE = "Edit the buggy code until it behaves as a reference solution of your own does."
_TO_THE_DESCRIPTION = "Edit the buggy code until it does what the description says."


@dataclass(frozen=True)
class Recipe:
    """The paper's steps, with some left out or reworded. Calling it is the strategy."""

    without: tuple[str, ...] = ()
    instead: Mapping[str, str] = field(default_factory=dict)

    @property
    def steps(self) -> dict[str, str]:
        kept = (name for name in STEPS if name not in self.without)
        return {name: self.instead.get(name, STEPS[name]) for name in kept}

    async def __call__(
        self, task: Task, model: Model, workspace: Workspace, candidates: Candidates
    ) -> Attempt:
        steps = self.steps
        system = prompt(
            "sr",
            language=language_named(task.language).title,
            aim=_TO_THE_REFERENCE if "S2" in steps else _TO_THE_DESCRIPTION,
            steps="\n".join(f"{n}. {text}" for n, text in enumerate(steps.values(), 1)),
        )
        emit(Started("I3", f"Asking for {len(steps)} steps in one request"))
        asked = request("sr", task.language, buggy(task, workspace), system=system)
        patch = await ask_for_patch(task, model, workspace, asked)
        for name in list(steps)[:-1]:
            emit(Finished(name, "Left to the model's own head; nothing was written or executed"))
        text = "No code came back" if patch is None else "The model wrote a fix"
        emit(Finished("I3", text, output_of(patch, task, workspace)))
        return attempt_of(patch)


sr = Recipe()
sr_no_scaffold = Recipe(without=("S1", "S2", "S3", "I1", "I2"))
sr_no_analysis = Recipe(without=("A1", "I1", "I2"))
sr_typed_compare = Recipe(
    instead={"I2": "Compare the two for logic errors, syntax errors and condition errors in turn."}
)
sr_pseudocode = Recipe(
    instead={
        "S2": "Write a reference solution as pseudocode, from the description alone, "
        "ignoring the buggy code."
    }
)
sr_no_tests_no_explain = Recipe(without=("S1", "S3"))
