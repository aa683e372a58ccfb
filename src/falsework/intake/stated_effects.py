"""Read what a description and its tests say of a function's effects beyond its result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from falsework.core.task import Script, Test

_PRINTS = re.compile(r"\b(?:print|display)(?:s|ed|ing)?\b(?!\()|\bstdout\b|standard output", re.I)
_CHANGE = r"(?:modif|mutat|chang|alter|destroy|overwrit|reorder|touch|affect)\w*"
_KEEPS_ARGUMENTS = re.compile(
    rf"(?:\bnot|n't|\bnever|\bwithout)(?: \w+){{0,2}} {_CHANGE}"
    r"|\b(?:leav|left|remain|stay|keep|kept)\w*\b[^.\n]{0,60}"
    r"\b(?:unchanged|unmodified|untouched|intact|as it (?:is|was))"
    r"|\b(?:returns?|makes?|creates?) an? (?:\w+ )?(?:new (?:\w+ )?(?:list|dict|set|array)|copy)"
    r"|\bno side[- ]effects?|\bnon-?destructive|\bpure function",
    re.I,
)
_RAISES = re.compile(r"\b(?:rais(?:e|es|ed|ing)|throw(?:s|n|ing)?)\b", re.I)
_EXCEPTION = re.compile(r"\b(?:[A-Z]\w*(?:Error|Exception)|StopIteration|(?:std::)\w+)\b")
_ANY_EXCEPTION = re.compile(rf"{_RAISES.pattern}[^.\n]{{0,30}}\b(?:error|exception)", re.I)
_TEST_READS_OUTPUT = re.compile(r"\b(?:capsys|capfd|redirect_stdout)\b|sys\.stdout")
_TEST_READS_ARGUMENTS = re.compile(r"mutat|modif|unchanged|untouched", re.I)
_TEST_EXPECTS = re.compile(r"(?:raises|assertRaises\w*)\(\s*(\w+)|Traceback[^>]*?\n\s*(\w+Error)")


@dataclass(frozen=True)
class StatedEffects:
    prints: bool = False
    keeps_arguments: bool = False
    exceptions: frozenset[str] = frozenset()
    """The names of those that it is to raise."""
    raises: bool = False
    """It is to raise something, named or not."""


def read_effects(description: str, tests: Sequence[Test]) -> StatedEffects:
    scripts = "\n".join(test.source for test in tests if isinstance(test, Script))
    named = set(_EXCEPTION.findall(description)) if _RAISES.search(description) else set()
    named |= {first or second for first, second in _TEST_EXPECTS.findall(scripts)}
    return StatedEffects(
        prints=bool(_PRINTS.search(description) or _TEST_READS_OUTPUT.search(scripts)),
        keeps_arguments=bool(
            _KEEPS_ARGUMENTS.search(description) or _TEST_READS_ARGUMENTS.search(scripts)
        ),
        exceptions=frozenset(name.rpartition("::")[2] for name in named),
        raises=bool(named or _ANY_EXCEPTION.search(description)),
    )
