"""A change to a file or a project, and the names of the things that it can change."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Patch:
    """New text by path. The empty patch, which is false, is the original."""

    files: tuple[tuple[str, str | None], ...] = ()
    """Sorted by path. A text is the whole file, with `\\n` line ends; None deletes the file."""

    def __bool__(self) -> bool:
        return bool(self.files)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(path for path, _ in self.files)

    def text(self, path: str, original: str | None) -> str | None:
        """Return a file's text under this patch, given its text without it."""
        return dict(self.files).get(path, original)

    def with_file(self, path: str, text: str | None, *, original: str | None) -> "Patch":
        """Return this patch with one file's text set. A file that is as it was drops out."""
        files = dict(self.files) | {path: text}
        if text == original:
            del files[path]
        return Patch(tuple(sorted(files.items())))


ORIGINAL = Patch()


@dataclass(frozen=True)
class Symbol:
    """A function or a method, by its file and its qualified name."""

    path: str
    name: str
    occurrence: int = 0
    """Which definition of that name is meant: a property's setter is the second."""
