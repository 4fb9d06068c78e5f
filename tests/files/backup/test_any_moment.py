import os

import pytest

import community_memory as cm
from tests.detection.refresh.test_any_history import History
from tests.support.backups import backup_of, load, rows_of
from tests.support.runs import Clock, assert_exact, completed

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORY_SEEDS", "1"))))
def test_a_backup_from_the_middle_of_any_run_restores_and_runs_again(team, seed, monkeypatch):
    history, taken = History(team, Clock(monkeypatch), seed), []

    def take(_phase):
        taken.append((backup_of(team), rows_of(team)))

    for _ in range(2):
        history.run()
        history.write()
        completed(team, on_phase=take)
        history.write()
    cm.purge(team, history.entity())
    take("after a purge")

    for number, (backup, rows) in enumerate(taken[-4:]):
        load(copy := team.database.team(f"copy {number}", create=True), backup)
        assert rows_of(copy) | {"team": None} == rows | {"team": None}
        assert_exact(copy, completed(copy))
