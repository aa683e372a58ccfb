"""Which parameters a model takes, learnt from its refusals and remembered."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace

from falsework.models.hosted.endpoint import Endpoint
from falsework.models.protocol import Message
from falsework.models.records import read_record, write_record
from falsework.storage import cache_folder

LIMIT_NAMES = ("max_completion_tokens", "max_tokens")
_OPTIONAL = ("temperature", "seed", "system", *LIMIT_NAMES)
_SPELLINGS = {"max_tokens": "max_tokens|max_?output_?tokens"}
_TOO_LONG = re.compile(r"too large|at most|maximum|less than|exceed|range|\d > \d", re.IGNORECASE)
_USED_UP = "limit was reached"
_SHORTEST_LIMIT = 1024
_DATED = r"\d{4}-\d\d-\d\d(?:-preview)?"
NEEDED_VERSION = re.compile(rf"only for api versions? ({_DATED})", re.IGNORECASE)
NO_SYSTEM_ROLE = re.compile(
    r"\b(system|developer)\W?[ _]?(role|message|prompt|instruction)|\brole\b.{0,80}\bsystem\b"
    r"|roles must alternate|only user and assistant roles",
    re.IGNORECASE,
)
# From Gemini 3 on, Google warns that a lower temperature than the default makes replies loop.
_KEEPS_ITS_TEMPERATURE = re.compile(r"gemini-(?![12]\b)")


class Quirks:
    """What one endpoint has refused so far, and how to word a request that it accepts."""

    def __init__(self, endpoint: Endpoint) -> None:
        digest = hashlib.sha256(f"{endpoint.name} {endpoint.url}".encode()).hexdigest()
        self._path = cache_folder() / "providers" / f"{digest[:24]}.json"
        # Other servers may ignore the newer name without a word, and so ignore the limit.
        newer = endpoint.official and endpoint.provider.needs_key
        self._limit_names: tuple[str, ...] = LIMIT_NAMES if newer else LIMIT_NAMES[::-1]
        if endpoint.provider.client != "chat_completions":
            self._limit_names = LIMIT_NAMES[1:]
        self._refused = self._remembered()
        if _KEEPS_ITS_TEMPERATURE.search(endpoint.model):
            self._refused.add("temperature")
        self._version_is_free = endpoint.provider.name == "azure" and not endpoint.api_version
        self._learnt_version = self._remembered_version()
        self._chosen_version = endpoint.api_version
        self._default_limit = endpoint.provider.default_limit
        self._longest: int | None = None

    @property
    def api_version(self) -> str:
        """Azure's API version: the user's choice, or else the one that the model has asked for."""
        return self._chosen_version or self._learnt_version

    def parameters(self, temperature: float, seed: int, limit: int | None) -> dict[str, float]:
        """Return the parameters to send, under the names that the model accepts.

        Raises `LookupError` if there is a limit and no name left to send it under.
        """
        wanted = {"temperature": temperature} | ({"seed": seed} if seed else {})
        if limit := limit or self._default_limit:
            names = [name for name in self._limit_names if name not in self._refused]
            wanted[names[0]] = min(limit, self._longest or limit)
        return {name: value for name, value in wanted.items() if name not in self._refused}

    def messages(self, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        """Return the messages to send. If the system role was refused, the user says its text."""
        if "system" not in self._refused:
            return messages
        merged: list[Message] = []
        for message in messages:
            if message.role == "system":
                message = replace(message, role="user")
            if merged and merged[-1].role == message.role:
                message = replace(message, content=f"{merged.pop().content}\n\n{message.content}")
            merged.append(message)
        return tuple(merged)

    def learn(
        self,
        complaint: str,
        messages: tuple[Message, ...],
        sent: dict[str, float],
        api_version: str,
    ) -> bool:
        """Note what a refusal complains of, and return whether the next request will differ."""
        needed = NEEDED_VERSION.search(complaint)
        if needed and self._version_is_free and needed[1] > api_version:
            self._learnt_version = needed[1]
            self._remember()
            return True
        for name in sent:
            if not re.search(rf"\b({_SPELLINGS.get(name, name)})\b", complaint, re.IGNORECASE):
                continue
            if name in LIMIT_NAMES and _USED_UP in complaint:
                return False
            if name in LIMIT_NAMES and _TOO_LONG.search(complaint):
                half = int(sent[name]) // 2
                if half >= _SHORTEST_LIMIT:
                    self._longest = half
                return half >= _SHORTEST_LIMIT
            self._refused.add(name)
            self._remember()
            return True
        if NO_SYSTEM_ROLE.search(complaint) and any(one.role == "system" for one in messages):
            self._refused.add("system")
            self._remember()
            return True
        return False

    def _remember(self) -> None:
        self._refused |= self._remembered()
        version = max(self._learnt_version, self._remembered_version())
        # A cache that cannot be written costs one refused request a run, and no more.
        with suppress(OSError):
            write_record(self._path, refused=sorted(self._refused), api_version=version)

    def _remembered_version(self) -> str:
        version = str(read_record(self._path).get("api_version"))
        return version if re.fullmatch(_DATED, version) else ""

    def _remembered(self) -> set[str]:
        refused = read_record(self._path).get("refused")
        return {name for name in _OPTIONAL if isinstance(refused, list) and name in refused}
