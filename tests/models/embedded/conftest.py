import pytest
from huggingface_hub import HfApi, constants

from tests.support.hub_server import HubServer
from tests.support.tiny_model import write_tiny_model


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A loopback hub, for this process and for those that it starts."""
    with HubServer() as server:
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        for name in ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_IMPLICIT_TOKEN"):
            monkeypatch.setattr(constants, name, True)
            monkeypatch.setenv(name, "1")
        monkeypatch.setattr("huggingface_hub.list_repo_files", HfApi(server.url).list_repo_files)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        yield server


@pytest.fixture
def tiny_llama(tmp_path):
    return write_tiny_model(tmp_path / "tiny")
