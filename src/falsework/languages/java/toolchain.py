"""The JDK, with the harness and an archive of its classes that are built once and kept."""

import os
import shutil
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from falsework.errors import SandboxError
from falsework.languages.native import apple, stores
from falsework.sandbox import COMPILER, MB, Limits, Sandbox
from falsework.storage import replacing

OVERHEAD = 768 * MB
"""What a JVM needs besides its heap: its code, its own data and the program's deep stack."""

_HARNESS = Path(__file__).with_name("harness")
_FLAGS = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+DisableAttachMechanism",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:ReservedCodeCacheSize=64m",
    "-Xlog:disable",
    "-Xshare:auto",
    "-Xms32m",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
)
# An option that opens a package would cost the JVM its archived modules; the manifest does not.
_MANIFEST = "Manifest-Version: 1.0\nMain-Class: falsework.Main\nAdd-Opens: java.base/java.io\n"
_LIMITS = Limits(cpu=120, wall=240, memory=2048 * MB, disk=256 * MB)
_ADVICE = "Java needs a JDK, version 11 or later (on Debian or Ubuntu: apt install default-jdk)."


@dataclass(frozen=True)
class Jdk:
    """The `java` program, and the folder that holds the harness built for it."""

    java: Path
    folder: Path

    def command(self, mode: str, heap: int, *flags: str) -> list[str]:
        """Return the command that starts the harness in `mode`."""
        archive = self.folder / "classes.jsa"
        shared = [f"-XX:SharedArchiveFile={archive}"] if archive.exists() else []
        options = [*_FLAGS, *shared, f"-Xmx{max(heap // MB, 32)}m", *flags]
        return [str(self.java), *options, "-jar", str(self.folder / "harness.jar"), mode]


def find(sandbox: Sandbox, root: Path) -> Jdk:
    """Return the JDK, and build the harness for it if `root` lacks it."""
    javac = _javac()
    java = javac.with_name("java")  # the one on PATH may be another version, or have no compiler
    if not java.exists():
        raise SandboxError(f"There is no java beside {javac}. {_ADVICE}")
    sources = {path.name: path.read_text("utf-8") for path in sorted(_HARNESS.glob("*.java"))}

    def build(folder: Path) -> None:
        profile = replace(COMPILER, readable=(folder,))
        with sandbox.scratch() as scratch:
            for name, text in sources.items():
                (scratch / name).write_text(text, "utf-8")
            command = [str(javac), *(f"-J{flag}" for flag in (*_FLAGS, "-Xmx512m")), "-proc:none"]
            command += ["-J-XX:TieredStopAtLevel=1", "-XDstringConcat=inline", "-d", ".", *sources]
            end = sandbox.run(command, profile=profile, limits=_LIMITS, scratch=scratch)
            stores.require(end, "build the Java harness", _ADVICE)
            _pack(scratch / "falsework", folder / "harness.jar")
            archiving = "-XX:TieredStopAtLevel=1", "-XX:ArchiveClassesAtExit=classes.jsa"
            command = Jdk(java, folder).command("rehearse", 512 * MB, *archiving)
            end = sandbox.run(command, profile=profile, limits=_LIMITS, scratch=scratch)
            stores.require(end, "run the Java harness", _ADVICE)
            with suppress(FileNotFoundError):  # JDKs before 13 make none, and only start slower
                stores.keep(scratch / "classes.jsa", folder / "classes.jsa")

    key = [stores.identity(java), *_FLAGS, _MANIFEST, *sources.values()]
    return Jdk(java, stores.built(root, "java", key, build))


def _javac() -> Path:
    """Return the real compiler: the one on PATH, unless there is none or it is macOS's stub."""
    found = shutil.which("javac")
    if found and not apple.is_stub(Path(found).resolve()):
        return Path(found).resolve()
    home = os.environ.get("JAVA_HOME") or (found and apple.java_home())
    if not home or not Path(home, "bin", "javac").is_file():
        raise SandboxError(f"javac is neither on PATH nor under JAVA_HOME. {_ADVICE}")
    return Path(home, "bin", "javac").resolve()


def _pack(classes: Path, jar: Path) -> None:
    with replacing(jar) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", _MANIFEST)
        for path in sorted(classes.glob("*.class")):
            if not path.is_symlink():
                archive.writestr(f"falsework/{path.name}", path.read_bytes())
