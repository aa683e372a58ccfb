"""The files through which a whole program may take its input and give its answer, in any language.

Each program is served as its own source asks, so a submission that opens `hay.in` can be compared
with a reference that reads standard input.
"""

import re
from dataclasses import replace
from functools import lru_cache

from falsework.core.behaviour import Behaviour
from falsework.core.values import Args
from falsework.guest.calls.effects import bounded_files

OUTPUT_PATH = "answer.out"
"""The value of the environment variable of this name, to which HackerRank's programs write."""

_QUOTED_NAME = re.compile(r"""["'](?:\./)?([\w.-]{1,64})["']""")
_INPUT = re.compile(r"(?i)\w[\w.-]*\.(in|inp|input)|(?:[\w-]+[_-])?(in|input)\d*\.(txt|dat)")
_OUTPUT = re.compile(r"(?i)\w[\w.-]*\.(out|output|ans)|(?:[\w-]+[_-])?(out|output)\d*\.(txt|dat)")
_DATA = re.compile(r"(?i)\w[\w.-]*\.(txt|dat|csv)")
_OPENED_TO_WRITE = re.compile(r"""["']([\w.-]+)["'], *(?:mode *= *)?["'][wax]""")
_ADDED_SUFFIX = re.compile(r"""(?:["'}]|%s)(\.(?:in|inp))["']""", re.I)
_READS_STDIN = re.compile(r"\b(?:input\s*\(|stdin\b|cin\b|scanf\b|getchar\b|System\.in\b)")
_REDIRECTS_STDIN = re.compile(r"\b(?:stdin\s*=|freopen\b|setIn\b|ifstream\s+cin\b)")
_MOST_INPUT_FILES = 16


@lru_cache(maxsize=64)
def input_files(code: str) -> tuple[str, ...]:
    """Return the names of the files from which a program may read its input."""
    quoted = list(dict.fromkeys(_QUOTED_NAME.findall(code)))
    names = [name for name in quoted if _INPUT.fullmatch(name)]
    if suffix := _ADDED_SUFFIX.search(code):  # as in `open(task + ".in")`
        names += [name + suffix[1] for name in quoted if "." not in name and len(name) > 1]
    if not names and (_REDIRECTS_STDIN.search(code) or not _READS_STDIN.search(code)):
        # With no other way in, the first file of data that it does not write is its input.
        data = [name for name in quoted if _DATA.fullmatch(name) and not _OUTPUT.fullmatch(name)]
        names = [name for name in data if name not in _OPENED_TO_WRITE.findall(code)][:1]
    return tuple(names[:_MOST_INPUT_FILES])


def standard_input(args: Args) -> bytes:
    given = args[0] if args else ""
    return given if isinstance(given, bytes) else str(given).encode("utf-8", "replace")


def given_files(code: str, args: Args) -> dict[str, bytes]:
    """Return what a program finds in its folder: the input's own files, or the input by name."""
    if len(args) > 2:
        return {name: text.encode("utf-8", "replace") for name, text in args[2].items()}
    return dict.fromkeys(input_files(code), standard_input(args))


def with_answer(behaviour: Behaviour, written: dict[str, str], effects: bool) -> Behaviour:
    """Return a program's behaviour with its output file as the value, if it answers in one.

    `behaviour.value` is its standard output. With `effects`, the other files become `files`.
    """
    name = _answer_file(behaviour.value, written) if behaviour.returned else None
    if name is not None:
        behaviour = replace(behaviour, value=written[name], printed="")
    others = {other: text for other, text in written.items() if other != name}
    return replace(behaviour, files=bounded_files(others) if effects else ())


def _answer_file(stdout: str, written: dict[str, str]) -> str | None:
    filled = [name for name, text in written.items() if text.strip()]
    if OUTPUT_PATH in filled:
        return OUTPUT_PATH
    outputs = [name for name in filled if _OUTPUT.fullmatch(name)]
    if not outputs and not stdout.strip():
        outputs = filled
    return outputs[0] if len(outputs) == 1 else None
