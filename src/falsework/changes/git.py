"""Ask git for the two versions to compare. The working tree, the index and the refs are only read.

Git works on a copy of the index, and writes the objects of a patched tree to a temporary folder.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from falsework.errors import InputError
from falsework.text.source import read_text, without_colours
from falsework.workspace.bounds import is_environment

Files: TypeAlias = Mapping[str, bytes | None]
"""Contents by path. None stands for a file that is not there."""

_REGULAR_FILE = (b"100644", b"100755")


@dataclass(frozen=True)
class Versions:
    """Two versions of a project, each given by the files in which it differs from `root`."""

    root: Path
    old: Files
    new: Files
    changed: tuple[str, ...]
    """The paths at which the versions differ from each other."""

    def read(self, side: Files, path: str) -> bytes | None:
        if path in side:
            return side[path]
        file = self.root / path
        return file.read_bytes() if file.is_file() and not file.is_symlink() else None


def read_versions(here: Path, base: str, patch: Path | None = None) -> Versions:
    """Return BASE and the working tree; or BASE and BASE with a patch; or both ends of `A..B`."""
    with tempfile.TemporaryDirectory(prefix="falsework-git-") as scratch:
        git = _Git(here, Path(scratch))
        old, new = git.ends(base)
        if patch and new:
            raise InputError(f"--patch applies to one revision, and {base} is a range.")
        if patch:
            new = git.patched(old, patch)
        if new is None:
            git.refuse_unfinished_merge()
            changed = git.apart_from_working_tree(old)
            return Versions(git.top, git.contents(old, changed), {}, tuple(changed))
        return Versions(
            root=git.top,
            old=git.contents(old, git.apart_from_working_tree(old)),
            new=git.contents(new, git.apart_from_working_tree(new)),
            changed=tuple(git.paths("diff-tree", "-r", "--name-only", "-z", old, new)),
        )


def _as_git_wrote_it(patch: Path) -> bytes:
    """Undo what an editor, a terminal or PowerShell does to a patch on its way into a file."""
    return (without_colours(read_text(patch, "patch")).removesuffix("\n") + "\n").encode()


class _Refusal(InputError):
    """Git ended with an error, whose text this holds."""


class _Git:
    def __init__(self, here: Path, scratch: Path) -> None:
        self.top = here
        self._scratch = scratch
        self._environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
        try:
            places = ("--show-toplevel", "--git-path", "index", "--git-path", "objects")
            top, index, objects = os.fsdecode(self._run("rev-parse", *places)).splitlines()
        except _Refusal as refusal:
            raise InputError(
                f"{here} is not in a git repository that can be read, and `diff` compares git's "
                f"revisions. Git says: {refusal}"
            ) from None
        self.top = Path(top).resolve()
        if (here / index).exists():
            shutil.copy2(here / index, scratch / "index")
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(os.fsencode((here / objects).resolve()))
        self._environment["GIT_INDEX_FILE"] = str(scratch / "index")
        self._environment["GIT_OBJECT_DIRECTORY"] = str(scratch / "objects")

    def ends(self, base: str) -> tuple[str, str | None]:
        """Return the commits that `base` names. The second is None unless it is a range."""
        dots = "..." if "..." in base else ".."
        left, is_range, right = base.partition(dots)
        old = self._commit(left or "HEAD")
        new = self._commit(right or "HEAD") if is_range else None
        if new and dots == "...":
            try:
                old = self._text("merge-base", old, new)
            except _Refusal:
                raise InputError(f"{base} has no common ancestor.{self._if_shallow()}") from None
        return old, new

    def patched(self, commit: str, patch: Path) -> str:
        """Return the tree that a commit has after a patch."""
        try:
            text = patch.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the patch {patch}: {error.strerror}.") from None
        if not text.strip():
            return commit
        index = {"GIT_INDEX_FILE": str(self._scratch / "patched")}
        self._run("read-tree", commit, variables=index)
        apply = partial(self._run, "apply", "--cached", "--whitespace=nowarn", "-", variables=index)
        try:
            apply(given=text)
        except _Refusal as refusal:
            try:
                apply(given=_as_git_wrote_it(patch))
            except InputError:
                raise InputError(f"{patch} does not apply to {commit[:10]}: {refusal}") from None
        return self._run("write-tree", variables=index).decode().strip()

    def refuse_unfinished_merge(self) -> None:
        if entries := self.paths("ls-files", "--unmerged", "-z"):
            path = entries[0].partition("\t")[2]
            raise InputError(
                f"A merge is unfinished: {path} has conflicts. Resolve them and `git add` the "
                "files, or abort the merge."
            )

    def apart_from_working_tree(self, tree: str) -> list[str]:
        """Return where the working tree differs, with the untracked files that git would add."""
        options = (
            "--name-only",
            "-z",
            "--no-renames",
            "--no-ext-diff",
            "--ignore-submodules=dirty",
        )
        tracked = self.paths("diff", *options, tree, "--")
        untracked = self.paths("ls-files", "--others", "--exclude-standard", "-z")
        folders = {folder for path in untracked for folder in Path(path).parents[:-1]}
        derived = {f for f in folders if f.name == "__pycache__" or is_environment(self.top / f)}
        own = [path for path in untracked if derived.isdisjoint(Path(path).parents)]
        return sorted({*tracked, *own})

    def contents(self, tree: str, paths: Iterable[str]) -> dict[str, bytes | None]:
        """Return these files of a tree, without its links and submodules."""
        entries = {}
        for entry in self._run("ls-tree", "-r", "-z", tree).split(b"\0")[:-1]:
            header, _, name = entry.partition(b"\t")
            entries[os.fsdecode(name)] = header.split()
        files: dict[str, bytes | None] = {}
        blobs = {}
        for path in paths:
            if path not in entries and not (self.top / path).is_dir():
                files[path] = None
            elif path in entries and entries[path][0] in _REGULAR_FILE:
                blobs[path] = entries[path][2]
        output = self._run("cat-file", "--batch", given=b"".join(b + b"\n" for b in blobs.values()))
        start = 0
        for path in blobs:
            end = output.index(b"\n", start)
            if output[start:end].endswith(b"missing"):
                raise InputError(f"This clone lacks {path} of {tree[:10]}. Run `git fetch`.")
            size = int(output[start:end].split()[2])
            files[path] = output[end + 1 : end + 1 + size]
            start = end + size + 2
        return files

    def paths(self, *arguments: str) -> list[str]:
        return [os.fsdecode(path) for path in self._run(*arguments).split(b"\0") if path]

    def _commit(self, revision: str) -> str:
        try:
            return self._text("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except _Refusal:
            if revision == "HEAD":
                raise InputError(f"{self.top} has no commit yet to compare with.") from None
            raise InputError(f"Unknown revision: {revision}.{self._if_shallow()}") from None

    def _if_shallow(self) -> str:
        if self._text("rev-parse", "--is-shallow-repository") != "true":
            return ""
        return " This clone is shallow, and may lack it: run `git fetch --unshallow`."

    def _text(self, *arguments: str) -> str:
        return self._run(*arguments).decode().strip()

    def _run(
        self, *arguments: str, given: bytes = b"", variables: Mapping[str, str] | None = None
    ) -> bytes:
        # A split index would be written beside the real one, and hooks could write anywhere.
        settings = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
        try:
            done = subprocess.run(
                ["git", "-C", self.top, *settings, *arguments],
                input=given,
                capture_output=True,
                env={**self._environment, **(variables or {})},
            )
        except FileNotFoundError:
            raise InputError("`diff` needs git, which is not on the PATH.") from None
        if done.returncode:
            lines = done.stderr.decode("utf-8", "replace").strip().splitlines()
            raise _Refusal("; ".join(line.partition(": ")[2] or line for line in lines[:3]))
        return done.stdout
