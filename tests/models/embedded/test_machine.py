import pytest

from falsework.errors import InputError
from falsework.models.embedded import machine


def test_threads_keep_within_a_containers_quota(monkeypatch):
    monkeypatch.setattr(machine, "_cores", lambda: 64)
    monkeypatch.setattr(machine, "_read", lambda path: "350000 100000")
    assert machine.thread_count() == 3


def test_threads_can_be_set_to_a_positive_number(monkeypatch):
    monkeypatch.setenv("FALSEWORK_THREADS", "37")
    assert machine.thread_count() == 37
    monkeypatch.setenv("FALSEWORK_THREADS", "0")
    with pytest.raises(InputError, match="FALSEWORK_THREADS"):
        machine.thread_count()
