import asyncio
from types import SimpleNamespace

import pytest

from falsework.bench.runner import gate
from falsework.bench.runner import stopwatch as timing
from falsework.bench.runner.cores import Seat


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    clock.monotonic = lambda: clock.now
    monkeypatch.setattr(timing, "time", clock)
    monkeypatch.setattr(gate, "time", clock)
    return clock


def test_queueing_is_left_out_and_work_side_by_side_counts_once(clock):
    async def queued(seconds):
        clock.now += 1000
        return seconds

    async def job():
        stopwatch = timing.Stopwatch()

        async def stream(*durations):
            for seconds in durations:
                await stopwatch.charge(queued(seconds), float)

        clock.now += 0.5
        await stream(1)
        await asyncio.gather(stream(2, 3), stream(4))
        await stream(10)
        return stopwatch.stop()

    assert asyncio.run(job()) == 0.5 + 1 + 5 + 10


def test_a_job_keeps_its_core_between_executions_but_not_while_it_asks():
    async def job():
        cores = asyncio.Semaphore(1)
        seat = Seat(cores)
        async with seat.executing():
            pass
        assert cores.locked()
        with seat.asking():
            assert not cores.locked()
            async with seat.executing():
                assert cores.locked()
            assert not cores.locked()

    asyncio.run(job())


def test_amounts_are_spaced_out_to_the_rate(clock, monkeypatch):
    async def sleep(seconds):
        clock.now += seconds

    async def times():
        pacer, taken = gate.Pacer(per_minute=120), []
        for amount in (1, 4, 1):
            await pacer.take(amount)
            taken.append(clock.now)
        pacer.add(10)
        await pacer.take(1)
        return [*taken, clock.now]

    monkeypatch.setattr(gate.asyncio, "sleep", sleep)
    assert asyncio.run(times()) == [0, 0.5, 2.5, 8]
