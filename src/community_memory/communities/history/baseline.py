"""Which earlier run the current communities are measured against."""

from datetime import date

from community_memory.communities.runs import KeptRun, open_run
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, NotFound
from community_memory.knowledge.text import parse_time, quoted

SQL = load_sql(__file__)


class UnknownBaseline(BadInput, NotFound):
    """Neither a time nor a run's ID. Programs from before ``since`` took times catch NotFound."""


def choose_baseline(tx: Transaction, since: str | date | None) -> KeptRun | None:
    """The run of that ID, the one that was current at that time, or by default the previous one.

    Where the run that is meant has been pruned, the next that is kept stands in. None means that
    there were no communities yet.
    """
    if since is None:
        return previous_run(tx)
    if isinstance(since, str) and since.strip().startswith("run_"):
        run = open_run(tx, tx.ids.parse("run", since.strip()))
        if run.generation < 0:
            raise BadInput("That run was never published, so it has no lineages. Use compare.")
        return run
    try:
        time = parse_time(since, "since")
    except BadInput:
        time = None
    if time is None:
        raise UnknownBaseline(
            f"since can't be {quoted(since)}. Give a run's ID, or a date or a time "
            "such as 2025-03-31 or 2025-03-31T09:30:00Z."
        )
    return _kept_from(tx, tx.value(SQL["current_at"], time=time))


def previous_run(tx: Transaction) -> KeptRun | None:
    """The run before the last that clustered. Renewals and new summaries move nothing."""
    return _kept_from(tx, tx.value(SQL["previous"]))


def _kept_from(tx: Transaction, number: int | None) -> KeptRun | None:
    return None if number is None else open_run(tx, tx.value(SQL["next_kept"], run=number))
