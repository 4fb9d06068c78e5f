import community_memory as cm
from tests.support.knowledge import one, stored


def test_a_request_says_what_it_chose(site):
    team, key = site.empty_team()
    one(team, "Go", "used by", "Ledger")
    cm.remember(team, cm.Statement(note="We chose Go. Go ahead."))

    def purge(**body):
        return site.call(key, "POST", "/v1/purge", {"id": "Go", **body})

    refused = purge()
    assert (refused.status_code, "«Go» ahead" in refused.json()["error"]["message"]) == (422, True)
    plan = purge(dry_run=True).json()
    choice = {"erase": [plan["matches"][0]["match_id"]], "keep": ["rest"]}
    assert purge(**choice, expect="another").status_code == 422
    assert purge(**choice, expect=plan["digest"]).json()["matches_erased"] == 1
    assert [r.value for r in stored(team)] == ["We chose [erased]. Go ahead."]
