"""Intervals and the sequential test. docs/statistics.md gives the method.

One sample is one deal: the mean of an agent's shares of the win, or of its payoffs, over the deal's
rotations.
"""

import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

Z_95 = 1.959963984540054
ERROR_RATE = 0.05
"""How often the sequential test may find a false difference, and how often miss a real one."""
DEFAULT_MARGIN = 0.01
DEFAULT_PAYOFF_MARGIN = 0.1

_PADDING = 2
"""Imagined samples at each end of the scale, so that a few equal results prove little."""
_DEALS_LOST = 3
"""Dividing by so many fewer deals than there are widens an interval much as Student's t does."""


@dataclass(frozen=True)
class Estimate:
    """A score or a payoff, or the difference between two, with its 95 % interval."""

    value: float
    interval: list[float]

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.value, sorted(factor * end for end in self.interval))


@dataclass(slots=True)
class Samples:
    """Whole numbers from 0 to `scale`, read as 0 to 1. Integer sums keep results exact."""

    limits: ClassVar[tuple[float, float]] = (0.0, 1.0)
    fewest_to_test: ClassVar[int] = 1

    scale: int
    count: int = 0
    total: int = 0
    squares: int = 0

    def add(self, value: int) -> None:
        self.count += 1
        self.total += value
        self.squares += value * value

    @property
    def mean(self) -> float:
        return self.total / (self.count * self.scale) if self.count else 0.0

    @property
    def squared_deviations(self) -> float:
        spread = self.squares * self.count - self.total**2
        return spread / (self.count * self.scale**2) if self.count else 0.0

    @property
    def extremes(self) -> tuple[int, int]:
        return 0, self.scale

    @property
    def caution(self) -> float:
        """The factor for the measured variance."""
        return 1.0

    def padded(self) -> "Samples":
        low, high = self.extremes
        return Samples(
            self.scale,
            self.count + 2 * _PADDING,
            self.total + _PADDING * (low + high),
            self.squares + _PADDING * (low**2 + high**2),
        )

    def interval(self, sums_by_deal: Sequence[int] = ()) -> tuple[float, float]:
        """The 95 % interval of the mean: Agresti and Coull's, with the sample's own variance.

        Samples that share a deal are not independent, so `sums_by_deal` may widen it.
        """
        padded, sums = self.padded(), Samples(self.scale)
        # Where each deal has one sample, none shares a deal.
        for value in sums_by_deal if self.count > len(sums_by_deal) else ():
            sums.add(value)
        excess = sums.squared_deviations * small_sample_factor(sums.count) - self.squared_deviations
        deviations = padded.squared_deviations * self.caution + max(excess, 0)
        reach = Z_95 * math.sqrt(deviations) / padded.count
        low, high = min(padded.mean - reach, self.mean), max(padded.mean + reach, self.mean)
        return max(low, self.limits[0]), min(high, self.limits[1])

    def estimate(self, sums_by_deal: Sequence[int] = ()) -> Estimate:
        return Estimate(self.mean, list(self.interval(sums_by_deal)))


@dataclass(slots=True)
class Payoffs(Samples):
    """Sums of a game's own scores, which have no known limits. `scale` of them make one point."""

    limits = (-math.inf, math.inf)
    fewest_to_test = 30
    """A few payoffs may all be small ones, and say nothing of how far they scatter."""

    lowest: int = 0
    highest: int = 0

    def add(self, value: int) -> None:
        if not self.count:
            self.lowest = self.highest = value
        elif value < self.lowest:
            self.lowest = value
        elif value > self.highest:
            self.highest = value
        Samples.add(self, value)

    @property
    def extremes(self) -> tuple[int, int]:
        """The least and the greatest so far. If all were alike, one point less and one more."""
        room = self.scale if self.lowest == self.highest else 0
        return self.lowest - room, self.highest + room

    @property
    def caution(self) -> float:
        """The factor is applied twice, since a few deals may also all have missed a large pot."""
        return small_sample_factor(max(self.count, 1)) ** 2


@dataclass(slots=True)
class TableSamples:
    """Samples of all entrants of one lineup at once. Each adds up to `scale`."""

    scale: int
    count: int = 0
    totals: list[int] = field(default_factory=list)
    products: list[int] = field(default_factory=list)
    """The sums of the products of every two entrants' values, as a matrix, row by row."""

    def add(self, values: list[int]) -> None:
        products = [first * second for first in values for second in values]
        if self.count:
            values = list(map(operator.add, self.totals, values))
            products = list(map(operator.add, self.products, products))
        self.count, self.totals, self.products = self.count + 1, values, products

    @property
    def means(self) -> list[float]:
        return [total / (self.count * self.scale) for total in self.totals]

    @property
    def deviation_products(self) -> list[float]:
        """Like `Samples.squared_deviations`, for every two entrants, row by row."""
        pairs = itertools.product(self.totals, repeat=2)
        return [
            (product * self.count - first * second) / (self.count * self.scale**2)
            for product, (first, second) in zip(self.products, pairs, strict=True)
        ]


def small_sample_factor(deals: int) -> float:
    """The factor for a variance that is measured on few deals. It comes close to Student's t."""
    return deals / max(deals - _DEALS_LOST, 1)


Finding = Literal["better", "worse", "level"]


def sequential_test(samples: Samples, fair: float, margin: float) -> Finding | None:
    """Whether the mean is above or below `fair`, or within `margin` of it; `None`: play on.

    Two of Wald's tests run side by side, one for each direction, and share the false alarms.
    """
    if samples.count < samples.fewest_to_test:
        return None
    padded = samples.padded()
    weight = samples.count * margin * padded.count / padded.squared_deviations
    lead = samples.mean - fair
    log_ratio = weight * (abs(lead) - margin / 2)
    if log_ratio >= math.log((1 - ERROR_RATE) / (ERROR_RATE / 2)):
        return "better" if lead > 0 else "worse"
    if log_ratio <= math.log(ERROR_RATE / (1 - ERROR_RATE / 2)):
        return "level"
    return None
