"""Draw the numbers of one input."""

import math
from random import Random

from falsework.core.values import Value
from falsework.inputs.arguments import Named
from falsework.inputs.plan import Slot, ValueBounds
from falsework.inputs.style import Style


class NoValueError(LookupError):
    """The parts drawn so far leave no value for the next."""


class Numbers:
    """Draws integers and floats in one style, often related to those drawn before."""

    def __init__(self, style: Style, rng: Random) -> None:
        self.style, self.rng = style, rng
        self.drawn: list[int] = []
        self.slack = 0

    def widen(self) -> None:
        """Widen the range of later draws, because values must differ and it is crowded."""
        self.slack = min(self.slack + 1 + self.slack // 30, 10**9)

    def draw(self, slot: Slot, given: Named, path: tuple[int, ...], insist: bool) -> Value:
        fractional = slot.type.kind == "float"
        low, high, excluded = slot.value.resolve(given, path, 0.01 if fractional else 1)
        if low > high:
            raise NoValueError
        if insist:
            self.slack += 2
        if fractional:
            return self._fraction(low, high)
        value = self._item(low, high) if path else self._parameter(slot, low, high)
        if slot.value.multiples:
            value = self.rounded(value, slot.value, given, low)
        if value in excluded:
            value += 1 if value < high and (value == low or self.rng.random() < 0.5) else -1
        if len(self.drawn) < 100:
            self.drawn.append(value)
        return value

    def several(self, slot: Slot, given: Named, count: int, unique: bool) -> list[int]:
        """Draw `count` independent items in bulk."""
        low, high, excluded = slot.value.resolve(given, ())
        if low > high and count:
            raise NoValueError
        bottom, top = self._window(low, high, count if unique else 0)
        random, span = self.rng.random, top - bottom + 1
        if unique and span < 2**62:
            values = self.rng.sample(range(bottom, top + 1), max(0, min(count, span)))
        elif self.style.reach == "bounds":
            values = [self._item(low, high) for _ in range(count)]
        else:
            values = [min(top, bottom + int(random() * span)) for _ in range(count)]
        if slot.value.multiples:
            values = [self.rounded(value, slot.value, given, low) for value in values]
        if excluded:
            values = [value + (1 if value < high else -1) * (value in excluded) for value in values]
        self.drawn += values[:30]
        return values

    def rounded(self, value: int, limits: ValueBounds, given: Named, low: float) -> int:
        """Return the value moved to the remainder that the rules ask for, at least `low`."""
        for divisor, remainder in limits.multiples:
            try:
                step = int(divisor(given, {}))
            except LookupError:
                continue
            if step > 0:
                value -= (value - remainder) % step
                value += step if value < low else 0
        return value

    def _window(self, low: float, high: float, room: int = 0) -> tuple[int, int]:
        """Return the part of the range to draw from, wide enough for `room` distinct values."""
        bottom, top = self.style.window(low, high)
        if self.style.reach == "small" and high - low <= 3 * self.style.spread:
            bottom, top = low, high
        missing = max(0, room - (top - bottom + 1)) + self.slack
        if missing:
            top = min(high, top + missing)
            bottom = max(low, min(bottom, top - room + 1) - self.slack)
        return int(bottom), int(top)

    def _item(self, low: float, high: float) -> int:
        bottom, top = self._window(low, high)
        if self.style.reach == "bounds" and not self.slack:
            value = self.rng.choice((bottom, bottom + 1, 0, top - 1, top, top))
            return min(max(value, bottom), top)
        return min(top, bottom + int(self.rng.random() * (top - bottom + 1)))

    def _parameter(self, slot: Slot, low: float, high: float) -> int:
        """Draw a number that is a whole argument, not an item of one."""
        style, rng = self.style, self.rng
        if slot.sizing:
            low = max(low, 0)
            top = int(min(high, max(low + style.size // 3, style.size)))
            if style.large:
                return top if high < math.inf else rng.randint(int(low), int(low) + 12)
            return max(rng.randint(int(low), top), rng.randint(int(low), top))
        if style.reach != "lowest" and not style.large:
            if self.drawn and rng.random() < 0.4 and low <= (related := self._related()) <= high:
                return related
            if high - low <= 3 * style.size:
                return rng.randint(int(low), int(high))
        bottom, top = self._window(low, high)
        bottom = int(max(bottom, min(-style.ceiling, top - 1)))
        top = int(min(top, max(style.ceiling, bottom + style.spread)))
        if style.reach == "highest":
            return int(min(top, max(low, style.ceiling)))
        if style.reach == "bounds":
            return rng.choice((bottom, top, max(bottom, top - 1)))
        if style.reach == "wide" and (not style.large or rng.random() < 0.3):
            return self._any_magnitude(bottom, top)
        return rng.randint(bottom, top)

    def _related(self) -> int:
        """Return an earlier value, a neighbour of one, or the sum or difference of some."""
        first, second, third = self.rng.choices(self.drawn, k=3)
        options = (first, first, first, first + 1, first - 1, first + second, first + second)
        return self.rng.choice((*options, abs(first - second), first + second + third))

    def _any_magnitude(self, bottom: int, top: int) -> int:
        """Draw evenly over the number of digits, often beside a round number or a square."""
        rng = self.rng
        size = int(2 ** rng.uniform(0, max(abs(bottom), abs(top), 1).bit_length()))
        if rng.random() < 0.35:
            round_ = (
                2 ** (size.bit_length() - 1),
                10 ** (len(str(size)) - 1),
                math.isqrt(size) ** 2,
            )
            size = rng.choice(round_) + rng.choice((-1, 0, 0, 1))
        value = -size if bottom < 0 and rng.random() < 0.4 else size
        return value if bottom <= value <= top else rng.randint(bottom, top)

    def _fraction(self, low: float, high: float) -> float:
        bottom, top = self.style.window(low, high)
        value = round(self.rng.uniform(bottom, top), self.rng.choice((0, 1, 2, 2)))
        return float(min(max(value, low), high))
