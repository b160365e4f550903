"""`cardhall handout` and `cardhall grade`."""

import json
import textwrap
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from cardhall.dealer.cli.options import (
    FIELD_HELP,
    PATH,
    flags_of,
    json_option,
    running_options,
    take_run_options,
    with_default_text,
    without,
)
from cardhall.dealer.cli.scoreboard import progress_bar
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.common.files import read_input, require_outputs, write_whole
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import REMOTE_OPTIONS, ContestOptions, RunOptions
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.entrants.archives import zipped
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.grading import handout as handouts
from cardhall.dealer.grading.assignment import read_assignment
from cardhall.dealer.grading.grader import Grader, one_bot, whole_class
from cardhall.dealer.grading.marks import StudentGrade, figure
from cardhall.dealer.grading.results import (
    GRADEBOOK,
    GRADES,
    PAGES,
    gradescope_results,
    write_class_files,
)
from cardhall.dealer.grading.roster import read_roster
from cardhall.dealer.processes.sandbox import require_user, settle_sandbox
from cardhall.protocol.game import WINS
from cardhall.protocol.text import counted, one_line, printable

_NOTE_LENGTH = 70

_assignment_argument = click.argument("file", type=PATH, metavar="ASSIGNMENT")


@click.command()
@_assignment_argument
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The zip to write.")
@click.option("--gradescope", is_flag=True, help="Write Gradescope's autograder instead.")
def handout(file: Path, out: Path, gradescope: bool) -> None:
    """Write the zip that students get.

    It holds cardhall, the assignment, a starter for each language, and a page that explains them.

    \b
    Examples:
      cardhall handout hw.toml --out handout.zip
      cardhall handout hw.toml --out autograder.zip --gradescope
    """
    assignment = read_assignment(file)
    require_outputs({"zip": out}, {file: "the assignment"})
    write_whole(out, zipped((handouts.autograder if gradescope else handouts.handout)(assignment)))
    advice = "Upload it to Gradescope. It holds the seed, so students must not get it."
    show(printable(f"Wrote {out}. {advice if gradescope else 'Students begin at its README.md.'}"))


@with_default_text("on; for your own bot, only if there is one", "sandbox")
@without(*REMOTE_OPTIONS, "timeout")
@click.command(epilog=FIELD_HELP)
@_assignment_argument
@click.argument("agents", nargs=-1, required=True, metavar="AGENT|FIELD...")
@click.option(
    "--roster", type=PATH, metavar="FILE", help="Canvas's gradebook or Moodle's worksheet."
)
@click.option("--gradescope", type=PATH, metavar="FILE", help="Write Gradescope's results here.")
@click.option("--user", metavar="NAME", help="As root, for one bot: run it as this user.")
@click.option(
    "--aliases/--no-aliases", default=True, help="Hide names in the report.  [default: aliases]"
)
@click.option("--seed", metavar="TEXT", help="Repeat the same deals and choices.")
@running_options
@flags_of(ContestOptions)
@json_option
def grade(
    file: Path,
    agents: tuple[str, ...],
    roster: Path | None,
    gradescope: Path | None,
    user: str | None,
    aliases: bool,
    seed: str | None,
    as_json: bool,
    **values: Any,
) -> int:
    """Give points to one bot, or with --out to a whole class.

    \b
    Examples:
      cardhall grade hw.toml mybot.py
      cardhall grade hw.toml submissions.zip --out grades --roster canvas.csv
    """
    assignment = read_assignment(file)
    options = replace(take_run_options(values), timeout=assignment.timeout, user=user)
    contest_options = ContestOptions.take(values)
    out, seed_file = contest_options.folder, file.with_name(handouts.SEED_FILE)
    if not out and (roster or len(agents) > 1):
        raise InputError("to grade a whole class, add --out DIR")
    if out and (gradescope or user):
        raise InputError("--gradescope and --user are for one submission: leave out --out")
    people = roster and read_roster(roster, assignment.title, assignment.max_points)
    outputs = {"results file": gradescope}
    if out and out.is_dir():
        outputs |= {"grades": out / GRADES, "gradebook": roster and out / GRADEBOOK}
    require_outputs(outputs, {file: "the assignment", roster or file: "an input"})
    if gradescope and seed is None and seed_file.exists():
        seed = read_input(seed_file, "seed").strip()

    is_own = not (out or gradescope)
    if out:
        entrants = whole_class(agents, assignment, out)
    else:
        entrants = [one_bot(agents[0], assignment, is_one=not is_own)]
    options, entrants = _confined(options, entrants, is_own=is_own)
    options = options.hiding(roster, gradescope, seed_file)
    game, rules = assignment.game, assignment.options
    settings = Settings(game, rules, seed, None, options, contest_options, WINS, aliases)
    opponents = assignment.opponents(skips_missing=is_own)
    with closing(Grader(assignment, entrants, opponents, settings)) as grader:
        with progress_bar(redraws_itself=not options.in_process) as on_progress:
            grader.run(on_progress)
        grades, result = grader.grades, grader.result
        if out:
            grades = write_class_files(out, assignment, grader.entrants, grades)
    gradebook = people and people.filled(grades)
    if out and gradebook:
        write_whole(out / GRADEBOOK, gradebook.text)
    if gradescope:
        scores = {spec: each.value for spec, each in grader.scores_of(grades[0].name).items()}
        ranked = dict.fromkeys(opponents, 0.0) | scores
        write_whole(gradescope, gradescope_results(grades[0], entrants[0], ranked))
    if as_json:
        show(json.dumps({"played": result.played, "students": [asdict(each) for each in grades]}))
    elif out:
        _show_class(grades, result.played, out, has_gradebook=bool(people))
    else:
        _show_one(grades[0], entrants[0], [error.detail for error in grader.contest.start_errors])
    for notice in gradebook.notices if gradebook else ():  # They come last, so as to be seen.
        notify(printable(f"Mind this in {GRADEBOOK}. {notice}"))
    return 1 if is_own and grades[0].problem else 0


def _confined(
    options: RunOptions, entrants: list[Entrant], *, is_own: bool
) -> tuple[RunOptions, list[Entrant]]:
    """Settle the sandbox. Without one, students may still grade their own bot, but no download."""
    if options.user:
        require_user(options.user)
        return replace(options, sandbox=True, spares_named=True), entrants
    if not is_own or entrants[0].return_as:
        return settle_sandbox(options, entrants), entrants
    with suppress(InputError):
        options = settle_sandbox(options, entrants)
    # Outside the sandbox it plays where it lies, which may be among too many files to copy.
    return options, entrants if options.sandbox else [replace(entrants[0], student="")]


def _show_class(grades: list[StudentGrade], played: int, out: Path, *, has_gradebook: bool) -> None:
    width = max(len(name) for name in ("name", *(each.name for each in grades)))
    show(f"{'name':<{width}}  points  note")
    for each in grades:
        alike = each.same_play_as and f"plays the same as {', '.join(each.same_play_as)}"
        note = one_line(each.problem or alike or each.note, _NOTE_LENGTH)
        show(f"{each.name:<{width}}  {each.points:>6.2f}  {note}".rstrip())
    files = ", ".join([GRADES, *[GRADEBOOK] * has_gradebook, PAGES])
    show(f"\n{counted(len(grades), 'student')}; {counted(played, 'game')} played in this run.")
    show(printable(f"{out} has {files} and report.html."))


def _show_one(found: StudentGrade, entrant: Entrant, details: list[str]) -> None:
    if entrant.choice and not entrant.remark:  # The gauntlet has told any remark.
        notify(entrant.choice)
    for mark in found.criteria:
        points = f"{figure(mark.points)} of {figure(mark.max_points)}"
        colour = "green" if mark.points == mark.max_points else "yellow" if mark.points else "red"
        show(f"{mark.name}: {click.style(points, fg=colour)}")
        show(textwrap.indent(mark.text, "    "))
    show(f"\n{found.name} has {figure(found.points)} of {figure(found.max_points)} points.")
    for detail in filter(None, details):
        notify(f"\nMore on why it cannot start:\n{detail}")
