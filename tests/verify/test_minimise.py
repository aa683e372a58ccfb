import asyncio

import pytest

from falsework.intake.function_task import read_task
from falsework.languages import language_named
from falsework.text.cause import describe_change
from falsework.verify.cosmetics import is_rewrite, restore_names
from falsework.verify.minimise import minimise
from falsework.workspace.file.workspace import FileWorkspace
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED, STREAK_REFERENCE


def small(task, fixed, sandbox):
    workspace = FileWorkspace(task, sandbox)
    patch = asyncio.run(minimise(task, workspace.callee(task.focus).patch(fixed), workspace))
    return workspace.read(patch, task.name)


@pytest.fixture
def minimised(sandbox):
    task = read_task(STREAK_BUGGY, description=STREAK)
    return lambda fixed: small(task, fixed, sandbox)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  # a single day is a run", ""),
        ("            current = 1\n", "            current = 1\n\n        # Fixed above.\n"),
        ("current", "run"),
        ("max(best, current)", "max(\n            best,\n            current,\n        )"),
        ("current += 1", "current = current + 1"),
        ("    return best", "    answer = best\n    return answer"),
    ],
)
def test_a_needless_change_is_undone(minimised, old, new):
    assert minimised(STREAK_FIXED.replace(old, new)) == STREAK_FIXED


def test_a_change_that_no_input_executes_is_kept(minimised):
    guard = "    if not temps:\n        return 0\n    best = current"
    guarded = STREAK_FIXED.replace("    best = current", guard)
    documented = guarded.replace(
        "    if not", '    """\n    Find it.\n\n    Fast.\n    """\n    if not'
    )
    assert minimised(documented) == guarded
    assert minimised(guarded) == guarded


def test_a_change_that_only_generated_inputs_need_is_kept(sandbox):
    task = read_task(STREAK_BUGGY.replace("] > temps", "] >= temps"), description=STREAK)
    assert small(task, STREAK_FIXED, sandbox) == STREAK_FIXED


def test_a_rewrite_is_left_as_it_is(minimised):
    assert minimised(STREAK_REFERENCE) == STREAK_REFERENCE


def test_new_names_do_not_make_a_rewrite():
    python = language_named("python")
    renamed = STREAK_FIXED.replace("current", "k").replace("best", "longest_so_far")
    assert not is_rewrite(STREAK_BUGGY, renamed, python)
    assert is_rewrite(STREAK_BUGGY, STREAK_REFERENCE, python)


def test_added_definitions_and_changed_constants_make_no_rewrite():
    python = language_named("python")
    table = "RATES = {\n" + "".join(f"    'kind {n}': {n},\n" for n in range(9)) + "}\n"
    code = f"{table}\n\ndef rate(kind):\n    return RATES[kind]\n"
    other_table = "RATES = dict(\n" + "".join(f"    k{n}=-1.5,\n" for n in range(9)) + ")\n"
    helper = "\n\ndef clean(kind):\n" + "".join(f"    kind += '{n}'\n" for n in range(9))
    assert not is_rewrite(code, code.replace(table, other_table), python)
    assert not is_rewrite(code, code.replace("RATES[kind]", "0 + len(clean(1))") + helper, python)


@pytest.mark.parametrize(
    ("fixed", "cause"),
    [
        ("a\nif x <= y:\n", "Line 2 has `<` where it needs `<=`."),
        ("a\n    if x < y:\n", "Line 2 had the wrong indentation."),
        ("a\nb\nif x < y:\n", "Code was missing after line 1."),
        ("if x < y:\n", "Line 1 had to go."),
    ],
)
def test_a_change_is_put_into_words(fixed, cause):
    assert describe_change("a\nif x < y:\n", fixed) == cause


def test_a_repair_of_the_files_own_demonstration_is_kept(sandbox):
    demo = "print(longest_streak(week))\n"
    task = read_task(STREAK_BUGGY + demo, description=STREAK)
    fixed = f"{STREAK_FIXED}week = [1, 2]\n{demo}"
    assert small(task, fixed, sandbox) == fixed


def test_no_hunk_is_undone_where_no_input_tells_the_fix_from_the_original(sandbox):
    task = read_task(STREAK_FIXED, description=STREAK)
    fixed = STREAK_FIXED.replace("+= 1", "= current + 1").replace(
        "(best, current)", "(current, best)"
    )
    assert small(task, fixed, sandbox) == fixed


def test_a_branch_whose_body_no_input_reaches_keeps_its_condition(minimised):
    branch = "    if len(temps) > 30:\n        return -1\n    best = current"
    guarded = STREAK_FIXED.replace("    best = current", branch)
    assert minimised(guarded) == guarded


def test_a_value_that_the_fix_uses_is_not_named_underscore_again():
    old, new = "for _ in xs:\n    n += 1\n", "for x in xs:\n    n += x\n"
    assert restore_names(old, new, language_named("python")) == new
