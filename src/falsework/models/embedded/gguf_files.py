"""Pick one model's GGUF files by their names, from among all that a repository or folder holds."""

import re
from pathlib import Path, PurePosixPath

_PART = re.compile(r"-\d{5}(?=-of-\d{5}\.gguf$)")
_PREFERRED = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")
# Published beside a model, and of no use alone: a projector for images, heads that draft tokens,
# and the statistics by which it was quantised. Models have these words in their names too, but
# seldom at the start, and with their quantisation.
_MAYBE_COMPANION = re.compile(r"(?<![a-z])(mmproj|mtp|eagle3|dflash|dspark|imatrix)(?![a-z])", re.I)
_QUANTISATION = re.compile(r"q\d|fp?(16|32|4|8)", re.I)


def choose(files: list[str], choice: str = "") -> list[str]:
    """Return the file of one model, or all of its parts in order, or nothing.

    `choice` is a quantisation such as `Q8_0`, or a whole path, which is taken whatever it holds.
    """
    models = sorted(file for file in files if file.endswith(".gguf"))
    if not choice.endswith(".gguf"):
        models = [file for file in models if not _is_companion(file)]
        models = [file for file in models if not _MAYBE_COMPANION.search(file)] or models
    for wanted in (choice.lower(),) if choice else (*_PREFERRED, ""):
        if matching := [file for file in models if wanted in file.lower()]:
            whole = _PART.sub("", min(matching, key=len))
            return [file for file in sorted(files) if _PART.sub("", file) == whole]
    return []


def is_whole(name: str) -> bool:
    """Return whether this names a GGUF file that is no part of a split one."""
    return name.endswith(".gguf") and not _PART.search(name)


def parts_of(first: Path) -> list[Path]:
    """Return the files on this machine that make up one model with `first`, itself included."""
    whole = _PART.sub("", first.name)
    return [path for path in first.parent.iterdir() if _PART.sub("", path.name) == whole]


def _is_companion(file: str) -> bool:
    name = PurePosixPath(file).name
    if "mmproj" in name.lower() or _MAYBE_COMPANION.match(name):
        return True
    return bool(_MAYBE_COMPANION.search(name)) and not _QUANTISATION.search(name)
