import asyncio
import math
from contextlib import closing
from pathlib import Path

import pytest

from falsework.core.patch import ORIGINAL
from falsework.intake.function_task import read_task
from falsework.workspace.file.workspace import FileWorkspace
from falsework.workspace.protocol import SearchBudget

WHO = "import os\ndef f(x):\n    return os.getpid()\n"
TASK = read_task(WHO, tests="assert f(1) == 0\n")


@pytest.fixture
def workspace(sandbox):
    return FileWorkspace(TASK, sandbox)


@pytest.fixture
def search():
    search = SearchBudget(math.inf)
    with closing(search.spare):
        yield search


def screened(workspace, search, *codes, cpu=1.0):
    checks = asyncio.run(
        workspace.callee(TASK.focus)
        .prefilter()
        .screen(codes, TASK.tests[0], cpu=cpu, search=search)
    )
    return [check.outcome for check in checks]


def test_a_search_keeps_one_process_and_proof_gets_its_own(workspace, search):
    callee = workspace.callee(TASK.focus)
    (first,) = screened(workspace, search, WHO)
    (second,) = asyncio.run(callee.prefilter().run(WHO, [(1,)], cpu=2.0, search=search))
    (apart,) = asyncio.run(callee.call(ORIGINAL, [(1,)], cover=True))
    (tested,) = asyncio.run(workspace.test(ORIGINAL)).checks
    assert first.value == second.value not in (apart.value, tested.outcome.value)
    assert 3 in second.lines
    search.spare.close()
    assert not Path(f"/proc/{first.value}").exists()


def test_a_variant_that_ends_the_process_does_not_end_the_search(workspace, search):
    assert screened(workspace, search, WHO.replace("getpid()", "_exit(3)"))[0].ending == "crashed"
    assert screened(workspace, search, WHO)[0].returned


def test_a_run_that_was_cut_short_leaves_no_answers_for_the_next(workspace, search):
    code = "def f(x):\n    while not x: pass\n    return x\n"
    cut = asyncio.run(
        workspace.callee(TASK.focus).prefilter().run(code, [(0,), (7,)], cpu=0.03, search=search)
    )
    assert [outcome.ending for outcome in cut] == ["time-limit"]
    assert screened(workspace, search, code)[0].value == 1


def test_screening_ends_at_the_deadline(workspace):
    assert len(screened(workspace, SearchBudget(0.0), WHO, WHO + "#", WHO + "##")) == 1


def test_a_brief_limit_stops_loops_and_recursion_and_spares_the_next_variant(workspace, search):
    loop, deep = "def f(x):\n    while True: pass\n", "def f(x):\n    return f(x)\n"
    outcomes = screened(workspace, search, loop, deep, "def f(x):\n    return 5\n", cpu=0.015)
    assert [outcome.returned for outcome in outcomes] == [False, False, True]
    down = "def f(x):\n    return x if x > 20000 else f(x + 1)\n"
    assert screened(workspace, search, down)[0].value == 20001
