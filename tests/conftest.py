import os
import signal
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from cardhall.dealer import system
from cardhall.dealer.cli import main
from tests.support.commands import leftovers
from tests.support.system import CACHE_VARIABLE

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and would pass that on to every command under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    # This empties the `-m "not slow"` that scripts/test takes from options.txt.
    parser.addoption(
        "--all", action="store_const", dest="markexpr", const="", help="Run the slow tests too."
    )


def pytest_report_header(config):
    """With several processes, pytest does not say that it has deselected any tests."""
    is_quick = config.getoption("markexpr") == "not slow"
    return "The slow tests are left out: --all runs them too." if is_quick else []


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Turn `slow_after` into `slow` before `-m` looks at the marks."""
    cases = Counter()
    for item in items:
        if mark := item.get_closest_marker("slow_after"):
            cases[item.function] += 1
            if cases[item.function] > mark.args[0]:
                item.add_marker("slow")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Every test runs in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """The tests' builds stay out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CACHE_VARIABLE, str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cardhall(capsys):
    """Run a command with the dealer in this process, which spares each test its start-up."""

    def call(*arguments, status=0):
        capsys.readouterr()
        found = main(list(map(str, arguments)))
        captured = capsys.readouterr()
        assert found == status, captured.out + captured.err
        assert not leftovers()
        return captured

    handlers = {number: signal.getsignal(number) for number in system.INTERRUPTS}
    yield call
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


def _forbid_skip(report):
    """CI installs every optional tool, so there a skip would only hide a test."""
    if report.skipped and os.environ.get("CARDHALL_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[2]}"
    return report
