"""Pin down all that a run's results depend on, and refuse to resume once any of it changes."""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from falsework import strategies
from falsework.bench.datasets import Item
from falsework.bench.judge import suites
from falsework.bench.runner.experiment import Experiment
from falsework.bench.runs import Manifest, PlannedItem
from falsework.errors import InputError
from falsework.models import describe
from falsework.strategies import prompts

SUITE = str(suites.VERSION)


def manifest_of(experiment: Experiment, items: Sequence[Item]) -> Manifest:
    cells = experiment.cells()
    models = dict.fromkeys(cell.model for cell in cells)
    return Manifest(
        dataset=experiment.dataset,
        language=experiment.language,
        items=tuple(PlannedItem(i.id, i.slug, i.difficulty, i.category) for i in items),
        cells=cells,
        seed=experiment.seed,
        rounds=experiment.rounds,
        dataset_digest=digest(items),
        prompts=_prompt_digests(),
        suite=SUITE,
        sources={m: describe(m, base_url=experiment.base_url_for(m)).source for m in models},
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        falsework=version("falsework"),
    )


def continued(old: Manifest, new: Manifest, folder: Path) -> Manifest:
    """Return the old run with the new models and strategies. Raise if anything else changed."""
    if changes := list(_changes(old, new)):
        raise InputError(
            f"{folder} holds a run that this one cannot continue: {'; '.join(changes)}. "
            "Go back to what it was begun with, or choose another --out."
        )
    if old.suite != new.suite:
        raise InputError(
            f"{folder} was judged by version {old.suite} of the suites, and this is {new.suite}. "
            "Run `falsework bench rejudge` on it first, or choose another --out."
        )
    cells = tuple(dict.fromkeys((*old.cells, *new.cells)))
    return replace(old, cells=cells, sources={**new.sources, **old.sources})


def installation() -> dict[str, str]:
    """Return what must be alike on every machine that works on a run."""
    return {"release": version("falsework"), "suite": SUITE, **_prompt_digests()}


def digest(parts: Iterable[object]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(ascii(part).encode())
    return total.hexdigest()[:16]


def _changes(old: Manifest, new: Manifest) -> Iterator[str]:
    """Yield in words each change that stops `new` from continuing `old`."""
    labels = {
        "dataset": "the dataset",
        "language": "--language",
        "seed": "--seed",
        "rounds": "--rounds",
        "falsework": "Falsework's release",
    }
    for name, label in labels.items():
        if getattr(old, name) != getattr(new, name):
            yield f"{label} was {getattr(old, name)} and is now {getattr(new, name)}"
    if [item.id for item in old.items] != [item.id for item in new.items]:
        counts = f"{len(old.items)} then, {len(new.items)} now"
        yield f"other items are chosen ({counts}; see --limit, --item and --data)"
    elif old.dataset_digest != new.dataset_digest:
        yield "the dataset's items have changed"
    if reworded := [name for name, was in old.prompts.items() if new.prompts.get(name) != was]:
        yield f"the prompts have changed ({', '.join(reworded)})"
    for model, was in old.sources.items():
        if _without_port(now := new.sources.get(model, was)) != _without_port(was):
            yield f"{model} was {was} and is now {now}"


def _without_port(source: str) -> str:
    """Return the source without its port, which often changes when a server is restarted."""
    return re.sub(r":\d+$", "", source)


def _prompt_digests() -> dict[str, str]:
    """Return a digest of the prompts, and one of each strategy module's strings.

    Some of what models read, such as the steps of `sr`, stands in the strategies' code.
    """
    folder = Path(strategies.__file__).parent
    modules = (path for path in sorted(folder.rglob("*.py")) if path.parent.name != "prompts")
    return {"strategies/prompts": prompts.fingerprint()} | {
        path.relative_to(folder.parent).as_posix(): digest(_texts(path))
        for path in modules
        if path != folder / "__init__.py"
    }


def _texts(module: Path) -> list[str]:
    """Return the module's string literals, without the docstrings."""
    nodes = list(ast.walk(ast.parse(module.read_bytes())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return sorted(
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
    )
