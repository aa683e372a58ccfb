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
    """One problem's additions to what its description says.

    Arguments are passed by position and as plain data, so a rule serves every language.
    """

    also: str = ""
    """More constraints, in the words that descriptions use."""
    valid: Callable[..., bool] = _always
    """Takes the arguments. Returns whether they meet a condition that `also` cannot state."""
    mend: Callable[..., Args] | None = None
    """Makes drawn arguments obey a condition that they would seldom obey by chance."""
    admits: Callable[..., bool] = _always
    """Takes the right answer. Returns whether it keeps a promise, such as to fit in 32 bits."""
    draw: Callable[[Random, int], Args] | None = None
    """Makes an input of about the given size, of a kind that general drawing seldom hits."""
    check: Callable[..., bool] | None = None
    """Takes an answer, then the arguments. Returns whether it is one of many right answers."""
    any_order: bool = False
    driver: str | None = None
    """The name of a special calling convention."""


def fingerprint(*declarations: object) -> str:
    """Return a text that changes when a declaration does, so that its tests are built again."""
    stated = [item for each in declarations if each for item in vars(each).items() if item[1]]
    return repr([(name, inspect.getsource(v) if callable(v) else v) for name, v in stated])
