"""The fields of a statement that qualify it: what each may say, and what is stored for it."""

from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple, get_args

from community_memory.errors import BadInput
from community_memory.knowledge.records import (
    NOTE,
    NOTES,
    Polarity,
    Retractor,
    Statement,
    Status,
    Tier,
)
from community_memory.knowledge.text import clean_name, clean_text, digest, fold, parse_time, quoted

_YES, _NO = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")


class Qualifiers(NamedTuple):
    """Everything in a relationship's identity beyond its owner and its triple."""

    variant: int
    positive: bool
    scope: str | None
    valid_from: datetime | None
    valid_to: datetime | None
    undirected: bool


class Past(NamedTuple):
    """What only the store can say of a relationship. A merge or a restore carries it over."""

    stated_at: datetime | None
    revised_at: datetime | None
    hold: bool
    retracted_by: Retractor | None


class Restatement(Statement):
    """A statement that stores a relationship again, with its past."""

    past: Past


class Standing(NamedTuple):
    """What the writer says of a relationship's tier and status, and what its host says."""

    tier: str | None
    status: str | None
    host_id: str | None
    host_version: str | None
    conflict_key: str | None
    conflict_resolved: bool | None
    preferred: bool | None


@lru_cache(maxsize=4096)
def qualifiers(
    polarity: str | None,
    scope: str | None,
    valid_from: datetime | date | str | None,
    valid_to: datetime | date | str | None,
    undirected: bool | str | None,
) -> Qualifiers:
    positive = one_of(polarity, "polarity", get_args(Polarity)) != "negative"
    scope = clean_name(scope, "scope")
    start, end = parse_time(valid_from, "valid_from"), parse_time(valid_to, "valid_to")
    if start and end and start >= end:
        raise BadInput(
            f"valid_to ({quoted(valid_to)}) must be later than valid_from ({quoted(valid_from)}). "
            "A relationship holds up to valid_to, and not at it."
        )
    # Zero for the plain case, which most relationships are.
    plain = positive and not (scope or start or end)
    variant = 0 if plain else digest(positive, scope and fold(scope), start, end)
    if yes_or_no(undirected, "undirected"):
        return Qualifiers(~variant, positive, scope, start, end, True)
    return Qualifiers(variant, positive, scope, start, end, False)


def note_as_value(s: Statement) -> Statement:
    """A note as the triple that stores it. Any other statement is given back as it is."""
    note = clean_text(s.note, "note")
    if note is None:
        return s
    predicate = clean_name(s.predicate, "predicate") or NOTE
    if fold(predicate) != NOTE or any(
        clean_text(getattr(s, name), name) for name in ("object", "object_id", "value")
    ):
        raise BadInput(
            "A note takes the place of a predicate and an object. Give one or the other."
        )
    filed = clean_name(s.subject, "subject") or clean_name(s.subject_id, "subject_id")
    return s._replace(subject=s.subject if filed else NOTES, predicate=NOTE, value=note, note=None)


def is_note(predicate: str | None, value: str | None) -> bool:
    return value is not None and fold(predicate or "") == NOTE


@lru_cache(maxsize=64)
def standing(
    tier: str | None,
    status: str | None,
    host_id: str | None,
    host_version: str | None,
    conflict_key: str | None,
    conflict_status: str | None,
    preferred: bool | str | None,
) -> Standing:
    key = clean_name(conflict_key, "conflict_key")
    judgement = one_of(conflict_status, "conflict_status", ("open", "overdue", "resolved"))
    chosen = yes_or_no(preferred, "preferred")
    if key is None and (judgement or chosen):
        raise BadInput("conflict_status and preferred need a conflict_key to say which conflict.")
    return Standing(
        one_of(tier, "tier", get_args(Tier)),
        one_of(status, "status", get_args(Status)),
        clean_name(host_id, "host_id"),
        clean_name(host_version, "host_version"),
        key,
        None if judgement is None else judgement == "resolved",
        chosen if key else None,
    )


def one_of(text: str | None, label: str, choices: tuple[str, ...]) -> str | None:
    word = clean_text(text, label)
    if word is None:
        return None
    word = word.lower().replace(" ", "_").replace("-", "_")
    if word not in choices:
        raise BadInput(f"{label} can't be {quoted(text)}. It is one of: {', '.join(choices)}.")
    return word


def yes_or_no(value: bool | str | None, label: str) -> bool | None:
    word = "" if value is None else str(value).strip().lower()
    if word and word not in _YES + _NO:
        raise BadInput(f"{label} can't be {quoted(value)}. It is true or false.")
    return word in _YES if word else None
