"""Check statements and copy them into scratch tables, before the team's lock is taken.

A statement is sent with the numbers of its mentions in place of names.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import clean_name, clean_text, digest, fold, value_token
from community_memory.knowledge.write import fields, plain
from community_memory.knowledge.write.blocks import Block
from community_memory.knowledge.write.mentions import Mention as Mention
from community_memory.knowledge.write.mentions import Mentions

SQL = load_sql(__file__)

MAX_STATEMENTS = 25_000_000

# These bound memory.
_ROWS_PER_BATCH = 5_000
_CHARS_PER_BATCH = 5_000_000

_NO_PAST = (None,) * (1 + len(fields.Past._fields))


class Checked(NamedTuple):
    """A row of ``incoming``, with the mentions that it refers to, and its texts."""

    row: tuple[object, ...]
    profile: Mention
    subject: Mention
    predicate: Mention
    object: Mention | None
    source: Mention
    value: str | None
    evidence: str | None


class Taken(NamedTuple):
    statements: int
    #: For a ``packed`` import: each position at which the statements' ``file`` changes, with it.
    files: list[tuple[int, str | None]]


def take_in(
    tx: Transaction,
    statements: Iterable[Statement | Block],
    *,
    profile: str,
    source: str | None = None,
    small: bool = False,
    packed: bool = False,
) -> Taken:
    """Fill the tables ``incoming`` and ``mention``.

    With ``packed``, plain statements wait in the table ``plain`` until they are unpacked.
    """
    if not small:
        tx.run(SQL["create_tables"])
    if packed:
        plain.create_table(tx)
    intake = _Intake(tx, Mentions(tx.ids, profile=profile, source=source), packed=packed)
    intake.add_all(statements)
    intake.send()
    return Taken(intake.position, intake.files)


def check_one(tx: Transaction, statement: Statement, *, profile: str) -> Checked:
    """Check a statement as ``take_in`` does, and send nothing."""
    return _Intake(tx, Mentions(tx.ids, profile=profile, source=None)).alone(statement)


def one_or_many(statements: Statement | Iterable[Statement]) -> Iterator[Statement]:
    """A statement is a tuple, so one that is given alone would pass for a batch of its fields."""
    batch = [statements] if isinstance(statements, Statement) else statements
    for position, statement in enumerate(batch, 1):
        if not isinstance(statement, Statement):
            kind = type(statement).__name__
            raise BadInput(f"Statement {position}: It must be a Statement, not {kind}.")
        yield statement


def place_of(statement: Statement, position: int) -> str:
    """Where a message should send its reader."""
    line = None if statement.line is None else f"line {statement.line}"
    return ", ".join(filter(None, (statement.file, line))) or f"Statement {position}"


class _Intake:
    def __init__(self, tx: Transaction, mentions: Mentions, *, packed: bool = False) -> None:
        self._tx = tx
        self._mentions = mentions
        self._packed = packed
        self._plain = plain.Batch()
        self._rows: list[tuple[object, ...]] = []
        self._chars = self._sent = 0
        self.position = 0
        self.files: list[tuple[int, str | None]] = []

    def add_all(self, pieces: Iterable[Statement | Block]) -> None:
        for s in pieces:
            if self._packed and (not self.files or s.file != self.files[-1][1]):
                self.files.append((self.position + 1, s.file))
            if isinstance(s, Block):
                self._add_block(s)
            else:
                self.position += 1
                try:
                    if not (plain.is_plain(s) and self._add_plain(s)):
                        row = self._row(s if s.note is None else fields.note_as_value(s))
                        self._rows.append(row)
                except BadInput as error:
                    raise BadInput(f"{place_of(s, self.position)}: {error}") from None
            if self.position - self._sent >= _ROWS_PER_BATCH or self._chars > _CHARS_PER_BATCH:
                self.send()

    def alone(self, s: Statement) -> Checked:
        self.position = 1
        try:
            s = fields.note_as_value(s)
            row = self._row(s)
        except BadInput as error:
            raise BadInput(f"{place_of(s, self.position)}: {error}") from None
        by_number: dict[object, Any] = {mention.number: mention for mention in self._mentions.new}
        by_number[None] = None
        profile, subject, predicate, target, source = (by_number[number] for number in row[1:6])
        texts = clean_text(s.value, "value"), clean_text(s.evidence, "evidence")
        return Checked(row, profile, subject, predicate, target, source, *texts)

    def send(self) -> None:
        if self.position > MAX_STATEMENTS:
            raise BadInput(f"One import holds at most {MAX_STATEMENTS:,} rows. Split it.")
        self._plain.send(self._tx, packed=self._packed)
        cursor, new = self._tx.connection.cursor(), self._mentions.new
        for statement, rows in (("copy_incoming", self._rows), ("copy_mentions", new)):
            if rows:
                with cursor.copy(SQL[statement]) as copy:
                    for row in rows:
                        copy.write_row(row)
        del self._rows[:], new[:]
        self._chars, self._sent = 0, self.position

    def _add_block(self, block: Block) -> None:
        if (columns := plain.numbered(block, self._mentions)) is None:
            self.add_all(block.statements())  # Which also says what the first fault is, and where.
            return
        first, self.position = self.position + 1, self.position + len(block)
        self._plain.add_columns([range(first, self.position + 1), *columns])

    def _add_plain(self, s: Statement) -> bool:
        subject = self._entity(s, "subject", s.subject, s.subject_id, s.subject_type, True)
        target = self._entity(s, "object", s.object, s.object_id, s.object_type, True)
        if subject is None or target is None:
            return False
        self._plain.add_row((self.position, subject, target, *self._profile_predicate_source(s)))
        return True

    def _row(self, s: Statement) -> tuple[object, ...]:
        standing = fields.standing(
            s.tier, s.status, s.host_id, s.host_version, s.conflict_key, s.conflict_status,
            s.preferred,
        )  # fmt: skip
        creates = standing.tier != "hypothesis"
        subject = self._entity(s, "subject", s.subject, s.subject_id, s.subject_type, creates)
        target = self._entity(s, "object", s.object, s.object_id, s.object_type, creates)
        value = None if s.value is None else clean_text(s.value, "value")
        if subject is None:
            raise BadInput("The subject is missing.")
        if target is None and value is None:
            raise BadInput("The object is missing. Give an object, or a value.")
        if target is not None and value is not None:
            raise BadInput("There is both an object and a value. Give one of them.")
        qualifiers = fields.qualifiers(s.polarity, s.scope, s.valid_from, s.valid_to, s.undirected)
        if qualifiers.undirected and target is None:
            raise BadInput("Only a relationship between two entities can be undirected.")
        replaces = s.replace is not None and fields.yes_or_no(s.replace, "replace")
        if replaces and fields.is_note(clean_name(s.predicate, "predicate"), value):
            raise BadInput(
                "A note can't take replace, which would end all of its subject's notes. "
                "Give the old note's ID in supersedes."
            )
        evidence = None if s.evidence is None else clean_text(s.evidence, "evidence")
        self._chars += len(value or "") + len(evidence or "")
        profile, predicate, source = self._profile_predicate_source(s)
        return (
            self.position,
            profile,
            subject,
            predicate,
            target,
            source,
            value and -digest(value),
            value,
            evidence and digest(evidence),
            evidence,
            *qualifiers,
            *standing,
            fold(qualifiers.scope or "") if replaces else None,
            *((True, *s.past) if isinstance(s, fields.Restatement) else _NO_PAST),
            (s.revive is not None and fields.yes_or_no(s.revive, "revive")) or None,
            value and value_token(value),
        )

    def _entity(
        self,
        statement: Statement,
        end: str,
        name: str | None,
        key: str | None,
        kind: str | None,
        creates: bool,
    ) -> int | None:
        mentions = self._mentions
        if key is None and name is None:
            return None
        if key is None and kind is None and creates:
            return mentions.names.get(name) or mentions.add_name(
                name, end, place_of(statement, self.position)
            )
        spelling = name, key, kind, creates
        return mentions.entities.get(spelling) or mentions.add_entity(
            spelling, end, place_of(statement, self.position)
        )

    def _profile_predicate_source(self, s: Statement) -> tuple[int, int, int]:
        mentions = self._mentions
        return (
            mentions.profiles.get(s.profile) or mentions.add_profile(s.profile),
            mentions.predicates.get(s.predicate) or mentions.add_predicate(s.predicate),
            mentions.sources.get(s.source) or mentions.add_source(s.source),
        )
