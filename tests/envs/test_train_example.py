"""The whole way from training to a real match."""

import pytest

from tests.support.commands import ROOT, run, run_json

pytest.importorskip("pettingzoo", reason="the example needs the extra `rl`")


@pytest.mark.slow
def test_a_short_training_gives_an_agent_that_beats_random():
    run(ROOT / "scripts/train_example.py", "trained.py", "--games", 100, program="python")
    options = ("--games", 200, "--workers", 1, "--seed", "example")
    result = run_json("match", "trained.py", "random", *options)
    trained = result["agents"][0]
    assert trained["forfeits"] == 0
    assert trained["interval"][0] > 0.5  # With no training, it scores about 0.3.
