"""Turn an agent's arguments into paths, and refuse any that leads out of the server's folder."""

from dataclasses import dataclass
from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError

from falsework.pipeline.options import Text

_LONGEST_PATH = 250


@dataclass(frozen=True)
class ServedFolder:
    root: Path

    def path(self, name: str | None) -> Path | None:
        """Return the path with its links resolved, or None if no name was given."""
        if not name:
            return None
        try:
            path = (self.root / name).resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise ToolError(f"{name!r} is not a usable path: {error}.") from None
        if not path.is_relative_to(self.root):
            raise ToolError(f"{name} leads outside {self.root}, the only folder that is served.")
        return path

    def tree(self, name: str | None) -> Path | None:
        """Return the path of a file, or of a folder that holds no link which leads out."""
        path = self.path(name)
        for member in path.rglob("*") if path else ():
            self.path(str(member.relative_to(self.root)))
        return path

    def text_or_path(self, given: str | None) -> Text | None:
        """Return a path if `given` is one word or names a file, and else the text itself."""
        if given is None or "\n" in given or len(given) > _LONGEST_PATH:
            return given
        is_path = " " not in given or (self.root / given).is_file()
        return self.tree(given) if is_path else given
