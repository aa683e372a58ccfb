"""Tables 1 and 2 in the paper's form, beside its own figures where it has them."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from falsework.bench.report import paper
from falsework.bench.report.arms import NO_MODEL, Arm
from falsework.bench.report.figures import ABSENT, number, percent
from falsework.bench.report.layout import Group, Row, Table
from falsework.bench.report.studies import Study

FAMILIES = {False: "No code is executed", True: "† Code is executed"}

_EXECUTION = (
    "† These run code as they work, and the paper's baselines appear to have been single prompts. "
    "Compare them with sr-exec: their order neither confirms nor refutes the paper's Table 1."
)
_PROVENANCE = (
    f"The paper's figures are for its own models and prompts on all {paper.ITEMS:,} items, judged "
    "by LeetCode. Our baselines and ablations are reconstructions, judged offline."
)


def paper_tables(study: Study) -> Iterator[Table]:
    methods = [a for a in study.arms if a.strategy == "sr" or a.strategy not in paper.TABLE_2]
    if methods:
        yield _table_1(study, methods)
    if study.in_paper and any(arm.strategy in paper.TABLE_1 for arm in methods):
        yield _published_table_1()
    yield _table_2(study)


def _table_1(study: Study, arms: Sequence[Arm]) -> Table:
    models = [model for model in study.models if any(arm.model == model for arm in arms)]
    groups = []
    for executes, title in FAMILIES.items():
        strategies = dict.fromkeys(arm.strategy for arm in arms if arm.executes == executes)
        rows = (
            _method_row([arm for arm in arms if arm.strategy == strategy], models, study.in_paper)
            for strategy in strategies
        )
        groups += [Group(title, tuple(rows))] if strategies else []
    notes = ["AvgPTime is an item's model and execution time, without queueing or judging."]
    notes += [_EXECUTION] if any(arm.executes for arm in arms) else []
    quoted = ("Paper avg.", "Paper time (s)") if study.in_paper else ()
    headings = ("No model" if model == NO_MODEL else model for model in models)
    columns = ("Strategy", *headings, "Avg.", "AvgPTime (s)", *quoted)
    return Table("Table 1: pass rate by model (%)", columns, tuple(groups), " ".join(notes))


def _method_row(arms: Sequence[Arm], models: Sequence[str], in_paper: bool) -> Row:
    rates = {arm.model: arm.pass_rate for arm in arms}
    # A mean over some of the models could not be compared with the other rows' means.
    averaged = [arm for arm in arms if arm.model != NO_MODEL] or arms
    whole = rates.keys() == {NO_MODEL} or rates.keys() >= set(models) - {NO_MODEL}
    mean = _mean_of_all(100 * a.pass_rate.value if a.pass_rate else None for a in averaged)
    seconds = _mean_of_all(arm.mean_seconds for arm in averaged)
    means = (number(mean), number(seconds)) if whole else (ABSENT, ABSENT)
    label = max((arm.label for arm in arms), key=len)
    row = (label, *(percent(rates.get(model)) for model in models), *means)
    if not in_paper:
        return row
    theirs = None if arms[0].executes else paper.TABLE_1.get(arms[0].strategy)
    return (*row, *map(number, (theirs.mean, theirs.seconds) if theirs else (None, None)))


def _mean_of_all(values: Iterable[float | None]) -> float | None:
    """Return the mean, or None if any value is unknown."""
    every = list(values)
    known = [value for value in every if value is not None]
    return fmean(known) if len(known) == len(every) else None


def _published_table_1() -> Table:
    rows = tuple(
        (method.name, *map(number, (*method.by_model, method.mean, method.seconds)))
        for method in paper.TABLE_1.values()
    )
    columns = ("Method", *paper.MODELS, "Avg.", "AvgPTime (s)")
    groups = (Group("", rows, quoted=True),)
    return Table("The paper's Table 1, as published (%)", columns, groups, _PROVENANCE)


def _table_2(study: Study) -> Table:
    quoting = study.in_paper and any(arm.strategy in paper.TABLE_2 for arm in study.arms)
    levels = _headings(paper.DIFFICULTIES, (a.by_difficulty for a in study.arms), quoting)
    kinds = _headings(paper.CATEGORIES, (a.by_category for a in study.arms), quoting)

    def row(arm: Arm) -> Row:
        rates = (*map(arm.by_difficulty.get, levels), *map(arm.by_category.get, kinds))
        return (arm.label, percent(arm.pass_rate), number(arm.mean_seconds), *map(percent, rates))

    groups = [Group(title, tuple(map(row, arms))) for title, arms in by_model_and_family(study)]
    if quoting:
        rows = tuple(_published_row(name, levels, kinds) for name in paper.TABLE_2)
        ours = sum(not group.title.startswith("†") for group in groups)
        groups.insert(ours, Group("The paper's Table 2 (evidently GPT-4.1-mini)", rows, True))
    columns = ("Strategy", "Pass rate", "Time (s)", *map(str.capitalize, (*levels, *kinds)))
    title = "Table 2: pass rate by difficulty and bug type (%)"
    return Table(title, columns, tuple(groups), _PROVENANCE if quoting else "")


def _headings(usual: Sequence[str], found: Iterable[Iterable[str]], every: bool) -> list[str]:
    """Return the paper's headings that are present (or `every` one), then any others."""
    present = {name for names in found for name in names}
    return [*(name for name in usual if every or name in present), *sorted(present - set(usual))]


def _published_row(strategy: str, levels: Sequence[str], kinds: Sequence[str]) -> Row:
    theirs = paper.TABLE_2[strategy]
    by_level = dict(zip(paper.DIFFICULTIES, theirs.by_difficulty, strict=True))
    by_kind = dict(zip(paper.CATEGORIES, theirs.by_category, strict=True))
    values = (theirs.passed, theirs.seconds, *map(by_level.get, levels), *map(by_kind.get, kinds))
    return (f"{strategy} ({theirs.name})" if strategy != "sr" else "sr", *map(number, values))


def by_model_and_family(study: Study) -> Iterator[tuple[str, list[Arm]]]:
    """Yield the arms that may stand together, under a title. Those that execute come last."""
    for executes, family in FAMILIES.items():
        for model in study.models:
            if arms := [a for a in study.arms if (a.model, a.executes) == (model, executes)]:
                yield f"{family}: {'no model' if model == NO_MODEL else model}", arms
