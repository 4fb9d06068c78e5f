"""Jobs outlive the workers that take them."""

import io
import threading

import pytest

import community_memory as cm
from community_memory.jobs import attempt as attempts
from community_memory.jobs import uploads
from community_memory.jobs.attempt import MAX_ATTEMPTS, attempt
from community_memory.jobs.claims import Claim, claim_next
from community_memory.jobs.runner import import_runner
from community_memory.jobs.uploads import Upload, get_import, queue_import
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def queued(team, content=b"subject,object\nLeaf,tea", **options):
    options = {"folder": False, "encoding": None, "profile": "default", **options}
    return queue_import(team, [Upload("a.csv", io.BytesIO(content))], options).import_id


def let_time_pass(team):
    with team.transaction() as tx:
        tx.run("UPDATE import_queue SET due_at = now()")


def test_a_silent_workers_job_passes_on_and_it_can_no_longer_write(database, team, monkeypatch):
    monkeypatch.setattr(uploads, "_PIECE_BYTES", 4)
    job = queued(team)
    silent = claim_next(database)
    silent.start()
    assert claim_next(database) is None

    let_time_pass(team)
    attempt(claim_next(database))
    silent.end(uploads.ImportFailure("late", "Too late."))

    assert (get_import(team, job).status, get_import(team, job).report.created) == ("completed", 1)
    assert silent.lost
    assert cm.recall(team, "tea").results[0].subject.name == "Leaf"


@pytest.mark.parametrize("kind", ["table", "backup"])
def test_a_worker_that_dies_after_storing_leaves_nothing_to_repeat(
    database, team, other_team, monkeypatch, kind
):
    content = b"subject,object\nLeaf,tea"
    if kind == "backup":
        cm.import_statements(other_team, [cm.Statement("Leaf", "likes", "tea")])
        cm.export(other_team, "relationships", backup := io.BytesIO())
        content = backup.getvalue()
    job = queued(team, content, replace=True)
    with monkeypatch.context() as patch:
        patch.setattr(Claim, "end", lambda *_: None)
        attempt(claim_next(database))
    assert (get_import(team, job).status, get_import(team, job).report) == ("running", None)
    cm.purge(team, "Leaf")
    cm.import_statements(team, [cm.Statement("Fern", "likes", "rain")])

    let_time_pass(team)
    attempt(claim_next(database))

    assert [each.subject.name for each in cm.list_relationships(team).relationships] == ["Fern"]
    assert get_import(team, job).status == "completed"
    assert "rows were stored" in get_import(team, job).report.files[0].notes[0]


def test_a_worker_that_lost_its_job_unawares_stores_nothing(database, team, monkeypatch):
    job = queued(team)

    def overtaken(*arguments, **options):
        let_time_pass(team)
        claim_next(database)
        return cm.import_files(*arguments, **options)

    monkeypatch.setattr(attempts, "import_files", overtaken)
    attempt(claim_next(database))

    assert not cm.list_relationships(team).relationships
    assert get_import(team, job).status == "running"


def test_a_fault_after_storing_is_not_reported_as_nothing_stored(database, team, monkeypatch):
    job = queued(team)

    def faulty(*arguments, **options):
        cm.import_files(*arguments, **options)
        raise RuntimeError

    monkeypatch.setattr(attempts, "import_files", faulty)
    attempt(claim_next(database))

    assert (get_import(team, job).status, get_import(team, job).error) == ("completed", None)


def test_a_dry_run_completes_with_its_counts(database, team):
    job = queued(team, dry_run=True)

    attempt(claim_next(database))

    assert get_import(team, job).report.created == 1
    assert not cm.list_relationships(team).relationships


def test_a_teams_jobs_go_in_order_and_hold_up_no_other_team(database, team, other_team):
    first, second, others = queued(team), queued(team), queued(other_team)

    claims = [claim_next(database), claim_next(database)]
    assert [claim.import_id for claim in claims] == [first, others]
    assert claim_next(database) is None
    attempt(claims[0])
    assert claim_next(database).import_id == second


def test_teams_take_turns_however_many_jobs_each_has_queued(database, team, other_team):
    ours = [queued(team) for _ in range(3)]
    theirs = [queued(other_team) for _ in range(2)]

    done = []
    while claim := claim_next(database):
        attempt(claim)
        done.append(claim.import_id)

    assert done == [ours[0], theirs[0], ours[1], theirs[1], ours[2]]


def test_a_file_that_kills_its_workers_is_given_up(database, team):
    job = queued(team)
    for _ in range(MAX_ATTEMPTS):
        claim_next(database).start()
        let_time_pass(team)

    attempt(claim_next(database))

    assert "interrupted" in get_import(team, job).error.message


def test_a_team_can_queue_only_so_many(team, other_team, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_WAITING", 1)
    queued(team)

    with pytest.raises(cm.Unavailable, match="waiting already"):
        queued(team)
    assert queued(other_team)


def test_a_runner_that_stops_hands_its_job_on_and_old_jobs_are_removed(database, team, monkeypatch):
    job, stopped = queued(team), threading.Event()

    def stuck(*_arguments, on_progress, **_options):
        stopped.wait()
        on_progress(1)

    with monkeypatch.context() as patch:
        patch.setattr(attempts, "import_files", stuck)
        with import_runner(database):
            wait_until(lambda: get_import(team, job).status == "running")
        wait_until(lambda: get_import(team, job).status == "queued")
        stopped.set()

    with import_runner(database):
        wait_until(lambda: get_import(team, job).status == "completed")
        let_time_pass(team)
        with team.transaction() as tx:
            wait_until(lambda: not tx.value("SELECT count(*) FROM import_job"))
            assert tx.value("SELECT count(*) FROM import_queue") == 0
