"""The script that a fork server starts as."""

import gc
import importlib
import json
import sys
from pathlib import Path
from types import ModuleType


def _enter_packages(root: Path, module: str) -> None:
    """Make the packages above a module importable without running them: forks stay small."""
    parts = module.split(".")
    for depth in range(1, len(parts)):
        package = ModuleType(".".join(parts[:depth]))
        package.__path__ = [str(root.joinpath(*parts[:depth]))]
        sys.modules.setdefault(package.__name__, package)


def main() -> None:
    gc.disable()  # imports leave no garbage, and looking for it would slow them
    settings = json.loads(sys.argv.pop())
    sys.path += [path for path in settings["site"] if path not in sys.path]
    _enter_packages(Path(__file__).parents[3], "falsework.sandbox.inside")
    from falsework.sandbox import channel
    from falsework.sandbox.inside.server import Server

    vars(sys.modules["falsework.sandbox"]).update(
        Channel=channel.Channel, CHANNEL_FD=channel.CHANNEL_FD, PEER_FD=channel.PEER_FD
    )
    entry = None
    if settings["worker"]:
        root, module, name = settings["worker"]
        _enter_packages(Path(root), module)
        sys.path.append(root)
        entry = getattr(importlib.import_module(module), name)
        # A job would find modules in folders that it cannot read, such as editable sources.
        folders = tuple(f"{folder}/" for folder in settings["readable"])
        sys.path[:] = [path for path in sys.path if f"{Path(path).resolve()}/".startswith(folders)]
    sys.dont_write_bytecode = True
    gc.enable()
    Server(entry, Path(settings["root"]), settings["confined"], settings["readable"]).serve()


if __name__ == "__main__":
    main()
