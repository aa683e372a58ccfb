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
    """At its own address. A server at another one may do without."""
    default_limit: int | None = None
    """For an API that requires a limit on the reply's length."""


_ROWS = (
    Provider(
        "openai",
        "OpenAI",
        "chat_completions",
        ("OPENAI_API_KEY",),
        ("OPENAI_BASE_URL",),
        "https://api.openai.com/v1",
    ),
    Provider(
        "azure",
        "Azure OpenAI",
        "chat_completions",
        ("AZURE_OPENAI_API_KEY",),
        ("AZURE_OPENAI_ENDPOINT",),
        None,
    ),
    Provider(
        "anthropic",
        "Anthropic",
        "anthropic_messages",
        ("ANTHROPIC_API_KEY",),
        ("ANTHROPIC_BASE_URL",),
        "https://api.anthropic.com",
        default_limit=16_384,
    ),
    Provider(
        "google",
        "Google",
        "gemini",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        ("GOOGLE_GEMINI_BASE_URL",),
        "https://generativelanguage.googleapis.com",
    ),
    Provider(
        "ollama",
        "Ollama",
        "chat_completions",
        ("OLLAMA_API_KEY",),
        ("OLLAMA_BASE_URL", "OLLAMA_HOST"),
        "http://127.0.0.1:11434",
        needs_key=False,
    ),
)
PROVIDERS = {row.name: row for row in _ROWS}
