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
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from falsework.errors import SandboxError
from falsework.events import Notice, emit
from falsework.languages.cpp.unit import EVERYTHING, CppUnit
from falsework.languages.native import apple, stores
from falsework.sandbox import COMPILER, MB, Exit, Limits, Profile, Sandbox
from falsework.storage import write_atomically

Mode: TypeAlias = Literal["checked", "plain", "fast"]
"""With a recipe's checks; without them; or without them and optimised."""

LIMITS = Limits(cpu=60, wall=120, memory=2048 * MB, output=4 * MB, disk=512 * MB)

HARNESS = Path(__file__).with_name("harness")
_USUAL = HARNESS / "usual.hpp"
_SOURCE = "unit.cpp"
_LINKING = "linking.json"
_OBJECTS = ("harness", "c_calls")
_STAND_INS = ("boost/any.hpp", EVERYTHING)
"""Headers that are supplied where the system lacks them."""
# Each is used where the compiler takes it. A fixed address also keeps older AddressSanitizers
# clear of the wider address randomisation of newer kernels.
_OPTIONAL_FLAGS = (
    ("-ftrivial-auto-var-init=pattern",),
    ("-fno-pie", "-no-pie"),
    ("-fuse-ld=gold",),
    ("-fno-finite-loops",),
    ("-fpch-instantiate-templates",),
)
_C_FLAGS = (
    *("-std=gnu17", "-w", "-pipe", "-pthread", "-DONLINE_JUDGE"),
    "-fgnu89-inline",  # without optimisation, C99's `inline` functions would not be linked
    # Newer compilers refuse what older ones, and the courses that use them, only warn of.
    *(f"-Wno-error={name}" for name in ("implicit-function-declaration", "implicit-int")),
    *(f"-Wno-error={name}" for name in ("int-conversion", "incompatible-pointer-types")),
)
_ADVICE = (
    "C and C++ need g++ 11 or clang++ 14 or later, with its sanitizers "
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
    (
        *("-std=c++20", "-w", "-pipe", "-pthread", "-DONLINE_JUDGE", "-D_GLIBCXX_ASSERTIONS"),
        "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE",  # libc++ 18 and later
    ),
    # addr2line names the wrong file for the DWARF 5 that clang 14 writes.
    ("-O0", "-gdwarf-4", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
)


@dataclass(frozen=True)
class Toolchain:
    """A compiler, and the folder of what was built for it."""

    recipe: BuildRecipe
    compiler: Path
    folder: Path
    own_flags: tuple[str, ...]
    """The optional flags that it takes, and those that say where its headers are."""

    @property
    def flags(self) -> tuple[str, ...]:
        return *self.recipe.common, *self.recipe.checks, *self.own_flags

    def compile(
        self, sandbox: Sandbox, scratch: Path, unit: CppUnit, mode: Mode = "checked"
    ) -> Exit:
        """Build `scratch/program`, and return how the compiler ended."""
        end = self._compile(sandbox, scratch, unit, mode)
        if not end.ok and re.search(_STALE, end.stderr):
            self._precompiled(sandbox, unit.headers, stale=True)
            end = self._compile(sandbox, scratch, unit, mode)
            if re.search(_STALE, end.stderr):
                stores.require(end, "use the precompiled headers", "Run `falsework cache clear`.")
        return end

    def _compile(self, sandbox: Sandbox, scratch: Path, unit: CppUnit, mode: Mode) -> Exit:
        (scratch / _SOURCE).write_text(unit.text, "utf-8", "replace")
        checks = {"checked": self.recipe.checks, "plain": ("-O0",), "fast": ("-O2",)}[mode]
        command: list[str | Path] = [self.compiler, *checks, *self.own_flags]
        prelude = scratch
        if unit.language == "c":
            command += [*_C_FLAGS, "-xc", _SOURCE, "-xnone", self.folder / "c_calls.o"]
        else:
            if mode == "checked":
                prelude = self._precompiled(sandbox, unit.headers)
            else:
                text = _prelude(self.recipe, unit.headers)
                write_atomically(scratch / "prelude.hpp", text.encode())
            command += [*self.recipe.common, "-include", prelude / "prelude.hpp", _SOURCE]
        command += ["-o", "program"]
        if self.recipe.harness:
            command += [self.folder / "harness.o", "-ldl"]
        with suppress(FileNotFoundError):
            command += json.loads((prelude / _LINKING).read_bytes())
        if re.search(r"#\s*include\s*<openssl/", unit.text):
            command.append("-lcrypto")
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
                end = _run(sandbox, command, scratch, (self.folder,))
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
        text = _prelude(self.recipe, headers) + _USUAL.read_text("utf-8")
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
            linking = [*shared, str(library), "-ldl", "-Wl,--allow-shlib-undefined"]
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
    compiler, system_flags = Path(found).absolute(), tuple[str, ...]()
    if apple.is_stub(compiler):
        compiler, system_flags = apple.compiler()
    common = (*recipe.common, *system_flags)
    sources = {path.name: path.read_text("utf-8") for path in sorted(HARNESS.glob("*.*"))}
    stand_ins = {name: (HARNESS / name).read_text("utf-8") for name in _STAND_INS}

    identity = [stores.identity(compiler), *system_flags]

    def build(folder: Path) -> None:
        trial = [str(compiler), *common, *recipe.checks]
        accepted = _accepted_flags(sandbox, trial, (*_OPTIONAL_FLAGS, *recipe.extras))
        if recipe.harness:
            # Recipes that differ only in their checks share one harness.
            compile_harness = partial(_build_harness, sandbox, [str(compiler), *common], sources)
            harness_key = [*identity, *common, *sources.values()]
            objects = stores.built(root, "cpp-harness", harness_key, compile_harness)
            for name in _OBJECTS:
                stores.keep(objects / f"{name}.o", folder / f"{name}.o")
        write_atomically(folder / "flags.json", json.dumps(accepted).encode())
        for name, text in stand_ins.items():
            write_atomically(folder / "include" / name, text.encode())

    key = [*identity, repr((recipe, _OPTIONAL_FLAGS)), *stand_ins.values(), *sources.values()]
    folder = stores.built(root, "cpp", key, build)
    accepted = json.loads((folder / "flags.json").read_bytes())
    own_flags = (*system_flags, *accepted, "-idirafter", str(folder / "include"))
    return Toolchain(recipe, compiler, folder, own_flags)


def _accepted_flags(
    sandbox: Sandbox, trial: list[str], offered: Sequence[tuple[str, ...]]
) -> list[str]:
    """Return the offered flags with which `trial` can build an empty program."""
    with sandbox.scratch() as scratch:
        (scratch / _SOURCE).write_text("int main() {}\n")
        everything = [flag for flags in offered for flag in flags]
        if _run(sandbox, [*trial, *everything, _SOURCE], scratch).ok:
            return everything
        stores.require(_run(sandbox, [*trial, _SOURCE], scratch), f"use {trial[0]}", _ADVICE)
        taken = (flags for flags in offered if _run(sandbox, [*trial, *flags, _SOURCE], scratch).ok)
        return [flag for flags in taken for flag in flags]


def _build_harness(
    sandbox: Sandbox, command: list[str], sources: dict[str, str], folder: Path
) -> None:
    """Compile the harness's objects into `folder`.

    Library code that both sides instantiate must be the checked kind. So a program comes before
    these objects on its command line, and its copies win.
    """
    with sandbox.scratch() as scratch:
        for name, text in sources.items():
            (scratch / name).write_text(text, "utf-8")
        command = [*command, "-O1", "-fPIC", "-c", *(f"{name}.cpp" for name in _OBJECTS)]
        stores.require(_run(sandbox, command, scratch), "build the C++ harness", _ADVICE)
        for name in _OBJECTS:
            stores.keep(scratch / f"{name}.o", folder / f"{name}.o")


def _prelude(recipe: BuildRecipe, headers: tuple[str, ...]) -> str:
    """Return the text that is precompiled."""
    includes = "".join(f"#include <{header}>\n" for header in headers)
    harness = (HARNESS / "harness.hpp").read_text("utf-8") if recipe.harness else ""
    return includes + harness + recipe.prelude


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
