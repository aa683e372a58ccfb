"""Turn the caller's files and texts into a task."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from falsework.config import Settings, load_settings
from falsework.core.task import Program, Task
from falsework.errors import InputError
from falsework.intake.helper_programs import with_headers
from falsework.intake.notebook_task import exercises
from falsework.intake.program_task import read_either
from falsework.intake.samples import folder_samples
from falsework.intake.statements import read_statement
from falsework.intake.surroundings import with_surroundings
from falsework.languages import LANGUAGES, language_named
from falsework.pipeline.options import Options, Text
from falsework.strategies.replies import read_proposal
from falsework.text.apply_diff import is_diff
from falsework.text.limits import TEXT_BYTES, too_large
from falsework.text.notebook import SUFFIX, Notebook, read_notebook
from falsework.text.source import Source, read_source, read_text, source_from_text


@dataclass(frozen=True)
class Subject:
    """A task, with the file that it came from."""

    source: Source
    task: Task
    reread: Callable[[str], Task] | None = None
    """Reads the task again from repaired code, for a file too broken to show its entry point."""
    other_exercises: tuple["Subject", ...] = ()
    """The further functions that a notebook tests."""


def settings_for(options: Options) -> Settings:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    model = options.get("model")
    return load_settings().overridden(
        model=model if model is None or isinstance(model, str) else model.name,
        base_url=options.get("base_url"),
        strategy=options.get("strategy"),
        rounds=options.get("rounds"),
        timeout=options.get("timeout"),
        max_cost=options.get("max_cost"),
    )


def load(
    code: Text,
    spec: Text | None,
    options: Options,
    settings: Settings,
    *,
    is_submission: bool = False,
) -> Subject:
    """Read the task. A submission, one of a class's answers, can import none of its neighbours."""
    is_notebook = not isinstance(code, str) and Path(code).suffix.lower() == SUFFIX
    source = read_notebook(Path(code)) if is_notebook else _source(code)
    named = "python" if is_notebook else options.get("language")
    language = language_named(named or _language_of(code, "python"))
    tests = options.get("tests")
    folder = Path(tests) if isinstance(tests, os.PathLike) and Path(tests).is_dir() else None
    read = partial(
        read_either,
        language=language.name,
        name=f"solution{language.suffixes[0]}" if isinstance(code, str) else _name(Path(code)),
        description=None if spec is None else read_statement(spec),
        tests=None if tests is None or folder else _text(tests, "tests file"),
        tests_name="tests" if tests is None or isinstance(tests, str) else Path(tests).name,
        function=options.get("function"),
        pairs=folder_samples(folder) if folder else (),
        generated=options.get("generator") is not None,
    )
    readers: list[Callable[[str], Task]] = [read]
    if isinstance(source, Notebook):
        readers = [partial(each.task, read) for each in exercises(source, options.get("function"))]
    supplied = [options.get("reference"), options.get("generator"), options.get("checker"), tests]
    subjects = []
    for reader in readers:
        task = with_options(reader(source.text), options, settings)
        if not task.tests and (task.spec.signature is None or task.warnings):
            task = _with_borrowed_entry(task, reader)
        task = with_surroundings(
            task,
            source.path,
            tests=Path(tests) if isinstance(tests, os.PathLike) and not folder else None,
            withheld=[Path(each) for each in supplied if isinstance(each, os.PathLike)],
            alone=is_submission,
        )
        subjects.append(Subject(source, task, reader))
    return replace(subjects[0], other_exercises=tuple(subjects[1:]))


def _with_borrowed_entry(task: Task, read: Callable[[str], Task]) -> Task:
    """Where the bug is in the signature itself, a supplied program shows what the examples call."""
    supplied = [Program(code, task.language) for code in task.candidates]
    for program in [*filter(None, [task.reference]), *supplied]:
        with suppress(InputError):
            other = read(program.code) if program.language == task.language else task
            # Only the user's own words go into a Spec, never another program's docstring.
            if other.tests and other.spec.description == task.spec.description:
                return replace(task, spec=other.spec, tests=other.tests, warnings=other.warnings)
    return task


def with_options(task: Task, options: Options, settings: Settings) -> Task:
    """The task with the programs that the user supplied, and their bounds."""
    candidates = options.get("candidates", ())
    if isinstance(candidates, str | os.PathLike):
        candidates = [candidates]
    return replace(
        task,
        candidates=tuple(_supplied(candidate, task.language) for candidate in candidates),
        reference=_program(options.get("reference"), task.language),
        generator=_helper(options.get("generator")),
        answer_checker=_helper(options.get("checker")) or task.answer_checker,
        rounds=settings.rounds,
        thorough=options.get("thorough", False),
        quick_repairs=options.get("quick_repairs", True),
        seed=options.get("seed", 0),
    )


def _program(code: Text | None, language: str) -> Program | None:
    if code is None:
        return None
    language = _language_of(code, language)
    return Program(_supplied(code, language), language)


def _helper(code: Text | None) -> Program | None:
    """Return a generator or a checker, with any headers from beside it, such as testlib.h."""
    program = _program(code, "python")
    return (
        with_headers(program, Path(code)) if program and isinstance(code, os.PathLike) else program
    )


def _supplied(code: Text, language: str) -> str:
    """Another tool's program is often saved as it was written, with its fence and its prose."""
    text, reader = _source(code).text, language_named(language)
    fenced = "```" in text and reader.diagnose(text) is not None
    if is_diff(text) and not text.lstrip().startswith("```"):
        return text  # it may change a line that holds a fence
    return (read_proposal(text, reader, None) or text) if fenced else text


def _source(code: Text) -> Source:
    return source_from_text(code) if isinstance(code, str) else read_source(Path(code))


def _text(given: Text, what: str) -> str:
    if isinstance(given, str) and len(given) > TEXT_BYTES:
        raise too_large(f"The {what}", TEXT_BYTES)
    return given if isinstance(given, str) else read_text(Path(given), what)


def _language_of(code: Text, default: str) -> str:
    suffix = "" if isinstance(code, str) else Path(code).suffix.lower()
    if suffix in ("", ".txt"):
        return default
    for language in LANGUAGES.values():
        if suffix in language.suffixes:
            return language.name
    known = ", ".join(f"{each.title} ({each.suffixes[0]})" for each in LANGUAGES.values())
    raise InputError(f"{code} is in none of the languages that Falsework reads: {known}.")


def _name(path: Path) -> str:
    """The name under which `git apply` finds the file from here, or else from its own folder."""
    here = Path.cwd().resolve()
    real = path.resolve()
    return real.relative_to(here).as_posix() if real.is_relative_to(here) else real.name
