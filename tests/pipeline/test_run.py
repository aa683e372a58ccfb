import asyncio

import pytest

from falsework import check_async, fix, fix_async
from falsework.events import Finished
from falsework.pipeline.debug import debug
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED, STREAK_REFERENCE
from tests.support.scripted_model import ScriptedModel


async def never(_):
    await asyncio.Event().wait()


def test_a_timeout_ends_the_run_with_what_is_known():
    result = fix(STREAK_BUGGY, STREAK, model=ScriptedModel(never), strategy="sr", timeout=0.5)
    assert (result.status, result.stopped) == ("not-fixed", "timeout")
    assert result.counterexample.expected == 3


def test_an_interrupt_gives_the_best_result_so_far():
    async def interrupted():
        interrupt = asyncio.Event()

        async def stall(request):
            interrupt.set()
            await never(request)

        options = {"model": ScriptedModel(A1=STREAK_FIXED, S2=stall, local=True)}
        return await debug(STREAK_BUGGY, STREAK, options, fixing=True, interrupt=interrupt)

    result = asyncio.run(interrupted()).result
    assert (result.status, result.evidence, result.stopped) == ("fixed", "tested", "interrupted")
    assert result.code == STREAK_FIXED


def test_no_request_is_sent_that_could_pass_the_cost_cap():
    model = ScriptedModel(STREAK_FIXED, dollars_a_token=0.01)
    result = fix(STREAK_BUGGY, STREAK, model=model, max_cost=0.05)
    assert (result.status, result.stopped, model.requests) == ("not-fixed", "max-cost", [])


def test_an_unknown_price_is_not_zero():
    model = ScriptedModel(STREAK_FIXED, dollars_a_token=None)
    assert fix(STREAK_BUGGY, STREAK, model=model, strategy="sr").to_dict()["usage"]["cost"] is None


def test_concurrent_calls_keep_their_events_apart():
    heard = []

    async def both():
        options = {"model": "none", "reference": STREAK_REFERENCE}
        return await asyncio.gather(
            fix_async(STREAK_BUGGY, STREAK, candidates=[STREAK_FIXED], **options),
            check_async(STREAK_FIXED, STREAK, on_event=heard.append, **options),
        )

    fixed, checked = asyncio.run(both())
    assert (fixed.status, checked.status) == ("fixed", "no-bug-found")
    assert {event.step for event in heard if isinstance(event, Finished)} == {"S2", "I1"}


def test_the_blocking_call_works_inside_a_running_loop():
    async def notebook_cell():
        return fix(STREAK_FIXED, STREAK, model="none")

    assert asyncio.run(notebook_cell()).status == "no-bug-found"


def test_a_misspelt_argument_is_a_type_error():
    with pytest.raises(TypeError, match="refrence"):
        fix(STREAK_FIXED, STREAK, refrence=STREAK_REFERENCE)


def test_the_result_keeps_the_originals_line_ends():
    windows = STREAK_BUGGY.replace("\n", "\r\n")
    result = fix(windows, STREAK, model="none", candidates=[STREAK_FIXED])
    assert result.code == STREAK_FIXED.replace("\n", "\r\n")
