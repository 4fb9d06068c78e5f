import re
from pathlib import Path

import psycopg

import community_memory as cm
from tests.support.groups import clique


def test_the_manuals_sql_reads_one_teams_communities(database, database_url):
    teams = [database.team(name, create=True) for name in ("demo", "other")]
    for team in teams:
        cm.import_statements(team, [*clique(f"{team.name}-a"), *clique(f"{team.name}-b")])
        cm.detect(team)
    page = (Path(__file__).parents[2] / "docs/runs.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    with psycopg.connect(database_url, autocommit=True) as connection:
        results = [connection.execute(line) for line in script.splitlines()]
    titles = [row[-1] for row in results[-2].fetchall()]
    assert sorted(titles) == sorted(c.title for c in cm.list_communities(teams[0]))
    assert len(titles) == 2
