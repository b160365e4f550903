"""The games as environments for reinforcement learning, on the rules of real matches."""

try:
    from cardhall.dealer.envs.all_seats import gofish, of_game, skipbo
    from cardhall.dealer.envs.one_seat import against
except ModuleNotFoundError as error:
    raise ImportError(
        "cardhall.dealer.envs needs PettingZoo: install cardhall with its extra `rl`, "
        "as in pip install '.[rl]'"
    ) from error

__all__ = ["against", "gofish", "of_game", "skipbo"]
