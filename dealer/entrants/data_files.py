"""TRANSITION."""

from cardhall.dealer.entrants.identity import data_of

__all__ = ["data_of"]
