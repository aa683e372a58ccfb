import asyncio
import inspect
import json
import sys
from importlib import import_module
from pathlib import Path

import pytest

import falsework
from falsework import events
from falsework.errors import ModelError
from falsework.models import Message, Metered, Reply, Request, open_model
from falsework.sandbox import COMPILER, Job, Limits, Sandbox

RESULT = (
    "status evidence summary origin rewrite code diff cause lines counterexample doubts proposal "
    "steps usage seconds stopped warnings error exit_code"
)
# Each callable's parameters, in order. Those after `*` are given by name alone.
SIGNATURES = {
    "falsework:fix": "code spec",
    "falsework:check": "code spec",
    "falsework:fix_async": "code spec",
    "falsework:check_async": "code spec",
    "falsework:Result": RESULT,
    "falsework:Result.failure": "error",
    "falsework:Counterexample": "kind source call args expected actual error line program",
    "falsework:Doubt": "text counterexample",
    "falsework:Step": "name ran summary output",
    "falsework:Usage": "requests input_tokens output_tokens model_seconds cost",
    "falsework.events:Started": "step text",
    "falsework.events:Finished": "step text output",
    "falsework.events:Progress": "text done total unit",
    "falsework.events:Notice": "text",
    "falsework.events:Proposed": "attempt",
    "falsework.models:Message": "role content",
    "falsework.models:Request": "messages step temperature seed prefill stop grammar "
    "expected_tokens max_tokens",
    "falsework.models:Reply": "text cut_off usage",
    "falsework.models:Model.price": "self input_tokens output_tokens",
    "falsework.models:Model.answer": "self request",
    "falsework.models:Model.aclose": "self",
    "falsework.models:Metered": "model max_cost",
    "falsework.models:open_model": "name * base_url timeout",
    "falsework.sandbox:Limits": "cpu wall memory output disk files stack frame kept",
    "falsework.sandbox:Sandbox": "confined",
    "falsework.sandbox:Sandbox.run": "self command * profile limits scratch cwd stdin",
    "falsework.sandbox:Sandbox.spawn": "self command * profile limits scratch cwd stdin peer",
    "falsework.sandbox:Sandbox.fork": "self worker limits * stdin peer",
    "falsework.sandbox:Job.send": "self message",
    "falsework.sandbox:Job.receive": "self timeout",
    "falsework.bench.judge:Judge": "dataset language data seed * confined",
    "falsework.bench.judge:Judge.judge": "self slug code",
    "falsework.bench.runs:open_run": "folder",
}


class OwnModel:
    """A user's model, with no more than the released protocol asks for."""

    name, local, context = "own", False, None

    def __init__(self, answer):
        self._answer = answer

    def price(self, input_tokens, output_tokens):
        return 0.0

    async def answer(self, request):
        text = self._answer(request)
        return Reply(text, cut_off=False, usage=falsework.Usage(1, 10, 5, 0.0, 0.0))

    async def aclose(self):
        pass


def fenced(code):
    return f"```python\n{code}```"


@pytest.mark.parametrize("place", SIGNATURES)
def test_a_released_call_still_binds_by_position_and_by_name(place):
    module, _, path = place.partition(":")
    found = import_module(module)
    for name in path.split("."):
        found = getattr(found, name)
    positional, _, named = (part.split() for part in SIGNATURES[place].partition("*"))
    signature = inspect.signature(found)
    by_position = signature.bind(*positional, **{name: name for name in named})
    by_name = signature.bind(**{name: name for name in (*positional, *named)})
    assert by_position.arguments == by_name.arguments


def test_the_package_exports_its_released_names():
    types = {"Counterexample", "Doubt", "Result", "Step", "Usage"}
    assert {*types, "check", "check_async", "fix", "fix_async"} <= set(falsework.__all__)


def test_what_could_be_left_out_still_can(keys):
    assert falsework.Usage().requests == 0
    assert (falsework.Usage(1) + falsework.Usage(2)).requests == 3
    assert Request((Message("user", "Hello"),)).max_tokens is None
    assert Reply("Hello").cut_off is False
    assert events.Finished("A1", "Done").output == falsework.Step("A1", True, "Done").output == ""
    assert events.Progress("Fetching", 1).total is None
    assert ModelError("No").permanent is False
    assert falsework.Result.failure(ModelError("No", permanent=True)).exit_code == 3
    failure = falsework.Counterexample("too-slow", call="f(1)")
    doubts = (falsework.Doubt("Unsure"), falsework.Doubt("Slow", failure))
    first, second = falsework.Result("fixed", doubts=doubts).to_dict()["doubts"]
    assert (first["text"], first["counterexample"]) == ("Unsure", None)
    assert keys.counterexample <= second["counterexample"].keys()


def test_fix_takes_every_released_argument(double, keys):
    result = falsework.fix(
        code=Path("buggy.py"),
        spec=Path("problem.md"),
        function="double",
        tests=Path("tests.py"),
        reference=double.reference,
        candidates=[double.fixed],
        generator="import sys\nprint([int(sys.argv[1]) % 1000])\n",
        checker=None,
        language="python",
        strategy="sr-exec",
        model="none",
        base_url=None,
        rounds=1,
        timeout=240,
        max_cost=None,
        thorough=False,
        quick_repairs=False,
        seed=1,
        sandbox=True,
        on_event=lambda event: None,
    )
    assert (result.status, result.origin, result.exit_code) == ("fixed", "candidate", 0)
    assert (result.code, result.lines, result.rewrite) == (double.fixed, (2,), False)
    assert "+    return x * 2\n" in result.diff
    assert Path("buggy.py").read_text() == double.buggy
    assert [name for name in RESULT.split() if not hasattr(result, name)] == []
    failure = result.counterexample
    assert (failure.kind, failure.program, failure.actual) == ("wrong-answer", "original", 7)
    assert failure.expected == 2 * failure.args[0]
    assert failure.call in failure.describe()
    assert keys.counterexample <= failure.to_dict().keys()
    assert keys.result - {"written"} <= json.loads(json.dumps(result.to_dict())).keys()


def test_a_checker_judges_a_programs_output():
    Path("samples").mkdir()
    Path("samples/1.in").write_text("3\n")
    Path("samples/1.out").write_text("6\n")
    any_even = "import sys\nsys.exit(int(open(sys.argv[2]).read()) % 2)\n"
    given = {"tests": Path("samples"), "checker": any_even, "model": "none"}
    assert falsework.check("print(int(input()) + 1)\n", **given).status == "no-bug-found"
    assert falsework.check("print(int(input()) + 2)\n", **given).status == "bug-found"


def test_a_proposal_that_nothing_can_test_is_unverified(double):
    result = falsework.fix(double.buggy, candidates=[double.fixed], model="none")
    assert (result.status, result.code, result.exit_code) == ("unverified", double.fixed, 1)


def test_a_model_of_ones_own_repairs_and_its_events_are_heard(double):
    heard = []
    model = OwnModel(lambda asked: fenced(double.reference if asked.step == "S2" else double.fixed))
    result = asyncio.run(
        falsework.fix_async(
            double.buggy, double.spec, model=model, quick_repairs=False, on_event=heard.append
        )
    )
    assert (result.status, result.evidence) == ("fixed", "cross-checked")
    assert {"S1", "S2", "S3", "A1", "I1", "I2", "I3"} <= {step.name for step in result.steps}
    assert result.usage.input_tokens == 10 * result.usage.requests > 0
    assert {events.Started, events.Finished} <= set(map(type, heard))
    attempts = [event.attempt for event in heard if isinstance(event, events.Proposed)]
    last = attempts[-1]
    assert (last.code, last.origin) == (double.fixed, "candidate")
    assert isinstance(last.cause, str)
    assert all(isinstance(doubt, str) for doubt in last.doubts)
    assert last.draft in (None, double.fixed)
    assert (tuple(last.suggestions.cases), last.suggestions.generator) == ((), None)
    reference = next(each for attempt in attempts for each in attempt.references)
    assert (reference.supplied, reference.blind) == (False, True)
    assert (reference.program.code, reference.program.language) == (double.reference, "python")


@pytest.mark.parametrize(
    ("strategy", "steps"),
    [
        ("cot", {"reason"}),
        ("pearl", {"plan", "action"}),
        ("react", {"turn"}),
        ("ldb", {"trace"}),
        ("coa", {"worker", "manager"}),
    ],
)
def test_baselines_keep_their_steps_names(double, strategy, steps):
    model = OwnModel(lambda _: f"Action: finish\n{fenced(double.fixed)}")
    result = falsework.fix(double.buggy, double.spec, strategy=strategy, model=model)
    assert steps <= {step.name for step in result.steps}


def test_check_takes_what_an_emitted_regression_test_gives_it(double):
    case = json.dumps({"args": [4], "expected": 8})
    given = {"model": "none", "tests": case, "spec": "Return twice x.", "function": "double"}
    wrong = falsework.check(Path("buggy.py"), **given)
    assert (wrong.status, wrong.exit_code, wrong.error) == ("bug-found", 1, None)
    assert (tuple(wrong.counterexample.args), wrong.counterexample.expected) == ((4,), 8)
    right = asyncio.run(falsework.check_async(Path("fixed.py"), **given))
    assert (right.status, right.evidence, right.exit_code) == ("no-bug-found", "tested", 0)
    assert (right.origin, right.counterexample) == ("original", None)


def test_a_slip_is_mended_with_no_model(double):
    result = falsework.fix(double.fixed.replace("int:", "int"), model="none")
    assert (result.status, result.evidence, result.origin) == ("fixed", "compiles", "quick")
    assert result.counterexample.kind == "syntax-error"
    assert "quick" in {step.name for step in result.steps}


def test_a_bug_that_stays_is_not_fixed(double):
    result = falsework.fix(double.buggy, double.spec, model="none", quick_repairs=False)
    assert (result.status, result.code, result.exit_code) == ("not-fixed", None, 1)


def test_a_bound_that_ends_a_run_is_named(double):
    class Dear(OwnModel):
        def price(self, input_tokens, output_tokens):
            return float(input_tokens + output_tokens)

    class Silent(OwnModel):
        async def answer(self, request):
            await asyncio.Event().wait()

    given = {"code": double.buggy, "spec": double.spec, "strategy": "base"}
    assert falsework.fix(**given, model=Dear(None), max_cost=0.5).stopped == "max-cost"
    assert falsework.fix(**given, model=Silent(None), timeout=0.1).stopped == "timeout"


def test_failures_are_results_and_not_exceptions(double):
    def refuse(_):
        raise ModelError("The key is wrong.", permanent=True)

    missing = falsework.check(Path("missing.py"), model="none")
    assert (missing.status, missing.exit_code) == ("error", 2)
    refused = falsework.fix(double.buggy, double.spec, strategy="base", model=OwnModel(refuse))
    assert (refused.status, refused.exit_code) == ("error", 3)
    assert "The key is wrong." in refused.error


def test_a_metered_model_adds_up_its_usage(server):
    async def ask():
        model = Metered(open_model("openai:scripted", base_url=server.url))
        reply = await model.answer(Request((Message("user", "Name a sorting algorithm."),)))
        await model.aclose()
        return reply, model.usage

    server.reply = "Heapsort"
    reply, usage = asyncio.run(ask())
    assert (reply.text, usage.requests, usage.output_tokens) == ("Heapsort", 1, 20)
    assert open_model("none") is None


def test_the_sandbox_runs_and_talks_to_programs():
    echo = "import os; os.write(3, os.read(3, 100))"
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        words = [sys.executable, "-I", "-c", "open('made', 'w'); raise SystemExit(7)"]
        ended = sandbox.run(words, profile=COMPILER, limits=Limits(cpu=5), scratch=folder)
        assert (ended.code, (folder / "made").exists()) == (7, True)
        with sandbox.spawn([sys.executable, "-I", "-c", echo]) as job:
            assert isinstance(job, Job)
            job.send(b"ping")
            assert job.receive() == b"ping"
