"""Defaults, from the user's config folder and the environment: never from the working tree."""

import math
import os
import re
from dataclasses import dataclass, replace
from typing import Any

from falsework.errors import InputError
from falsework.storage import config_folder

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    model: str = "embedded"
    base_url: str | None = None
    strategy: str = "sr-exec"
    rounds: int = 2
    timeout: float | None = None
    max_cost: float | None = None

    def overridden(self, **given: Any) -> "Settings":
        """Return these settings with the given values in their place. None changes nothing."""
        given = {
            name: _valid(_KINDS[name], value, name)
            for name, value in given.items()
            if value is not None
        }
        if given.get("model", self.model) != self.model:
            # An address that was meant for one model must not receive another's key.
            given.setdefault("base_url", None)
        return replace(self, **given)


_KINDS: dict[str, type] = {
    "model": str,
    "base_url": str,
    "strategy": str,
    "rounds": int,
    "timeout": float,
    "max_cost": float,
}
_MODEL_KINDS: dict[str, type] = {
    "concurrent": bool,
    "slow": bool,
    "can_prefill": bool,
    "trusted": bool,
    "takes_turns": bool,
    "input_price": float,
    "output_price": float,
}
_TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def load_settings() -> Settings:
    """Return the defaults, overridden by config.toml and then by FALSEWORK_* variables."""
    from_file, _ = _read_file()
    return Settings().overridden(**from_file).overridden(**_from_environment(_KINDS))


def load_model_settings(model: str) -> dict[str, Any]:
    """Return what the user has stated about one model.

    The file's table `[models."NAME"]` holds for that model, and the variables for any model.
    """
    _, by_model = _read_file()
    return by_model.get(model, {}) | _from_environment(_MODEL_KINDS)


def _from_environment(kinds: dict[str, type]) -> dict[str, Any]:
    variables = {name: f"FALSEWORK_{name.upper()}" for name in kinds}
    return {
        name: _valid(kinds[name], os.environ[variable], variable)
        for name, variable in variables.items()
        if os.environ.get(variable)
    }


def _read_file() -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """Return the general settings in config.toml, and those for each model by its name."""
    path = config_folder() / "config.toml"
    try:
        raw = path.read_bytes()
        import tomllib  # only now, since most users have no file

        encoding = "utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        text = raw.decode(encoding, "replace")  # every setting is ASCII, but a comment may not be
        table = tomllib.loads(_as_typed(text))
    except FileNotFoundError:
        return {}, {}
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}. Mend the file or remove it.") from None
    if table.pop("version", FORMAT_VERSION) not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise InputError(f"{path} was written for a newer Falsework. Upgrade to use it.")
    models = table.pop("models", {})
    if not isinstance(models, dict) or not all(isinstance(one, dict) for one in models.values()):
        raise InputError(f'{path}: put the settings of a model under a line [models."NAME"].')
    by_model = {
        name: _valid_table(stated, _MODEL_KINDS, f'{path}, [models."{name}"]')
        for name, stated in models.items()
    }
    return _valid_table(table, _KINDS, str(path)), by_model


def _valid_table(table: dict[str, Any], kinds: dict[str, type], where: str) -> dict[str, Any]:
    table = {name.lower().replace("-", "_"): value for name, value in table.items()}
    if unknown := sorted(table.keys() - kinds.keys()):
        hint = ' It goes under [models."NAME"].' if unknown[0] in _MODEL_KINDS else ""
        raise InputError(
            f"{where}: no setting {unknown[0]!r}.{hint} There are: {', '.join(kinds)}."
        )
    return {name: _valid(kinds[name], value, f"{where}: {name}") for name, value in table.items()}


def _as_typed(text: str) -> str:
    """Undo what copying from a page adds: a fence, no-break spaces and curly quotes."""
    lines = ("" if line.startswith("```") else line for line in re.split(r"\r\n?|\n", text))
    return "\n".join(lines).translate(str.maketrans("\u00a0“”", ' ""'))


def _valid(kind: type, value: object, where: str) -> object:
    """Return `value` as a `kind`, or raise an error that says `where` it was given."""
    if kind is bool:
        truth = _TRUTHS.get(str(value).strip().lower())
        if truth is None:
            raise InputError(f"{where} must be true or false, not {value!r}.")
        return truth
    if kind is str:
        if not isinstance(value, str):
            raise InputError(f"{where} must be text, not {value!r}.")
        if "\ufffd" in value:
            raise InputError(f"{where} holds a byte that is not UTF-8. Save the file as UTF-8.")
        return value.strip()
    try:
        number = kind(str(value))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{where} must be {wanted}, 0 or more, not {value!r}.")
    return number
