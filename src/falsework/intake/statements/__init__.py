"""A task's statement, from whatever the user has: text, a page, a package or a plug-in's JSON."""

import os
from pathlib import Path

from falsework.errors import InputError
from falsework.intake.statements.companion import companion_statement
from falsework.intake.statements.statement import Statement
from falsework.text.limits import TEXT_BYTES, too_large
from falsework.text.source import read_text

__all__ = ["Statement", "read_statement"]


def read_statement(given: str | os.PathLike[str]) -> Statement:
    """Return the statement in a text, a file, or a Kattis or Polygon package's folder."""
    if isinstance(given, str):
        if len(given) > TEXT_BYTES:
            raise too_large("The description", TEXT_BYTES)
        return companion_statement(given, "The description") or Statement(given)
    path = Path(given)
    if path.is_dir():
        return _package(path)
    if path.name in ("problem.yaml", "problem.xml") and path.is_file():
        return _package(path.parent)
    text = read_text(path, "description")
    return companion_statement(text, str(path)) or Statement(text)


def _package(folder: Path) -> Statement:
    if (folder / "problem.xml").is_file():
        from falsework.intake.statements.polygon import polygon_statement

        return polygon_statement(folder)
    if (folder / "problem.yaml").is_file() or (folder / "data" / "sample").is_dir():
        from falsework.intake.statements.kattis import kattis_statement

        return kattis_statement(folder)
    raise InputError(
        f"The description {folder} is a folder, but no problem package: it has no problem.yaml or "
        "problem.xml. Name a file in it, or give a folder of tests to --tests."
    )
