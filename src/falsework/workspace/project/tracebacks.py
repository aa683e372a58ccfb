"""Read a traceback, as Python or pytest prints it, on this machine or another."""

import re
from pathlib import Path, PurePosixPath

from falsework.text.source import without_colours
from falsework.workspace.project.layout import Layout

_FRAME = re.compile(
    r'File "(?P<file>[^"\n]+)", line (?P<line>\d+)'
    r"|(?P<short>(?:[A-Z]:)?[^\s:\"]+\.py):(?P<at>\d+):(?= in | \w*(?:Error|Exception)| ?$)",
    re.M,
)
_NODE = re.compile(r"(?:FAILED|ERROR) +(\S+\.py::[^\s\[]+(?:\[.*?\](?= - |\s*$))?)", re.M)
_ERROR = re.compile(r"^(?:E +)?((?:[\w.]*(?:Error|Exception|error)\b.*)|(?<=  )assert .*)$", re.M)
# GitHub's `job<TAB>step<TAB>time`, GitLab's `time 01O`, Jenkins's `[time]`, and a bare time.
_STAMP = re.compile(
    r"^\ufeff?(?:[^\t\n]*\t[^\t\n]*\t)?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?"
    r"(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE][ +]| |$)",
    re.M,
)


def without_decoration(log: str) -> str:
    """Return a log without its colour codes, and without the time that CI puts before each line."""
    return _STAMP.sub("", without_colours(log).replace("\r\n", "\n"))


def read_frames(text: str, layout: Layout) -> tuple[tuple[str, int], ...]:
    """The places that lie in the project, the innermost last."""
    found = []
    for frame in _FRAME.finditer(without_decoration(text)):
        if name := _in_project(frame["file"] or frame["short"], layout):
            found.append((name, int(frame["line"] or frame["at"])))
    return tuple(found)


def read_node(text: str, layout: Layout) -> str | None:
    """The first failed test that pytest's summary names."""
    for node in _NODE.findall(without_decoration(text)):
        path, _, rest = node.partition("::")
        if name := _in_project(path, layout):
            return f"{name}::{rest}"
    return None


def last_error(text: str) -> str:
    text = without_decoration(text)
    errors = _ERROR.findall(text) or text.strip().splitlines()[-1:]
    return str(errors[-1]).strip()[:500] if errors else ""


def _in_project(written: str, layout: Layout) -> str | None:
    """The project's file that shares the longest ending with a path."""
    parts = PurePosixPath(written.replace("\\", "/")).parts
    installed = "site-packages" in parts or any(re.fullmatch(r"python3\.\d+", p) for p in parts)
    # An installed file's bare name, such as `utils.py`, could be any package's.
    for start in range(parts[:1] == ("/",), len(parts) - installed):
        for base in (layout.here, layout.root, *layout.paths):
            path = Path(base, *parts[start:])
            if len(str(path)) < 1000 and path.is_file():
                real = path.resolve()
                if real.is_relative_to(layout.root) and "site-packages" not in parts[start:]:
                    return layout.name_of(real)
    return None
