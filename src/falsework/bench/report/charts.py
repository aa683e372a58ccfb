"""Where the marks of each chart go. The page's template draws them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from falsework.bench.report import figures
from falsework.bench.report.arms import Arm
from falsework.bench.report.paper_tables import by_model_and_family
from falsework.bench.report.statistics import Rate
from falsework.bench.report.studies import Study

COLOURS = 8
_ROW, _LETTER, _LINE = 24, 6.6, 13

Tick: TypeAlias = tuple[float, str]
_Box: TypeAlias = tuple[float, float, float, float]


@dataclass(frozen=True)
class ChartMark:
    x: float
    y: float
    low: float
    high: float
    """The interval's ends, along whichever axis shows the pass rate."""
    arm: Arm
    colour: int
    label_at: tuple[float, float] | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    width: float
    height: float
    plot: _Box
    """Left, top, right and bottom."""
    marks: Sequence[ChartMark]
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    """In the chart of intervals, these are the groups' headings."""
    note: str = ""


@dataclass(frozen=True)
class _Axis:
    values: Sequence[float]
    start: float
    end: float

    def at(self, value: float) -> float:
        part = (value - self.values[0]) / (self.values[-1] - self.values[0])
        return round(self.start + part * (self.end - self.start), 1)

    def ticks(self, spell: Callable[[float], str]) -> list[Tick]:
        return [(self.at(value), spell(value)) for value in self.values]


def interval_chart(study: Study) -> Chart | None:
    rates = [arm.pass_rate for arm in study.arms if arm.pass_rate]
    if not rates:
        return None
    axis = _rate_axis(rates, 210, 890)
    marks, headings, y = [], [], 16
    for title, arms in by_model_and_family(study):
        if rated := _rated(arms):
            headings.append((y + _ROW, title))
            y += _ROW
        for arm, rate in rated:
            y += _ROW
            x, low, high = (axis.at(value) for value in (rate.value, rate.low, rate.high))
            marks.append(ChartMark(x, y, low, high, arm, _colour(study, arm)))
        y += 8
    plot = (axis.start, 24, axis.end, y + 8)
    ticks = axis.ticks("{:.0%}".format)
    return Chart("Pass rate, with 95% intervals", 1080, y + 34, plot, marks, ticks, headings)


def trade_off_charts(study: Study) -> list[Chart]:
    def price(value: float) -> str:
        return f"${value:.8f}".rstrip("0").rstrip(".")

    return [
        _scatter(study, "cost", lambda arm: arm.per_item(arm.cost), price),
        _scatter(study, "time", lambda arm: arm.mean_seconds, "{:g} s".format),
    ]


def describe(arm: Arm) -> str:
    return (
        f"{arm.label} on {arm.model}: {figures.with_interval(arm.pass_rate)}%; an item takes "
        f"{figures.number(arm.mean_seconds)} s; its cost: {figures.dollars(arm.per_item(arm.cost))}"
    )


def _scatter(
    study: Study, what: str, spent: Callable[[Arm], float | None], spell: Callable[[float], str]
) -> Chart:
    """Return the chart of pass rate against what each arm `spent` on an item."""
    title, plot = f"Pass rate against {what} of an item", (46, 12, 500, 310)
    rated = _rated(study.arms)
    points = [(arm, rate, value) for arm, rate in rated if (value := spent(arm)) is not None]
    unknown = dict.fromkeys(arm.model for arm, _ in rated if spent(arm) is None)
    note = f"Left out where the {what} is unknown: {', '.join(unknown)}." if unknown else ""
    if not points:
        return Chart(title, 0, 0, plot, (), (), (), note)
    most = max(value for *_, value in points) or 0.01
    across = _Axis(_round_values(0, 1.1 * most, 5), plot[0] + 12, plot[2])
    up = _rate_axis([rate for _, rate, _ in points], plot[3], plot[1])
    marks = [
        ChartMark(
            x=across.at(value),
            y=up.at(rate.value),
            low=up.at(rate.low),
            high=up.at(rate.high),
            arm=arm,
            colour=_colour(study, arm),
        )
        for arm, rate, value in points
    ]
    ticks = across.ticks(spell), up.ticks("{:.0%}".format)
    marks = list(_labelled(marks, plot))
    if not all(mark.label_at for mark in marks):
        note += " Point at a mark to see its name."
    return Chart(title, 530, 338, plot, marks, *ticks, note.strip())


def _rated(arms: Sequence[Arm]) -> list[tuple[Arm, Rate]]:
    return [(arm, arm.pass_rate) for arm in arms if arm.pass_rate]


def _colour(study: Study, arm: Arm) -> int:
    return study.models.index(arm.model) % COLOURS


def _rate_axis(rates: Sequence[Rate], start: float, end: float) -> _Axis:
    low, high = min(rate.low for rate in rates), max(rate.high for rate in rates)
    return _Axis(_round_values(low, high, 10, least_step=0.01), start, end)


def _round_values(low: float, high: float, steps: int, least_step: float = 0) -> list[float]:
    """Return evenly spaced round numbers that span the range."""
    rough = max((high - low) / steps, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)]


def _labelled(marks: Sequence[ChartMark], plot: _Box) -> Iterator[ChartMark]:
    """Put each label beside its mark. One that would cover anything is left to the tooltip."""
    taken = [(mark.x - 5, mark.y - 5, mark.x + 5, mark.y + 5) for mark in marks]
    for mark in marks:
        width = _LETTER * len(mark.arm.label)
        places = (
            (x, y, x + width, y + _LINE)
            for y in (mark.y - _LINE / 2, mark.y - _LINE - 2, mark.y + 2)
            for x in (mark.x + 8, mark.x - 8 - width)
            if plot[0] <= x <= plot[2] + 28 - width
        )
        if box := next((p for p in places if not any(_overlap(p, t) for t in taken)), None):
            taken.append(box)
        yield replace(mark, label_at=(round(box[0], 1), box[1] + _LINE / 2) if box else None)


def _overlap(one: _Box, other: _Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
