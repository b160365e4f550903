"""`cardhall play`."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

from cardhall.dealer.cli.commentary import Commentary
from cardhall.dealer.cli.options import AGENT_HELP, PATH, table_options, take_run_options, without
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import MANY_GAMES_OPTIONS
from cardhall.dealer.entrants.advice import misspelt_methods
from cardhall.dealer.single_game import SingleGame
from cardhall.protocol.text import printable


@without(*MANY_GAMES_OPTIONS)
@click.command(epilog=AGENT_HELP)
@click.argument("agents", nargs=-1, metavar="[AGENT]...")
@table_options
@click.option("--deck", type=PATH, metavar="FILE", help="Deal this deck, unshuffled.")
@click.option(
    "--results", type=PATH, metavar="FILE", help="The results file.  [default: GAME_results.txt]"
)
@click.option(
    "--record", type=PATH, metavar="FILE", help="Also write a record for `cardhall replay`."
)
def play(
    agents: tuple[str, ...],
    game: str,
    seed: str | None,
    deck: Path | None,
    results: Path | None,
    record: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Play one game, and write its results file.

    \b
    Examples:
      cardhall play
      cardhall play mybot.py random --seed 42
      cardhall play browser expert
      cardhall play Ann=human Ben=memory Cy=random --rules classic
      cardhall play --game skipbo --stock 10 --record game.json
    """
    run_options = take_run_options(options)
    results = results or Path(f"{game}_results.txt")
    single = SingleGame(agents, game, options, seed, deck, results, record, run_options)
    for entrant in single.entrants:
        if entrant.choice:
            notify(entrant.choice)
        for warning in misspelt_methods(entrant):
            notify(printable(f"{entrant.name} {warning}"))
    commentary = Commentary(single.game, [entrant.name for entrant in single.entrants])
    person_here = any(entrant.is_human for entrant in single.entrants)
    anybody_watches = any(entrant.is_remote or entrant.is_person for entrant in single.entrants)

    # Hidden cards are shown live only on a terminal that no player looks at: an agent could
    # read a file that stdout goes to. A person at this terminal is told the plays by the prompt.
    is_live = not (as_json or person_here) and (anybody_watches or sys.stdout.isatty())
    watch = partial(commentary.follow, secrets=not anybody_watches) if is_live else None
    with closing(single.play(watch, again=not as_json)) as games:
        for finished in games:
            if as_json:
                commentary.show_json(finished)
            else:
                commentary.conclude(finished, with_plays=not person_here)
    if finished.interrupted:
        raise KeyboardInterrupt
