"""Ratings on the Elo scale, with intervals. docs/statistics.md gives the method.

The model is Luce's: each entrant at a table wins in proportion to its strength. For tables of two,
that is the Bradley-Terry model.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scoring.statistics import Z_95, TableSamples, small_sample_factor

MEAN_RATING = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_ELO = 1000.0
"""The spread of a weak normal prior, which keeps an agent that never wins at a finite rating."""

_MAX_STEPS = 200
_CONVERGED = 1e-10

Matrix = NDArray[np.float64]


class Rating(NamedTuple):
    """A rating on the Elo scale, with its 95 % interval."""

    value: float
    low: float
    high: float


def rate(
    count: int,
    tables: Mapping[Lineup, TableSamples],
    shares_by_deal: Sequence[Sequence[float]] = (),
) -> list[Rating]:
    """Ratings of `count` agents. If all lineups got the same deals, add each agent's sums."""
    seated = np.array(list(tables))
    seats = seated.shape[1]
    deals = np.array([samples.count for samples in tables.values()])[:, None, None]
    means = np.array([samples.means for samples in tables.values()])
    prior = np.eye(count) * (ELO_PER_LOGIT / PRIOR_ELO) ** 2

    def over_all_tables(weights: Matrix) -> Matrix:
        """The Laplacian matrix of weights that each table gives to every two of its entrants."""
        summed = np.zeros((count, count))
        np.add.at(summed, (seated[:, :, None], seated[:, None, :]), weights)
        np.fill_diagonal(summed, 0)
        return np.asarray(np.diag(summed.sum(axis=1)) - summed)

    strength = np.zeros(count)
    for _ in range(_MAX_STEPS):
        odds = np.exp(strength[seated])
        chance = odds / odds.sum(axis=1, keepdims=True)
        modelled = chance[:, :, None] * chance[:, None, :]
        curvature = over_all_tables(deals * seats * modelled) + prior
        surplus = deals[:, 0] * seats * (means - chance)
        slope = np.bincount(seated.ravel(), surplus.ravel(), count) - prior @ strength
        step = np.linalg.solve(curvature, slope)
        strength += step / max(1.0, np.abs(step).max())  # A full step overshoots from afar.
        if np.abs(step).max() < _CONVERGED:
            break

    # A deal's games are not independent, so the variance is measured between deals. The model's
    # own variance fills in for one deal, and for a table whose deals all ended alike.
    products = [samples.deviation_products for samples in tables.values()]
    measured = -np.array(products).reshape(modelled.shape)
    filled_in = np.where(measured.any(axis=(1, 2), keepdims=True), 1, deals) * modelled / seats
    scatters = [over_all_tables(measured)]
    if shares_by_deal:
        centred = np.array(shares_by_deal) - np.mean(shares_by_deal, axis=1, keepdims=True)
        scatters.append(centred @ centred.T * small_sample_factor(centred.shape[1]))

    # The zero point is weighted by certainty, or one hopeless agent would blur every rating.
    centring = np.eye(count) - np.diag(curvature) / np.trace(curvature)
    sensitivity = centring @ np.linalg.inv(curvature)
    base = seats**2 * over_all_tables(filled_in) + prior
    variances = [np.diag(sensitivity @ (seats**2 * s + base) @ sensitivity.T) for s in scatters]
    values = MEAN_RATING + ELO_PER_LOGIT * (centring @ strength)
    reaches = Z_95 * ELO_PER_LOGIT * np.sqrt(np.max(variances, axis=0))
    return [
        Rating(round(value, 1), round(value - reach, 1), round(value + reach, 1))
        for value, reach in zip(values.tolist(), reaches.tolist(), strict=True)
    ]
