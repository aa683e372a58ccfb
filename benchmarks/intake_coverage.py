"""How much of the datasets' descriptions is read, and whether it is read rightly.

Usage: python benchmarks/intake_coverage.py --data DIR  (DIR holds debugbench/ and humanevalfix/)
"""

import argparse
from pathlib import Path

from falsework.bench.datasets import LANGUAGES, load
from falsework.errors import InputError
from falsework.intake.description import clean_description
from falsework.intake.examples import labelled_examples
from falsework.intake.function_task import read_task
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from falsework.workspace.answers import match


def debugbench_examples(data: Path | None) -> None:
    items = [item for language in LANGUAGES for item in load("debugbench", language, data)]
    found = {
        slug: labelled_examples(clean_description(description))
        for slug, description in {item.slug: item.description for item in items}.items()
    }
    short = [slug for slug, read in found.items() if read.warnings or not read.examples]
    count = sum(len(read.examples) for read in found.values())
    print(f"DebugBench: {count} examples; all read in {len(found) - len(short)} of {len(found)}")
    print("  not so:", *short)


def entry_name(code: str, description: str) -> str | None:
    try:
        signature = read_task(code, description=description).spec.signature
    except InputError:
        return None
    return signature.name if signature else None


def debugbench_entries(data: Path | None) -> None:
    items = load("debugbench", "python", data)
    problems = {item.slug: item for item in items}
    names = {slug: entry_name(i.solution, i.description) for slug, i in problems.items()}
    missed = [
        item.id
        for item in items
        if names[item.slug] is None
        or entry_name(item.buggy_code, item.description) != names[item.slug]
    ]
    print(f"DebugBench Python: entry point found in {len(items) - len(missed)} of {len(items)}")
    print("  not so:", *missed)
    unbound = [
        slug
        for slug, item in problems.items()
        if not read_task(item.solution, description=item.description).spec.examples
    ]
    print(f"  examples bound in {len(problems) - len(unbound)} of {len(problems)}; not:", *unbound)


def humanevalfix_examples(data: Path | None) -> None:
    python, count, failed = language_named("python"), 0, []
    with Sandbox() as sandbox:
        for item in load("humanevalfix", "python", data):
            spec = read_task(item.solution, description=item.description, function=item.entry).spec
            assert spec.signature is not None
            inputs = [case.args for case in spec.examples]
            outcomes = python.run(sandbox, item.solution, spec.signature, inputs, Conditions())
            count += len(inputs)
            failed += [
                f"  {item.id}: {case.args} gives {outcome.value!r}, not {case.expected!r}"
                for case, outcome in zip(spec.examples, outcomes, strict=True)
                if not outcome.returned
                or match(case.expected, outcome.value, spec.answers) != "same"
            ]
    print(f"HumanEvalFix Python: the solutions pass {count - len(failed)} of {count} examples")
    print(*failed, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="without it, the datasets are downloaded")
    data = parser.parse_args().data
    debugbench_examples(data and data / "debugbench")
    debugbench_entries(data and data / "debugbench")
    humanevalfix_examples(data and data / "humanevalfix")


if __name__ == "__main__":
    main()
