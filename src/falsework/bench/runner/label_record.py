"""Give a stored program its label, as `fix` would, and the judge's verdict."""

import asyncio
from dataclasses import replace
from functools import partial

from falsework.bench.datasets import Item
from falsework.bench.judge import Judge, Judgement
from falsework.bench.runner.attempt_item import attempt_in, read_item, worded
from falsework.bench.runs import JobRecord
from falsework.config import Settings
from falsework.core.task import Task
from falsework.pipeline.file import assess_file
from falsework.pipeline.load import Subject
from falsework.pipeline.run import Run
from falsework.pipeline.verdict import label
from falsework.sandbox import Sandbox
from falsework.text.diff import changed_lines
from falsework.workspace.file.workspace import FileWorkspace

_UNLABELLED = "It could not be labelled: "


async def labelled(record: JobRecord, item: Item, task: Task, sandbox: Sandbox) -> JobRecord:
    """The label rests on what a user would have, and never on the judge."""
    warnings = tuple(text for text in record.warnings if not text.startswith(_UNLABELLED))
    record = replace(record, changed_lines=changed_lines(task.code, record.code or ""))
    workspace, run = FileWorkspace(task, sandbox), Run(Settings(), None, sandbox)
    subject = Subject(workspace.source(task.name), task, partial(read_item, item))
    try:
        verdict = await assess_file(run, subject, attempt_in(record, task), workspace, fixing=True)
        status, evidence = label(verdict)
        rewrite = verdict.is_rewrite
    except Exception as error:  # the judge's verdict does not depend on the label
        return replace(record, warnings=(*warnings, _UNLABELLED + worded(error)))
    return replace(record, status=status, evidence=evidence, rewrite=rewrite, warnings=warnings)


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
