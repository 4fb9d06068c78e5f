"""Recall: a team's best matching relationships, and clues in the slots that they leave."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

import psycopg

from community_memory.communities.freshness import read_current
from community_memory.database.scope import Team
from community_memory.errors import BadInput, CommunityMemoryError
from community_memory.knowledge.text import parse_time
from community_memory.retrieval.arguments import check_entities, check_query, check_slots, find_all
from community_memory.retrieval.clues.fill import fill_slots
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.retrieval.recall.results import Direct, recall_directly
from community_memory.retrieval.records import DEFAULT_LIMIT, Recall
from community_memory.settings.team import read_settings


def recall(
    team: Team,
    query: str | None = None,
    *,
    entities: Iterable[str] = (),
    limit: int = DEFAULT_LIMIT,
    valid_at: datetime | date | str | None = None,
    renew: bool = False,
) -> Recall:
    """Rank the team's eligible relationships for a question, for entities, or for both.

    ``entities`` holds IDs, keys or names, and limits the results to relationships that touch them.
    With ``valid_at``, the results are those that were valid then. A program that runs no worker can
    pass ``renew``, to renew communities that have aged out, if the knowledge hasn't changed.
    """
    question, texts = Question(check_query(query)), check_entities(entities)
    if not question.text and not texts:
        raise BadInput("Give a query, an entity, or both.")
    check_slots(limit, "limit", least=1)
    at = parse_time(valid_at, "valid_at")
    if renew and at is None:
        _renew(team)

    with team.transaction(snapshot=True) as tx:
        named = find_all(tx, texts)
        nothing_to_touch = bool(texts) and not named
        direct = (
            Direct((), (), (), [])
            if nothing_to_touch
            else recall_directly(tx, question, named, limit, at)
        )
    filled = fill_slots(
        team,
        direct.entities,
        limit - len(direct.results),
        question=None if texts else question,
        another_time=at is not None,
    )
    degradations = direct.degradations + filled.degradations
    return Recall(direct.results, filled.clues, direct.hypotheses, degradations)


def _renew(team: Team) -> None:
    with team.transaction(snapshot=True) as tx:
        settings = read_settings(tx)
        current = read_current(tx, settings) if settings.discovery_enabled else None
    if current is not None and current.all_stale == "too_old":
        # Only now, as it loads the numerical libraries.
        from community_memory.detection.renewal import renew_if_unchanged

        # The recall will say that the communities are stale.
        with suppress(CommunityMemoryError, psycopg.OperationalError):
            renew_if_unchanged(team)
