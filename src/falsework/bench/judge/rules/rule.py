"""What the judge must be told about a problem, where reading its description is not enough."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from falsework.core.values import Args


def _always(*_: object) -> bool:
    return True


@dataclass(frozen=True)
class Rule:
    """Arguments are passed by position and as plain data, so a rule serves every language."""

    also: str = ""
    """More constraints, in the words that descriptions use."""
    valid: Callable[..., bool] = _always
    """Of the arguments: a condition that those words cannot put."""
    mend: Callable[..., Args] | None = None
    """Makes drawn arguments obey a condition that they would seldom obey by chance."""
    admits: Callable[..., bool] = _always
    """Of the right answer: a promise such as that it fits in 32 bits."""
    draw: Callable[[Random, int], Args] | None = None
    """Makes an input of about the given size, of a kind that general drawing seldom hits."""
    check: Callable[..., bool] | None = None
    """Of an answer, then the arguments: whether it is one of the many that are right."""
    any_order: bool = False
    driver: str | None = None
    """The name of a special calling convention."""


def fingerprint(*declarations: object) -> str:
    """Changes when a declaration does, so that the tests built from it are built again."""
    stated = [item for each in declarations if each for item in vars(each).items() if item[1]]
    return repr([(name, inspect.getsource(v) if callable(v) else v) for name, v in stated])
