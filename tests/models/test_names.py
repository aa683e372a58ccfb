import subprocess
import sys

import pytest

from falsework.errors import InputError, ModelError
from falsework.models import describe, open_model


def test_none_is_no_model():
    assert open_model("none") is None


@pytest.mark.parametrize(
    "name", ["", "gpt-4", "openai", "openai:", "nobody:x", "embedded:", "embedded:a/missing.gguf"]
)
def test_a_bad_name_is_an_input_error(name):
    with pytest.raises(InputError):
        open_model(name)


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("embedded", "http://127.0.0.1:1"),
        ("openai:x", "localhost:1/?key=secret"),
        ("openai:x", "http://127.0.0.1:secret/v1"),
    ],
)
def test_a_base_url_that_does_not_fit_is_refused_without_being_quoted(name, url):
    with pytest.raises(InputError) as caught:
        open_model(name, base_url=url)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("openai:x", "OPENAI_API_KEY"),
        ("anthropic:x", "ANTHROPIC_API_KEY"),
        ("google:x", "GEMINI_API_KEY"),
        ("azure:x", "AZURE_OPENAI_ENDPOINT"),
    ],
)
def test_a_missing_setting_is_named(name, variable):
    with pytest.raises(ModelError, match=variable):
        open_model(name)
    assert not describe(name).ready


def test_describing_says_that_a_key_is_set_and_hides_it(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "very-secret")
    assert describe("openai:x").ready
    assert "very-secret" not in repr(describe("openai:x"))


def test_opening_imports_no_model_library():
    code = (
        "import sys; from falsework.models import open_model;"
        "open_model('embedded'); open_model('openai:x', base_url='http://127.0.0.1:1');"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"xllamacpp", "pydantic_ai", "openai", "huggingface_hub", "numpy"}
