"""Import a backup into a team, empty or not, all or nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby, islice
from typing import Any

from psycopg.types.json import Jsonb
from pydantic import ValidationError

from community_memory.administration.settings import change_settings
from community_memory.database import audit
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.files.backup import lines as lines
from community_memory.knowledge.conflicts import decisions, policy
from community_memory.knowledge.duplicates.dismissals import save_dismissal
from community_memory.knowledge.entities import upkeep
from community_memory.knowledge.records import ImportResult, Statement
from community_memory.knowledge.statements.imports import (
    bulk_transaction,
    import_result,
    refresh_statistics,
)
from community_memory.knowledge.text import clean_name, fold, require_name
from community_memory.knowledge.write import inputs, store
from community_memory.knowledge.write.intake import take_in
from community_memory.knowledge.write.ledger import writing
from community_memory.knowledge.write.restate import statements_of
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

_ENTITIES_PER_BATCH = 5_000

Numbered = tuple[int, Any]
#: An entity's key or, without one, its folded name.
Identity = tuple[str | None, str | None]


def restore(
    team: Team,
    records: Iterable[tuple[int, Any]],
    *,
    file: str,
    replace: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """``records`` are a backup's decoded lines, numbered. The counts are of relationships."""
    parsed = _parsed(records, file)
    head = list(islice(parsed, 2))
    with bulk_transaction(team, dry_run=dry_run) as tx:
        # Settings first, as require_source changes the tier that each relationship gets.
        if isinstance(head[-1][1], lines.SettingsLine):
            number, line = head.pop()
            with _at(file, number):
                change_settings(tx, line.settings)
        with writing(tx) as write:
            restoring = _Restoring(write, file)
            for kind, group in groupby(chain(head, parsed), key=lambda pair: pair[1].kind):
                restoring.take(kind, group)
            retracted = restoring.finish(replace=replace)
        # A second write, as the conflicts to decide exist only once the first has ended.
        with writing(tx) as write:
            for preferred in restoring.preferred():
                decisions.decide(write, preferred)
        # Versions last, as deciding a conflict raises those of its relationships.
        _set_versions(tx, restoring.versions)
        audit.record(tx, "import.restore")
    stored = store.Stored(restoring.created, restoring.updated)
    result = import_result(restoring.read, stored, retracted)
    if not dry_run:
        refresh_statistics(team, result)
    return result


def _set_versions(tx: Transaction, versions: dict[int, int]) -> None:
    with tx.hashing_joins():  # The new rows have no statistics yet.
        tx.run(SQL["set_versions"], numbers=list(versions), versions=list(versions.values()))


def _parsed(records: Iterable[tuple[int, Any]], file: str) -> Iterator[Numbered]:
    line = None
    for number, record in records:
        version = record.get("version") if line is None and isinstance(record, dict) else None
        if isinstance(version, int) and version > lines.FORMAT_VERSION:
            raise BadInput(f"{file} is a backup from a later release. Upgrade Community Memory.")
        try:
            line = lines.LINE.validate_python(record)
        except ValidationError as error:
            problem = error.errors()[0]
            field = ".".join(map(str, problem["loc"][1:])) or "kind"
            raise BadInput(f"{file}, line {number}: {field}: {problem['msg']}.") from None
        yield number, line
    if not isinstance(line, lines.EndLine):
        raise BadInput(f'{file} is cut short: a backup\'s last line is {{"kind": "end"}}.')


class _Restoring:
    def __init__(self, write: Write, file: str) -> None:
        self._write = write
        self._file = file
        self._old_aliases = {(row.key, row.folded) for row in write.rows(SQL["aliases"])}
        self._aliases: list[tuple[Identity, Identity]] = []
        self._dismissals: list[tuple[Identity, Identity]] = []
        self._decisions: list[str] = []
        self._successions: list[lines.SuccessionLine] = []
        #: From an ID in the backup to its number in this team, for decisions and successions.
        self._numbers: dict[str, int | None] = {}
        #: The backup's versions of the relationships that it created here, where above 1.
        self.versions: dict[int, int] = {}
        self.read = self.created = self.updated = 0
        write.run(SQL["create_restored"])

    def take(self, kind: str, group: Iterator[Numbered]) -> None:
        if kind == "relationship":
            for origin, same in groupby(group, key=lambda pair: pair[1].origin):
                self._relationships(origin, same)
        elif kind == "entity":
            while batch := list(islice(group, _ENTITIES_PER_BATCH)):
                self._entities(batch)
        else:
            for number, line in group:
                with _at(self._file, number):
                    self._single(line)

    def finish(self, *, replace: bool) -> int:
        """Give the number of relationships retracted."""
        write = self._write
        for link in self._successions:
            old, new = self._numbers[link.superseded], self._numbers[link.by]
            write.run(SQL["link"], old=old, new=new)
        for alias, target in self._distinct(self._aliases):
            upkeep.absorb(write, [alias], target)
        for a, b in self._distinct(self._dismissals):
            save_dismissal(write, a, b)
        if not replace:
            return 0
        gone = write.column(SQL["unrestored"], last=write.before.relationship)
        members = ",".join(f"[{number},{number}]" for number in gone)
        return inputs.retract(write, [inputs.Members(f"{{{members}}}")], sparing=[], by="import")

    def preferred(self) -> list[int]:
        return [number for known in self._decisions if (number := self._numbers[known])]

    def _distinct(self, pairs: list[tuple[Identity, Identity]]) -> Iterator[tuple[int, int]]:
        """The numbers of each pair that is two entities here, looked up as it is reached."""
        for pair in pairs:
            a, b = (self._write.value(SQL["find_entity"], key=k, folded=f) for k, f in pair)
            if a and b and a != b:
                yield a, b

    def _single(self, line: lines.Line) -> None:
        match line:
            case lines.SettingsLine():
                raise BadInput("The settings belong on a backup's second line.")
            case lines.DecisionLine() | lines.SuccessionLine() if self.read:
                raise BadInput(f"A {line.kind} belongs before a backup's relationships.")
            case lines.PredicateLine():
                policy.save_predicate(self._write, line.name, line.cardinality)
            case lines.SourceLine():
                policy.save_source(self._write, line.name, line.authoritative)
            case lines.DismissalLine(entities=(a, b)):
                self._dismissals.append((_identity(a.key, a.name), _identity(b.key, b.name)))
            case lines.DecisionLine():
                self._decisions.append(line.prefer)
                self._numbers.setdefault(line.prefer)
            case lines.SuccessionLine():
                self._successions.append(line)
                self._numbers.setdefault(line.superseded)
                self._numbers.setdefault(line.by)

    def _entities(self, batch: list[Numbered]) -> None:
        rows = []
        for number, line in batch:
            with _at(self._file, number):
                name = require_name(line.name, "name")
                key, kind = clean_name(line.key, "key"), clean_name(line.type, "type")
                rows.append({"key": key, "name": name, "folded": fold(name), "type": kind})
                if line.alias_of:
                    target = _identity(line.alias_of.key, line.alias_of.name)
                    self._aliases.append((_identity(key, name), target))
        last = self._write.last
        last.entity = self._write.value(SQL["add_entities"], last=last.entity, rows=Jsonb(rows))

    def _relationships(self, origin: store.Origin, group: Iterator[Numbered]) -> None:
        # The ID and version of each line that needs them restored, by its first statement's place.
        tracked: dict[int, tuple[str, int]] = {}

        def statements() -> Iterator[Statement]:
            position = 0
            for number, line in group:
                self.read += 1
                if line.status != "active" and self._on_old_alias(number, line):
                    # This team has since merged that entity, so the ended row would resolve to
                    # the live relationship that replaced it, and end that too.
                    continue
                if line.relationship_id in self._numbers or line.version > 1:
                    tracked[position + 1] = line.relationship_id, line.version
                for statement in statements_of(line, file=self._file, line=number):
                    position += 1
                    yield statement

        take_in(self._write, statements(), profile="default")
        stored = store.store(self._write, origin, revive=True)
        self.created += stored.created
        self.updated += stored.updated
        self._write.run(SQL["note_restored"])
        numbers = store.stored_numbers(self._write, list(tracked))
        for (known, version), number in zip(tracked.values(), numbers, strict=True):
            if known in self._numbers:
                self._numbers[known] = number
            if version > 1 and number > self._write.before.relationship:
                self.versions[number] = version

    def _on_old_alias(self, number: int, line: lines.RelationshipLine) -> bool:
        ends = (line.subject_id, line.subject), (line.object_id, line.object)
        with _at(self._file, number):
            return any(_identity(key, name) in self._old_aliases for key, name in ends if name)


@contextmanager
def _at(file: str, number: int) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{file}, line {number}: {error}") from None


def _identity(key: str | None, name: str) -> Identity:
    key = clean_name(key, "key")
    return (key, None) if key else (None, fold(require_name(name, "name")))
