"""One row for each provider."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    name: str
    title: str
    client: str
    """The module beside this one whose `connect` speaks the provider's protocol."""
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]
    default_url: str | None
    needs_key: bool = True
    """Whether its own server needs a key. A server at another address may do without."""
    default_limit: int | None = None
    """For an API that requires a limit on the reply's length."""


_ROWS = (
    Provider(
        name="openai",
        title="OpenAI",
        client="chat_completions",
        key_variables=("OPENAI_API_KEY",),
        url_variables=("OPENAI_BASE_URL",),
        default_url="https://api.openai.com/v1",
    ),
    Provider(
        name="azure",
        title="Azure OpenAI",
        client="chat_completions",
        key_variables=("AZURE_OPENAI_API_KEY",),
        url_variables=("AZURE_OPENAI_ENDPOINT",),
        default_url=None,
    ),
    Provider(
        name="anthropic",
        title="Anthropic",
        client="anthropic_messages",
        key_variables=("ANTHROPIC_API_KEY",),
        url_variables=("ANTHROPIC_BASE_URL",),
        default_url="https://api.anthropic.com",
        default_limit=16_384,
    ),
    Provider(
        name="google",
        title="Google",
        client="gemini",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        url_variables=("GOOGLE_GEMINI_BASE_URL",),
        default_url="https://generativelanguage.googleapis.com",
    ),
    Provider(
        name="ollama",
        title="Ollama",
        client="chat_completions",
        key_variables=("OLLAMA_API_KEY",),
        url_variables=("OLLAMA_BASE_URL", "OLLAMA_HOST"),
        default_url="http://127.0.0.1:11434",
        needs_key=False,
    ),
)
PROVIDERS = {row.name: row for row in _ROWS}
