"""A dataset of a few functions in HumanEvalFix's format, a model that mends them, and a command."""

import json
import re
import sys

from falsework.bench.runs import open_run

COMMAND = [sys.executable, "-m", "falsework", "bench"]


def function(number, sign):
    return f"def shift{number}(x: int) -> int:\n    return x {sign} {number + 1}\n"


def write_dataset(folder, count=4):
    rows = []
    for number in range(count):
        name, step = f"shift{number}", number + 1
        declaration, buggy = function(number, "-").splitlines(keepends=True)
        test = f"def check({name}):\n    assert {name}(%d) == %d\n\ncheck({name})\n"
        rows.append(
            {
                "task_id": f"Python/{number}",
                "docstring": f"{name} returns x plus {step}.",
                "declaration": declaration,
                "buggy_solution": buggy,
                "canonical_solution": f"    return {step} + x  # SECRET\n",
                "example_test": test % (1, 1 + step),
                "test": test % (7700, 7700 + step),
                "entry_point": name,
                "bug_type": "operator misuse",
            }
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "python.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def number_in(received):
    return int(re.search(r"shift(\d+)", received.text)[1])


def mend_even(received):
    """Right for the even items, and wrong for the odd ones."""
    number = number_in(received)
    return f"```python\n{function(number, '*' if number % 2 else '+')}```"


def records(folder):
    return {record.job: record for record in open_run(folder).records()}


def outcomes(folder):
    """All of a run's results that do not depend on the clock."""
    return {
        job: (
            *(r.code, r.status, r.evidence, r.origin, r.changed_lines, r.passed, r.verdict),
            *(r.error, r.usage.requests, r.usage.input_tokens, r.usage.output_tokens, r.unused),
        )
        for job, r in records(folder).items()
    }
