"""Describe a project's failure as the task about one function."""

from dataclasses import replace

from falsework.core.patch import Symbol
from falsework.core.task import Script, Spec, Task
from falsework.workspace.project import Target
from falsework.workspace.project.excerpt import excerpt_of
from falsework.workspace.project.functions import Function
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.prompt_context import PromptBudget, spec_of, test_in_words


def task_for(
    function: Function | None,
    blank: Task,
    target: Target,
    found: Investigation,
    budget: PromptBudget | None,
) -> Task:
    """Return the task about a function, or for None about the likeliest module."""
    failure = found.failure
    test = test_in_words(failure, found.trace, budget)
    blank = replace(blank, tests=(Script("", failure.first.node),))
    if function is None:
        module, description = found.modules[0], f"{target.said}\n\n{test}".strip()
        return replace(
            blank,
            code=module.source.text,
            name=module.name,
            suspect=Symbol(module.name, ""),
            spec=Spec(description),
            quick_repairs=False,
        )
    return replace(
        blank,
        code=function.module.source.text,
        name=function.module.name,
        suspect=function.symbol,
        spec=spec_of(function, excerpt_of(function), test, target.said, budget),
    )
