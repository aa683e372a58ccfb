"""How numbers are written, alike in every table and chart."""

from falsework.bench.report.statistics import Rate

ABSENT = "–"


def number(value: float | None, decimals: int = 2) -> str:
    return ABSENT if value is None else f"{value:,.{decimals}f}"


def percent(rate: Rate | None) -> str:
    return number(100 * rate.value if rate else None)


def interval(rate: Rate | None) -> str:
    return f"[{100 * rate.low:.1f}, {100 * rate.high:.1f}]" if rate else ABSENT


def with_interval(rate: Rate | None) -> str:
    return f"{percent(rate)} {interval(rate)}" if rate else ABSENT


def share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.1%})" if whole else ABSENT


def dollars(cost: float | None) -> str:
    """Return a cost in words. A small one keeps its digits, so that it is not taken for none."""
    if cost is None:
        return "unknown"
    decimals = next((n for n in range(2, 10) if cost >= 10 ** (1 - n)), 2)
    return f"${cost:,.{decimals}f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
