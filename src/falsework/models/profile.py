"""How a model is best used: what it can be asked, and how far it is believed."""

from dataclasses import dataclass

from falsework.models.protocol import Model


@dataclass(frozen=True)
class ModelProfile:
    """The defaults describe a capable model behind a server."""

    concurrent: bool = True
    """It answers several requests at once."""
    slow: bool = False
    """Every token costs time, so prompts and replies are kept short."""
    can_prefill: bool = False
    """It obeys a request's `prefill`, `stop` and `grammar`."""
    trusted: bool = True
    """Its programs are right often enough to be believed where execution cannot decide."""
    takes_turns: bool = True
    """It can work through a task in several turns, choosing its own actions."""


SMALL_LOCAL = ModelProfile(
    concurrent=False, slow=True, can_prefill=True, trusted=False, takes_turns=False
)


def profile_of(model: Model) -> ModelProfile:
    """Return the model's own `profile`, or else the one that `Model.local` implies."""
    own: ModelProfile | None = getattr(model, "profile", None)
    return own or (SMALL_LOCAL if model.local else ModelProfile())
