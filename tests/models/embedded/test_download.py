import asyncio
import hashlib
import random
import resource
import shutil
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from falsework.errors import ModelError
from falsework.events import listening
from falsework.models import Message, Request, describe, open_model
from falsework.models.embedded.job_queue import Abandoned
from falsework.models.embedded.weights import find_source, obtain
from falsework.models.records import write_record
from tests.support.command import COMMAND

SMALL = random.Random(0).randbytes(1000)


def quietly(progress):
    pass


def unfinished():
    return find_source("a/b").folder / "unfinished"


def stop_at(done, text=""):
    def report(progress):
        if progress and progress.done > done and text in progress.text:
            raise Abandoned

    with pytest.raises(Abandoned):
        obtain("a/b", report)


def fetched():
    """Return the weights' bytes, and the notices that came with fetching them."""
    heard = []
    with listening(heard.append):
        return obtain("a/b", quietly).read_bytes(), [notice.text for notice in heard]


@pytest.fixture
def offered(hub, monkeypatch):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 100)
    hub.repositories["a/b"] = {"m.gguf": SMALL}
    return hub


def test_a_first_download_has_progress_and_no_notice(offered):
    heard = []
    with listening(heard.append):
        obtain("a/b", heard.append)
    assert [(one.done, one.total) for one in heard] == [(n * 100, 1000) for n in range(1, 11)]


def test_a_stopped_download_starts_again_and_says_so(offered):
    stop_at(400)
    assert not describe("embedded:a/b").ready
    data, [notice] = fetched()
    assert (data, "starts again" in notice) == (SMALL, True)
    assert {path.name for path in unfinished().parent.iterdir()} == {"m.gguf", "ready.json"}


def test_ctrl_c_ends_a_stalled_download_and_what_it_leaves_is_removed(offered, tmp_path):
    offered.stall_at = 400
    (tmp_path / "f.py").write_text('def f():\n    """\n    >>> f()\n    1\n    """\n')
    words = [*COMMAND, "fix", "f.py", "--strategy", "base", "--model", "embedded:a/b"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        while not offered.downloads:
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        process.communicate()
    [leftover] = unfinished().rglob("*.incomplete")
    offered.stall_at = None
    stop_at(0)
    assert not leftover.exists()
    assert fetched()[0] == SMALL


@pytest.mark.parametrize(("held", "downloads"), [(SMALL, 0), (SMALL[:400], 1)], ids=["all", "part"])
def test_what_release_0_1_had_fetched_is_used_if_it_is_whole(offered, held, downloads):
    write_record(unfinished() / "m.gguf.origin", etag=hashlib.sha256(SMALL).hexdigest())
    (unfinished() / "m.gguf").write_bytes(held)
    data, notices = fetched()
    assert (data, len(offered.downloads), len(notices)) == (SMALL, downloads, downloads)


def test_damaged_weights_are_fetched_again_with_a_notice(offered):
    obtain("a/b", quietly).write_bytes(b"cut")
    data, [notice] = fetched()
    assert (data, "damaged" in notice) == (SMALL, True)


def test_a_disk_that_fills_up_during_a_download_is_named(offered):
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600, hard))
    try:
        with pytest.raises(ModelError, match="Free some space"):
            obtain("a/b", quietly)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def test_tensors_are_not_fetched_without_room_to_convert_them(hub, tiny_llama, monkeypatch):
    files = {path.name: path.read_bytes() for path in tiny_llama.iterdir()}
    hub.repositories["a/b"] = files
    room = SimpleNamespace(free=sum(map(len, files.values())))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: room)
    with pytest.raises(ModelError, match=r"of disk.*FALSEWORK_CACHE_DIR"):
        obtain("a/b", quietly)
    assert hub.downloads == ["config.json"]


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
