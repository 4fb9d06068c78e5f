"""Named SQL statements, kept in a ``.sql`` file beside the module that runs them."""

import re
from pathlib import Path
from typing import NewType

Sql = NewType("Sql", str)

_NAME = re.compile(r"^-- name: (\w+)\n", re.MULTILINE)


def load_sql(module_file: str) -> dict[str, Sql]:
    """Read the statements beside ``module_file``. Each follows a ``-- name: …`` line."""
    _, *parts = _NAME.split(Path(module_file).with_suffix(".sql").read_text(encoding="utf-8"))
    return {name: Sql(text.strip()) for name, text in zip(parts[::2], parts[1::2], strict=True)}


def side_by_side(*statements: Sql) -> Sql:
    """One statement, and so one round trip, for several that each give at most one row."""
    joins = (
        f" LEFT JOIN (\n{statement.removesuffix(';')}\n) AS part_{number} ON true"
        for number, statement in enumerate(statements)
    )
    return Sql("".join(("SELECT * FROM (SELECT) AS one_row", *joins)))
