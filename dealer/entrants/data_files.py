"""The data files of an entrant."""

from cardhall.dealer.entrants.identity import data_of

__all__ = ["data_of"]
