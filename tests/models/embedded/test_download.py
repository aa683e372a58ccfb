import asyncio
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from falsework.errors import ModelError
from falsework.models import Message, Request, describe, open_model
from falsework.models.embedded.job_queue import Abandoned
from falsework.models.embedded.weights import find_source, obtain
from tests.support.command import COMMAND

CHUNK = constants.DOWNLOAD_CHUNK_SIZE
SMALL = random.Random(0).randbytes(1000)
FETCH = "from falsework.models.embedded.weights import obtain; obtain('a/b', lambda _: None)"


def quietly(progress):
    pass


def arriving():
    return find_source("a/b").folder / "unfinished" / "m.gguf"


def stop_at(done, text=""):
    def report(progress):
        if progress and progress.done > done and text in progress.text:
            raise Abandoned

    with pytest.raises(Abandoned):
        obtain("a/b", report)


@pytest.fixture
def stopped(hub, monkeypatch):
    """A hub from which 400 of 1,000 bytes have come."""
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 100)
    hub.repositories["a/b"] = {"m.gguf": SMALL}
    stop_at(400)
    assert arriving().read_bytes() == SMALL[:400]
    return hub


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_download_goes_on_where_a_signal_stopped_it(hub, tmp_path, blow):
    data = random.Random(0).randbytes(CHUNK + 2000)
    hub.repositories["a/b"], hub.stall_at = {"m.gguf": data}, CHUNK + 1000
    (tmp_path / "f.py").write_text('def f():\n    """\n    >>> f()\n    1\n    """\n')
    words = [*COMMAND, "fix", "f.py", "--strategy", "base", "--model", "embedded:a/b"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        while not (arriving().exists() and arriving().stat().st_size == CHUNK):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(blow)
        process.communicate()
    assert not describe("embedded:a/b").ready
    hub.stall_at = None
    path = obtain("a/b", quietly)
    assert (path.read_bytes() == data, hub.starts) == (True, [0, CHUNK])
    assert sorted(file.name for file in path.parent.iterdir()) == ["m.gguf", "ready.json"]


def test_a_download_goes_on_where_a_failed_write_stopped_it(hub):
    hub.repositories["a/b"] = {"m.gguf": SMALL}
    done = subprocess.run(
        [sys.executable, "-B", "-c", FETCH],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)),
        capture_output=True,
        text=True,
    )
    assert "Free some space" in done.stderr
    assert (obtain("a/b", quietly).read_bytes(), hub.starts) == (SMALL, [0, 600])


def test_a_download_that_cannot_fit_is_not_begun(hub, monkeypatch):
    hub.repositories["a/b"] = {"m.gguf": SMALL}
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=999))
    with pytest.raises(ModelError, match="less is free"):
        obtain("a/b", quietly)
    assert not hub.downloads


def test_progress_counts_what_had_come_before(stopped):
    heard = []
    obtain("a/b", heard.append)
    assert [(progress.done, progress.total) for progress in heard][:1] == [(500, 1000)]


def test_a_file_that_changed_on_the_hub_starts_again(stopped):
    stopped.repositories["a/b"]["m.gguf"] = SMALL[::-1]
    assert (obtain("a/b", quietly).read_bytes(), stopped.starts) == (SMALL[::-1], [0, 0])


def test_a_beginning_that_was_damaged_is_fetched_again(stopped):
    arriving().write_bytes(bytes(400))
    assert (obtain("a/b", quietly).read_bytes(), stopped.starts) == (SMALL, [0, 400, 0])


def test_a_server_that_takes_no_range_still_gives_the_right_bytes(stopped):
    stopped.takes_ranges = False
    assert (obtain("a/b", quietly).read_bytes(), stopped.starts) == (SMALL, [0, 0])


def test_a_hub_that_fails_meanwhile_costs_nothing_that_had_come(stopped):
    files, stopped.repositories["a/b"] = stopped.repositories["a/b"], 401
    with pytest.raises(ModelError, match="HF_TOKEN"):
        obtain("a/b", quietly)
    stopped.repositories["a/b"] = files
    assert (obtain("a/b", quietly).read_bytes(), stopped.starts) == (SMALL, [0, 400])


def test_a_stopped_conversion_needs_no_second_download(hub, tiny_llama):
    hub.repositories["a/b"] = {path.name: path.read_bytes() for path in tiny_llama.iterdir()}
    stop_at(0, "Converting")
    assert obtain("a/b", quietly).read_bytes().startswith(b"GGUF")
    assert sorted(hub.downloads) == sorted(hub.repositories["a/b"])


def test_a_download_that_cannot_be_converted_is_not_kept(hub, tiny_llama):
    files = {path.name: path.read_bytes() for path in tiny_llama.iterdir()}
    hub.repositories["a/b"] = files | {"model.safetensors": b"cut"}
    with pytest.raises(ModelError, match="damaged"):
        obtain("a/b", quietly)
    assert not find_source("a/b").folder.exists()


def test_a_listed_path_that_leads_out_of_the_folder_is_passed_over(hub):
    hub.repositories["a/b"] = {"../../q4_k_m.gguf": b"GGUF", "m.gguf": b"GGUF"}
    obtain("a/b", quietly)
    assert hub.downloads == ["m.gguf"]


@pytest.mark.parametrize(("offline", "permanent"), [(False, True), (True, False)])
def test_a_missing_model_is_permanent_and_a_missing_network_is_not(
    hub, monkeypatch, offline, permanent
):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
    with pytest.raises(ModelError) as caught:
        asyncio.run(open_model("embedded:a/b").answer(Request((Message("user", "x"),))))
    assert caught.value.permanent == permanent
