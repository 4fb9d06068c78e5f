"""A team's whole knowledge and policy as typed lines, read at one moment."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.files.backup import lines as lines
from community_memory.knowledge.duplicates.dismissals import dismissed_pairs
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.write.restate import read_whole
from community_memory.settings.team import chosen_settings

SQL = load_sql(__file__)

_ROWS_PER_PAGE = 2_000


def backup_lines(team: Team) -> Iterator[dict[str, Any]]:
    """Each line as a dictionary that is ready for JSON, in the order that a restore needs."""
    with team.transaction(snapshot=True) as tx:
        for line in _lines(tx):
            yield {"kind": line.kind} | line.model_dump(mode="json", exclude_none=True)


def _lines(tx: Transaction) -> Iterator[lines.Line]:
    def rows(statement: str) -> Iterator[Any]:
        for page in tx.pages(SQL[statement], _ROWS_PER_PAGE):
            yield from page

    yield lines.HeaderLine()
    yield lines.SettingsLine(settings=chosen_settings(tx))
    for row in rows("single_valued"):
        yield lines.PredicateLine(name=row.name, cardinality="one")
    for row in rows("authoritative"):
        yield lines.SourceLine(name=row.name, authoritative=True)
    for row in rows("entities"):
        yield lines.EntityLine(name=row.name, key=row.key, type=row.type, alias_of=row.alias_of)
    pairs = dismissed_pairs(tx)
    named = read_entities(tx, chain.from_iterable(pairs))
    for pair in pairs:
        a, b = (lines.EntityName(name=named[n].name, key=named[n].key) for n in pair)
        yield lines.DismissalLine(entities=(a, b))
    # Ahead of the relationships, so that a restore knows which few of those to keep track of.
    for row in rows("decisions"):
        yield lines.DecisionLine(prefer=tx.ids.format("rel", row.preferred_id))
    for row in rows("successions"):
        old, new = (tx.ids.format("rel", number) for number in row)
        yield lines.SuccessionLine(superseded=old, by=new)
    for page in tx.pages(SQL["relationships"], _ROWS_PER_PAGE):
        for whole in read_whole(tx, (row.relationship_id for row in page), by_key=True):
            yield lines.RelationshipLine(**vars(whole))
    yield lines.EndLine()
