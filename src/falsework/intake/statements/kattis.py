"""Read a problem package in the Kattis format, which ICPC contests and DOMjudge use too.

Both the legacy version and its successor are read. `data/secret` is left to `--tests`.
"""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from falsework.core.task import Answers, Case
from falsework.errors import InputError
from falsework.intake.samples.folder import read_pairs
from falsework.intake.statements.package_files import helpers, inside, settings_file, statement_file
from falsework.intake.statements.statement import Statement, seconds

_TOLERANCES = ("float_tolerance", "float_absolute_tolerance", "float_relative_tolerance")


def kattis_statement(folder: Path) -> Statement:
    """Return the package's statement, samples, time limit and validators."""
    problem = _yaml(folder / "problem.yaml")
    kinds = [*_words(problem.get("type")), *_words(problem.get("validation"))]
    if "interactive" in kinds:
        return Statement("", samples=(), interactive=True)
    if unsupported := {"multi-pass", "submit-answer"}.intersection(kinds):
        raise InputError(f"{folder} is a {min(unsupported)} problem, which Falsework cannot run.")
    group: dict[str, Any] = {}
    for place in ("data", "data/sample"):
        group |= _yaml(folder / place / "testdata.yaml") | _yaml(folder / place / "test_group.yaml")
    flags = [*_words(problem.get("validator_flags")), *_arguments(group, "output_validator")]
    warnings: list[str] = []
    checkers = _programs(folder, "output_validators") if "custom" in kinds else []
    if (folder / "output_validator").is_dir():
        checkers = _output_validator(folder)
    usable = helpers(checkers[:1], flags, "output validator", warnings)
    validators = _programs(folder, "input_validators") + _programs(
        folder, "input_format_validators"
    )
    arguments = _arguments(group, "input_validator")
    runnable = helpers(validators, arguments, "input validator", warnings)
    return Statement(
        text=_statement(folder, warnings),
        samples=_samples(folder, warnings),
        time_limit=_time_limit(folder, problem),
        answers=_comparison(flags, is_custom=bool(checkers) or "custom" in kinds),
        answer_checker=usable[0] if usable else None,
        input_validators=runnable,
        has_unused_validators=len(runnable) < len(validators),
        warnings=tuple(warnings),
    )


def _yaml(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.load(settings_file(path), yaml.BaseLoader)  # every scalar is a string
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{where}: not valid YAML.") from None
    if settings and not isinstance(settings, dict):
        raise InputError(f"{path} holds no settings of the form `name: value`.")
    return settings or {}


def _words(setting: object) -> list[str]:
    """Return a setting that is one string of words, or a list of them."""
    if isinstance(setting, list):
        return [word for word in setting if isinstance(word, str)]
    return setting.split() if isinstance(setting, str) else []


def _arguments(group: dict[str, Any], program: str) -> list[str]:
    return _words(group.get(f"{program}_args") or group.get(f"{program}_flags"))


def _programs(folder: Path, name: str) -> list[Path]:
    """Return each file or folder in the package's folder `name`: every one is a program."""
    paths = sorted((folder / name).glob("[!.]*"))
    return [inside(folder, path) for path in paths if path.suffix not in (".h", ".hpp", ".md")]


def _output_validator(folder: Path) -> list[Path]:
    """Return the newer format's one validator: that folder, or a draft's one folder in it."""
    members = _programs(folder, "output_validator")
    nested = len(members) == 1 and members[0].is_dir()
    return members if nested or not members else [inside(folder, folder / "output_validator")]


def _statement(folder: Path, warnings: list[str]) -> str:
    files = [*folder.glob("statement/problem.*"), *folder.glob("problem_statement/problem.*")]
    texts = sorted(file for file in files if file.suffix in (".md", ".tex", ".html", ".txt"))
    if not texts:
        warnings.append(f"{folder} has no statement as LaTeX, Markdown or HTML, so none was read.")
        return ""
    english = [file for file in texts if file.stem in ("problem", "problem.en")]
    return statement_file(inside(folder, (english or texts)[0]))


def _samples(folder: Path, warnings: list[str]) -> tuple[Case, ...]:
    inputs = [inside(folder, path) for path in folder.glob("data/sample/[!.]*.in")]
    answered = [path for path in inputs if inside(folder, path.with_suffix(".ans")).is_file()]
    if len(answered) < len(inputs) or not inputs:
        lack = "a sample without its .ans file" if inputs else "no samples"
        warnings.append(f"{folder / 'data' / 'sample'} has {lack}.")
    return read_pairs(answered, folder / "data", answer_suffixes=(".ans",))


def _time_limit(folder: Path, problem: dict[str, Any]) -> float | None:
    """Return the limit from problem.yaml, or from the files in which judges have fixed it."""
    limits = problem.get("limits")
    stated = limits.get("time_limit") if isinstance(limits, dict) else None
    domjudge = re.search(r"timelimit\W*([\d.]+)", settings_file(folder / "domjudge-problem.ini"))
    fixed = settings_file(folder / ".timelimit")
    return seconds(stated) or seconds(fixed) or seconds(domjudge and domjudge[1])


def _comparison(flags: list[str], is_custom: bool) -> Answers:
    """Return the default validator's rules. Without its own validator, any answer may be right."""
    if is_custom:
        return Answers(many_valid=True, any_case=True)
    tolerances = []
    for flag, value in pairwise(flags):
        if flag in _TOLERANCES and re.fullmatch(r"(?i)(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", value):
            tolerances.append(float(value))
    return Answers(
        tolerance=max(tolerances, default=0),
        exact_numbers=not tolerances,
        any_case="case_sensitive" not in flags,
        layout="columns" if "space_change_sensitive" in flags else "words",
    )
