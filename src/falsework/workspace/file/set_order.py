"""Find a test that passes only by the order in which a set happens to give its strings.

The sandbox fixes that order so that runs repeat. The user's own runner does not.
"""

import re
from dataclasses import replace

from falsework.core.patch import Patch
from falsework.core.task import Case
from falsework.core.values import show
from falsework.workspace.file.callee import TEST_CPU, FileCallee
from falsework.workspace.protocol import Check

HASH_SEEDS = (1, 2, 3, 4)
"""Each has an even chance to turn two strings round."""

_WALKS = r"(?:\b(?:list|tuple|join|iter|enumerate|zip|min|max)\(|\[\*|\bfor\b[^:\n]+\bin ) *"
_NEW_SET = r"(?:set\(|frozenset\(|\{(?![^}\n]*:)[^}\n])"


async def failure_in_another_order(callee: FileCallee, patch: Patch) -> Check | None:
    """Return the first doctest or assertion that fails under another hash seed."""
    program = callee.program(patch)
    cases = [test for test in callee.task.tests if isinstance(test, Case)]
    strict = [case for case in cases if case.exact or case.verbatim]
    has_strings = any("'" in show((case.args, case.expected), None) for case in strict)
    if program.language != "python" or not has_strings or not _walks_a_set(program.code):
        return None
    for seed in HASH_SEEDS:
        conditions = replace(callee.conditions(TEST_CPU), keep_state=True, hash_seed=seed)
        outcomes = await callee.run(patch, [case.args for case in cases], conditions, 1)
        for case, outcome in zip(cases, outcomes, strict=False):
            check = await callee.check(case, outcome)
            if check.verdict == "failed" and outcome.returned and case in strict:
                return check
    return None


def _walks_a_set(code: str) -> bool:
    """Return whether code may take a set's members in order. Most only ask what is in one."""
    names = re.findall(rf"\b(\w+)(?::[^=\n]+)? *= *{_NEW_SET}", code)
    sets = "|".join([_NEW_SET, *(rf"{name}\b" for name in names)])
    return bool(re.search(rf"{_WALKS}(?:{sets})", code))
