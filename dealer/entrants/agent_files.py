"""The files that an entrant is named by."""

from pathlib import Path

from cardhall.dealer.entrants.entrant import Entrant


def main_paths(entrant: Entrant) -> list[Path]:
    return entrant.paths
