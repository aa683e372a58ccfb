"""Building and calling C++ and Java programs as LeetCode does.

A program is called through the problem's declarations and not its own, so the compiler refuses a
method that is missing, private or of other types.
"""

from falsework.bench.judge.compiled import cpp, java
from falsework.bench.judge.compiled.caller import Caller, Submission

__all__ = ["MAKE_CALLER", "SUBMIT", "Caller", "Submission"]

MAKE_CALLER = {"cpp": cpp.make_caller, "java": java.make_caller}
SUBMIT = {"cpp": cpp.submit, "java": java.submit}
