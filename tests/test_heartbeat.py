from queue import Queue

from falsework.events import Finished, Progress, Started
from falsework.heartbeat import Heartbeat


def test_a_quiet_run_is_described_again_and_again_until_it_ends():
    lines = Queue()
    heartbeat = Heartbeat(lines.put, first=0.001, every=0.001)
    for event in (
        Started("S2", "Writing a reference"),
        Started("A1", "Analysing"),
        Finished("A1", "Done"),
        Progress("Downloading m", 120_400_000, 986_000_000),
    ):
        heartbeat(event)
    with heartbeat:
        told = {lines.get(timeout=30).partition(" (")[0] for _ in range(3)}
    assert told == {"Writing a reference; Downloading m: 120 of 986 MB"}


def test_a_short_run_says_nothing():
    lines = []
    with Heartbeat(lines.append, first=600, every=600) as heartbeat:
        heartbeat(Started("S2", "Writing a reference"))
    assert not lines
