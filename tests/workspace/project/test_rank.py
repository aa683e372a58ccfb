from falsework.workspace.project.failing_trace import FailingTrace
from falsework.workspace.project.rank import rank
from falsework.workspace.project.runs import TestRun
from tests.support.projects import function_in

CODE = "".join(f"def {name}(x):\n    y = x + 1\n    return y * 2\n" for name in "abc")


def ranked(tmp_path, reached=None, **trace):
    functions = function_in(tmp_path, CODE, "a").module.functions
    executed = {f: {f.first + 1, f.last} for f in functions}
    loading = frozenset(f for f in functions if f.name in trace.pop("loading", ""))
    reached = {n: frozenset(("m.py", at) for at in lines) for n, lines in (reached or {}).items()}
    before = {node: TestRun(node, "passed") for node in reached}
    order = rank(FailingTrace(executed, loading, **trace), before, reached)
    return "".join(function.name for function in order)


def test_a_function_that_passing_tests_run_ranks_below_one_that_they_do_not(tmp_path):
    assert ranked(tmp_path, {"one": [2, 3, 5, 6], "two": [2, 3]}) == "cba"


def test_the_innermost_frame_ranks_above_its_caller_and_that_above_the_rest(tmp_path):
    assert ranked(tmp_path, frames=(("m.py", 8), ("m.py", 5))) == "bca"


def test_code_that_ran_only_on_import_ranks_last(tmp_path):
    assert ranked(tmp_path, loading="a")[-1] == "a"
