"""Erase a record from a team's knowledge, and from every run that is kept."""

from dataclasses import dataclass

from community_memory.communities.labels import scrub_labels
from community_memory.database import audit
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.detection.lease import wait_for_lease
from community_memory.errors import BadInput
from community_memory.knowledge.erase import Erased, Kind, erase, identify
from community_memory.knowledge.write.ledger import writing
from community_memory.summaries.scrub import scrub_summaries

SQL = load_sql(__file__)


@dataclass(frozen=True, slots=True)
class Purged:
    """How many records of each kind were erased."""

    relationships: int
    entities: int
    sources: int


def purge(
    team: Team,
    target: str | None = None,
    *,
    kind: Kind | None = None,
    dry_run: bool = False,
    profile: str | None = None,
) -> Purged:
    """Erase for good a relationship (by ID), an entity (by ID, key or name) or a source (by name).

    An entity takes its relationships with it, and a source those that have no other. In place of
    a target, ``profile`` erases all that one author wrote.
    """
    if target is None and profile is not None and kind in (None, "profile"):
        target, kind = profile, "profile"
    elif target is None or profile is not None:
        raise BadInput("Give either what to erase, or a profile.")
    with team.transaction(snapshot=True) as tx:
        identify(tx, target, kind)  # So that a mistake is reported without waiting.
    # Under the lease, as a run in progress could still write a summary of what is erased.
    with wait_for_lease(team) as lease, lease.transaction(lock_team=True) as tx:
        with writing(tx) as write:
            kind, number = identify(write, target, kind)
            erased = erase(write, kind, number)
        _erase_from_runs(tx, erased)
        tx.run(SQL["scrub_imports"])
        audit.record(tx, f"purge.{kind}", f"number {number}")
        if dry_run:
            tx.rehearsed()
    return Purged(len(erased.relationships), len(erased.entities), len(erased.sources))


def _erase_from_runs(tx: Transaction, erased: Erased) -> None:
    """Source rows stay. They hold only numbers, and show which communities are now stale."""
    entities, relationships = erased.entities, erased.relationships

    def with_ancestors(lineages: list[int]) -> list[int]:
        return tx.column(SQL["with_ancestors"], lineages=lineages)

    around_entities = with_ancestors(tx.column(SQL["leaves"], entities=entities))
    around_subjects = with_ancestors(tx.column(SQL["leaves"], entities=erased.subjects))
    citing = tx.column(SQL["citing"], lineages=around_subjects, relationships=relationships)
    tx.run(SQL["delete_members"], entities=entities)
    tx.run(SQL["recount"], lineages=around_entities)
    lineages = {*around_entities, *with_ancestors(citing)}
    scrub_summaries(tx, lineages, entities=entities, relationships=relationships)
    scrub_labels(tx, lineages, names=erased.names, values=erased.values)
