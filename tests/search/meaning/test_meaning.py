"""Recall by meaning, with the real model, and what becomes of its vectors."""

import shutil
import subprocess
import sys
import threading

import pytest

import community_memory as cm
from community_memory.scheduling.indexer import background_indexer
from community_memory.search.meaning import cache, choice, local, models
from tests.support.knowledge import one
from tests.support.meaning import running_endpoint, vector_count
from tests.support.recall import ask, codes, rows, state
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

NOTE = "Authentication errors come from an expired signing certificate"
PARAPHRASE = "login keeps failing"


@pytest.fixture
def known(team, model):
    state(
        team,
        *rows("""
        Leaf | works at | Acme
        Leaf | lives in | Oslo
        Leaf | married to | Ann
    """),
    )
    cm.remember(team, [cm.Statement(note=NOTE), cm.Statement(note="Lunch is at noon on Fridays")])
    return team


def values(team, query=PARAPHRASE, **arguments):
    return [result.value for result in cm.recall(team, query, **arguments).results]


def test_other_words_find_a_predicate_and_a_note(known):
    assert values(known) == []
    assert codes(cm.recall(known, "Leaf", limit=1)) == []  # Catching up is no degradation.
    seen = []
    cm.reindex(known, progress=lambda *counts: seen.append(counts))

    assert seen[-1][0] == seen[-1][1] > 0
    assert ask(known, "Who is Leaf's wife?")[0] == "Leaf married to Ann"
    assert cm.recall(known, "Who is Leaf's wife?").unknown_words == ()
    assert values(known) == [NOTE]
    assert ask(known, "How deep is the Mariana Trench?") == ask(known, "tuning a violin") == []


def test_only_this_teams_eligible_texts_are_found(known, other_team):
    one(other_team, "Gate", "says", value="Nobody can sign in")
    cm.reindex(known)
    cm.reindex(other_team)
    [found] = cm.recall(known, PARAPHRASE).results
    cm.retract(known, found.relationship_id)
    assert values(known) == []


def test_retracted_versions_hide_no_live_one(known):
    old = [
        cm.Statement(note=f"Login keeps failing, day {n}", status="retracted") for n in range(120)
    ]
    cm.import_statements(known, old)
    cm.reindex(known)
    assert values(known) == [NOTE]


def test_a_text_is_embedded_once_and_later_evidence_too(known):
    cm.reindex(known)
    before = vector_count(known)
    cm.remember(known, [cm.Statement(name, "note", value=NOTE) for name in ("Leaf", "Ann")])
    one(known, "Leaf", "works at", "Acme", evidence="He repairs bicycles in their workshop")
    assert ask(known, "who fixes bikes", renew=True) == ["Leaf works at Acme"]
    assert vector_count(known) == before + 1


def test_a_purge_erases_the_vector_everywhere(known, other_team, database_url):
    cm.reindex(known)
    [found] = cm.recall(known, PARAPHRASE).results
    before, key = vector_count(known), (known.database.url, known.id)
    assert key in cache._copies

    with cm.connect(database_url) as elsewhere:
        cm.purge(elsewhere.team(known.name), found.relationship_id)
    assert vector_count(known) == before - 1
    cm.recall(other_team, "anything")
    assert key not in cache._copies

    assert values(known) == [] and key in cache._copies
    cm.delete_team(known)
    cm.recall(other_team, "anything")
    assert key not in cache._copies


def test_a_purge_while_the_model_runs_leaves_no_vector(known, monkeypatch):
    [note] = cm.recall(known, "certificate").results
    with running_endpoint(monkeypatch) as endpoint:
        # It needs the team's lock, so it also shows that no write waits for the model.
        endpoint.meanwhile = lambda texts: NOTE in texts and cm.purge(known, note.relationship_id)
        cm.reindex(known)
    assert NOTE in endpoint.texts
    with known.transaction() as tx:
        assert tx.value("SELECT count(*) FROM text_use WHERE kind = 'r'") == 1
        assert tx.value("SELECT count(DISTINCT vector_id) FROM text_use") == vector_count(known)


def test_an_endpoint_serves_in_place_of_the_model_and_may_fail(known, monkeypatch):
    cm.reindex(known)
    monkeypatch.setenv(choice.API_KEY, "s3cret")
    with running_endpoint(monkeypatch) as endpoint:
        assert values(known) == []  # The other model's vectors are never compared with its own.
        cm.reindex(known)
        assert values(known) == [NOTE]
        assert ask(known, "tuning a violin") == []
        headers, body = endpoint.requests[-1]
        assert (headers["Authorization"], body["model"]) == ("Bearer s3cret", "shifted")

        endpoint.status = 500
        reply = cm.recall(known, "Where does Leaf live?", limit=1)
        assert (reply.results[0].object.name, codes(reply)) == ("Oslo", ["meaning_unavailable"])
        assert "s3cret" not in reply.degradations[0].message
        endpoint.status = 200
        assert values(known) == [NOTE]


def test_a_team_with_meaning_off_sends_and_keeps_nothing(known, monkeypatch):
    cm.reindex(known)
    cm.update_settings(known, meaning_enabled=False)
    with running_endpoint(monkeypatch) as endpoint:
        cm.reindex(known)
        assert (values(known), vector_count(known), endpoint.requests) == ([], 0, [])


def test_a_model_in_a_folder_or_a_missing_one(known, monkeypatch, tmp_path, cli):
    monkeypatch.setenv(choice.MODEL, str(tmp_path))
    monkeypatch.setattr(models, "REST_SECONDS", 0)
    assert codes(cm.recall(known, "Leaf", limit=1)) == ["meaning_unavailable"]
    assert "must hold tokenizer.json" in cli("reindex").stderr

    shutil.copytree(local.downloaded(choice.DEFAULT), tmp_path, dirs_exist_ok=True)
    (tmp_path / "onnx" / "model.onnx").unlink(missing_ok=True)
    assert NOTE in cli("recall", PARAPHRASE).stdout


def test_no_recall_waits_for_a_download(known, monkeypatch):
    folder, arrived = local.downloaded(choice.DEFAULT), threading.Event()
    monkeypatch.setattr(models, "_slots", {})
    monkeypatch.setattr(local, "downloaded", lambda _: folder if arrived.is_set() else None)
    monkeypatch.setattr(local, "download", lambda _: arrived.wait(60))

    reply = cm.recall(known, "Where does Leaf live?", limit=1)
    assert (reply.results[0].object.name, codes(reply)) == ("Oslo", [])
    arrived.set()
    cm.reindex(known)
    assert values(known) == [NOTE]


def test_a_worker_keeps_its_own_teams_index_current(known, other_team):
    one(other_team, "Gate", "says", value="Nobody can sign in")
    with background_indexer(known.database, known):
        wait_until(lambda: values(known) == [NOTE])
        one(known, "Leaf", "enjoys", value="Cycling in the mountains")
        wait_until(lambda: "Cycling in the mountains" in values(known, "biking up hills"))
    assert vector_count(other_team) == 0


def test_the_cache_is_bounded_and_changes_no_answer(known, other_team, monkeypatch):
    one(other_team, "Gate", "says", value="Nobody can sign in")
    cm.reindex(known)
    cm.reindex(other_team)
    monkeypatch.setattr(cache, "_VECTORS_PER_PAGE", 3)
    monkeypatch.setattr(cache, "_copies", type(cache._copies)())
    monkeypatch.setenv("COMMUNITY_MEMORY_MEANING_CACHE_MB", str(1_400 / 2**20))
    for _ in range(2):
        assert (values(known), values(other_team)) == ([NOTE], ["Nobody can sign in"])
        assert 0 < cache.cached_bytes() <= 1_400


def test_a_process_exits_cleanly_while_a_thread_is_in_the_model(model):
    script = """if True:
        import threading
        from community_memory.errors import Unavailable
        from community_memory.search.meaning.models import load_model
        model, busy = load_model(), threading.Event()
        def embed():
            try:
                while True:
                    model.embed(["one more word"] * 4)
                    busy.set()
            except Unavailable:
                pass
        threading.Thread(target=embed, daemon=True).start()
        busy.wait()
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
