"""Open or describe a model by its name, as `--model` spells it."""

from typing import TYPE_CHECKING

from falsework.errors import InputError
from falsework.models.embedded.model import EmbeddedModel
from falsework.models.protocol import Description, Model

if TYPE_CHECKING:
    from falsework.models.hosted.endpoint import Endpoint

DEFAULT_TIMEOUT = 300.0


def open_model(
    name: str, *, base_url: str | None = None, timeout: float = DEFAULT_TIMEOUT
) -> Model | None:
    """Return the model of this name, or None for `none`. It is loaded when first asked.

    `timeout` is how many seconds a hosted model may take over one request.
    """
    if not timeout > 0:
        raise InputError(f"A model's time-out must be above 0 seconds, not {timeout}.")
    found = _find(name, base_url)
    if found is None or isinstance(found, EmbeddedModel):
        return found
    from falsework.models.hosted.model import HostedModel

    return HostedModel(found, timeout)


def describe(name: str, *, base_url: str | None = None) -> Description:
    """Return where the model comes from and whether it is ready. This uses no network."""
    found = _find(name, base_url)
    if found is None:
        return Description(name, source="no model", ready=True, state="nothing is needed")
    return found.describe()


def _find(name: str, base_url: str | None) -> "EmbeddedModel | Endpoint | None":
    kind, colon, rest = name.partition(":")
    if name == "none":
        return None
    if kind == "embedded" and (rest or not colon):
        if base_url:
            raise InputError(
                "The embedded model takes no base URL. To use that server, "
                "pass --model openai:NAME."
            )
        return EmbeddedModel(name, rest)
    from falsework.models.hosted.endpoint import find_endpoint
    from falsework.models.hosted.providers import PROVIDERS

    if kind in PROVIDERS and rest.strip():
        return find_endpoint(PROVIDERS[kind], rest.strip(), base_url)
    hosted = ", ".join(f"{provider}:NAME" for provider in PROVIDERS)
    raise InputError(
        f"{name!r} names no model. Use embedded, embedded:HUB_ID_OR_PATH, {hosted} or none."
    )
