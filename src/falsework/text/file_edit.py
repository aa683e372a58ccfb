"""One file's part in a patch: its diff, and the bytes to write."""

from dataclasses import dataclass

from falsework.errors import InputError
from falsework.text.diff import readable_diff, unified_diff
from falsework.text.source import Source
from falsework.text.write import FileChange


@dataclass(frozen=True)
class FileEdit:
    name: str
    source: Source
    """The file as it was read."""
    text: str | None
    """Its new text, with `\\n` line ends. None deletes it."""
    is_new: bool = False

    @property
    def code(self) -> str | None:
        """The new text, with the file's own line ends."""
        return None if self.text is None else self.source.restore(self.text)

    def diff(self) -> str:
        return readable_diff(self.source, self.text or "", *self._names)

    def exact_diff(self) -> bytes:
        """Return the diff in the file's own encoding, as `git apply` needs it."""
        return unified_diff(self.source, self.text or "", *self._names)

    def change(self) -> FileChange:
        if self.source.path is None:
            raise InputError("This code came from no file, so there is nowhere to write the fix.")
        return FileChange(
            self.source.path,
            before=None if self.is_new else self.source.raw,
            after=None if self.text is None else self.source.encode(self.text),
        )

    @property
    def _names(self) -> tuple[str, str | None]:
        absent_side = "a" if self.is_new else "b" if self.text is None else None
        return self.name, absent_side
