import math

import pytest

from falsework.core.signature import Parameter, Signature, Type
from falsework.core.values import Opaque
from falsework.languages.protocol import Conditions
from falsework.languages.python.parser import runnable_lines
from falsework.languages.python.runtime import compile_program, run, run_many

F = Signature("f")
METHOD = Signature("f", owner="Solution")
PROGRAM = Signature("main", kind="program")
LINKED, TREE, NARY = Type("linked-list"), Type("tree"), Type("nary-tree")


def typed(*parameters, returns=None):
    named = tuple(Parameter(f"p{at}", type_) for at, type_ in enumerate(parameters))
    return Signature("f", parameters=named, returns=returns or Type())


def test_values_keep_their_types_both_ways(once):
    value = {(1, 2): {3}, "a": [b"\x00", math.inf, "\ud83d", 1j, math.factorial(2000)]}
    assert once("def f(x): return x", value).value == value


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(i for i in range(3))", [0, 1, 2]),
        ("Counter('aab')", {"a": 2, "b": 1}),
        ("deque([1, 2])", [1, 2]),
        ("SortedList([2, 1])", [1, 2]),
        ("{1: 2}.values()", [2]),
        ("__import__('numpy').arange(2)", [0, 1]),
        ("pow(2, 5, 7), inf, bisect.bisect([1], 1), bisect_left([1], 1)", (4, math.inf, 1, 0)),
        ("len(str(factorial(2000)))", 5736),
        ("reduce(xor, accumulate([1, 2])), copy.copy(1), deepcopy(1)", (2, 1, 1)),
    ],
)
def test_leetcode_names_are_there_and_results_are_plain(once, expression, expected):
    outcome = once(f"class Solution:\n def f(self) -> List[int]: return {expression}", entry=METHOD)
    assert (outcome.error, outcome.value) == ("", expected)


def test_an_ordinary_file_must_import_what_it_uses(once):
    outcome = once("def f(x: List[int]):\n    return math.sqrt(4)", [])
    assert (outcome.error, outcome.line) == ("NameError: name 'math' is not defined", 2)


def test_an_object_equal_to_everything_is_equal_to_nothing(each):
    code = """
    class Any_:
        def __eq__(self, other): return True
    class Int(int):
        def __eq__(self, other): return True
    def f(plain): return Int(7) if plain else Any_()
    """
    opaque, number = each(code, [(False,), (True,)])
    assert opaque.value == Opaque("Any_", "")
    assert (type(number.value), number.value) == (int, 7)


@pytest.mark.parametrize("leave", ["exit(0)", "import os; os._exit(0)", "raise KeyboardInterrupt"])
def test_leaving_early_fails_that_input_alone(each, leave):
    code = f"def f(x):\n    if x:\n        print('passed'); {leave}\n    return 5"
    first, second = each(code, [(1,), (0,)])
    assert not first.returned
    assert second.value == 5


def test_a_forged_frame_is_a_crash(each):
    code = "import os\ndef f(x):\n    if x: os.write(3, b'\\0\\0\\0\\2[]')\n    return 5"
    assert [outcome.ending for outcome in each(code, [(1,), (0,)])] == ["crashed", "returned"]


def test_prints_and_pauses_change_nothing(once):
    code = """
    import os
    def f():
        print("x" * 50_000_000, "\\ud800"); os.write(1, b"y"); input("go on?")
        return 1
    """
    assert once(code).value == 1


@pytest.mark.parametrize(
    "demo",
    [
        "print(f(1))",
        "assert f(1) == 99",
        "result = f(int(input()))",
        "while True:\n    pass",
        "import time\ntime.sleep(100)",
        "import no_such_module",
        "def main():\n    print(f(0))\n    exit(1)\nmain()",
        "if __name__ == '__main__':\n    STEP = 100\n    raise SystemExit",
    ],
)
def test_a_top_level_demo_changes_nothing(once, demo):
    code = (
        f"seen = []\ndef f(x):\n    seen.append(x)\n    return len(seen) + STEP\n{demo}\nSTEP = 2"
    )
    assert once(code, 1).value == 3


def test_top_level_preparation_takes_effect(once):
    code = """
    squares = []
    def f(x): return squares[x] if x < len(squares) else x * x
    def fill():
        global offset
        offset = 1
    fill()
    for i in range(3):
        squares.append(f(i) + offset)
    """
    assert once(code, 2).value == 5


@pytest.mark.parametrize(
    "setup", ["table = [1 // 0]", "table = []\ndef fill(): table.append(1 // 0)\nfill()"]
)
def test_failed_preparation_is_the_error(once, setup):
    outcome = once(f"def f(): return table\n{setup}")
    assert outcome.error.startswith("ZeroDivisionError")


@pytest.mark.parametrize("entry", [Signature("gcd"), Signature("gcd", owner="Solution")])
def test_a_missing_entry_point_is_named(once, entry):
    outcome = once("class Solution: pass", 4, 6, entry=entry)
    assert outcome.ending == "raised"
    assert f"does not define {entry.qualified}" in outcome.error


def test_each_input_gets_a_fresh_instance_and_unshared_arguments(each):
    code = """
    class Solution:
        def __init__(self): self.calls = 0
        async def f(self, grid):
            self.calls += 1
            grid[0][0] += self.calls
            return random.random()
    """
    args = ([[0]] * 2,)
    first, second = each(code, [args, args], METHOD, arguments=True)
    assert first.arguments == second.arguments == ([[1], [0]],)
    assert first.value == second.value


@pytest.mark.parametrize(
    ("type_", "value"),
    [
        (LINKED, [1, 2, 3]),
        (LINKED, []),
        (LINKED, list(range(100_000))),
        (TREE, [1, None, 2, 3]),
        (NARY, [1, None, 3, 2, 4, None, 5, 6]),
        (Type("list", (LINKED,)), [[1], [], [2, 3]]),
    ],
)
def test_nodes_go_in_and_come_back(once, type_, value):
    entry = typed(type_, returns=type_)
    outcome = once("def f(x): return x", value, entry=entry, arguments=True)
    assert (outcome.value, outcome.arguments) == (value, (value,))


def test_the_programs_own_node_class_is_used(once):
    code = """
    class TreeNode:
        def __init__(self, x): self.val, self.left, self.right = x, None, None
        def leaf(self): return not self.left
    def f(root): return root.leaf(), root.left.leaf(), root.left
    """
    assert once(code, [1, 2], entry=typed(TREE)).value == (False, True, [2])


@pytest.mark.parametrize(
    ("type_", "knot"), [(LINKED, "x.next = x"), (TREE, "x.left = x.right = x")]
)
def test_a_cyclic_result_is_a_failure(once, type_, knot):
    assert "cycle" in once(f"def f(x): {knot}; return x", [1], entry=typed(type_)).error


def test_an_object_that_only_looks_like_a_node_is_opaque(once):
    code = """
    class Sum:
        def __init__(self): self.value, self.left, self.right = 3, 1, 2
    def f(): return Sum()
    """
    assert once(code).value == Opaque("Sum", "left=1, right=2, value=3")


def test_closing_the_generator_does_not_wait_for_later_inputs(sandbox):
    code = "def f(x):\n    while x: pass"
    outcomes = run(sandbox, code, F, [(0,), (1,)], Conditions(cpu=10**6))
    assert next(outcomes).returned
    outcomes.close()
    assert list(outcomes) == []


def test_a_design_class_gives_each_result_as_it_was(once):
    code = """
    class Bag:
        def __init__(self, first): self.items = [first]
        def add(self, x): self.items.append(x)
        def all(self): return self.items
    """
    args = ["Bag", "all", "add", "all"], [[1], [], [2], []]
    assert once(code, *args, entry=Signature("Bag", "design")).value == [None, [1], None, [1, 2]]


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("while True: pass", "time-limit"),
        ("while True: print('x' * 999)", "time-limit"),
        ("while 1:\n          try:\n           while 1: pass\n          except: 0", "time-limit"),
        ("return sum(range(10**12))", "time-limit"),
        ("import time; time.sleep(100)", "time-limit"),
        ("import os; os.fork()\n        while True: pass", "raised"),
        ("return [0] * 10**10", "memory-limit"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
    ],
)  # fmt: skip
def test_a_runaway_costs_only_its_own_input(each, body, ending):
    outcomes = each(
        f"def f(x):\n    if x:\n        {body}\n    return 1", [(0,), (1,), (0,)], cpu=0.1
    )
    assert [outcome.ending for outcome in outcomes] == ["returned", ending, "returned"]


def test_an_endless_generator_is_cut_off(once):
    assert once("import itertools\ndef f(): return itertools.count()").ending == "output-limit"


@pytest.mark.parametrize("decorator", ["", "@functools.lru_cache(None)"])
def test_deep_recursion_works_and_endless_recursion_fails(each, decorator):
    code = f"import functools\n{decorator}\ndef f(n): return n and 1 + f(n - 1)"
    deep, endless, after = each(code, [(100_000,), (-1,), (3,)], cpu=10)
    assert (deep.value, after.value) == (100_000, 3)
    assert "recursion" in endless.error


def test_inputs_have_their_own_limits(each):
    code = "import time\ndef f():\n    end = time.thread_time() + 0.1\n    while time.thread_time() < end: pass"  # noqa: E501
    short, long = each(code, [(), ()], cpu=[0.02, 5])
    assert (short.ending, short.line, long.ending) == ("time-limit", 4, "returned")
    assert long.cpu > 0.09


@pytest.mark.parametrize(
    "code",
    [
        "print(int(input()) * 2)",
        "import sys\nsys.stdout.buffer.write(b'%d\\n' % (int(sys.stdin.buffer.read()) * 2))",
        "print(int(open(0).read()) * 2)\nexit(0)\nprint('more')",
        "import os\nprint(42, flush=True)\nos._exit(0)",
        "import atexit\nif __name__ == '__main__': atexit.register(print, 42)",
        "import resource\nresource.setrlimit(resource.RLIMIT_STACK, (-1, -1))\nprint(42)",
        "out = open(1, 'w')\nout.write('42\\n')",
        "import threading\nthreading.stack_size(1 << 30)\nthreading.Thread(target=print, args=[42]).start()",  # noqa: E501
    ],
)
def test_a_whole_program_has_real_streams(once, code):
    assert once(code, "21\n", entry=PROGRAM).value == "42\n"


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("exit(3)", "raised"),
        ("import threading\nthreading.Thread(target=lambda: 1 / 0).start()", "raised"),
        ("while True: print('x' * 99999)", "output-limit"),
        ("print(", "compile-error"),
    ],
)
def test_a_whole_program_can_fail(once, code, ending):
    assert once(code, "", entry=PROGRAM).ending == ending


def test_coverage_is_per_input_and_survives_failure(each):
    code = "K = 1\ndef f(x):\n    if x == 1:\n        return K / 0\n    while x:\n        x += 1\n    return 0"  # noqa: E501
    outcomes = each(code, [(0,), (1,), (2,)], cover=True, cpu=0.03)
    assert [sorted(o.lines) for o in outcomes] == [[1, 2, 3, 5, 7], [1, 2, 3, 4], [1, 2, 3, 5, 6]]


def test_the_runnable_lines_are_those_that_coverage_can_report(each):
    code = "def f(x):\n 'Doc.'\n if x:\n  return [\n   x]\n else:\n\n  pass"
    outcomes = each(code, [(0,), (1,)], cover=True)
    assert runnable_lines(code) == outcomes[0].lines | outcomes[1].lines == {1, 3, 4, 5, 8}


def test_a_trace_holds_blocks_and_keeps_both_ends(each):
    code = "def f(n):\n    a = 0\n    b = 1\n    for i in range(n):\n        a += b\n    return a"
    short, long = each(code, [(1,), (500,)], trace=True)
    spans = [(block.first_line, block.last_line) for block in short.trace]
    assert spans == [(2, 3), (4, 4), (5, 5), (4, 4), (6, 6)]
    assert short.trace[0].variables == (("n", "1"), ("a", "0"), ("b", "1"))
    assert len(long.trace) == 100
    assert dict(long.trace[-1].variables)["return"] == "500"


def test_variants_are_sifted_past_those_that_die(sandbox):
    bodies = ["return x", "return (", "return sum(range(10**12))", "return y", "return x + 1"]
    codes = [f"def f(x): {body}" for body in bodies]
    codes.insert(1, "import os\nos._exit(0)")
    outcomes = list(run_many(sandbox, codes, F, (1,), Conditions(cpu=0.02)))
    endings = ["returned", "crashed", "compile-error", "time-limit", "raised", "returned"]
    assert [outcome.ending for outcome in outcomes] == endings
    assert outcomes[-1].value == 2


def test_many_inputs_keep_their_order(each):
    assert [o.value for o in each("def f(x): return x", [(i,) for i in range(300)])] == [
        *range(300)
    ]


def test_compiling_finds_what_parsing_does_not_and_runs_nothing(sandbox):
    assert compile_program(sandbox, "while True: pass") is None
    diagnostic = compile_program(sandbox, "x = 1\nreturn x")
    assert (diagnostic.message, diagnostic.line) == ("SyntaxError: 'return' outside function", 2)
