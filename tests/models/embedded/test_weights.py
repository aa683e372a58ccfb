import errno
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import constants

from falsework.errors import ModelError
from falsework.events import Notice, listening
from falsework.models import describe
from falsework.models.embedded import convert, gguf_files
from falsework.models.embedded.weights import DEFAULT, FALLBACK, find_source, obtain


def quietly(progress):
    pass


def test_the_default_is_fetched_once_with_progress_and_no_output(hub, capfd):
    hub.repositories[DEFAULT.place] = {"m.gguf": b"GGUF-data"}
    assert not describe("embedded").ready
    heard = []
    with ThreadPoolExecutor(2) as pool:
        [path] = set(pool.map(lambda _: obtain("", heard.append), range(2)))
    assert path.read_bytes() == b"GGUF-data"
    assert any(progress and progress.done == progress.total == 9 for progress in heard)
    assert hub.downloads == ["m.gguf"]
    assert capfd.readouterr() == ("", "")
    hub.repositories.clear()
    assert obtain("", quietly) == path
    assert describe("embedded").ready


@pytest.mark.parametrize("status", [403, 404])
def test_a_refused_default_falls_back_and_says_so_once(hub, tiny_llama, status):
    files = {path.name: path.read_bytes() for path in tiny_llama.iterdir()}
    hub.repositories |= {DEFAULT.place: status, FALLBACK.place: files}
    heard = []
    with listening(heard.append):
        path = obtain("", quietly)
        assert obtain("", quietly) == path
    assert [type(event) for event in heard] == [Notice]
    assert describe("embedded").source == FALLBACK.place
    assert not list(path.parent.rglob("*.safetensors"))


@pytest.mark.parametrize(
    "earlier",
    [
        "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF/qwen2.5-coder-1.5b-instruct-q4_k_m.gguf",
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    ],
)
def test_an_earlier_default_is_kept_until_the_user_fetches_the_new_one(hub, earlier):
    source = find_source(earlier)
    hub.repositories[source.place] = {source.choice or "m.gguf": b"GGUF-old"}
    hub.repositories[DEFAULT.place] = {"m.gguf": b"GGUF-new"}
    obtain(earlier, quietly)
    heard = []
    with listening(heard.append):
        assert obtain("", quietly).read_bytes() == b"GGUF-old"
        assert len(hub.downloads) == 1
        obtain(DEFAULT.place, quietly)
        assert obtain("", quietly).read_bytes() == b"GGUF-new"
    [notice] = heard
    assert f"--model embedded:{DEFAULT.place}" in notice.text


@pytest.mark.parametrize("has_it", [True, False])
def test_the_measured_revision_is_fetched_where_the_hub_has_it(hub, has_it):
    hub.repositories[DEFAULT.place] = {"m.gguf": b"GGUF-data"}
    hub.has_only_main = not has_it
    heard = []
    with listening(heard.append):
        obtain("", quietly)
    assert [len(revision) == 40 for revision in hub.revisions] == [has_it]
    assert ["its latest is used" in notice.text for notice in heard] == [True] * (not has_it)


def test_a_failure_that_is_no_refusal_does_not_change_the_default(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="Could not fetch"):
        obtain("", quietly)
    assert find_source("") == DEFAULT


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("a/b", ["m-Q4_K_M.gguf"]),
        ("a/b/m-f16.gguf", ["m-f16.gguf"]),
        ("a/b:q8_0", ["m-Q8_0-00001-of-00002.gguf", "m-Q8_0-00002-of-00002.gguf"]),
    ],
)
def test_one_model_is_chosen_from_a_repository(hub, text, wanted):
    others = ["m-f16.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf"]
    hub.repositories["a/b"] = dict.fromkeys(others + wanted, b"GGUF")
    assert obtain(text, quietly).name == wanted[0]
    assert hub.downloads == wanted


@pytest.mark.parametrize(
    ("wanted", "others"),
    [
        ("model-Q8_0.gguf", ["mtp-m-Q4_K_M.gguf", "eagle3-Q4_0.gguf", "MTP/m-Q4_0.gguf"]),
        ("model-large-IQ3_M.gguf", ["imatrix.gguf", "m.imatrix.gguf", "m-Q4_0-eagle3.gguf"]),
        ("m-MTP-Q8_0.gguf", ["mtp-m-Q4_0.gguf", "m.mmproj-Q4_0.gguf"]),
        ("m-IQ3_M-imatrix.gguf", ["m.imatrix.gguf"]),
    ],
)
def test_what_is_published_beside_a_model_is_not_taken_for_it(wanted, others):
    assert gguf_files.choose([*others, wanted]) == [wanted]
    assert gguf_files.choose([*others, wanted], others[0]) == [others[0]]


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("config.json", '{"model_type": "bert"}', "Llama architecture"),
        ("config.json", "[", "config.json"),
        ("tokenizer_config.json", "{}", "chat template"),
        ("model.safetensors", "cut", "damaged"),
    ],
)
def test_what_cannot_be_converted_is_named(tiny_llama, file, content, complaint):
    (tiny_llama / file).write_text(content)
    with pytest.raises(ModelError, match=complaint):
        obtain(str(tiny_llama), quietly)


def test_a_full_disk_is_named_and_leaves_nothing(tiny_llama, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(convert, "convert", fail)
    with pytest.raises(ModelError, match="No space"):
        obtain(str(tiny_llama), quietly)
    assert not find_source(str(tiny_llama)).folder.exists()
