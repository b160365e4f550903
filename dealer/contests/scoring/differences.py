"""Differences between entrants that met the same opponents on the same deals."""

from collections.abc import Sequence

import numpy as np

from cardhall.dealer.contests.scoring.statistics import Z_95, Estimate, small_sample_factor

_IMAGINED_SAMPLES = 2
_IMAGINED_DEVIATIONS = 1
"""As Agresti and Min pad paired proportions, so that a few equal results prove little."""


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
