from falsework.storage import cache_folder
from tests.support.command import falsework, falsework_json


def test_doctor_shows_layers_model_and_toolchains(tmp_path):
    found, status = falsework_json("doctor", cwd=tmp_path)
    assert status == 0
    assert {"name": "probe", "ok": True}.items() <= found["sandbox"][-1].items()
    assert found["model"][0]["name"] == "embedded"
    assert [row["name"] for row in found["toolchains"]] == ["Python", "C++", "Java"]


def test_cache_lists_and_clears_only_what_is_its_own(tmp_path):
    for name in ("models/tiny/model.gguf", "suites/one.json", "somebody elses/notes.txt"):
        (cache_folder() / name).parent.mkdir(parents=True)
        (cache_folder() / name).write_text("12345")
    assert "tiny  5 bytes" in falsework("cache", cwd=tmp_path).stdout
    falsework("cache", "clear", "suites", cwd=tmp_path)
    assert (cache_folder() / "models").exists()
    assert falsework("cache", "clear", "..", cwd=tmp_path).returncode == 2
    falsework("cache", "clear", cwd=tmp_path)
    assert [path.name for path in cache_folder().iterdir()] == ["somebody elses"]
