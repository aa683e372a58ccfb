"""The C++ compiler, with the harness and the headers that are compiled once and kept."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from falsework.errors import SandboxError
from falsework.events import Notice, emit
from falsework.languages.cpp.unit import EVERYTHING
from falsework.languages.native import stores
from falsework.sandbox import COMPILER, MB, Exit, Limits, Sandbox
from falsework.storage import write_atomically

LIMITS = Limits(cpu=60, wall=120, memory=2048 * MB, output=4 * MB, disk=512 * MB)

_HARNESS = Path(__file__).with_name("harness")
_COMMON = ("-std=c++20", "-w", "-pipe", "-pthread", "-D_GLIBCXX_ASSERTIONS", "-DONLINE_JUDGE")
# addr2line names the wrong file for the DWARF 5 that clang 14 writes.
_CHECKED = ("-O0", "-gdwarf-4", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
# Each is used where the compiler takes it. A fixed address also keeps older AddressSanitizers
# clear of the wider address randomisation of newer kernels.
_WELCOME = (
    ("-ftrivial-auto-var-init=pattern",),
    ("-fno-pie", "-no-pie"),
    ("-fuse-ld=gold",),
    ("-fno-finite-loops",),
    ("-fpch-instantiate-templates",),
)
_WITHOUT_BITS = (
    "algorithm array bit bitset cassert cctype cfloat chrono climits cmath complex cstdint cstdio "
    "cstdlib cstring deque functional iomanip iostream iterator limits list map memory numeric "
    "optional queue random set sstream stack string tuple unordered_map unordered_set vector"
)
_ADVICE = (
    "C++ needs g++ 11 or clang++ 14 or later, with its sanitizers "
    "(on Debian or Ubuntu: apt install g++)."
)
_MOST_HEADERS = 6


@dataclass(frozen=True)
class Toolchain:
    compiler: Path
    folder: Path
    welcome: tuple[str, ...]

    @property
    def flags(self) -> tuple[str, ...]:
        """For the build that catches undefined behaviour."""
        return *_COMMON, *_CHECKED, *self.welcome

    def compile(
        self, sandbox: Sandbox, scratch: Path, source: str, headers: tuple[str, ...], fast: bool
    ) -> Exit:
        """Make `scratch/program` from a file there. `fast` is optimised, and has no sanitizers."""
        if fast:
            write_atomically(scratch / "prelude.hpp", _prelude(headers).encode())
            prelude, flags = scratch, (*_COMMON, "-O2", *self.welcome)
        else:
            prelude, flags = self._precompiled(sandbox, headers), self.flags
        command: list[str | Path] = [
            self.compiler,
            *flags,
            "-include",
            prelude / "prelude.hpp",
            source,
        ]
        command += [self.folder / "harness.o", "-o", "program"]
        return _run(sandbox, command, scratch, (self.folder, prelude))

    def _precompiled(self, sandbox: Sandbox, headers: tuple[str, ...]) -> Path:
        def build(folder: Path) -> None:
            if headers == (EVERYTHING,):
                emit(Notice("Precompiling the C++ standard library. This is done once."))
            _forget_oldest(self.folder)
            write_atomically(folder / "prelude.hpp", _prelude(headers).encode())
            with sandbox.scratch() as scratch:
                command: list[str | Path] = [self.compiler, *self.flags, "-c", "-x", "c++-header"]
                command += [folder / "prelude.hpp", "-o", "made"]
                end = _run(sandbox, command, scratch, (folder,))
                stores.require(end, "precompile the standard headers", _ADVICE)
                stores.keep(scratch / "made", folder / "prelude.hpp.gch")

        folder = stores.built(self.folder, "headers", headers, build)
        with suppress(OSError):
            folder.touch()
        return folder


def find(sandbox: Sandbox, root: Path) -> Toolchain:
    found = shutil.which("g++") or shutil.which("clang++")
    if found is None:
        raise SandboxError(f"Neither g++ nor clang++ is on PATH. {_ADVICE}")
    compiler = Path(found).absolute()
    sources = {path.name: path.read_text("utf-8") for path in sorted(_HARNESS.glob("*pp"))}

    def build(folder: Path) -> None:
        with sandbox.scratch() as scratch:
            for name, text in {**sources, "empty.cpp": "int main() {}\n"}.items():
                (scratch / name).write_text(text, "utf-8")
            trial = [str(compiler), *_COMMON, *_CHECKED, "empty.cpp"]
            stores.require(_run(sandbox, trial, scratch), f"use {compiler}", _ADVICE)
            taken = (extra for extra in _WELCOME if _run(sandbox, [*trial, *extra], scratch).ok)
            welcome = [flag for extra in taken for flag in extra]
            # Library code that both sides instantiate must be the checked kind, so the program
            # comes first on the command line, and its copies win.
            command = [str(compiler), *_COMMON, "-O1", "-fPIC", "-c", "harness.cpp"]
            stores.require(_run(sandbox, command, scratch), "build the C++ harness", _ADVICE)
            stores.keep(scratch / "harness.o", folder / "harness.o")
        write_atomically(folder / "flags.json", json.dumps(welcome).encode())

    key = [stores.identity(compiler), *_COMMON, *_CHECKED, repr(_WELCOME), *sources.values()]
    folder = stores.built(root, "cpp", key, build)
    return Toolchain(compiler, folder, tuple(json.loads((folder / "flags.json").read_bytes())))


def _prelude(headers: tuple[str, ...]) -> str:
    text = "".join(f"#include <{header}>\n" for header in headers)
    if headers == (EVERYTHING,):
        others = "".join(f"#include <{header}>\n" for header in _WITHOUT_BITS.split())
        text = f"#if __has_include(<{EVERYTHING}>)\n{text}#else\n{others}#endif\n"
    return text + (_HARNESS / "harness.hpp").read_text("utf-8")


def _forget_oldest(folder: Path) -> None:
    """A precompiled header takes up to 130 MB."""
    with suppress(OSError):
        kept = [path for path in folder.glob("headers-*") if path.is_dir()]
        for stale in sorted(kept, key=lambda path: -path.stat().st_mtime)[_MOST_HEADERS:]:
            shutil.rmtree(stale, ignore_errors=True)


def _run(
    sandbox: Sandbox, command: Sequence[str | Path], scratch: Path, readable: tuple[Path, ...] = ()
) -> Exit:
    # Messages come in English and with plain quotes.
    profile = replace(COMPILER, readable=readable, environment={"LC_ALL": "C"})
    return sandbox.run(command, profile=profile, limits=LIMITS, scratch=scratch)
