import subprocess
import sys

from tests.release.surface import recorded, surface


def test_everything_that_was_released_is_still_offered():
    assert sorted(set(recorded()) - set(surface())) == []


def test_nothing_is_offered_by_accident():
    assert sorted(set(surface()) - set(recorded())) == [], "If it is meant, run: make reference"


def test_help_loads_nothing_slow():
    script = "import sys, community_memory.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "psycopg", "pydantic", "rich", "fastapi"}.isdisjoint(loaded)
