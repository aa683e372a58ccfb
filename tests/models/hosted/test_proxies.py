import os
import select
import socket
import socketserver
import threading
from contextlib import contextmanager

import pytest

from falsework.errors import ModelError
from falsework.models.hosted.endpoint import Endpoint
from tests.support.chat_server import ChatServer
from tests.support.providers import ask


@pytest.fixture(autouse=True)
def remote(monkeypatch):
    """The loopback server is taken for a remote one, so that proxies apply to it."""
    monkeypatch.setattr(Endpoint, "on_this_machine", False)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextmanager
def socks_proxy(server):
    """Yield the address of a SOCKS 5 proxy that leads only to `server`, and its connections."""
    connections = []

    def relay(client, *_):
        connections.append(client)
        for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            client.recv(512)
            client.sendall(answer)
        with socket.create_connection(("127.0.0.1", int(server.origin.split(":")[2]))) as upstream:
            other = {client: upstream, upstream: client}
            while data := (ready := select.select(other, [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)

    with socketserver.TCPServer(("127.0.0.1", 0), relay) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        yield f"127.0.0.1:{proxy.server_address[1]}", connections


@pytest.mark.parametrize("name", ["openai:some", "anthropic:some", "google:some"])
def test_a_socks_proxy_is_used(name, monkeypatch):
    with ChatServer("ok") as server, socks_proxy(server) as (address, connections):
        monkeypatch.setenv("ALL_PROXY", f"socks5://{address}")
        assert ask(name, server.url).text == "ok"
    assert len(connections) == 1


@pytest.mark.parametrize(
    ("variable", "value"),
    [("ALL_PROXY", "socks4://me:secret@127.0.0.1"), ("HTTP_PROXY", "http://127.0.0.1:secret")],
)
def test_an_unusable_proxy_is_named_without_its_address(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with ChatServer("ok") as server, pytest.raises(ModelError, match=variable) as caught:
        ask("openai:some", server.url)
    assert "secret" not in str(caught.value)
    assert caught.value.permanent
