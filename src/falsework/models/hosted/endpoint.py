"""Where a hosted model is, and the secrets that reach it."""

import base64
import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from falsework.errors import InputError, ModelError
from falsework.models.hosted.providers import Provider
from falsework.models.protocol import Description

_SHORTEST_SECRET = 4
_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn")
_AZURE_VERSION_VARIABLES = ("OPENAI_API_VERSION", "AZURE_OPENAI_API_VERSION")
# Portals and guides show the whole address of a request, and people paste that.
_OPERATION = re.compile(r"/(chat/completions|responses)$|(?<=/v1)/messages$|(?<=/api)/chat$")
# Providers echo a key with its middle starred out, which an exact match would miss.
_KEY_LIKE = re.compile(r"\b(?:sk-|AIza)[\w*.-]{6,}|(?<=Bearer )\S{8,}")


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    model: str
    url: str = field(repr=False)
    """Without credentials or query. Empty if the provider has no address of its own."""
    key: str = field(repr=False)
    query: tuple[tuple[str, str], ...] = field(repr=False)
    login: tuple[str, str] | None = field(repr=False)
    api_version: str = ""
    """Azure's, if one was chosen."""

    @property
    def name(self) -> str:
        return f"{self.provider.name}:{self.model}"

    @property
    def origin(self) -> str:
        """The scheme and host, which are safe to show. Gateways put tokens even in the path."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}"

    @property
    def on_this_machine(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0")

    @property
    def official(self) -> bool:
        """Whether this is the provider's own server."""
        host = urlsplit(self.url).hostname or ""
        own = urlsplit(self.provider.default_url or "").hostname
        return host == own or host.endswith(_AZURE_HOSTS)

    def check(self) -> None:
        """Raise `ModelError` if a setting that every request needs is missing."""
        if missing := self._missing_setting():
            raise ModelError(f"{self.name} cannot be asked: {missing}.", permanent=True)

    def describe(self) -> Description:
        source = self.provider.title + (f" at {self.origin}" if self.url else "")
        missing = self._missing_setting()
        state = missing or ("a key is set" if self.key else "no key is set, and none may be needed")
        return Description(self.name, source, missing is None, state)

    def redact(self, text: str) -> str:
        """Return `text` with keys, passwords and tokens of the address hidden."""
        secrets = [self.key, *(value for name, value in self.query if name != "api-version")]
        secrets += [part for part in urlsplit(self.url).path.split("/") if len(part) >= 16]
        if self.login:
            secrets += [*self.login, base64.b64encode(":".join(self.login).encode()).decode()]
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]").replace(quote(secret, ""), "[hidden]")
        return _KEY_LIKE.sub("[hidden]", text)

    def _missing_setting(self) -> str | None:
        """Return what the user must still set, in words, or None."""
        variables = " or ".join(self.provider.key_variables)
        if not self.url:
            return f"set {self.provider.url_variables[0]} or pass --base-url"
        if not self.key and self.provider.needs_key and self.official:
            return f"it needs a key, so set {variables}"
        if not (self.key.isascii() and self.key.isprintable()):
            return f"{variables} holds characters that no key has, so copy it again"
        return None


def find_endpoint(provider: Provider, model: str, base_url: str | None) -> Endpoint:
    """Return the endpoint that `base_url`, the environment or the provider's default gives."""
    address = base_url or _from_environment(provider.url_variables) or provider.default_url or ""
    if provider.name == "ollama" and "://" not in address:
        address = _ollama_url(address.strip())
    parts = _split(address.strip(), provider) if address else urlsplit("")
    path = _OPERATION.sub("", parts.path.rstrip("/"))
    url = address and f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    login = None
    if "@" in parts.netloc:
        login = (unquote(parts.username or ""), unquote(parts.password or ""))
    key, query = _from_environment(provider.key_variables), tuple(parse_qsl(parts.query))
    version = dict(query).get("api-version") or _from_environment(_AZURE_VERSION_VARIABLES)
    version = version if provider.name == "azure" else ""
    return Endpoint(
        provider=provider,
        model=model,
        url=url,
        key=key,
        query=query,
        login=login,
        api_version=version,
    )


def _ollama_url(address: str) -> str:
    """Complete a value of OLLAMA_HOST, which has no scheme and may lack the host or the port."""
    host, slash, path = address.partition("/")
    port = "" if re.search(r":\d+$", host) else ":11434"
    default_host = "127.0.0.1" if host.startswith(":") else ""
    return f"http://{default_host}{host}{port}{slash}{path}"


def _split(address: str, provider: Provider) -> SplitResult:
    try:
        parts = urlsplit(address)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if whole and address.isprintable() and " " not in parts.netloc:
            return parts
    except ValueError:
        pass
    # The address is not quoted, since it may hold a key.
    raise InputError(
        f"The base URL (--base-url or {provider.url_variables[0]}) is not an http or https "
        "address. It should look like http://localhost:8080/v1."
    )


def _from_environment(variables: tuple[str, ...]) -> str:
    """Return the value of the first of these variables that is set, or an empty string."""
    values = (os.environ.get(name, "").strip() for name in variables)
    return next(filter(None, values), "")
