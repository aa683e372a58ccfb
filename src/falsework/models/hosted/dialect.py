"""Which parameters a model takes, learnt from its refusals and remembered."""

import hashlib
import re
from contextlib import suppress

from falsework.models.hosted.endpoint import Endpoint
from falsework.models.records import read_record, write_record
from falsework.storage import cache_folder

LIMIT_NAMES = ("max_completion_tokens", "max_tokens")
_OPTIONAL = ("temperature", "seed", *LIMIT_NAMES)
_TOO_LONG = re.compile(r"too large|at most|maximum|less than|exceed|\d > \d", re.IGNORECASE)
_SHORTEST_LIMIT = 1024


class Dialect:
    def __init__(self, endpoint: Endpoint) -> None:
        digest = hashlib.sha256(f"{endpoint.name} {endpoint.url}".encode()).hexdigest()
        self._path = cache_folder() / "providers" / f"{digest[:24]}.json"
        # Other servers may ignore the newer name without a word, and so ignore the limit.
        newer = endpoint.official and endpoint.provider.needs_key
        self._limit_names: tuple[str, ...] = LIMIT_NAMES if newer else LIMIT_NAMES[::-1]
        if endpoint.provider.client != "chat_completions":
            self._limit_names = LIMIT_NAMES[1:]
        self._refused = self._remembered()
        self._default_limit = endpoint.provider.default_limit
        self._longest: int | None = None

    def parameters(self, temperature: float, seed: int, limit: int | None) -> dict[str, float]:
        """Raise `LookupError` if there is a limit and no name left to send it under."""
        wanted = {"temperature": temperature} | ({"seed": seed} if seed else {})
        if limit := limit or self._default_limit:
            names = [name for name in self._limit_names if name not in self._refused]
            wanted[names[0]] = min(limit, self._longest or limit)
        return {name: value for name, value in wanted.items() if name not in self._refused}

    def learn(self, complaint: str, sent: dict[str, float]) -> bool:
        """Whether the complaint is about a parameter, so that the next request will differ."""
        for name in sent:
            if not re.search(rf"\b{name}\b", complaint, re.IGNORECASE):
                continue
            if name in LIMIT_NAMES and _TOO_LONG.search(complaint):
                half = int(sent[name]) // 2
                if half >= _SHORTEST_LIMIT:
                    self._longest = half
                return half >= _SHORTEST_LIMIT
            self._refused |= {name} | self._remembered()
            # A cache that cannot be written costs one refused request a run, and no more.
            with suppress(OSError):
                write_record(self._path, refused=sorted(self._refused))
            return True
        return False

    def _remembered(self) -> set[str]:
        refused = read_record(self._path).get("refused")
        return {name for name in _OPTIONAL if isinstance(refused, list) and name in refused}
