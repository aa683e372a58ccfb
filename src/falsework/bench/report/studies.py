"""Sort runs into studies. Only the runs of one study share a table or a test."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from falsework.bench.report import paper
from falsework.bench.report.arms import Arm, measure
from falsework.bench.report.comparisons import ArmComparison, compare
from falsework.bench.report.trials import Trial, planned_records, trial_of
from falsework.bench.runs import Cell, Manifest, StoredRun, open_run

_FEW_PROBLEMS = 30
_ORDER = (*paper.TABLE_1, *list(paper.TABLE_2)[1:], "sr-exec")


@dataclass(frozen=True)
class Study:
    """Runs on the same items, with the same judge and settings."""

    runs: tuple[StoredRun, ...]
    dataset: str
    language: str
    suite: str
    items: int
    problems: int
    arms: tuple[Arm, ...]
    comparisons: tuple[ArmComparison, ...]
    warnings: tuple[str, ...]

    @property
    def folders(self) -> list[str]:
        return [str(run.folder) for run in self.runs]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(c.model for run in self.runs for c in run.manifest.cells))

    @property
    def in_paper(self) -> bool:
        return (self.dataset, self.language) == (paper.DATASET, paper.LANGUAGE)


def read_studies(folders: Iterable[Path]) -> list[Study]:
    """Return the runs, grouped into studies. A folder that is named twice counts once."""
    groups: list[list[StoredRun]] = []
    for run in map(open_run, {folder.resolve(): folder for folder in folders}.values()):
        for group in groups:
            if not any(_conflict(run.manifest, member.manifest) for member in group):
                group.append(run)
                break
        else:
            groups.append([run])
    return [_study(group, _apart(group, groups[:n])) for n, group in enumerate(groups)]


def _conflict(one: Manifest, other: Manifest) -> str | None:
    """Return why two runs may not share a table, or None if they may."""
    reasons = {
        "the dataset differs": one.dataset != other.dataset,
        "the language differs": one.language != other.language,
        "the sample of items differs": set(one.items) != set(other.items),
        "the dataset's content differs": one.dataset_digest != other.dataset_digest,
        "the version of the judge's suites differs": one.suite != other.suite,
        "the number of rounds differs": one.rounds != other.rounds,
        "the prompts differ": _disagree(one.prompts, other.prompts),
        "one model name stands for two sources": _disagree(one.sources, other.sources),
        "both ran the same strategy on the same model": bool(_names(one) & _names(other)),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _disagree(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    return any(one[key] != other[key] for key in one.keys() & other.keys())


def _names(manifest: Manifest) -> set[tuple[str, str]]:
    return {(cell.model, cell.strategy) for cell in manifest.cells}


def _apart(group: Sequence[StoredRun], earlier: Iterable[Sequence[StoredRun]]) -> Iterator[str]:
    """Yield why this group is not part of each earlier one, where the titles do not show it."""
    mine = group[0].manifest
    for other in (run for runs in earlier for run in runs):
        alike = (mine.dataset, mine.language) == (other.manifest.dataset, other.manifest.language)
        if alike and (reason := _conflict(mine, other.manifest)):
            yield f"Kept apart from {other.folder}: {reason}."


def _study(runs: Sequence[StoredRun], apart: Iterable[str]) -> Study:
    manifest = runs[0].manifest
    cells = sorted((cell for run in runs for cell in run.manifest.cells), key=_place)
    trials: dict[tuple[str, str], list[Trial]] = {(c.model, c.strategy): [] for c in cells}
    suites = defaultdict(set)
    for record in (record for run in runs for record in planned_records(run)):
        if (trial := trial_of(record)).ending != "not judged":
            trials[record.model, record.strategy].append(trial)
        if record.suite:
            suites[record.slug].add(record.suite)
    by_cell = {cell: trials[cell.model, cell.strategy] for cell in cells}
    arms = tuple(measure(cell, len(manifest.items), by_cell[cell]) for cell in cells)
    problems = len({item.slug for item in manifest.items})
    warnings = [*_gaps(arms), *apart]
    if mixed := sum(len(versions) > 1 for versions in suites.values()):
        warnings.append(
            f"Problems whose programs were judged by different versions of their tests: {mixed}. "
            "Judge the runs again, on one machine."
        )
    if problems < _FEW_PROBLEMS and len(arms) > 1:
        warnings.append(f"Too few problems ({problems}) for a ranking. Read the intervals.")
    return Study(
        runs=tuple(runs),
        dataset=manifest.dataset,
        language=manifest.language,
        suite=manifest.suite,
        items=len(manifest.items),
        problems=problems,
        arms=arms,
        comparisons=compare(by_cell),
        warnings=tuple(warnings),
    )


def _place(cell: Cell) -> tuple[bool, int, str]:
    """Return a sort key for the paper's order. Results never decide the order."""
    rank = _ORDER.index(cell.strategy) if cell.strategy in _ORDER else len(_ORDER)
    return cell.executes, rank, cell.strategy


def _gaps(arms: Sequence[Arm]) -> Iterator[str]:
    """Yield warnings about unfinished jobs and errors."""
    planned, finished = sum(a.planned for a in arms), sum(a.finished for a in arms)
    if finished < planned:
        yield (
            f"Unfinished: {finished:,} of {planned:,} jobs have ended. Rows marked * count only "
            "those, which may be the easier ones. Repeat the `bench run` command to resume."
        )
    errors = {
        "model errors": sum(arm.model_errors for arm in arms),
        "judge errors": sum(arm.judge_errors for arm in arms),
        "other errors": sum(arm.other_errors for arm in arms),
    }
    if counts := [f"{kind}: {count:,}" for kind, count in errors.items() if count]:
        yield f"Errors count as failures in every pass rate ({'; '.join(counts)})."
