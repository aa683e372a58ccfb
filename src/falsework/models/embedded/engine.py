"""llama.cpp's server inside this process, on a loopback port behind a random key."""

import atexit
import http.client
import json
import os
import secrets
import socket
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from falsework.errors import ModelError
from falsework.models.embedded.machine import context_size, thread_count

SLOTS = 4
"""How many replies to one prompt can be written at once. They share its place in the context."""
# llama.cpp looks for a cancellation between batches, and on a CPU larger ones are no faster.
_CPU_BATCH = 64
_KEPT_PROMPTS_MIB = 384
# A CPU checks four tokens in little more than twice the time of one, and an edit is soon over.
_NGRAM, _DRAFT = 3, 3


def gpus() -> list[str]:
    """Return the names of the GPUs that llama.cpp can use."""
    library = _library()
    kinds = library.ggml_backend_dev_type
    others = (kinds.GGML_BACKEND_DEVICE_TYPE_CPU, kinds.GGML_BACKEND_DEVICE_TYPE_ACCEL)
    return [one["description"] for one in library.get_device_info() if one["type"] not in others]


class Engine:
    """One loaded model, asked through llama.cpp's HTTP API."""

    def __init__(self, weights: Path) -> None:
        _check_header(weights)
        self._key = secrets.token_urlsafe(32)
        self._lock = threading.Lock()
        self._server: Any = None
        self._socket: socket.socket | None = None
        settings = _settings(weights, self._key)
        # A process that exits under llama.cpp's running threads crashes.
        atexit.register(self.close)
        try:
            with self._lock:
                self._server = _library().Server(settings)
                self._port = urlsplit(self._server.listening_address).port
        except RuntimeError as error:
            atexit.unregister(self.close)
            raise ModelError(
                f"llama.cpp could not load {weights}: it is damaged, of an unknown architecture, "
                "or too large for this machine. Delete it and fetch it again, or name another."
            ) from error
        self.context: int = self.call("/props")["default_generation_settings"]["n_ctx"]

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        with closing(self._connection()) as connection:
            return json.load(self._send(connection, path, body))

    def stream(self, path: str, body: dict[str, Any]) -> Generator[dict[str, Any], None, None]:
        """Yield the pieces of a streamed answer. Closing the generator stops the work."""
        with (
            closing(self._connection()) as connection,
            self._send(connection, path, body | {"stream": True}) as response,
        ):
            for line in response:
                if line.startswith(b"data: "):
                    yield _checked(json.loads(line[6:]))

    def close(self) -> None:
        with self._lock:
            if self._socket is not None:
                # The server would wait half a minute for a request that it no longer works on.
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
            self._server = None
        atexit.unregister(self.close)

    def _connection(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        with self._lock:
            if self._server is None:
                raise ModelError("The embedded model was closed while it was being asked.")
            connection.connect()
            self._socket = connection.sock
        return connection

    def _send(
        self, connection: http.client.HTTPConnection, path: str, body: dict[str, Any] | None
    ) -> http.client.HTTPResponse:
        data = body and json.dumps(body, ensure_ascii=False).encode(errors="replace")
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        connection.request("POST" if data else "GET", path, data or None, headers)
        response = connection.getresponse()
        if response.status != 200:
            _checked(json.load(response))
        return response


def _checked(message: dict[str, Any]) -> dict[str, Any]:
    if error := message.get("error"):
        raise ModelError(f"The embedded model refused the request: {error['message'][:300]}")
    return message


def _check_header(weights: Path) -> None:
    with weights.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise ModelError(f"{weights} is not a GGUF file. Name one, or a folder of safetensors.")


def _library() -> Any:
    # OpenMP's threads spin for milliseconds at every barrier. On a busy machine they spin through
    # the time that the awaited thread needs. The setting is read when the library is loaded.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    import xllamacpp

    return xllamacpp


def _settings(weights: Path, key: str) -> Any:
    library = _library()
    settings = library.CommonParams()
    settings.model.path = str(weights)
    settings.hostnames = ["127.0.0.1"]
    settings.api_keys = [key]
    settings.ui = settings.endpoint_slots = settings.warmup = False
    settings.verbosity = -1
    settings.n_ctx = context_size()
    settings.n_parallel = SLOTS
    settings.kv_unified = True
    settings.n_threads_http = 2
    settings.cache_ram_mib = _KEPT_PROMPTS_MIB
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = thread_count()
    speculation = settings.speculative
    speculation.types = [library.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    speculation.ngram_simple.size_n, speculation.ngram_simple.size_m = _NGRAM, _DRAFT
    if not gpus():
        settings.fit_params = False
        settings.n_batch = settings.n_ubatch = _CPU_BATCH
        # Weights are repacked for the CPU, and a mapped file would stay resident beside the copy.
        settings.load_mode = library.llama_load_mode.LLAMA_LOAD_MODE_NONE
    return settings
