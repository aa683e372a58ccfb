"""Small git repositories, and their changes."""

import subprocess

from falsework.changes.find import find_changes
from falsework.changes.git import Versions
from falsework.changes.tree import SourceTree
from tests.support.projects import SHOP, write


def git(root, *words):
    command = ["git", "-C", root, "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def commit(root, files):
    write(root, files)
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", "A commit")
    return root


def changed_project(root, before, after):
    """Commit `before`, and leave `after` in the working tree."""
    return write(commit(root, {"pytest.ini": SHOP["pytest.ini"], **before}), after)


def changes_between(root, before, after):
    """Return the changes by name. A text stands for the one file m.py."""
    before, after = ({"m.py": side} if isinstance(side, str) else side for side in (before, after))
    paths = tuple(before | after)
    old, new = (
        {p: side[p].encode() if p in side else None for p in paths} for side in (before, after)
    )
    versions = Versions(root, old, new, paths)
    found = find_changes(paths, SourceTree(versions, old), SourceTree(versions, new))
    return {change.name: change for change in found}
