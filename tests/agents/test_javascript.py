"""The example agent in another language."""

import json
import shlex
import shutil

import pytest

from tests.support.commands import ROOT, started

FOLDER = ROOT / "agents" / "javascript"
AGENT = f"cmd:node {shlex.quote(str(FOLDER / 'agent.js'))}"

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (FOLDER / "node_modules").is_dir()),
    reason="needs node, and `npm ci` in agents/javascript",
)


@pytest.mark.parametrize("game", ["gofish", "skipbo"])
def test_it_plays_a_match_of_many_tables(cardhall, game):
    result = json.loads(
        cardhall("match", AGENT, "random", "--game", game, "--games", 12, "--json").out
    )
    assert [agent["forfeits"] for agent in result["agents"]] == [0, 0]
    assert result["decisions"] > 400


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_it_plays_in_the_sandbox(cardhall):
    assert (
        json.loads(cardhall("play", AGENT, "random", "--sandbox", "--json").out)["forfeits"] == {}
    )


def test_it_takes_an_encrypted_remote_seat():
    with started("play", "remote", "random", "--listen", "0.0.0.0", "--json") as dealer:
        ticket = "tcp://127.0.0.1:" + dealer.ticket().split(":", 2)[2]
        with started("agent", AGENT, "--join", ticket) as agent:
            agent.finish()
        assert json.loads(dealer.finish().stdout)["forfeits"] == {}
