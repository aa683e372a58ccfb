from dataclasses import replace

from falsework.core.attempt import Suggestions
from falsework.core.task import Program
from falsework.intake.program_task import read_either
from falsework.workspace.file.collect_inputs import gather_inputs

COUNTING = "Read n (1 <= n <= 5000), then n integers from 1 to 5.\n\nInput\n3\n1 1 2\n\nOutput\n1\n"
GENERATOR = Program(
    "import random, sys\nrandom.seed(sys.argv[1])\nn = random.randint(1, 6)\n"
    "print(n)\nprint(*random.choices(range(1, 6), k=n))\n"
)


def gathered(code, description, sandbox, **given):
    task = replace(
        read_either(code, language="python", name="a.py", description=description), **given
    )
    return gather_inputs(task, [case.args for case in task.tests], Suggestions(), sandbox)


def test_the_edges_come_first_and_the_doubted_inputs_last(sandbox):
    inputs = gathered("def f(xs): return xs[-1]\n", "f([2, 5, 9]) == 9", sandbox)
    doubted = [bool(inputs.doubt(args)) for args in inputs.usual]
    assert inputs.usual[0] == inputs.edges[0] == ([],)
    assert doubted == sorted(doubted) and 0 < sum(doubted) < len(doubted) / 2


def test_a_generator_of_small_inputs_is_extended_only_where_the_statement_is_read_whole(sandbox):
    safe = gathered("input()\n", COUNTING, sandbox, generator=GENERATOR)
    assert max(len(text.split()) for (text,) in safe.usual) == 7
    assert [len(text.split()) for (text,) in safe.large()] == [5001] * 3
    promised = f"It is guaranteed that a pair exists. {COUNTING}"
    unsafe = gathered("input()\n", promised, sandbox, generator=GENERATOR)
    assert not unsafe.large() and unsafe.untried(unsafe.usual) == ("the largest stated size",)
