"""The manual's examples run as typed, and its links lead somewhere.

A `python` block that starts with `# NAME.py` is saved under that name, and any other is run. In an
`sh` block, each `cardhall` and `skipbo` line is run. `console` blocks need more set-up.
"""

import io
import re
import runpy
import shlex
from pathlib import Path

import pytest

from cardhall.dealer import play
from cardhall.dealer.cli.skipbo.command import main as skipbo
from tests.support.commands import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MEASUREMENTS = ("opponents.md", "performance.md")
"""Their commands take minutes."""


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def run_python(code):
    named = re.match(r"# (\w+\.py)", code)
    file = Path(named[1] if named else "example.py")
    file.write_text(code)
    for name, value in runpy.run_path(str(file)).items():
        if name.startswith("test_"):
            value()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.name not in MEASUREMENTS], ids=lambda p: p.name
)
def test_the_examples_run(page, cardhall, monkeypatch):
    if page.name == "training.md":
        pytest.importorskip("pettingzoo", reason="needs the extra 'rl'")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr("sys.stdin", io.StringIO("q\n"))
    Path("dealer").symlink_to(ROOT / "dealer")
    for language, code in blocks(page):
        if language == "python":
            run_python(code)
        for line in code.splitlines() if language == "sh" else []:
            program, *words = shlex.split(
                line.replace("scripts/play", "cardhall play"), comments=True
            )
            if "trained.py" in words:
                continue  # tests/envs trains and plays it, with fewer games.
            if program == "cardhall":
                quick = ["--in-process"] * (
                    words[0] in ("match", "tournament", "check") and "--sandbox" not in words
                )
                assert "forfeits:" not in cardhall(*words, *quick).out
            elif program == "skipbo":
                assert skipbo(words) == 0


def test_the_readme_quotes_a_real_results_file():
    quoted = next(code for language, code in blocks(PAGES[0]) if language == "text").splitlines()
    head, tail = quoted[: quoted.index("...")], quoted[quoted.index("...") + 1 :]
    real = play("Alice=memory", "Bob=random", seed=1, in_process=True).plays
    assert (real[: len(head)], real[-len(tail) :]) == (head, tail)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
