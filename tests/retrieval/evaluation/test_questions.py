import json

import pytest

import community_memory as cm
from tests.support.knowledge import one


def test_the_share_answered(team, cli, tmp_path):
    owner = one(team, "Ledger", "owned by", "Ann")
    one(team, "Ledger", "has port", value="8080")
    lines = [
        {"question": "Who owns Ledger?", "needs": [{"subject": "ledger", "object": "Ann"}]},
        {"question": "Ledger", "needs": [owner.relationship_id, {"value": 8080}]},
        {"question": "Ann", "needs": [[{"object": "Bo"}, ["Ledger", "owned by", "Ann"]]]},
        {"question": "What is a zebra?", "needs": []},
        {"question": "Who is Ann?", "needs": [{"object": "Ann"}, {"value": "8080"}]},
    ]
    file = tmp_path / "questions.jsonl"
    file.write_text("\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-8-sig")

    assert cm.evaluate_questions(team, file) == cm.QuestionScore(5, 4, 0.8, ("Who is Ann?",))
    assert "Answered 4 of 5: 0.800" in cli("evaluate", "--questions", file).stdout


@pytest.mark.parametrize(
    ("need", "answered"),
    [
        (["Ledger", "owned by", "Ann"], 0),
        ({"subject": "Ledger", "object": "Ann"}, 0),
        ({"subject": "Ledger", "object": "Ann", "polarity": "negative"}, 1),
        ({"subject": "Ledger", "object": "Bo", "polarity": "negative"}, 0),
        ({"subject": "Ledger", "object": "Bo", "scope": "production"}, 0),
        ({"subject": "Ledger", "object": "Bo", "scope": "Staging", "note": "Said so"}, 1),
    ],
)
def test_a_denial_or_another_scope_does_not_meet_a_need(team, tmp_path, need, answered):
    one(team, "Ledger", "owned by", "Ann", polarity="negative")
    one(team, "Ledger", "owned by", "Bo", scope="staging")
    (file := tmp_path / "q.jsonl").write_text(json.dumps({"question": "Ledger", "needs": [need]}))
    assert cm.evaluate_questions(team, file).answered == answered


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 1: It isn't one JSON"),
        ('{"question": "Who?"}', "line 1: Give a `question`, and the list"),
        ('{"question": "Who?", "needs": [[3]]}', "'3' isn't a statement"),
        ('{"question": "Who?", "needs": [{"source": "wiki"}]}', "has none of"),
        ('{"question": "Who?", "needs": [{"subject": "A", "objct": "B"}]}', "no key named 'objct'"),
        ('{"question": "Who?", "needs": [{"subject": "A", "polarity": "no"}]}', "or negative"),
        ("", "from 1 to"),
    ],
)
def test_a_bad_file_names_its_cause(team, tmp_path, line, cause):
    (tmp_path / "q.jsonl").write_text(line)
    with pytest.raises(cm.BadInput, match=cause):
        cm.evaluate_questions(team, tmp_path / "q.jsonl")
