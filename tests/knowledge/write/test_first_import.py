"""A table is checked by column, and a team's first is stored by one sort, to the same end."""

import csv
import random

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.files.rows import tables
from community_memory.knowledge.statements import imports
from community_memory.knowledge.write import intake, mentions, plain
from tests.knowledge.write.test_small_writes import contents
from tests.support.knowledge import triples

pytestmark = pytest.mark.slow

NAMES = ["Ada", "ADA", " Ada ", "Zoë", "Zoe\u0308", 'B"o\\b,\tx', "two\nlines", *"CDEFGHIJ"]
CHOICES = {
    "subject": NAMES,
    "object": NAMES,
    "predicate": ["uses", "Uses", "owner", "related to"],
    "source": ["", "", "unattributed", "s", "S", "t", "Handbook"],
    "profile": ["", "default"],
}
FAULTS = ["", " ", "x" * 2_001, "é" * 1_001, "a\0b"]


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(tables, "_CHARS_PER_BATCH", 150)
    monkeypatch.setattr(intake, "_ROWS_PER_BATCH", 20)


@pytest.fixture
def shortened(monkeypatch):
    """For each import, whether it was stored by one sort."""
    outcomes = []

    def spy(write, real=imports.store_first):
        stored = real(write)
        outcomes.append(stored is not None)
        return stored

    monkeypatch.setattr(imports, "store_first", spy)
    return outcomes


def random_table(rng):
    fields = ["subject", "object", *rng.sample(list(CHOICES)[2:], rng.choice([1, 2, 3, 3]))]
    rng.shuffle(fields)
    return [fields, *([rng.choice(CHOICES[field]) for field in fields] for _ in range(150))]


def outcome(team, table, path, **options):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)
    try:
        return cm.import_files(team, path, **options), contents(team)
    except cm.BadInput as error:
        return str(error)


def by_the_long_way(monkeypatch, *arguments, **options):
    with monkeypatch.context() as patch:
        patch.setattr(plain, "numbered", lambda *_: None)
        patch.setattr(plain, "is_plain", lambda _: False)
        patch.setattr(imports, "store_first", lambda _: None)
        return outcome(*arguments, **options)


@pytest.mark.parametrize("seed", range(8))
def test_short_ways_store_what_the_long_way_does(
    team, other_team, seed, tmp_path, monkeypatch, shortened
):
    rng, path = random.Random(seed), tmp_path / "in.csv"
    monkeypatch.setattr(mentions, "_MENTIONS_REMEMBERED", 1_000 if seed < 6 else 7)
    for each in (team, other_team):
        cm.update_settings(each, require_source=seed % 3 == 0)
        cm.set_source(each, "handbook", authoritative=True)
        if seed % 2:
            cm.set_predicate(each, "owner", cardinality="one")
    for _ in range(2):
        table = random_table(rng)
        options = {"source": rng.choice([None, None, "u"]), "replace": rng.random() < 0.5}
        short = outcome(team, table, path, **options)
        assert short == by_the_long_way(monkeypatch, other_team, table, path, **options)
    assert shortened == [True, False]


def test_the_first_fault_in_a_table_is_reported_as_it_is_row_by_row(team, tmp_path, monkeypatch):
    rng, path = random.Random(0), tmp_path / "in.csv"
    for _ in range(30):
        table = random_table(rng)
        at = rng.randrange(1, 140)
        for row in table[at : at + 3]:
            row[rng.randrange(len(row))] = rng.choice(FAULTS)
        table[at + 3].append("one cell too many")
        message = outcome(team, table, path)
        assert "in.csv, line" in message
        assert message == by_the_long_way(monkeypatch, team, table, path)


def test_a_fault_is_reported_before_a_row_below_it_that_cannot_be_read(team, tmp_path):
    table = [["subject", "object"], ["A", "B"], ["A", ""], ["A", "B", "C"]]
    assert "line 3: The object is missing" in outcome(team, table, tmp_path / "in.csv")


def test_an_ambiguous_name_in_a_table_is_reported_at_its_first_line(team, tmp_path):
    cm.import_statements(team, [S("Ada", "knows", "Ada", subject_id="1", object_id="2")])
    table = [["subject", "object"], ["A", "B"], ["B", "Ada"], ["Ada", "C"]]
    assert "line 3: 2 entities are named 'Ada'" in outcome(team, table, tmp_path / "in.csv")


@pytest.mark.parametrize("other", [S("A", "p", "B", profile="x"), S("A", "p", value="B")])
def test_one_sort_is_only_for_plain_statements_of_one_profile(team, other, shortened):
    assert cm.import_statements(team, [S("A", "p", "B"), other]).created == 2
    assert shortened == [False]


def test_keys_and_types_are_plain(team, shortened):
    rows = [S("Ada", "p", "Bo"), S("Bo", "p", "Cy", subject_id="7", object_type="person")]
    cm.import_statements(team, rows)
    assert triples(team) == {("Ada", "p", "Bo"), ("Bo", "p", "Cy")}
    assert shortened == [True]


def test_a_first_import_meets_the_quota(team):
    cm.update_settings(team, max_relationships=1)
    with pytest.raises(cm.Forbidden, match="max_relationships"):
        cm.import_statements(team, [S("A", "p", "B"), S("A", "p", "C")])
