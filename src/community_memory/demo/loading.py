"""Load the demo's knowledge, and the policy that its two conflicts need."""

from pathlib import Path

import community_memory as cm
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

COMPANY = "Moonbeam Bicycles"

_KNOWLEDGE = Path(__file__).with_name("knowledge.csv")


def load_demo(team: cm.Team) -> cm.ImportResult:
    """Loading it again changes nothing, and keeps whatever the user has done since."""
    with team.transaction(snapshot=True) as tx:
        if tx.value(SQL["holds_other_knowledge"], company=COMPANY):
            raise cm.BadInput(
                f"The team {team.name!r} has knowledge of its own, and the demo's is made up. "
                "Name a new team with --team."
            )
    result = cm.import_files(team, _KNOWLEDGE)
    cm.set_source(team, "Org chart", authoritative=True)
    for predicate in ("reports to", "is owned by"):
        cm.set_predicate(team, predicate, cardinality="one")
    return result
