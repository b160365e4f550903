"""The manual's examples run as typed, and its links lead somewhere.

A `python` block that starts with `# NAME.py` is saved under that name, and any other is run. In an
`sh` block, each `cardhall` and `skipbo` line is run. `console` blocks need more set-up, so
only their options are checked.
"""

import io
import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest

from cardhall.agents import Agent
from cardhall.dealer import cli, play
from cardhall.dealer.cli.skipbo.command import main as skipbo
from cardhall.dealer.testing import check_game
from cardhall.protocol import Game
from tests.support.commands import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MEASUREMENTS = ("opponents.md", "performance.md")
"""Their commands take minutes."""
RUN = ("python", "sh")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def has_examples(page):
    return page.name not in MEASUREMENTS and any(kind in RUN for kind, _ in blocks(page))


def run_python(code, capsys):
    """Returns how many tests, games, agents, environments and printed lines were checked."""
    named = re.match(r"# (\w+\.py)", code)
    file = Path(named[1] if named else "example.py")
    file.write_text(code, "utf-8")
    capsys.readouterr()
    defined = runpy.run_path(str(file), {"my_policy": first_legal_action}, "example")
    checked = 0
    if "print(" in code:
        assert len(capsys.readouterr().out.splitlines()) >= code.count("print(")
        checked += 1
    for name, value in defined.items():
        if name.startswith("test_"):
            value()
        elif name == "env":
            assert value.agents == [], "the game was played to its end"
        elif name == "terminated":
            assert value, "the game was played to its end"
        elif is_its_own(value, Game):
            check_game(value, games=1)
        elif is_its_own(value, Agent):
            assert play(value, "random", seed=1, in_process=True).forfeits == {}
        else:
            continue
        checked += 1
    return checked


def is_its_own(value, base):
    return isinstance(value, type) and issubclass(value, base) and value.__module__ == "example"


def first_legal_action(observation, mask):
    return list(mask).index(1)


def run_shell(line, cardhall):
    """Returns whether the line is a command of ours, and so was run."""
    program, *words = shlex.split(line.replace("scripts/play", "cardhall play"), comments=True)
    if program == "skipbo":
        assert skipbo(words) == 0
        return True
    if program != "cardhall" or "trained.py" in words:  # tests/envs trains and plays that.
        return False
    quick = words[0] in ("match", "tournament", "ladder", "check") and "--sandbox" not in words
    assert not re.search("forfeits:|Forfeits of", cardhall(*words, *["--in-process"] * quick).out)
    return True


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda p: p.name)
def test_the_examples_run(page, cardhall, capsys, monkeypatch):
    if page.name == "training.md":
        pytest.importorskip("pettingzoo", reason="needs the extra 'rl'")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr("sys.stdin", io.StringIO("q\n"))
    shutil.copytree(ROOT / "dealer/cli/skipbo", "dealer/cli/skipbo")
    for language, code in blocks(page):
        if language == "python":
            assert run_python(code, capsys), f"nothing was checked of:\n{code}"
        elif language == "sh":
            ran = [run_shell(line, cardhall) for line in code.splitlines()]
            assert any(ran) or "trained.py" in code, f"nothing was run of:\n{code}"


def test_no_example_escapes_under_another_language():
    assert {language for page in PAGES for language, _ in blocks(page)} == {*RUN, "console", "text"}


def test_every_command_that_is_quoted_has_the_options_that_it_is_given():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    quoted = re.findall(r"(?:`|^\$ )cardhall ([a-z]+)([^`#\n]*)", text, re.MULTILINE)
    assert quoted
    for name, rest in quoted:
        command = cli.cardhall.get_command(click.Context(cli.cardhall), name)
        assert command, name
        options = {"--help", *(flag for each in command.params for flag in each.opts)}
        assert set(re.findall(r"--[\w-]+", rest)) <= options, f"cardhall {name}{rest}"


def test_the_readme_quotes_a_real_results_file():
    quoted = next(code for language, code in blocks(PAGES[0]) if language == "text").splitlines()
    head, tail = quoted[: quoted.index("...")], quoted[quoted.index("...") + 1 :]
    real = play("Alice=memory", "Bob=random", seed=1, in_process=True).plays
    assert (real[: len(head)], real[-len(tail) :]) == (head, tail)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page == PAGES[0] or page.relative_to(ROOT).as_posix() in PAGES[0].read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
