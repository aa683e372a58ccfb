"""Benchmarks of buggy programs. No content of theirs is shipped: it is read or downloaded."""

from collections.abc import Callable
from pathlib import Path

from falsework.bench.datasets import debugbench, humanevalfix
from falsework.bench.datasets.debugbench import recorded
from falsework.bench.datasets.items import LANGUAGES, Category, Item, Record, require_language
from falsework.errors import InputError

__all__ = ["DATASETS", "LANGUAGES", "Category", "Item", "Record", "load", "recorded"]

DATASETS: dict[str, Callable[[str, Path | None], list[Item]]] = {
    "debugbench": debugbench.load,
    "humanevalfix": humanevalfix.load,
}


def load(dataset: str, language: str, data: Path | None) -> list[Item]:
    """Return a dataset's items in a fixed order, from the folder `data` or else from the cache."""
    if dataset not in DATASETS:
        raise InputError(f"Unknown dataset {dataset!r}. Choose from: {', '.join(DATASETS)}.")
    require_language(language)
    return DATASETS[dataset](language, data)
