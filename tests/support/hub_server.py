"""A loopback stand-in for the Hugging Face hub."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class HubServer:
    """`repositories` maps a name to its files, or to a status.

    `downloads` notes each file that is fetched. With `stall_at`, a download stops at that byte
    until `go_on` is set.
    """

    def __init__(self):
        self.repositories, self.downloads = {}, []
        self.revisions, self.has_only_main = [], False
        self.stall_at = None
        self.go_on = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        words = self.path.partition("?")[0].removeprefix("/api/models").split("/")
        files = self.server.hub.repositories.get("/".join(words[1:3]), 404)
        with suppress(ConnectionError):
            if isinstance(files, int):
                self._send(files, b"{}")
            elif self.server.hub.has_only_main and words[4] != "main":
                self._send(404, b"{}")
            elif words[3] == "tree":
                listed = [{"type": "file", "path": file, "size": 1, "oid": "1"} for file in files]
                self._send(200, json.dumps(listed).encode())
            else:
                self._send_file(words[4], "/".join(words[5:]), files)

    do_HEAD = do_GET

    def _send_file(self, revision, name, files):
        hub, data = self.server.hub, files[name]
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": "a" * 40}
        if self.command == "GET":
            hub.downloads.append(name)
            hub.revisions.append(revision)
        self._send(200, data, headers, hub.stall_at)

    def _send(self, status, data, headers=(), stall_at=None):
        self.send_response(status)
        for name, value in (dict(headers) | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data[:stall_at])
            if stall_at is not None:
                self.server.hub.go_on.wait()
                self.wfile.write(data[stall_at:])

    def log_message(self, *_):
        pass
