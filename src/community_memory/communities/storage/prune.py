"""Remove result rows: those that a run staged in vain, and those that no kept run can see."""

from psycopg import sql

from community_memory.communities.storage.tables import TABLES
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.settings.team import read_settings

SQL = load_sql(__file__)

_BEFORE_ANY_GENERATION = -(2**63)


def discard(tx: Transaction, run_id: int) -> None:
    """Undo all that an unpublished run has staged."""
    generation = tx.value(SQL["forget_staging"], run=run_id)
    if generation is None:
        return
    _on_every_table(tx, "delete_born", generation=generation)
    # A run that is never published (generation -N) ends no other run's rows. Rows with
    # ``ended = -N`` are those of run N + 1, which must stay ended.
    if generation > 0:
        _on_every_table(tx, "revive_ended", generation=generation)
    tx.run(SQL["delete_events"], run=run_id)


def prune(tx: Transaction) -> None:
    """Empty the runs beyond ``runs_kept``, except the current one and each version's last."""
    runs = tx.rows(SQL["readable"], runs_kept=read_settings(tx).runs_kept)
    kept = [run.generation for run in runs if run.keep]
    gaps = set()
    for run in runs:
        if not run.keep:
            tx.run(SQL["mark_pruned"], run=run.run_id)
            tx.run(SQL["delete_events"], run=run.run_id)
            below = max((g for g in kept if g < run.generation), default=_BEFORE_ANY_GENERATION)
            gaps.add((below, min((g for g in kept if g > run.generation), default=0)))
    for below, above in gaps:
        _on_every_table(tx, "delete_between", below=below, above=above)


def _on_every_table(tx: Transaction, name: str, **params: int) -> None:
    for table in TABLES:
        statement = sql.SQL(SQL[name]).format(table=sql.Identifier(table.name))
        tx.connection.execute(statement, {"team": tx.team.id, **params})
