"""Lay studies out as sections of tables."""

from collections.abc import Callable, Iterator, Sequence

from falsework.bench.report import figures
from falsework.bench.report.arms import Arm
from falsework.bench.report.comparisons import ArmComparison, Question
from falsework.bench.report.figures import ABSENT, dollars, number, share
from falsework.bench.report.layout import Group, Row, Section, Table
from falsework.bench.report.paper_tables import FAMILIES, by_model_and_family, paper_tables
from falsework.bench.report.statistics import ALPHA
from falsework.bench.report.studies import Study
from falsework.bench.runs import Cell

_NAMES = {
    "debugbench": "DebugBench",
    "humanevalfix": "HumanEvalFix",
    "python": "Python",
    "cpp": "C++",
    "java": "Java",
}
_QUESTIONS: dict[Question, str] = {
    "prompting": FAMILIES[False],
    "executing": FAMILIES[True],
    "execution": "What execution adds",
    "models": "One strategy on two models",
}


def lay_out(studies: Sequence[Study]) -> list[Section]:
    """Return a section for each study, then one for each dataset run in several languages."""
    sections = [_section(study) for study in studies]
    for dataset in dict.fromkeys(study.dataset for study in studies):
        alike = [study for study in studies if study.dataset == dataset]
        if len({study.language for study in alike}) > 1:
            sections.append(_by_language(alike))
    return sections


def _name(key: str) -> str:
    return _NAMES.get(key, key)


def _section(study: Study) -> Section:
    facts = (
        f"Items: {study.items:,}. Distinct problems: {study.problems:,}. "
        + (f"Judge's suites: version {study.suite}. " if study.suite else "")
        + f"From: {', '.join(study.folders)}"
    )
    tables = (
        _outcomes(study),
        *paper_tables(study),
        _comparisons(study.comparisons),
        _claims(study),
        _usage(study),
    )
    title = f"{_name(study.dataset)}, {_name(study.language)}"
    return Section(title, facts, study.warnings, tuple(t for t in tables if t.groups))


def _groups(study: Study, row: Callable[[Arm], Row]) -> tuple[Group, ...]:
    return tuple(
        Group(title, tuple((arm.label, *row(arm)) for arm in arms))
        for title, arms in by_model_and_family(study)
    )


def _outcomes(study: Study) -> Table:
    def row(arm: Arm) -> Row:
        counts = (arm.rejected, arm.model_errors, arm.judge_errors, arm.other_errors)
        return (
            figures.percent(arm.pass_rate),
            figures.interval(arm.pass_rate),
            f"{arm.pass_rate.passed if arm.pass_rate else 0:,}/{arm.finished:,}",
            *(f"{count:,}" for count in (*counts, arm.planned - arm.finished)),
        )

    columns = (
        "Strategy",
        "Pass rate (%)",
        "95% interval",
        "Passed",
        "Rejected",
        "Model errors",
        "Judge errors",
        "Other errors",
        "Pending",
    )
    note = "Intervals are clustered by problem. Errors stay in the denominator."
    return Table("Pass rates", columns, _groups(study, row), note)


def _comparisons(comparisons: Sequence[ArmComparison]) -> Table:
    groups = tuple(
        Group(title, rows)
        for question, title in _QUESTIONS.items()
        if (rows := tuple(_comparison(c) for c in comparisons if c.question == question))
    )
    columns = (
        "Model",
        "Comparison",
        "Lead (points)",
        "95% interval",
        "Won/lost",
        "Items",
        "p",
        "Holm p",
        "Differs",
    )
    note = (
        "The first one's lead on the items that both have finished. p is from an exact sign-flip "
        "test over problems. Holm p corrects for all the rows, and a row differs if that is under "
        f"{ALPHA}; the intervals are not corrected. 'Not shown' does not mean equal."
    )
    return Table("Paired comparisons", columns, groups, note, labels=2)


def _comparison(comparison: ArmComparison) -> Row:
    first, second, found = comparison.first, comparison.second, comparison.difference
    if comparison.question == "models":
        labels = (f"{first.model} vs {second.model}", _marked(first))
    else:
        labels = (second.model, f"{_marked(first)} vs {_marked(second)}")
    return (
        *labels,
        f"{100 * found.value:+.2f}",
        f"[{100 * found.low:+.1f}, {100 * found.high:+.1f}]",
        f"{found.wins:,}/{found.losses:,}",
        f"{found.items:,}",
        figures.p_value(found.p),
        figures.p_value(comparison.adjusted_p),
        "yes" if comparison.adjusted_p < ALPHA else "not shown",
    )


def _marked(cell: Cell) -> str:
    return cell.strategy + "†" * cell.executes


def _claims(study: Study) -> Table:
    def row(arm: Arm) -> Row:
        return (
            share(arm.claims, arm.finished),
            share(arm.wrong_claims, arm.finished),
            share(arm.rewrites, arm.finished),
            f"{arm.fixes:,}",
            share(arm.fixes_without_model, arm.fixes),
            share(arm.fixes_by_quick_repair, arm.fixes),
            number(arm.mean_changed_lines, 1),
        )

    columns = (
        "Strategy",
        "Called fixed",
        "Wrong claims",
        "Rewrites",
        "Fixes",
        "Needed no model",
        "By quick repair",
        "Changed lines",
    )
    note = (
        "A wrong claim was called fixed, and rejected by the judge. The first three shares are of "
        "all items. A fix is a changed program that passes; the last two shares and the mean of "
        "changed lines are of fixes. A quick repair that a model cross-checked did need the model."
    )
    return Table("Claims and patches", columns, _groups(study, row), note)


def _usage(study: Study) -> Table:
    def row(arm: Arm) -> Row:
        costs = (arm.per_item(arm.cost), arm.cost)
        return (
            number(arm.per_item(arm.requests), 1),
            number(arm.per_item(arm.input_tokens), 0),
            number(arm.per_item(arm.output_tokens), 0),
            *(dollars(cost) if arm.finished else ABSENT for cost in costs),
        )

    columns = ("Strategy", "Requests", "Input tokens", "Output tokens", "Cost", "Total cost")
    return Table("Tokens and cost of an item", columns, _groups(study, row))


def _by_language(studies: Sequence[Study]) -> Section:
    languages = [study.language for study in studies]
    headings = (
        _name(study.language)
        + (f" ({', '.join(study.folders)})" if languages.count(study.language) > 1 else "")
        for study in studies
    )
    groups = tuple(
        Group(title, rows)
        for executes, title in FAMILIES.items()
        if (rows := tuple(_language_rows(studies, executes)))
    )
    title = "Pass rate by language (%), with 95% intervals"
    table = Table(title, ("Model", "Strategy", *headings), groups, labels=2)
    facts = "Each language has its own problems, so the rates stand side by side, never pooled."
    unfinished = any(arm.finished < arm.planned for study in studies for arm in study.arms)
    warnings = ("Rates marked * are of unfinished runs.",) if unfinished else ()
    return Section(f"{_name(studies[0].dataset)}, by language", facts, warnings, (table,))


def _language_rows(studies: Sequence[Study], executes: bool) -> Iterator[Row]:
    columns = [
        {
            (arm.model, arm.strategy + "†" * executes): figures.with_interval(arm.pass_rate)
            + "*" * (arm.finished < arm.planned)
            for arm in study.arms
            if arm.executes == executes
        }
        for study in studies
    ]
    for labels in dict.fromkeys(labels for column in columns for labels in column):
        yield (*labels, *(column.get(labels, ABSENT) for column in columns))
