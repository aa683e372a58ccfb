"""Read a problem package of Polygon, the system in which Codeforces problems are prepared."""

import re
from pathlib import Path
from xml.etree import ElementTree

from falsework.core.task import Answers, Case
from falsework.errors import InputError
from falsework.intake.samples.folder import read_pairs
from falsework.intake.statements.package_files import helpers, inside, settings_file, statement_file
from falsework.intake.statements.statement import Statement, seconds
from falsework.text.limits import TEXT_BYTES

_SECTIONS = {"name": "", "legend": "", "input": "Input", "output": "Output", "notes": "Note"}
_STANDARD_CHECKERS = {
    **dict.fromkeys(("wcmp", "ncmp", "icmp", "hcmp"), Answers(exact_numbers=True)),
    **dict.fromkeys(("lcmp", "fcmp"), Answers(exact_numbers=True, layout="lines")),
    **dict.fromkeys(("yesno", "nyesno"), Answers(any_case=True)),
    **{f"rcmp{digits}": Answers(tolerance=10.0**-digits) for digits in (4, 6, 9)},
}
"""These only compare tokens, so nothing has to be compiled for them."""


def polygon_statement(folder: Path) -> Statement:
    """Return the package's statement, examples, tests, time limit, checker and validators."""
    problem = _xml(folder / "problem.xml")
    if problem.find("assets/interactor") is not None:
        return Statement("", samples=(), interactive=True)
    warnings: list[str] = []
    checker = problem.find("assets/checker")
    standard = re.fullmatch(r"std::(\w+)\.cpp", "" if checker is None else checker.get("name", ""))
    answers = _STANDARD_CHECKERS.get(standard[1]) if standard else None
    sources = [] if answers else _sources(folder, problem, "assets/checker/source")
    checkers = helpers(sources[:1], (), "checker", warnings)
    validators = _sources(folder, problem, "assets/validators/validator/source")
    sections = _in_english(folder, "statement-sections") or _in_english(folder, "statements")
    examples = _cases(folder, sections, r"example\.\d+") if sections else ()
    shown = {case.args for case in examples}
    tests = _cases(folder, folder / "tests", r"\d+")
    total = len(problem.findall("judging/testset[@name='tests']/tests/test"))
    if len(tests) < total:
        warnings.append(
            f"{len(tests)} of the package's {total} tests have their files, within the limits. "
            "A full package has them all."
        )
    runnable = helpers(validators, (), "validator", warnings)
    return Statement(
        text=_statement(folder, sections, warnings),
        samples=examples,
        tests=tuple(test for test in tests if test.args not in shown),
        time_limit=seconds(problem.findtext("judging/testset/time-limit"), per_second=1000),
        answers=Answers(many_valid=True, any_case=True) if sources else answers,
        answer_checker=checkers[0] if checkers else None,
        input_validators=runnable,
        has_unused_validators=len(runnable) < len(validators),
        warnings=tuple(warnings),
    )


def _xml(path: Path) -> ElementTree.Element:
    text = settings_file(path)
    if "<!ENTITY" in text:
        raise InputError(f"{path} declares entities, as no Polygon package does.")
    try:
        return ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path} is not valid XML: {error}.") from None


def _sources(folder: Path, problem: ElementTree.Element, place: str) -> list[Path]:
    return [inside(folder, folder / source.get("path", "")) for source in problem.findall(place)]


def _in_english(folder: Path, name: str) -> Path | None:
    """Return the folder of the English statement, or else of the first language."""
    languages = sorted(path for path in (folder / name).glob("[!.]*") if path.is_dir())
    return min(languages, key=lambda path: path.name != "english", default=None)


def _cases(folder: Path, place: Path, names: str) -> tuple[Case, ...]:
    """Return the inputs in `place` that have an answer. A standard package generates most later."""
    inputs = []
    for given in place.glob("*"):
        pair = [given, Path(f"{given}.a")]
        if re.fullmatch(names, given.name) and all(inside(folder, f).is_file() for f in pair):
            inputs += [given] if all(f.stat().st_size <= TEXT_BYTES for f in pair) else []
    return read_pairs(inputs, place.parent if place.name == "tests" else place, answer_suffixes=())


def _statement(folder: Path, sections: Path | None, warnings: list[str]) -> str:
    parts = []
    for name, title in {**_SECTIONS, "problem": ""}.items() if sections else ():
        file = inside(folder, (sections or folder) / f"{name}.tex")
        if file.is_file():
            parts.append(f"{title}\n{statement_file(file)}".strip())
    if not parts:
        warnings.append(f"{folder} has no statement as LaTeX, so none was read.")
    return "\n\n".join(parts)
