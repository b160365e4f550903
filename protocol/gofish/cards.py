"""The name under which pickles that users have stored look for `Card`."""

from cardhall.protocol.cards import Card

__all__ = ["Card"]
