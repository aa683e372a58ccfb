import asyncio

import pytest

from falsework.errors import ModelError
from falsework.models import Message, Request, open_model
from falsework.models.embedded import memory
from falsework.models.embedded.weights import obtain

ROOMY = {
    "meminfo": "MemAvailable: 8000000 kB\nSwapFree: 0 kB\n",
    "self/limits": "Max data size   unlimited  unlimited\nMax address space  unlimited  1\n",
    "self/status": "VmSize:\t 10000 kB\nVmData:\t 5000 kB\n",
    "self/cgroup": "0::/jobs/one\n",
    "jobs/one/memory.max": "max\n",
    "jobs/memory.stat": "anon_thp 7\nanon 10000000\n",
    "memory/memory.stat": "total_rss 10000000\n",
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Return a function that lays out /proc and the cgroups with some of their files changed."""

    def lay_out(changed):
        for name, text in (ROOMY | changed).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(memory, "_PROC", tmp_path)
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "gpus", list)
    return lay_out


@pytest.mark.parametrize(
    "limit",
    [
        {"meminfo": "MemAvailable: 400000 kB\nSwapFree: 88281 kB\n"},
        {"self/limits": "Max address space  510240000  unlimited  bytes\n"},
        {"jobs/memory.max": "510000000\n"},
        {"memory/memory.limit_in_bytes": "510000000\n"},
    ],
)
def test_each_kind_of_limit_is_seen(machine, limit):
    machine({})
    memory.require_memory(1_000_000_000)
    machine(limit)
    with pytest.raises(ModelError, match="at least 1,100 MB of memory, and 500 MB are free"):
        memory.require_memory(1_000_000_000)


def test_the_context_counts_and_the_message_says_what_to_do(machine, tiny_llama, monkeypatch):
    machine({"jobs/memory.max": "300000000"})
    monkeypatch.setenv("FALSEWORK_CONTEXT", "1000000")
    # 4 layers, 2 heads, 8 values a head, keys and values, 2 bytes each
    with pytest.raises(ModelError, match=r"FALSEWORK_CONTEXT .* 256 MB.*--model none") as caught:
        asyncio.run(open_model(f"embedded:{tiny_llama}").answer(Request((Message("user", "x"),))))
    assert caught.value.permanent


def test_weights_that_could_not_be_loaded_are_not_downloaded(machine, hub):
    machine({"jobs/memory.max": "20000000"})
    hub.repositories["a/b"] = {"m.gguf": b"GGUF"}
    with pytest.raises(ModelError, match="memory"):
        obtain("a/b", lambda _: None)
    assert not hub.downloads
