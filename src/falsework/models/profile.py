"""How a model is best used: what it can be asked, and how far it is believed."""

import re
from dataclasses import dataclass, replace

from falsework.config import load_model_settings
from falsework.models.protocol import Model

# The models that are sold as 7B start at 6.7 billion parameters.
_CAPABLE_FROM = 6.5e9
# `1.5b`, `1p5b`, `135m`, `8x7b` and `e4b`, but neither `4bit`, `a3b` (active) nor `1m` (context).
_SIZE = re.compile(
    r"(?<![a-z\d])e?(?:(?P<experts>\d+)x)?"
    r"(?:(?P<billions>\d+(?:[.p]\d+)?)b|(?P<millions>\d{2,3})m)(?![a-z\d])"
)


@dataclass(frozen=True)
class ModelProfile:
    """What strategies need to know of a model. The defaults describe a capable, served one.

    The first three fields follow the engine that runs the model, and the last two its size.
    """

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


def choose_profile(name: str, default: ModelProfile, parameters: float | None) -> ModelProfile:
    """Return the engine's `default`, adjusted by the model's size and then by the settings."""
    profile = default
    if parameters:
        capable = parameters >= _CAPABLE_FROM
        profile = replace(profile, trusted=capable, takes_turns=capable)
    settings = load_model_settings(name)
    return replace(profile, **{field: settings[field] for field in vars(profile) & settings.keys()})


def parameters_in_name(name: str) -> float | None:
    """Return the largest parameter count that a name states: 1.5e9 for `qwen2.5-coder:1.5b`."""
    return max(map(_parameters, _SIZE.finditer(name.lower())), default=None)


def _parameters(size: re.Match[str]) -> float:
    if size["millions"]:
        return int(size["millions"]) * 1e6
    return int(size["experts"] or 1) * float(size["billions"].replace("p", ".")) * 1e9
