import pytest

from falsework.config import Settings, load_settings
from falsework.errors import InputError
from falsework.storage import config_folder


def save(text, encoding="utf-8"):
    config_folder().mkdir(parents=True)
    (config_folder() / "config.toml").write_text(text, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_environment_outranks_the_file_and_arguments_outrank_both(monkeypatch, encoding):
    save('version = 1\nmodel = "none"\nrounds = 5\nmax-cost = 2\n', encoding)
    monkeypatch.setenv("FALSEWORK_ROUNDS", "4")
    assert load_settings() == Settings("none", rounds=4, max_cost=2.0)
    assert load_settings().overridden(rounds=0, timeout=None).rounds == 0


def test_a_file_copied_from_a_page_and_saved_by_an_old_editor_is_read():
    save("```toml\r# café\rModel\xa0= “none”\r```\r")
    assert load_settings() == Settings("none")


def test_a_comment_may_be_in_any_encoding():
    save("# café\nrounds = 1\n", "cp1252")
    assert load_settings().rounds == 1


def test_nothing_in_the_working_tree_is_read(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("FALSEWORK_MODEL=openai:x\n")
    (tmp_path / "config.toml").write_text('model = "openai:x"\n')
    monkeypatch.chdir(tmp_path)
    assert load_settings() == Settings()


def test_an_address_is_not_carried_over_to_another_model():
    local = Settings("openai:small", "http://127.0.0.1:1/v1")
    assert local.overridden(model="anthropic:big").base_url is None
    assert local.overridden(model="openai:small").base_url == local.base_url


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("modle = 'none'", "modle"),
        ("rounds = -1", "whole number"),
        ("max_cost = nan", "a number"),
        ("model = ", "Cannot read"),
        ("version = 2", "newer"),
        ("trusted = true", "goes under"),
        ("[models]\ntrusted = true", "under a line"),
        ('[models."a:b"]\ntrusty = true', "trusty"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(text, cause):
    save(text)
    with pytest.raises(InputError, match=cause):
        load_settings()
