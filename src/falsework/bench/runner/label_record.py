"""Give a stored program its label, as `fix` would, and the judge's verdict."""

import asyncio
from dataclasses import replace
from functools import partial

from falsework.bench.datasets import Item
from falsework.bench.judge import Judge, Judgement
from falsework.bench.runner.attempt_item import attempt_in, read_item, worded
from falsework.bench.runs import JobRecord
from falsework.core.task import Task
from falsework.languages import language_named
from falsework.pipeline.assess import assess
from falsework.pipeline.reread import with_tests_for
from falsework.sandbox import Sandbox
from falsework.text.diff import changed_lines
from falsework.verify.cosmetics import is_rewrite
from falsework.workspace.file.workspace import FileChecker

_UNLABELLED = "It could not be labelled: "


async def labelled(record: JobRecord, item: Item, task: Task, sandbox: Sandbox) -> JobRecord:
    """The label rests on what a user would have, and never on the judge."""
    attempt = attempt_in(record)
    warnings = tuple(text for text in record.warnings if not text.startswith(_UNLABELLED))
    record = replace(record, changed_lines=changed_lines(task.code, attempt.code))
    try:
        task = with_tests_for(attempt.code, task, partial(read_item, item))
        result = await assess(task, attempt, FileChecker(task, sandbox))
        rewrite = attempt.origin == "reference" or is_rewrite(
            task.code, attempt.code, language_named(task.language)
        )
    except Exception as error:  # the verdict does not depend on the label
        return replace(record, warnings=(*warnings, _UNLABELLED + worded(error)))
    return replace(
        record, status=result.status, evidence=result.evidence, rewrite=rewrite, warnings=warnings
    )


async def judged(record: JobRecord, judge: Judge) -> JobRecord:
    judgement = await asyncio.to_thread(judge.judge, record.slug, record.code or "")
    return replace(
        record,
        passed=judgement.passed,
        verdict=judgement.verdict,
        failure=_failure(judgement),
        suite=judgement.suite,
    )


def _failure(judgement: Judgement) -> str:
    lines = [judgement.error] if judgement.error else []
    if case := judgement.failure:
        parts = {f"Test {case.test}": case.input, "Expected": case.expected, "Got": case.actual}
        lines += [f"{name}: {text}" for name, text in parts.items() if text]
    return "\n".join(lines)
