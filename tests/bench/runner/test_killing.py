"""Real processes, ended with SIGKILL."""

import asyncio
import json
import os
import random
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from falsework.bench.runner import Experiment, RunLimits, run_experiment
from falsework.bench.runs import open_run
from tests.support.chat_server import HANG, ChatServer
from tests.support.tiny_bench import COMMAND, mend_even, outcomes, records, write_dataset

IN_FLIGHT = 2


def command(data, out, server, *more):
    return [
        *(*COMMAND, "run", "humanevalfix", "--data", data, "--out", out),
        *("--model", "openai:gpt-4o", "--base-url", server.url),
        *("--strategy", "pearl", "--strategy", "base", "--concurrency", str(IN_FLIGHT), *more),
    ]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def start():
    """Start a process, which is killed at the end of the test."""
    with ExitStack() as stack:

        def started(words):
            process = stack.enter_context(subprocess.Popen(words, stdin=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        yield started


@pytest.fixture
def data(tmp_path):
    return write_dataset(tmp_path / "data")


@pytest.fixture
def undisturbed(data, tmp_path):
    with ChatServer(mend_even) as server:
        models, strategies = ("openai:gpt-4o",), ("pearl", "base")
        plan = Experiment("humanevalfix", "python", data, models, strategies, server.url)
        assert not asyncio.run(run_experiment(plan, tmp_path / "calm", RunLimits())).missing
    return outcomes(tmp_path / "calm"), len(server.requests)


def test_a_run_killed_at_random_moments_ends_as_an_undisturbed_one(
    data, tmp_path, start, undisturbed
):
    (expected, requests), out, chance = undisturbed, tmp_path / "run", random.Random(4)
    with ChatServer(mend_even) as server:
        moments = [
            *(
                lambda n=n: len(server.requests) >= n
                for n in sorted(chance.sample(range(1, requests), 3))
            ),
            lambda: any(record.verdict for record in records(out).values()),
        ]
        for moment in moments:
            process = start(command(data, out, server))
            wait_until(moment)
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
            process.wait()
        assert start(command(data, out, server)).wait(120) == 0
    assert outcomes(out) == expected
    assert len(server.requests) <= requests + 3 * IN_FLIGHT
    assert not list((out / "unfinished").iterdir())


class Stalling:
    """Answers `count` requests, then holds the next ones until there is one from each slot."""

    def __init__(self, count):
        self.count, self.held, self.lock = count, 0, threading.Lock()
        self.release = threading.Event()

    def __call__(self, received):
        with self.lock:
            self.count -= 1
            self.held += self.count < 0
            stall = self.count < 0
        if stall and not self.release.wait(120):
            return HANG
        return mend_even(received)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers. Only one test kills a worker, and only that one needs both."""
    distributed = pytest.importorskip("distributed")
    home = tmp_path_factory.mktemp("cluster")
    file = home / "scheduler.json"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
    with ExitStack() as stack:

        def dask(*words):
            process = subprocess.Popen([sys.executable, "-m", "dask", *words], env=environment)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0", "--scheduler-file", file, *local)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        worker = ("worker", address, "--nthreads", "1", "--no-nanny", *local)
        workers = [dask(*worker), dask(*worker)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, workers


def test_a_cluster_keeps_the_cap(data, tmp_path, start, cluster):
    out = tmp_path / "run"
    with ChatServer(mend_even) as server:
        words = command(data, out, server, "--scheduler", cluster[0].scheduler.address)
        assert start([*words, "--max-cost", "0.008"]).wait(120) == 3
    assert 0 < sum(record.usage.cost for record in records(out).values()) <= 0.008


def test_a_cluster_that_loses_a_worker_and_then_its_driver_pays_for_no_answer_twice(
    data, tmp_path, start, cluster, undisturbed
):
    (expected, requests), (client, workers), out = undisturbed, cluster, tmp_path / "run"
    first, second = Stalling(5), Stalling(6)

    def model(received):
        return (second if first.release.is_set() else first)(received)

    with ChatServer(model) as server:
        words = command(data, out, server, "--scheduler", client.scheduler.address)
        driver = start(words)
        wait_until(lambda: first.held == IN_FLIGHT)
        workers[0].kill()
        first.release.set()
        wait_until(lambda: second.held)
        assert open_run(out).missing()
        driver.kill()
        wait_until(
            lambda: not any(client.run(lambda dask_worker: dask_worker.active_threads).values())
        )
        second.release.set()
        assert start(words).wait(120) == 0
    assert outcomes(out) == expected
    assert len(server.requests) <= requests + 1 + second.held
