"""See whether a connection uses kept plans."""


def uses_of_kept_plans(team):
    with team.transaction(snapshot=True) as tx:
        return tx.value("SELECT coalesce(sum(generic_plans), 0) FROM pg_prepared_statements")
