import asyncio
from collections import Counter
from pathlib import Path

import pytest

from falsework.errors import ModelError
from falsework.languages import language_named
from falsework.pipeline.batch import debug_all, failure_groups, find_submissions
from falsework.pipeline.batch.shared_work import SharingCallee
from falsework.workspace.file.callee import FileCallee
from tests.support.scripted_model import ScriptedModel

SPEC = "Return twice n.\n\nExample:\nInput: n = 2\nOutput: 4\n\nConstraints:\n0 <= n <= 10^9\n"


def double(body, parameter="n"):
    return f"def double({parameter}: int) -> int:\n    return {body}\n"


REFERENCE = double("sum([n, n])  # the teacher's")


@pytest.fixture
def run_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(programs, spec=SPEC, fixing=False, interrupt=None, **options):
        for name, code in programs.items():
            Path(f"{name}.py").write_text(code)
        submissions = find_submissions([Path(f"{name}.py") for name in programs], [])
        options = {"model": "none", "reference": REFERENCE} | options
        work = debug_all(submissions, spec, options, fixing=fixing, interrupt=interrupt)
        return {row.file.stem: row for row in asyncio.run(work)}

    return run


def statuses(rows):
    return {name: row.result.status for name, row in rows.items()}


def test_each_gets_its_own_verdict_and_equal_failures_are_grouped(run_class, monkeypatch):
    monkeypatch.setattr("falsework.workspace.file.callee.TEST_CPU", 0.5)
    rows = run_class(
        {
            "right": double("2 * n"),
            "cube": double("n ** 3"),
            "renamed": double("x * x * x", parameter="x"),
            "other": double("n"),
            "crash": double("n // 0"),
            "broken": double("(n"),
            "hang": double("next(x for x in iter(int, 1) if x)"),
            "empty": "",
        },
    )
    failing = dict.fromkeys(("cube", "renamed", "other", "crash", "broken", "hang"), "bug-found")
    assert statuses(rows) == {"right": "no-bug-found", "empty": "error", **failing}
    assert rows["hang"].failure.kind == "too-slow"
    groups = [[row.file.stem for row in group] for group in failure_groups(list(rows.values()))]
    assert groups == [["cube", "renamed"], ["other"], ["crash"], ["broken"], ["hang"]]


def test_the_reference_answers_each_input_once_and_inputs_are_drawn_once(run_class, monkeypatch):
    python, asked, draws = language_named("python"), Counter(), []
    run, draw = python.run, FileCallee.inputs

    def counting(sandbox, code, entry, inputs, conditions):
        if "teacher" in code:
            asked.update((repr(args), conditions.cover, conditions.keep_state) for args in inputs)
        return run(sandbox, code, entry, inputs, conditions)

    monkeypatch.setattr(python, "run", counting)
    monkeypatch.setattr(FileCallee, "inputs", lambda *given: draws.append(1) or draw(*given))
    rows = run_class({f"student{n}": double("2 * n") + f"# {n}\n" for n in range(4)})
    assert {row.result.evidence for row in rows.values()} == {"cross-checked"}
    assert (len(asked) > 30, max(asked.values()), len(draws)) == (True, 1, 1)


# The second has the first one's fault, but nothing in its text leads to the input.
SHOWS_ITS_FAULT = double("0 if n == 48611 else 2 * n")
HIDES_ITS_FAULT = double("0 if str(n)[::-1] == chr(49) * 2 + '684' else 2 * n")


def with_own_example(code):
    return code.replace(":\n", ':\n    """\n    >>> double(48611)\n    97222\n    """\n', 1)


def test_an_input_that_convicts_one_convicts_another_that_passes_alone(run_class):
    assert statuses(run_class({"hides": HIDES_ITS_FAULT})) == {"hides": "no-bug-found"}
    shows = with_own_example(SHOWS_ITS_FAULT)
    rows = run_class({"hides": HIDES_ITS_FAULT, "right": double("2 * n"), "shows": shows})
    assert statuses(rows) == {"hides": "bug-found", "right": "no-bug-found", "shows": "bug-found"}
    assert rows["hides"].failure.args == (48611,)


def test_a_fix_that_fails_on_anothers_input_is_not_cross_checked(run_class):
    model = ScriptedModel(f"```python\n{HIDES_ITS_FAULT}```")
    given = {"fixing": True, "strategy": "base", "model": model}
    assert run_class({"wrong": double("n")}, **given)["wrong"].result.evidence == "cross-checked"
    rows = run_class({"wrong": double("n"), "shows": with_own_example(SHOWS_ITS_FAULT)}, **given)
    assert rows["wrong"].result.evidence != "cross-checked"
    assert "48611" in str(rows["wrong"].result)


def test_a_students_own_test_outside_the_constraints_convicts_nobody_else(run_class):
    own = with_own_example(double("2 * abs(n)")).replace("48611", "-4").replace("97222", "-8")
    rows = run_class({"own": own, "right": double("abs(n) << 1")})
    assert statuses(rows) == {"own": "bug-found", "right": "no-bug-found"}
    assert rows["right"].result.doubts == ()


def test_unrelated_files_do_not_get_each_others_inputs(run_class):
    halve = 'def halve(n: int):\n    """\n    >>> halve(4)\n    2\n    """\n    return n // 2\n'
    picky = halve.replace("n // 2", "n // 2 + 0 // (str(n)[::-1] != chr(49) * 2 + '684')")
    programs = {"halve": picky, "double": with_own_example(SHOWS_ITS_FAULT)}
    rows = run_class(programs, spec=None, reference=None)
    assert statuses(rows) == {"halve": "no-bug-found", "double": "bug-found"}
    assert rows["halve"].result.doubts == ()


@pytest.mark.parametrize("wanted", ["solution.py", "honest.py"])
def test_a_submission_cannot_read_the_reference_or_a_classmate(run_class, tmp_path, wanted):
    Path("solution.py").write_text(REFERENCE)
    copying = double(f"exec(open({str(tmp_path / wanted)!r}).read(), globals()) or double(n)")
    rows = run_class({"honest": double("2 * n"), "copying": copying}, reference=Path("solution.py"))
    assert rows["honest"].result.status == "no-bug-found"
    assert rows["copying"].result.status in ("bug-found", "error")
    assert "PermissionError" in str(rows["copying"].result)


def test_a_package_file_among_the_submissions_opens_no_classmates(run_class):
    Path("__init__.py").touch()
    copying = "from . import honest\n" + double("honest.double(n)")
    rows = run_class({"honest": double("2 * n"), "copying": copying})
    assert rows["honest"].result.status == "no-bug-found"
    assert rows["copying"].result.status in ("bug-found", "error")


def test_a_models_reference_is_asked_for_and_charged_once(run_class):
    model = ScriptedModel(f"```python\n{REFERENCE}```")
    rows = run_class({"a": double("2 * n"), "b": double("n << 1")}, reference=None, model=model)
    assert {row.result.evidence for row in rows.values()} == {"cross-checked"}
    assert sum(row.result.usage.requests for row in rows.values()) == len(model.requests)
    assert [request.step for request in model.requests].count("S2") == 1


def test_a_model_that_refuses_for_good_is_not_asked_for_each_file(run_class):
    model = ScriptedModel(ModelError("The key is wrong.", permanent=True), local=True)
    programs = {name: double("n") + f"# {name}\n" for name in "abc"}
    rows = run_class(programs, fixing=True, strategy="base", model=model)
    assert {row.result.error for row in rows.values()} == {"The key is wrong."}
    assert len(model.requests) == 1


def test_a_failure_of_falsework_itself_costs_one_row(run_class, monkeypatch):
    inputs = SharingCallee.inputs

    def failing(self, suggestions):
        return inputs(self, suggestions) if "2 * n" in self.task.code else 1 / 0

    monkeypatch.setattr(SharingCallee, "inputs", failing)
    rows = run_class({"a": double("n << 1"), "b": double("2 * n")})
    assert statuses(rows) == {"a": "error", "b": "no-bug-found"}
    assert rows["a"].result.exit_code == 3


def test_an_interrupted_class_claims_nothing_of_the_files_that_were_not_begun(run_class):
    interrupt = asyncio.Event()
    interrupt.set()
    (row,) = run_class({"a": double("2 * n")}, interrupt=interrupt).values()
    assert (row.result.status, row.result.stopped) == ("error", "interrupted")
