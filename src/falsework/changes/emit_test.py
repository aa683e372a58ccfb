"""Write the differences down as pytest tests, which pass after the change and fail before it."""

import os
import re
import textwrap
from pathlib import Path

from falsework.changes.scripts import unused
from falsework.core.diff_result import DiffResult

_HEAD = (
    '"""Behaviour that a change altered. Each test passes after the change, and fails before it."""'
)
_IMPORTS = {
    "asyncio": "import asyncio",
    "subprocess": "import subprocess",
    "sys": "import sys",
    "warnings": "import warnings",
    "islice": "from itertools import islice",
    "Path": "from pathlib import Path",
    "pytest": "\nimport pytest",
}
_PLACES = """ROOT = (Path(__file__).parent / {root!r}).resolve()
sys.path[:0] = [str(ROOT / folder) for folder in {folders!r}]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)"""
_COLLECTED = """def collected(generator):
    async def collect():
        return [item async for item in generator]

    return asyncio.run(collect())"""


def tests_of(result: DiffResult, file: Path) -> str:
    """Return the text of a test file that is to be saved as `file`."""
    names: list[str] = []
    functions = []
    for change in result.changes:
        if change.counterexample:
            body = change.counterexample.test
            names.append(
                unused("test_" + re.sub(r"\W+", "_", change.name).strip("_").lower(), names)
            )
            fixtures = ", ".join(name for name in ("capsys", "recwarn") if name in body)
            functions.append(f"def {names[-1]}({fixtures}):\n{textwrap.indent(body, '    ')}")
    relative = os.path.relpath(result.root, file.resolve().parent)
    blocks = [_PLACES.format(root=relative, folders=list(result.import_paths)), *functions]
    if any("collected(" in function for function in functions):
        blocks.insert(1, _COLLECTED)
    words = set(re.findall(r"\w+", "\n".join(blocks)))
    imports = "\n".join(line for name, line in _IMPORTS.items() if name in words)
    return f"{_HEAD}\n\n{imports}\n\n" + "\n\n\n".join(blocks) + "\n"
