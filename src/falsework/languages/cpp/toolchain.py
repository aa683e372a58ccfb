"""The C++ compiler, with the harness and the headers that are compiled once and kept."""

import json
import os
import re
import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from falsework.errors import SandboxError
from falsework.events import Notice, emit
from falsework.languages.cpp.unit import EVERYTHING, CppUnit
from falsework.languages.native import stores
from falsework.sandbox import COMPILER, MB, Exit, Limits, Profile, Sandbox
from falsework.storage import write_atomically

LIMITS = Limits(cpu=60, wall=120, memory=2048 * MB, output=4 * MB, disk=512 * MB)

_HARNESS = Path(__file__).with_name("harness")
_SOURCE = "unit.cpp"
_LINKING = "linking.json"
_STAND_IN = "boost/any.hpp"
# Each is used where the compiler takes it. A fixed address also keeps older AddressSanitizers
# clear of the wider address randomisation of newer kernels.
_OPTIONAL_FLAGS = (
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
_MAX_HEADERS = 6
# clang++ refuses its precompiled header once the cache has moved or a system header has changed.
_STALE = rb"(?m)^(?:fatal )?error: .*(?:AST file|PCH file|precompiled header)"
_JUST_BUILT = 10.0
_RENEWING = threading.Lock()


@dataclass(frozen=True)
class BuildRecipe:
    """One way to build programs."""

    compilers: tuple[str, ...]
    """The first that is on PATH is used."""
    common: tuple[str, ...]
    checks: tuple[str, ...]
    """Flags for the program and its headers, and not for the harness."""
    extras: tuple[tuple[str, ...], ...] = ()
    """More flags, each used where the compiler takes it."""
    prelude: str = ""
    """Follows the standard headers, and is precompiled with them."""
    harness: bool = True
    library: bool = False
    """Compile the usual templates beforehand too. That pays after some fifty programs."""


CHECKED = BuildRecipe(
    ("g++", "clang++"),
    ("-std=c++20", "-w", "-pipe", "-pthread", "-D_GLIBCXX_ASSERTIONS", "-DONLINE_JUDGE"),
    # addr2line names the wrong file for the DWARF 5 that clang 14 writes.
    ("-O0", "-gdwarf-4", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
)


@dataclass(frozen=True)
class Toolchain:
    """A compiler, the folder of what was built for it, and the optional flags that it takes."""

    recipe: BuildRecipe
    compiler: Path
    folder: Path
    accepted_flags: tuple[str, ...]

    @property
    def flags(self) -> tuple[str, ...]:
        return *self.recipe.common, *self.recipe.checks, *self.accepted_flags

    def compile(self, sandbox: Sandbox, scratch: Path, unit: CppUnit, fast: bool = False) -> Exit:
        """Make `scratch/program`. `fast` is optimised, and has no sanitizers."""
        end = self._compile(sandbox, scratch, unit, fast)
        if not end.ok and re.search(_STALE, end.stderr):
            self._precompiled(sandbox, unit.headers, stale=True)
            end = self._compile(sandbox, scratch, unit, fast)
            if re.search(_STALE, end.stderr):
                stores.require(end, "use the precompiled headers", "Run `falsework cache clear`.")
        return end

    def _compile(self, sandbox: Sandbox, scratch: Path, unit: CppUnit, fast: bool) -> Exit:
        (scratch / _SOURCE).write_text(unit.text, "utf-8", "replace")
        if fast:
            write_atomically(scratch / "prelude.hpp", _prelude(self.recipe, unit.headers).encode())
            prelude, flags = scratch, (*self.recipe.common, "-O2", *self.accepted_flags)
        else:
            prelude, flags = self._precompiled(sandbox, unit.headers), self.flags
        command: list[str | Path] = [self.compiler, *flags, "-include", prelude / "prelude.hpp"]
        command += ["-idirafter", self.folder / "include", _SOURCE, "-o", "program"]
        command += [self.folder / "harness.o"] * self.recipe.harness
        with suppress(FileNotFoundError):
            command += [] if fast else json.loads((prelude / _LINKING).read_bytes())
        command += ["-lcrypto"] * bool(re.search(r"#\s*include\s*<openssl/", unit.text))
        return _run(sandbox, command, scratch, (self.folder, prelude))

    def _precompiled(self, sandbox: Sandbox, headers: tuple[str, ...], stale: bool = False) -> Path:
        """Return the folder of the precompiled `headers`. `stale`: make them again."""

        def build(folder: Path) -> None:
            if headers == (EVERYTHING,):
                emit(Notice("Precompiling the C++ standard library. This is done once."))
            _forget_oldest(self.folder)
            if self.recipe.library and self._with_library(sandbox, folder, headers):
                return
            write_atomically(folder / "prelude.hpp", _prelude(self.recipe, headers).encode())
            with sandbox.scratch() as scratch:
                command: list[str | Path] = [self.compiler, *self.flags, "-c", "-x", "c++-header"]
                command += [folder / "prelude.hpp", "-o", "made"]
                end = _run(sandbox, command, scratch, (folder,))
                stores.require(end, "precompile the standard headers", _ADVICE)
                stores.keep(scratch / "made", folder / "prelude.hpp.gch")

        folder = stores.built(self.folder, "headers", headers, build)
        if stale:
            with suppress(OSError), _RENEWING:
                # Of several compilations that met the same stale header, one removes it.
                if time.time() - (folder / "prelude.hpp.gch").stat().st_mtime > _JUST_BUILT:
                    shutil.rmtree(folder)
            folder = stores.built(self.folder, "headers", headers, build)
        with suppress(OSError):
            folder.touch()
        return folder

    def _with_library(self, sandbox: Sandbox, folder: Path, headers: tuple[str, ...]) -> bool:
        """Precompile the headers with their code in a shared library, as clang++ can.

        Returns False where that does not work.
        """
        text = _prelude(self.recipe, headers) + (_HARNESS / "usual.hpp").read_text("utf-8")
        header, library = folder / "prelude.hpp", folder / "libusual.so"
        write_atomically(header, text.encode())
        with sandbox.scratch() as scratch:

            def done(*words: str | Path) -> bool:
                return _run(sandbox, [self.compiler, *words], scratch, (self.folder,)).ok

            found = _run(sandbox, [self.compiler, "-print-runtime-dir"], scratch)
            shared = ["-shared-libasan", f"-Wl,-rpath,{os.fsdecode(found.stdout.strip())}"]
            if not (
                found.ok
                and done(*self.flags, "-fpch-codegen", "-xc++-header", header, "-o", "made.pch")
                and done(*self.flags, "-fPIC", "-shared", *shared, "made.pch", "-o", "made.so")
            ):
                return False
            stores.keep(scratch / "made.so", library)
            # The headers hold a few functions that call what no library defines.
            linking = [*shared, str(library), "-Wl,--allow-shlib-undefined"]
            (scratch / _SOURCE).write_text("int main() {}\n")
            options = {"ASAN_OPTIONS": "detect_leaks=0"}
            profile = Profile((self.folder,), options, memory_rule="resident")
            if not (
                done(*self.flags, _SOURCE, self.folder / "harness.o", *linking, "-o", "program")
                and sandbox.run([scratch / "program"], profile=profile, scratch=scratch).ok
            ):
                return False
            stores.keep(scratch / "made.pch", folder / "prelude.hpp.gch")
        write_atomically(folder / _LINKING, json.dumps(linking).encode())
        return True


def find(sandbox: Sandbox, root: Path, recipe: BuildRecipe = CHECKED) -> Toolchain:
    """Return the recipe's compiler, and build the harness for it if `root` lacks it."""
    found = next(filter(None, map(shutil.which, recipe.compilers)), None)
    if found is None:
        raise SandboxError(f"Neither g++ nor clang++ is on PATH. {_ADVICE}")
    compiler = Path(found).absolute()
    sources = {path.name: path.read_text("utf-8") for path in sorted(_HARNESS.glob("*pp"))}
    stand_in = (_HARNESS / _STAND_IN).read_text("utf-8")

    def build(folder: Path) -> None:
        with sandbox.scratch() as scratch:
            for name, text in {**sources, "empty.cpp": "int main() {}\n"}.items():
                (scratch / name).write_text(text, "utf-8")
            trial = [str(compiler), *recipe.common, *recipe.checks, "empty.cpp"]
            stores.require(_run(sandbox, trial, scratch), f"use {compiler}", _ADVICE)
            offered = (*_OPTIONAL_FLAGS, *recipe.extras)
            taken = (extra for extra in offered if _run(sandbox, [*trial, *extra], scratch).ok)
            accepted_flags = [flag for extra in taken for flag in extra]
            # Library code that both sides instantiate must be the checked kind, so the program
            # comes first on the command line, and its copies win.
            if recipe.harness:
                command = [str(compiler), *recipe.common, "-O1", "-fPIC", "-c", "harness.cpp"]
                stores.require(_run(sandbox, command, scratch), "build the C++ harness", _ADVICE)
                stores.keep(scratch / "harness.o", folder / "harness.o")
        write_atomically(folder / "include" / _STAND_IN, stand_in.encode())
        write_atomically(folder / "flags.json", json.dumps(accepted_flags).encode())

    key = [
        stores.identity(compiler),
        repr(recipe),
        repr(_OPTIONAL_FLAGS),
        stand_in,
        *sources.values(),
    ]
    folder = stores.built(root, "cpp", key, build)
    accepted_flags = tuple(json.loads((folder / "flags.json").read_bytes()))
    return Toolchain(recipe, compiler, folder, accepted_flags)


def _prelude(recipe: BuildRecipe, headers: tuple[str, ...]) -> str:
    """Return the text that is precompiled."""
    text = "".join(f"#include <{header}>\n" for header in headers)
    if headers == (EVERYTHING,):
        others = "".join(f"#include <{header}>\n" for header in _WITHOUT_BITS.split())
        text = f"#if __has_include(<{EVERYTHING}>)\n{text}#else\n{others}#endif\n"
    return text + (_HARNESS / "harness.hpp").read_text("utf-8") * recipe.harness + recipe.prelude


def _forget_oldest(folder: Path) -> None:
    """Remove all but the newest precompiled headers, since one takes up to 130 MB."""
    with suppress(OSError):
        kept = [path for path in folder.glob("headers-*") if path.is_dir()]
        for stale in sorted(kept, key=lambda path: -path.stat().st_mtime)[_MAX_HEADERS:]:
            shutil.rmtree(stale, ignore_errors=True)


def _run(
    sandbox: Sandbox, command: Sequence[str | Path], scratch: Path, readable: tuple[Path, ...] = ()
) -> Exit:
    # Messages come in English and with plain quotes.
    profile = replace(COMPILER, readable=readable, environment={"LC_ALL": "C"})
    return sandbox.run(command, profile=profile, limits=LIMITS, scratch=scratch)
