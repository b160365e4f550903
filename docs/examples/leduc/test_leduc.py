from leduc import Leduc

from cardhall.dealer.testing import check_game


def test_the_rules_hold_together() -> None:
    check_game(Leduc)
