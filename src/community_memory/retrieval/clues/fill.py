"""Fill unused slots with clues from fresh communities, or say why there are none."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import psycopg

from community_memory.communities.freshness import Current, read_current
from community_memory.communities.records import StaleReason, why_stale
from community_memory.database import due
from community_memory.database.replicas import replica_read
from community_memory.database.scope import Plans, Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import Unavailable
from community_memory.retrieval.arguments import check_entities, check_slots, find_all
from community_memory.retrieval.clues.documents import search_summaries
from community_memory.retrieval.clues.largest import largest
from community_memory.retrieval.clues.offer import Offer, choose, read_clues
from community_memory.retrieval.clues.walk import walk
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.retrieval.records import Degradation, Fill
from community_memory.settings.team import resolve_settings
from community_memory.telemetry.clues import count_clues
from community_memory.telemetry.logs import get_logger

SQL = load_sql(__file__)

#: The longest that a recall waits for any statement about clues, and for the walk as a whole.
TIMEOUT_SECONDS = 2.0

log = get_logger(__name__)

_NO_RUN = Degradation(
    "communities_unavailable", "There are no clues, as no communities have been detected yet."
)
_TOO_SLOW = Degradation(
    "communities_unavailable", "There are no clues, as reading the communities took too long."
)
_BROKEN = Degradation(
    "communities_unavailable", "There are no clues, as the communities could not be read."
)
_ANOTHER_TIME = Degradation(
    "time_scope_not_analysed", "There are no clues, as communities describe only the present."
)


@replica_read
def fill(team: Team, entities: Iterable[str], unused_slots: int) -> Fill:
    """Clues for a host that ranks its own results, around the entities that it matched.

    ``entities`` holds IDs, keys or names, the most relevant first.
    """
    texts = check_entities(entities)
    check_slots(unused_slots, "unused_slots", least=0)
    with team.transaction(snapshot=True) as tx:
        seeds = find_all(tx, texts)
    return fill_slots(team, seeds, unused_slots)


def fill_slots(
    team: Team,
    seeds: Sequence[int],
    slots: int,
    *,
    question: Question | None = None,
    broad: bool = False,
    another_time: bool = False,
) -> Fill:
    """Never raises: clues are optional, and the caller has results that it must not lose."""
    if slots == 0:
        return Fill((), ())
    try:
        with team.transaction(snapshot=True, plans=Plans.KEPT) as tx:
            filled, withheld = _fill(tx, seeds, slots, question, broad, another_time)
    except (psycopg.errors.QueryCanceled, psycopg.errors.LockNotAvailable, TimeoutError):
        log.warning("clues.too_slow", team=team.name)
        return Fill((), (_TOO_SLOW,))
    except Exception:
        log.exception("clues.failed", team=team.name)
        return Fill((), (_BROKEN,))
    if any(each.code == "communities_stale" for each in filled.degradations):
        try_to_make_due(team)
    count_clues(team, served=len(filled.clues), withheld=withheld)
    return filled


def _fill(
    tx: Transaction,
    seeds: Sequence[int],
    slots: int,
    question: Question | None,
    broad: bool,
    another_time: bool,
) -> tuple[Fill, int]:
    """Also gives the number of communities withheld."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    chosen = tx.value(SQL["start"], timeout=f"{int(1_000 * TIMEOUT_SECONDS)}ms")
    settings = resolve_settings(chosen or {})
    if not settings.discovery_enabled:
        return Fill((), ()), 0
    if another_time:
        return Fill((), (_ANOTHER_TIME,)), 0
    current = read_current(tx, settings)
    setbacks = _setbacks(tx, current)
    if current is None:
        return Fill((), setbacks or (_NO_RUN,)), 0

    offer = Offer({}, {})
    if broad:
        offer = largest(tx, current, slots, settings.clue_members)
    elif seeds:
        walked = walk(tx, seeds, current.now)
        _keep_to(deadline)
        offer = choose(tx, current, seeds, walked, slots, settings.clue_members)
    elif question is not None:
        check_time = partial(_keep_to, deadline)
        offer = search_summaries(tx, current, question, slots, settings.clue_members, check_time)
    stale = _stale(current, list(offer.withheld.values()))
    return Fill(read_clues(tx, current, offer), stale + setbacks), len(offer.withheld)


def _keep_to(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError


def _setbacks(tx: Transaction, current: Current | None) -> tuple[Degradation, ...]:
    """A run that ended badly since the current one. The earlier communities still serve."""
    run = tx.row(SQL["last_outcome"], after=0 if current is None else current.run.number)
    if run is None:
        return ()
    last = f"The last run, {tx.ids.format('run', run.run_id)},"
    effect = "there are no communities yet" if current is None else "communities are not up to date"
    if run.status == "too_large":
        return (Degradation("graph_too_large", f"{last} was over a budget, so {effect}."),)
    return (Degradation("detection_failed", f"{last} failed, so {effect}."),)


def _stale(current: Current, reasons: list[StaleReason]) -> tuple[Degradation, ...]:
    if current.all_stale is not None:
        what, reasons = "All communities are", [current.all_stale]
    elif reasons:
        what = "A community is" if len(reasons) == 1 else f"{len(reasons)} communities are"
    else:
        return ()
    message = f"{what} withheld until the next {current.remedy}, because {why_stale(reasons)}."
    return (Degradation("communities_stale", message),)


def try_to_make_due(team: Team) -> None:
    """The next reader will try again, so this one neither fails nor waits behind a long write."""
    with suppress(Unavailable, psycopg.Error), team.transaction() as tx:
        tx.set_local(statement_timeout="250ms", synchronous_commit="off")
        due.make_due(tx)
