"""The folders that belong to the system or a toolchain, and so hold nothing of the user's."""

import os
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include")
_TOOLCHAIN_PARTS = (*_PARTS, "conf", "jmods", "release", "pyvenv.cfg", "Python", "Resources")
_ETC = ("ld.so.cache", "localtime", "timezone", "locale.alias", "mime.types", "os-release")
_SYSTEM = (
    *(f"{prefix}/{part}" for prefix in ("", "/usr", "/usr/local") for part in _PARTS),
    *(f"/etc/{name}" for name in _ETC),
    "/usr/share",
    "/nix/store",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/System/Library",
    "/Library/Developer/CommandLineTools",
    "/Library/Java",
    "/Library/Preferences/com.apple.dt.Xcode.plist",
    "/Applications/Xcode.app",
    "/opt/homebrew/Cellar",
    "/usr/local/Cellar",
    "/private/var/db/dyld",
    "/private/var/db/timezone",
)
# Test suites look up `localhost` and the current user, and load the public certificates.
_LOOKUPS = "hosts nsswitch.conf passwd group services protocols ssl/certs ssl/openssl.cnf"


def system() -> list[str]:
    """Return the system's programs, libraries and public settings."""
    settings = [path for name in ("java*", "python3*") for path in Path("/etc").glob(name)]
    return existing([*map(Path, _SYSTEM), *settings])


def lookups() -> list[str]:
    """Return the files in which host names, users and certificates are looked up."""
    return existing([Path("/etc", name) for name in _LOOKUPS.split()])


def site_packages() -> list[str]:
    """Return this interpreter's package folders, without the sources of editable installs."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]


def interpreter() -> list[str]:
    """Return what this interpreter needs in order to import its library and packages."""
    library = [sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED")]
    folders = [Path(path) for path in (*library, *site_packages()) if path]
    return existing(folders) + toolchain(Path(sys.executable))


def toolchain(program: Path) -> list[str]:
    """Return the program, and the installation around each link that leads to it."""
    paths = [program]
    for _ in range(16):
        paths += _installation(program)
        if not program.is_symlink():
            break
        program = program.parent.resolve() / program.readlink()
    return existing(paths)


def _installation(program: Path) -> list[Path]:
    folder = program.parent.resolve()
    if folder.name != "bin":
        return []
    prefix = folder.parent
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 - never raises
    if prefix in (home, home / ".local"):
        return [*prefix.glob("lib/python3*"), *prefix.glob("lib/libpython3*")]
    paths = [prefix / part for part in _TOOLCHAIN_PARTS]
    paths += [prefix / "share/zoneinfo", *prefix.glob("*-linux-gnu")]  # as conda lays them out
    with suppress(OSError, UnicodeError):
        # An environment made with copies has no link to its base.
        for line in (prefix / "pyvenv.cfg").read_text("utf-8").splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                base = Path(value.strip()).parent
                paths += [*base.glob("lib*/python3*"), *base.glob("lib*/lib*.so*")]
    return paths


def existing(paths: list[Path]) -> list[str]:
    """Return the real paths of those that exist, less any that lies inside another."""
    kept: list[str] = []
    for path in sorted({os.path.realpath(path) for path in paths if os.access(path, os.F_OK)}):
        if not any(path.startswith(f"{folder}/") for folder in kept):
            kept.append(path)
    return kept
