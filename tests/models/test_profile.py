from dataclasses import replace

import gguf
import numpy as np
import pytest

from falsework.errors import InputError
from falsework.models import Metered, ModelProfile, open_model, profile_of
from falsework.models.embedded.header import Header, read_header
from falsework.models.profile import SMALL_LOCAL
from falsework.storage import config_folder
from tests.support.scripted_model import ScriptedModel

SMALL_SERVED = ModelProfile(trusted=False, takes_turns=False)
LARGE_LOCAL = replace(SMALL_LOCAL, trusted=True, takes_turns=True)


def served(name):
    return profile_of(Metered(open_model(f"ollama:{name}", base_url="http://127.0.0.1:1")))


def write_header(path, *shapes):
    """A GGUF file that declares tensors of these shapes, and ends before their data."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_token_list(["a", "bé"])
    writer.add_token_types([1, 1])
    for number, shape in enumerate(shapes):
        writer.add_tensor_info(f"tensor{number}", shape, np.dtype(np.float16), 0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    return path


@pytest.mark.parametrize(
    "name", ["qwen2.5-coder:1.5b", "smollm2:135m", "gemma3n:e4b", "Llama-3.2-3B-8bit", "x-0p5b"]
)
def test_a_served_model_whose_name_says_small_is_not_trusted(name):
    assert served(name) == SMALL_SERVED


@pytest.mark.parametrize(
    "name", ["gpt-4o-mini", "coder:6.7b", "qwen3:30b-a3b", "tiny:8x3b", "turbo-1m", "big-4bit"]
)
def test_a_served_model_that_is_large_or_of_unknown_size_is_trusted(name):
    assert served(name) == ModelProfile()


@pytest.mark.parametrize(("rows", "profile"), [(1_000, SMALL_LOCAL), (32_000, LARGE_LOCAL)])
def test_a_gguf_file_is_judged_by_its_parameters_and_not_its_name(tmp_path, rows, profile):
    path = write_header(tmp_path / "70b-or-1b.gguf", (rows, 1_000_000), (7,))
    assert read_header(path).parameters == rows * 1_000_000 + 7
    assert profile_of(open_model(f"embedded:{path}")) == profile


def test_all_parts_of_a_split_file_count(tmp_path):
    for part in (1, 2):
        write_header(tmp_path / f"m-0000{part}-of-00002.gguf", (4_000, 1_000_000))
    assert profile_of(open_model(f"embedded:{tmp_path}")) == LARGE_LOCAL


def test_a_header_that_ends_anywhere_counts_as_unknown(tmp_path):
    path = write_header(tmp_path / "m.gguf", (32_000, 1_000_000))
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        assert read_header(path) == Header()


@pytest.mark.parametrize(
    ("name", "profile"),
    [("embedded", SMALL_LOCAL), ("embedded:a/b", SMALL_LOCAL), ("embedded:a/b-32B", LARGE_LOCAL)],
)
def test_weights_that_are_not_here_yet_are_judged_by_their_name(name, profile):
    assert profile_of(open_model(name)) == profile


@pytest.mark.parametrize(("local", "profile"), [(True, SMALL_LOCAL), (False, ModelProfile())])
def test_a_model_without_a_profile_is_judged_by_where_it_runs(local, profile):
    assert profile_of(Metered(ScriptedModel("a", local=local))) == profile


def test_the_file_overrides_one_models_profile_and_the_environment_outranks_it(monkeypatch):
    config_folder().mkdir()
    text = '[models."ollama:x:1.5b"]\ntrusted = true\nslow = true\n'
    (config_folder() / "config.toml").write_text(text)
    assert served("x:1.5b") == ModelProfile(slow=True, takes_turns=False)
    assert served("y:1.5b") == SMALL_SERVED
    monkeypatch.setenv("FALSEWORK_SLOW", "false")
    assert served("x:1.5b") == ModelProfile(takes_turns=False)
    monkeypatch.setenv("FALSEWORK_TRUSTED", "perhaps")
    with pytest.raises(InputError, match="FALSEWORK_TRUSTED must be true or false"):
        served("x:1.5b")
