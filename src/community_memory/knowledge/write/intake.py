"""Check statements and copy them into temporary tables, before the team's lock is taken.

Each name is sent once, as a numbered *mention*, and the statements refer to it by that number.
"""

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.records import UNATTRIBUTED, Statement
from community_memory.knowledge.text import clean_name, clean_text, digest, fold, profile_name
from community_memory.knowledge.write import fields

SQL = load_sql(__file__)

DEFAULT_PREDICATE = "related to"
MAX_STATEMENTS = 25_000_000

# These bound memory. A name that was forgotten is merely sent again.
_MENTIONS_REMEMBERED = 250_000
_ROWS_PER_COPY = 5_000
_CHARS_PER_COPY = 5_000_000

_QUALIFYING = slice(Statement._fields.index("evidence"), Statement._fields.index("supersedes"))
_UNQUALIFIED = Statement()[_QUALIFYING]
_KEYS_AND_TYPES = slice(Statement._fields.index("subject_id"), Statement._fields.index("source"))
_NO_KEYS_OR_TYPES = Statement()[_KEYS_AND_TYPES]


class Mention(NamedTuple):
    number: int
    kind: Literal["entity", "predicate", "source", "profile"]
    name: str | None
    folded: str | None
    key: str | None = None
    #: The number in the key, where the key has the form of this team's entity IDs.
    entity_id: int | None = None
    type: str | None = None
    creates: bool = True
    place: str | None = None


def take_in(
    tx: Transaction, statements: Iterable[Statement], *, profile: str, source: str | None = None
) -> int:
    """Fill the tables ``incoming`` and ``mention``, and give the number of statements."""
    tx.run(SQL["create_tables"])
    intake = _Intake(tx, profile_name(profile), clean_name(source, "source"))
    for statement in statements:
        intake.add(statement)
    intake.send()
    return intake.position


def place_of(statement: Statement, position: int) -> str:
    """Where a message should send its reader."""
    line = None if statement.line is None else f"line {statement.line}"
    return ", ".join(filter(None, (statement.file, line))) or f"Statement {position}"


class _Intake:
    def __init__(self, tx: Transaction, profile: str, source: str | None) -> None:
        self._tx = tx
        self._profile = profile
        self._source = source
        self._numbers: dict[Hashable, int] = {}
        self._mentions = 0
        self._new: list[Mention] = []
        self._plain: list[str] = []
        self._rows: list[tuple[object, ...]] = []
        self._chars = 0
        self.position = 0

    def add(self, s: Statement) -> None:
        self.position += 1
        try:
            if s[_QUALIFYING] == _UNQUALIFIED and not s.value and (line := self._plain_line(s)):
                self._plain.append(line)
            else:
                self._rows.append(self._row(s))
        except BadInput as error:
            raise BadInput(f"{place_of(s, self.position)}: {error}") from None
        if self.position % _ROWS_PER_COPY == 0 or self._chars > _CHARS_PER_COPY:
            self.send()

    def send(self) -> None:
        if self.position > MAX_STATEMENTS:
            raise BadInput(f"One import holds at most {MAX_STATEMENTS:,} rows. Split it.")
        cursor = self._tx.connection.cursor()
        if self._plain:
            with cursor.copy(SQL["copy_plain"]) as copy:
                copy.write("".join(self._plain))
        for statement, rows in (("copy_incoming", self._rows), ("copy_mentions", self._new)):
            if rows:
                with cursor.copy(SQL[statement]) as copy:
                    for row in rows:
                        copy.write_row(row)
        self._plain, self._rows, self._new, self._chars = [], [], [], 0

    def _plain_line(self, s: Statement) -> str | None:
        """Most statements of a large import are only numbers, which cost a third as much."""
        known = self._numbers.get
        bare = s[_KEYS_AND_TYPES] == _NO_KEYS_OR_TYPES
        subject = (bare and known(s.subject)) or self._entity(
            s, "subject", s.subject, s.subject_id, s.subject_type, True
        )
        target = (bare and known(s.object)) or self._entity(
            s, "object", s.object, s.object_id, s.object_type, True
        )
        if subject is None or target is None:
            return None
        profile = known(("profile", s.profile)) or self._owner(s.profile)
        predicate = known(("predicate", s.predicate)) or self._predicate(s.predicate)
        source = known(("source", s.source)) or self._origin(s.source)
        return f"{self.position}\t{profile}\t{subject}\t{predicate}\t{target}\t{source}\n"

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
        evidence = None if s.evidence is None else clean_text(s.evidence, "evidence")
        self._chars += len(value or "") + len(evidence or "")
        known = self._numbers.get
        return (
            self.position,
            known(("profile", s.profile)) or self._owner(s.profile),
            subject,
            known(("predicate", s.predicate)) or self._predicate(s.predicate),
            target,
            known(("source", s.source)) or self._origin(s.source),
            value and -digest(value),
            value,
            evidence and digest(evidence),
            evidence,
            *fields.qualifiers(s.polarity, s.scope, s.valid_from, s.valid_to),
            *standing,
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
        bare = key is None and kind is None and creates
        spelling = name if bare else (name, key, kind, creates)
        if number := self._numbers.get(spelling):
            return number
        name, key = clean_name(name, end), clean_name(key, f"{end}_id")
        if name is None and key is None:
            return None
        mention = Mention(
            self._mentions + 1,
            "entity",
            name,
            fold(name or key or ""),
            key,
            self._tx.ids.match("ent", key) if key else None,
            clean_name(kind, f"{end}_type"),
            creates,
            # Only a bare name can be ambiguous, and only a hypothesis can name something absent.
            None if key and creates else place_of(statement, self.position),
        )
        return self._add(spelling, mention)

    def _owner(self, text: str | None) -> int:
        name = profile_name(clean_text(text, "profile") or self._profile)
        return self._add(("profile", text), Mention(self._mentions + 1, "profile", name, name))

    def _predicate(self, text: str | None) -> int:
        name = clean_name(text, "predicate") or DEFAULT_PREDICATE
        mention = Mention(self._mentions + 1, "predicate", name, fold(name))
        return self._add(("predicate", text), mention)

    def _origin(self, text: str | None) -> int:
        name = clean_name(text, "source") or self._source or UNATTRIBUTED
        named = fold(name) != UNATTRIBUTED
        mention = Mention(self._mentions + 1, "source", name, fold(name), creates=named)
        return self._add(("source", text), mention)

    def _add(self, spelling: Hashable, mention: Mention) -> int:
        if len(self._numbers) >= _MENTIONS_REMEMBERED:
            self._numbers.clear()
        self._numbers[spelling] = self._mentions = mention.number
        self._new.append(mention)
        return mention.number
