from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

import community_memory as cm
from community_memory import Statement as S
from tests.support.knowledge import changes, eligible, one, sequence


def test_spellings_of_a_name_are_one_entity_shown_as_first_written(team):
    stored = cm.remember(team, [S(name, "uses", "X") for name in ("Acme", "ACME", " acme ")])
    assert len({r.relationship_id for r in stored}) == 1
    assert stored[2].subject.name == "Acme"
    assert one(team, "Cafe\u0301", "in", "Straße") == one(team, "CAFÉ", "IN", "STRASSE")


@pytest.mark.parametrize("name", ["NA", "null", "007", "\\N", "a\tb\nc", "'; --", "%(team)s", "{}"])
def test_any_name_stays_a_name(team, name):
    stored = one(team, name, name, value=name, source=name, scope=name)
    assert (stored.subject.name, stored.predicate, stored.value) == (name, name, name)
    assert (stored.sources, stored.scope) == ((name,), name)


def test_keys_keep_namesakes_apart_and_a_shared_bare_name_lists_them(team):
    first = one(team, "Sam", "is", "X", subject_id="u1")
    assert one(team, "sam", "is", "Y").subject.entity_id == first.subject.entity_id
    assert one(team, "Sam", "is", "X", subject_id="u2").subject != first.subject
    with pytest.raises(cm.BadInput, match=r"Statement 1: 2 entities are named 'Sam'.*u1, u2"):
        one(team, "Sam", "is", "Z")


def test_a_bare_name_prefers_the_keyless_entity(team):
    keyless = one(team, "Sam", "is", "X").subject
    one(team, "Sam", "is", "X", subject_id="u1")
    assert one(team, "Sam", "is", "Y").subject == keyless


def test_a_batch_resolves_its_keyed_entities_first(team):
    bare, keyed = cm.remember(team, [S("Sam", "is", "X"), S("Sam", "is", "Y", subject_id="u1")])
    assert bare.subject == keyed.subject


def test_an_own_id_names_its_entity_and_any_other_text_is_a_key(team, other_team):
    own = one(team, "A", "uses", "B").subject
    foreign = one(other_team, "Secret", "uses", "B").subject.entity_id
    assert one(team, None, "uses", "C", subject_id=own.entity_id).subject == own
    for key in (foreign, own.entity_id + "000"):
        assert one(team, "New", "uses", "C", subject_id=key).subject.key == key


def test_stating_again_changes_nothing_and_a_new_source_updates(team):
    first = one(team, "A", "uses", "B", source="doc")
    assert one(team, "A", "uses", "B", source="DOC") == one(team, "A", "uses", "B") == first
    assert (first.tier, first.version, sequence(team)) == ("validated_claim", 1, 1)
    second = one(team, "A", "uses", "B", source="wiki")
    assert (second.tier, second.version, second.sources) == ("fact", 2, ("doc", "wiki"))
    assert changes(team) == [first.relationship_id] * 2


def test_agents_that_repeat_a_claim_give_it_the_weight_of_one(team):
    for profile in "abcde":
        assert one(team, "A", "uses", "B", profile=profile).tier == "validated_claim"
    for profile in "ab":
        assert one(team, "A", "uses", "B", profile=profile, source="doc").tier == "validated_claim"


def test_tier_follows_the_support_of_equivalents_up_and_down(team):
    one(team, "A", "uses", "B", profile="ann", source="doc")
    one(team, "A", "uses", "B", profile="cat", source="chat", tier="candidate")
    assert one(team, "A", "uses", "B", profile="ann").tier == "validated_claim"
    support = one(team, "A", "uses", "B", profile="bob", source="wiki")
    assert (support.version, one(team, "A", "uses", "B", profile="ann").tier) == (1, "fact")
    cm.retract(team, support.relationship_id, profile="bob")
    lowered = one(team, "A", "uses", "B", profile="ann")
    assert (lowered.tier, lowered.version) == ("validated_claim", 3)


def test_an_authoritative_source_makes_a_fact_alone(team):
    cm.set_source(team, "Registry", authoritative=True)
    assert one(team, "A", "uses", "B", source="registry").tier == "fact"
    cm.set_source(team, "registry", authoritative=False)
    assert one(team, "A", "uses", "B").tier == "validated_claim"
    with pytest.raises(cm.BadInput):
        cm.set_source(team, "Unattributed", authoritative=True)


def test_require_source_applies_to_what_is_already_stored(team):
    one(team, "A", "uses", "B")
    cm.update_settings(team, require_source=True)
    assert (eligible(team), sequence(team)) == (set(), 2)
    assert one(team, "A", "uses", "C").tier == "candidate"
    assert one(team, "A", "uses", "C", source="doc").tier == "validated_claim"
    cm.update_settings(team, require_source=None)
    assert len(eligible(team)) == 2


def test_candidates_hypotheses_and_evidence_are_not_material(team):
    one(team, "A", "uses", "B")
    candidate = one(team, "A", "uses", "C", tier="candidate")
    one(team, "B", "uses", "C", tier="hypothesis")
    one(team, "A", "uses", "B", evidence="It says so.")
    cm.retract(team, candidate.relationship_id)
    assert sequence(team) == 1


def test_a_hypothesis_creates_no_entity(team):
    with pytest.raises(cm.BadInput, match="hypothesis can't create the entity 'A'"):
        one(team, "A", "may use", "B", tier="hypothesis")
    guess, _ = cm.remember(team, [S("A", "may use", "B", tier="hypothesis"), S("B", "knows", "A")])
    assert guess.tier == "hypothesis"


def test_superseding_ends_the_old_relationship(team):
    old = one(team, "A", "uses", "B")
    new = one(team, "A", "uses", "C", supersedes=old.relationship_id)
    assert eligible(team) == {new.relationship_id}
    assert one(team, "A", "uses", "C", supersedes=old.relationship_id) == new
    with pytest.raises(cm.BadInput, match=f"already superseded by {new.relationship_id}"):
        one(team, "A", "uses", "D", supersedes=old.relationship_id)
    assert eligible(team) == {new.relationship_id}


def test_a_profile_changes_only_its_own_and_an_operator_anyones(team, other_team):
    target = one(team, "A", "uses", "B", profile="ann").relationship_id
    with pytest.raises(cm.Forbidden):
        cm.retract(team, target, profile="bob")
    with pytest.raises(cm.Forbidden):
        one(team, "A", "uses", "C", profile="bob", supersedes=target)
    one(other_team, "A", "uses", "B")
    with pytest.raises(cm.NotFound):
        cm.retract(other_team, target)
    assert eligible(team) == {target}
    assert cm.retract(team, target).status == "retracted"
    assert (cm.retract(team, target).version, sequence(team)) == (2, 2)


def test_validity_is_half_open_and_in_utc(team):
    stored = one(team, "A", "in", "B", valid_from="2020-01-01", valid_to="2021-01-01T02:00+02:00")
    assert stored.valid_to == datetime(2021, 1, 1, tzinfo=UTC)
    assert eligible(team, "2020-01-01") == {stored.relationship_id}
    assert eligible(team, "2021-01-01") == eligible(team, "2019-12-31T23:59:59") == set()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (S(" ", "uses", "B"), "subject is missing"),
        (S("A", "uses"), "object is missing"),
        (S("A", "uses", "B", value="1"), "both an object and a value"),
        (S("A\x00", "uses", "B"), "NUL"),
        (S("A", "uses", "B", evidence="\ud800"), "valid Unicode"),
        (S("ΐ" * 1001, "uses", "B"), "longer than 2,000 bytes"),
        (S(7, "uses", "B"), "must be text"),
        (S("A", "uses", "B", polarity="maybe"), "polarity can't be 'maybe'"),
        (S("A", "uses", "B", valid_from="soon"), "valid_from can't be 'soon'"),
        (S("A", "uses", "B", valid_from="0001-01-01T00:00+05:00"), "valid_from can't be"),
        (S("A", "uses", "B", valid_from="2021-01-01", valid_to="2021-01-01"), "must be later"),
        (S("A", "uses", "B", tier="fact"), "Only an import"),
        (S("A", "uses", "B", profile="ann"), "Only an import"),
    ],
)
def test_a_bad_statement_names_its_place_and_cause_and_stores_nothing(team, bad, cause):
    with pytest.raises(cm.BadInput, match=f"^Statement 2: .*{cause}"):
        cm.remember(team, [S("Good", "uses", "Fine"), bad])
    assert (eligible(team), sequence(team)) == (set(), 0)


def test_the_longest_names_can_be_indexed(team):
    name = "".join(chr(0x4E00 + n * 7919 % 20_000) for n in range(666))
    assert one(team, name, name, name, subject_id=name, source=name).subject.key == name


def test_concurrent_writers_leave_a_sequence_without_gaps(team):
    with ThreadPoolExecutor(6) as pool:
        stored = list(pool.map(lambda n: one(team, "Hub", "has", f"N{n % 12}"), range(24)))
    assert sorted(changes(team)) == sorted({r.relationship_id for r in stored})
    assert sequence(team) == 12
