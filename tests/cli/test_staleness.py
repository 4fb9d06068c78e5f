import pytest

import community_memory as cm
from tests.support.scheduling import state

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("format", ["communities", "csv", "graphml", "graphrag"])
def test_an_export_says_when_its_communities_are_stale(cli, team, tmp_path, format):
    def notices(*options):
        return cli("export", "--format", format, "-o", tmp_path / "out", *options).stderr

    written = state(team, "ab", "bc", "ca", "xy", "yz", "zx")
    run = cm.detect(team)
    assert "Stale" not in notices()
    cm.retract(team, written[0].relationship_id)
    assert "1 of 2, because a relationship behind it has changed" in notices()
    assert "community-memory detect" in notices("--json")
    assert cli("export", "--format", "edges").stderr == ""
    cm.detect(team)
    assert "Stale" not in notices()
    assert "a later run has replaced it" in notices("--run", run.run_id)
    assert "community-memory detect" not in notices("--run", run.run_id)
