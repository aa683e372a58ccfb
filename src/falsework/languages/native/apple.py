"""Finding the real tools on macOS, where `/usr/bin` holds only stubs that look for them.

A stub cannot do that inside the sandbox, so it is asked outside. No foreign code is involved.
"""

import subprocess
import sys
from functools import cache
from pathlib import Path

from falsework.errors import SandboxError

STUBS = Path("/usr/bin")
XCRUN = "/usr/bin/xcrun"
JAVA_HOME = "/usr/libexec/java_home"


def is_stub(program: Path) -> bool:
    return sys.platform == "darwin" and program.parent == STUBS


def compiler() -> tuple[Path, tuple[str, ...]]:
    """Return Xcode's clang++, and the flags that its stub would add."""
    advice = "Install the command line tools: xcode-select --install"
    sdk = _ask(XCRUN, "--show-sdk-path", advice=advice)
    return Path(_ask(XCRUN, "--find", "clang++", advice=advice)), ("-isysroot", sdk)


def java_home() -> Path:
    return Path(_ask(JAVA_HOME, advice="Install a JDK, or set JAVA_HOME."))


@cache
def _ask(*command: str, advice: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        raise SandboxError(f"{command[0]} found no tools. {advice}") from None
    return done.stdout.strip()
