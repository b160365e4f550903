"""The figures that compare a whole field: ratings on the Elo scale, and paired differences.

The ratings' model is Luce's: each entrant at a table wins in proportion to its strength. For tables
of two, that is the Bradley-Terry model. docs/statistics.md gives the method.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardhall.dealer.contests.schedule import Lineup
from cardhall.dealer.contests.scoring.statistics import (
    Z_95,
    Estimate,
    TableSamples,
    small_sample_factor,
)

MEAN_RATING = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_ELO = 1000.0
"""The spread of a weak normal prior, which keeps an agent that never wins at a finite rating."""

_MAX_STEPS = 200
_CONVERGED = 1e-10

Matrix = NDArray[np.float64]

_IMAGINED_SAMPLES = 2
_IMAGINED_DEVIATIONS = 1
"""Differences are padded as by Agresti and Min, so that a few equal results prove little."""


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


def paired_differences(
    sums_by_deal: Sequence[Sequence[int]], opponents: int, scale: int, limit: float = 1.0
) -> list[list[Estimate]]:
    """Each entrant's score minus each other's.

    An entrant has one number for each deal: its shares against all opponents, each out of `scale`.
    No difference can be larger than `limit`.
    """
    sums = np.array(sums_by_deal, dtype=np.float64)
    deals = sums.shape[1]
    totals = sums.sum(axis=1)
    leads = (totals[:, None] - totals[None, :]) / scale
    centred = (sums - sums.mean(axis=1, keepdims=True)) / scale
    products = centred @ centred.T
    deviations = np.diag(products)[:, None] + np.diag(products)[None, :] - 2 * products

    count = deals * opponents
    values, middles = leads / count, leads / (count + _IMAGINED_SAMPLES)
    spread = np.sqrt(deviations * small_sample_factor(deals) + _IMAGINED_DEVIATIONS)
    reaches = Z_95 * spread / (count + _IMAGINED_SAMPLES)
    lows = np.minimum(middles - reaches, values).clip(min=-limit)
    highs = np.maximum(middles + reaches, values).clip(max=limit)
    return [
        [Estimate(value, [low, high]) for value, low, high in row]
        for row in np.stack([values, lows, highs], axis=-1).tolist()
    ]
