"""The team's record of what the provider has been asked, and how each question ended."""

from collections.abc import Collection

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.summaries.deterministic.generator import Text
from community_memory.summaries.provider.outcomes import Answered, Fault
from community_memory.summaries.provider.questions import Query

SQL = load_sql(__file__)

#: An entity anchors one community at each level at most, so this leaves each some history.
REPLIES_PER_ANCHOR = 32


def read_replies(tx: Transaction, digests: list[str]) -> tuple[dict[str, Answered], dict[str, int]]:
    """The answers to those that have one, and for the others the runs that have asked in vain."""
    rows = tx.rows(SQL["replies"], digests=digests)
    answers = {
        row.digest: Answered(row.rejection or Text(row.title, row.summary))
        for row in rows
        if not row.faults
    }
    return answers, {row.digest: row.faults for row in rows if row.faults}


def retry_after_left(tx: Transaction) -> float:
    """The seconds for which the provider has asked to be left alone."""
    return float(tx.value(SQL["retry_after_left"]))


def record_reply(
    tx: Transaction, digest: str, anchor: int, query: Query, outcome: Answered | Fault
) -> None:
    verdict = outcome.verdict if isinstance(outcome, Answered) else None
    title, summary = verdict if isinstance(verdict, Text) else (None, None)
    tx.run(
        SQL["record"],
        digest=digest,
        anchor=anchor,
        entities=query.entity_ids,
        relationships=query.relationship_ids,
        title=title,
        summary=summary,
        rejection=verdict if isinstance(verdict, str) else None,
        faults=int(verdict is None),
        retry_after=outcome.retry_after_seconds if isinstance(outcome, Fault) else None,
    )
    tx.run(SQL["trim"], anchor=anchor, kept=REPLIES_PER_ANCHOR)


def forget_replies(
    tx: Transaction, *, entities: Collection[int], relationships: Collection[int]
) -> None:
    tx.run(SQL["forget"], entities=list(entities), relationships=list(relationships))
