"""A problem's hidden tests, and the cache that keeps them."""

import hashlib
import marshal
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from filelock import FileLock

from falsework.core.values import Args, Value
from falsework.errors import FalseworkError
from falsework.storage import cache_folder, write_atomically

VERSION = 3
"""Raise this whenever the file's format changes, or the same seed would give other tests."""

_MARSHAL = 2  # the last format without references, which every supported Python reads
_DIGEST = hashlib.sha256().digest_size


class SuiteError(FalseworkError):
    """A problem's tests could not be built or read."""


class Test(NamedTuple):
    args: Args
    expected: Value
    cpu: float
    """What the dataset's solution took."""


Tiers: TypeAlias = tuple[Sequence[Test], Sequence[Test]]
"""The small tests and the large ones."""


@dataclass(frozen=True)
class Suite:
    version: str
    small: tuple[Test, ...]
    path: Path

    def large(self) -> tuple[Test, ...]:
        """Return the large tests, read afresh.

        Most wrong programs never get this far, and all problems' large tests would fill memory.
        """
        stored = _read(self.path)
        if stored is None:
            raise SuiteError(f"{self.path} was removed or damaged while in use. Judge again.")
        return _tests(stored[2])

    def tiers(self) -> Iterator[tuple[Test, ...]]:
        yield self.small
        yield self.large()


def cached_suite(name: str, recipe: str, build: Callable[[], Tiers]) -> Suite:
    """Return the suite made by `recipe`, from the cache or else built and stored.

    Of several processes that want it, one builds and the others wait.
    """
    key = hashlib.sha256(f"{VERSION}\n{name}\n{recipe}".encode(errors="replace")).hexdigest()[:16]
    path = cache_folder() / "suites" / f"{re.sub(r'[^a-zA-Z0-9]+', '-', name)[:100]}-{key}.suite"
    try:
        if (stored := _read(path)) is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                stored = _read(path) or _write(path, build())
    except OSError as error:
        raise SuiteError(
            f"Cannot keep tests in {path.parent}: {error.strerror}. "
            "Set FALSEWORK_CACHE_DIR to a writable folder."
        ) from None
    return Suite(stored[0], _tests(stored[1]), path)


def _tests(packed: bytes) -> tuple[Test, ...]:
    return tuple(map(Test._make, marshal.loads(packed)))


def _read(path: Path) -> tuple[str, bytes, bytes] | None:
    """Return a file's version and its two packed tiers, or None if it is missing or damaged."""
    try:
        data = memoryview(path.read_bytes())
    except OSError:
        return None
    if hashlib.sha256(data[_DIGEST:]).digest() != data[:_DIGEST]:
        return None
    version, small, large = marshal.loads(data[_DIGEST:])
    return version, small, large


def _write(path: Path, tiers: Tiers) -> tuple[str, bytes, bytes]:
    content = repr([test[:2] for tier in tiers for test in tier])
    version = f"{VERSION}.{hashlib.sha256(content.encode()).hexdigest()[:10]}"
    small, large = (marshal.dumps([tuple(test) for test in tier], _MARSHAL) for tier in tiers)
    data = marshal.dumps((version, small, large), _MARSHAL)
    write_atomically(path, hashlib.sha256(data).digest() + data)
    return version, small, large
