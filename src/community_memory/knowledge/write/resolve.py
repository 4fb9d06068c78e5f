"""Give each mention the number of the record that it names, creating those that are new."""

from typing import Any

from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.text import quoted
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

_KEYS_IN_MESSAGE = 20


def resolve_mentions(write: Write) -> str | None:
    """Gives the mentions whose spelling isn't their record's, for ``store``."""
    last = write.last
    write.run(SQL["add_profiles"])
    last.predicate += write.run(SQL["add_predicates"], last=last.predicate)
    last.source += write.run(SQL["add_sources"], last=last.source)
    # Keyed entities first, so that a bare name finds them wherever it stands in the batch.
    last.entity += write.run(SQL["add_keyed_entities"], last=last.entity)
    last.entity += write.run(SQL["add_keyless_entities"], last=last.entity)
    write.run(SQL["resolve"])
    if mention := write.row(SQL["first_unresolved"]):
        raise BadInput(f"{mention.place}: {_why_unresolved(write, mention)}")
    write.run(SQL["fill_types"])
    respelt: str | None = write.value(SQL["respelt"])
    return respelt


def ambiguous(name: str, keys: list[str]) -> str:
    more = len(keys) - _KEYS_IN_MESSAGE
    listed = ", ".join(keys[:_KEYS_IN_MESSAGE]) + (f" and {more:,} more" if more > 0 else "")
    return f"{len(keys):,} entities are named {quoted(name)}. Give one of their keys: {listed}."


def _why_unresolved(write: Write, mention: Any) -> str:
    if mention.key is None and (keys := write.column(SQL["keys"], folded=mention.folded)):
        return f"{ambiguous(mention.name, keys)} A key goes in subject_id or object_id."
    return (
        f"A hypothesis can't create the entity {quoted(mention.key or mention.name)}. "
        "Another relationship must name it first."
    )
