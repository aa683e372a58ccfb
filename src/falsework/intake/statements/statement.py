"""What a statement says, before the code is looked at."""

from dataclasses import dataclass

from falsework.core.task import Answers, Case, Program


@dataclass(frozen=True)
class Statement:
    """A description's text, with whatever its package or file states beside it."""

    text: str
    samples: tuple[Case, ...] | None = None
    """None where they are to be read from the text. Otherwise the task is a whole program."""
    tests: tuple[Case, ...] = ()
    """Further tests, which the statement does not show."""
    time_limit: float | None = None
    interactive: bool = False
    answers: Answers | None = None
    """The judge's own rules of comparison, which overrule the wording."""
    answer_checker: Program | None = None
    input_validators: tuple[Program, ...] = ()
    has_unused_validators: bool = False
    warnings: tuple[str, ...] = ()


def seconds(value: object, per_second: int = 1) -> float | None:
    """Return a stated time limit in seconds, or None if it is no sensible number."""
    try:
        limit = float(value) / per_second if isinstance(value, str | int | float) else 0
    except (ValueError, OverflowError):
        return None
    return limit if 0 < limit <= 3600 else None
