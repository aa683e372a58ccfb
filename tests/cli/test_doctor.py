from tests.support.command import falsework_json


def test_doctor_shows_layers_model_and_toolchains(tmp_path):
    found, status = falsework_json("doctor", cwd=tmp_path)
    assert status == 0
    assert {"name": "probe", "ok": True}.items() <= found["sandbox"][-1].items()
    assert found["model"][0]["name"] == "embedded"
    assert [row["name"] for row in found["toolchains"]] == ["Python", "C++", "Java", "C"]


def test_doctor_describes_the_model_at_the_address_that_is_set(tmp_path, monkeypatch):
    monkeypatch.setenv("FALSEWORK_MODEL", "openai:mine")
    monkeypatch.setenv("FALSEWORK_BASE_URL", "http://127.0.0.1:1/v1")
    [model] = falsework_json("doctor", cwd=tmp_path)[0]["model"]
    assert model["ok"]
    assert "127.0.0.1:1" in model["detail"]
