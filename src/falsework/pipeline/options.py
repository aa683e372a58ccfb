"""The keyword arguments of `fix` and `check`."""

from collections.abc import Sequence
from os import PathLike
from typing import TypeAlias, TypedDict

from falsework.events import Listener
from falsework.models import Model

Text: TypeAlias = str | PathLike[str]
"""A string is the text itself. A path is a file that holds it."""


class Options(TypedDict, total=False):
    """What is left out, or None, comes from the user's settings. See docs/python-api.md."""

    function: str | None
    tests: Text | None
    reference: Text | None
    candidates: Sequence[Text]
    generator: Text | None
    checker: Text | None
    language: str | None
    strategy: str | None
    model: str | Model | None
    base_url: str | None
    rounds: int | None
    timeout: float | None
    max_cost: float | None
    thorough: bool
    quick_repairs: bool
    seed: int
    sandbox: bool
    on_event: Listener | None
