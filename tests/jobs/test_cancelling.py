"""An upload doesn't outlive a purge, or the key that sent it."""

import pytest

import community_memory as cm
from community_memory.database import audit
from community_memory.jobs import attempt as attempts
from community_memory.jobs.attempt import attempt
from community_memory.jobs.claims import claim_next
from community_memory.jobs.uploads import get_import
from tests.jobs.test_queue import queued

pytestmark = pytest.mark.slow


@pytest.fixture(params=["queued", "running"])
def interrupt(request, database, monkeypatch):
    """Do all the jobs, with an event before the first starts, or once it has its files."""

    def work(event):
        def interrupted(*arguments, **options):
            monkeypatch.setattr(attempts, "import_files", cm.import_files)
            event()
            return cm.import_files(*arguments, **options)

        if request.param == "queued":
            event()
        else:
            monkeypatch.setattr(attempts, "import_files", interrupted)
        while claim := claim_next(database):
            attempt(claim)

    return work


def endings(team, *jobs):
    found = [get_import(team, job) for job in jobs]
    return [job.error.code if job.error else job.status for job in found]


def subjects(team):
    return sorted(each.subject.name for each in cm.list_relationships(team).relationships)


def kept(team):
    with team.transaction() as tx:
        return repr([tx.rows("SELECT * FROM import_job"), tx.rows("SELECT * FROM import_piece")])


@pytest.mark.parametrize("has_written", [True, False])
def test_purging_a_profile_cancels_the_uploads_that_hold_its_rows(team, interrupt, has_written):
    if has_written:
        cm.remember(team, cm.Statement("Fern", "likes", "rain"), profile="Ann")
    own = queued(team, b"subject,object\nSecret,tea", profile="Ann")
    for_her = queued(team, b"subject,object,profile\nOak,tea,Ann", profile="Bo")
    unrelated = queued(team, profile="Bo")

    def purge():
        assert cm.purge(team, profile="Ann").uploads_cancelled == 1
        assert "Secret" not in kept(team)

    interrupt(purge)

    assert endings(team, own, for_her, unrelated) == ["cancelled", "cancelled", "completed"]
    assert subjects(team) == ["Leaf"]
    assert "Ann" not in kept(team)


def test_a_waiting_upload_cannot_bring_back_a_purged_entity(team, interrupt):
    cm.remember(team, cm.Statement("Leaf", "likes", "rain"))
    job = queued(team)

    interrupt(lambda: cm.purge(team, "Leaf"))

    assert (endings(team, job), subjects(team)) == (["cancelled"], [])
    assert "Leaf" not in kept(team)


def test_a_purges_dry_run_cancels_nothing(team, interrupt):
    job = queued(team, profile="Ann")

    interrupt(lambda: cm.purge(team, profile="Ann", dry_run=True))

    assert endings(team, job) == ["completed"]


def test_a_purge_just_after_storing_leaves_the_counts_and_no_names(database, team, monkeypatch):
    job = queued(team)

    def then_purged(*arguments, **options):
        report = cm.import_files(*arguments, **options)
        cm.purge(team, "Leaf")
        assert "Leaf" not in kept(team)
        return report

    monkeypatch.setattr(attempts, "import_files", then_purged)
    attempt(claim_next(database))

    assert get_import(team, job).report.created == 1
    assert "a.csv" not in kept(team)


def test_revoking_a_key_cancels_its_uploads(team, interrupt):
    def sent_by(key, content):
        token = audit.actor.set(key.key_id)
        job = queued(team, content)
        audit.actor.reset(token)
        return job

    leaked, sound = cm.create_key(team, operator=True), cm.create_key(team, operator=True)
    jobs = sent_by(leaked, b"subject,object\nSpam,tea"), sent_by(sound, b"subject,object\nLeaf,tea")

    interrupt(lambda: cm.revoke_key(team, leaked.key_id))

    assert (endings(team, *jobs), subjects(team)) == (["cancelled", "completed"], ["Leaf"])


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("subject,object,valid_from\nA,B,Secret", "a.csv, line 2: Can't read '…' as a date"),
        ("subject,object,valid_from\nA,B,Ann's Secret", "line 2"),
        ('subject,object,tier\nA,B,"it\'s a ""Secret"", \\\' Secret"', "tier can't be '…'"),
        ("Ann,Secret,Bo,Secret\n", "a.csv"),
        ("subject,object,approved\nA,B,true\nA,Secret,false", "The column 'approved'"),
        ("graph [ node [ id 1 @Secret ] ]", "not valid GML"),
        ("A Secret report\n\nsubject,predicate,object\nA,likes,B", "Left out line 1"),
    ],
)
def test_a_jobs_record_keeps_no_cells_text(database, team, content, shown):
    job = queued(team, content.encode(), format="gml" if "graph [" in content else None)

    attempt(claim_next(database))

    ended = get_import(team, job)
    assert shown in (ended.error.message if ended.error else ended.report.files[0].notes[0])
    assert "Secret" not in kept(team)
