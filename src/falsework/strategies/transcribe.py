"""Have a model copy out the samples that no rule could read, and check its copy."""

from falsework.core.task import Case
from falsework.intake.samples import described_samples
from falsework.models import Message, Model, Request
from falsework.strategies.prompts import prompt
from falsework.text.fences import fenced


async def transcribe_samples(statement: str, model: Model) -> list[Case]:
    """Return the samples that the model reads in a statement and that stand there word for word."""
    question = Message("user", prompt("transcribe", statement=fenced(statement)))
    reply = await model.answer(Request((question,), "samples"))
    if reply.cut_off:
        return []
    return [case for case in described_samples(reply.text).cases if _is_quoted(case, statement)]


def _is_quoted(case: Case, statement: str) -> bool:
    """Return whether the input is one run of the statement's words, and the output a later one.

    In a sample run, where the two alternate, it is enough that each has its lines in order.
    """
    words = f" {' '.join(statement.split())} "
    given, answer = (f" {' '.join(text.split())} " for text in (case.args[0], case.expected))
    start = words.find(given) if given.strip() else 0
    if start >= 0 and answer in words[start + len(given.strip()) :]:
        return True
    ends = tuple(" ".join(line.split()) for line in statement.split("\n"))
    return _end_lines(case.args[0], ends) and _end_lines(case.expected, ends)


def _end_lines(text: str, lines: tuple[str, ...]) -> bool:
    """Return whether each line of `text` is the end of one of `lines`, in the same order."""
    remaining = iter(lines)
    wanted = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    return all(any(f" {line}".endswith(f" {part}") for line in remaining) for part in wanted)
