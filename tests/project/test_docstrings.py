"""The examples in the docstrings run, each in an empty folder."""

import doctest
import inspect
from contextlib import chdir
from importlib import import_module
from tempfile import mkdtemp

from cardhall.agents.generic.search import Search
from tests.project.test_public_surface import MODULES


def public_objects():
    yield Search
    for name in MODULES:
        module = import_module(f"cardhall.{name}")
        yield from (getattr(module, exported) for exported in module.__all__)


def test_the_examples_run_and_every_public_function_has_one():
    found = [each for each in public_objects() if inspect.isclass(each) or inspect.isfunction(each)]
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for each in dict.fromkeys(found):
        assert each.__doc__, each
        assert inspect.isclass(each) or ">>>" in each.__doc__, each
        for test in doctest.DocTestFinder().find(each):
            with chdir(mkdtemp(dir=".")):
                runner.run(test)
    assert not runner.failures
