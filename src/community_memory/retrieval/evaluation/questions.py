"""Score recall on a user's own questions, each with the statements that answer it."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from community_memory.database.scope import Team
from community_memory.errors import BadInput
from community_memory.knowledge.records import Entity, Relationship, Statement
from community_memory.knowledge.text import fold, quoted
from community_memory.retrieval.arguments import check_query, check_slots
from community_memory.retrieval.recall.answer import recall
from community_memory.retrieval.records import DEFAULT_LIMIT

MAX_QUESTIONS = 100_000
MAX_FILE_BYTES = 100 * 2**20

_FIELDS = ("relationship_id", "subject", "predicate", "object", "value")
# A row as it was imported will do, with its sources and other fields.
_KNOWN_KEYS = {*_FIELDS, *Statement._fields}
_FORM = 'Each need is an ID, or an object such as {"subject": "Leaf", "object": "Ann"}.'

#: What a result must have. Any one of a need's patterns meets it.
_Pattern = dict[str, str]


@dataclass(frozen=True, slots=True)
class Case:
    question: str
    needs: list[list[_Pattern]]


@dataclass(frozen=True, slots=True)
class QuestionScore:
    questions: int
    answered: int
    #: The share of questions whose needs were all among the results.
    share_answered: float
    missed: tuple[str, ...]


def evaluate_questions(
    team: Team, path: str | os.PathLike[str], *, limit: int = DEFAULT_LIMIT
) -> QuestionScore:
    """Recall each question of a JSON Lines file, and see if the statements it ``needs`` come back.

    A question that needs nothing is answered by giving no result.
    """
    check_slots(limit, "limit", least=1)
    cases = read_cases(_lines(Path(path)))
    if not 0 < len(cases) <= MAX_QUESTIONS:
        raise BadInput(f"{path} must hold from 1 to {MAX_QUESTIONS:,} questions.")
    return score_cases(team, cases, limit)


def score_cases(team: Team, cases: list[Case], limit: int) -> QuestionScore:
    missed = []
    for case in cases:
        # Values are compared whole, whatever the team's setting.
        results = recall(team, case.question, limit=limit, max_value_chars=2**31).results
        met = (any(_has(r, pattern) for r in results for pattern in need) for need in case.needs)
        if not (all(met) if case.needs else not results):
            missed.append(case.question)
    answered = len(cases) - len(missed)
    return QuestionScore(len(cases), answered, answered / len(cases), tuple(missed))


def read_cases(lines: Iterable[tuple[str, str]]) -> list[Case]:
    """Each line of JSON comes after its place, for messages."""
    cases = []
    for place, line in lines:
        try:
            cases.append(_case(json.loads(line, parse_float=str)))
        except (json.JSONDecodeError, RecursionError):
            cause = "It isn't one JSON object. Give one question on each line, with no array."
            raise BadInput(f"{place}: {cause}") from None
        except BadInput as error:
            raise BadInput(f"{place}: {error}") from None
    return cases


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        with path.open(encoding="utf-8-sig") as file:
            yield from (
                (f"{path}, line {n}", line) for n, line in enumerate(file, 1) if line.strip()
            )
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} isn't UTF-8. Save it in that encoding.") from None


def _case(row: object) -> Case:
    if not isinstance(row, dict) or not isinstance(row.get("needs"), list):
        raise BadInput("Give a `question`, and the list of statements that it `needs`.")
    if not (question := check_query(row.get("question"))):
        raise BadInput("The `question` is missing.")
    return Case(question, [_patterns(need) for need in row["needs"]])


def _patterns(need: object) -> list[_Pattern]:
    """One statement, or a list of which any will do."""
    if isinstance(need, list) and need and not _is_triple(need):
        return [_pattern(each) for each in need]
    return [_pattern(need)]


def _pattern(given: object) -> _Pattern:
    if isinstance(given, str) and given.startswith("rel_"):
        return {"relationship_id": given}
    if isinstance(given, list) and _is_triple(given):
        given = dict(zip(("subject", "predicate", "object"), given, strict=True))
    if not isinstance(given, dict):
        raise BadInput(f"{quoted(json.dumps(given))} isn't a statement. {_FORM}")
    if unknown := sorted(given.keys() - _KNOWN_KEYS):
        raise BadInput(f"A need has no key named {quoted(unknown[0])}. {_FORM}")
    texts = {
        name: fold(value if isinstance(value, str) else json.dumps(value))
        for name, value in given.items()
        if value not in (None, "")
    }
    stand_ins = {"subject": "subject_id", "object": "object_id"}
    if texts.keys().isdisjoint(("object", "object_id")):  # Beside a triple, a note is evidence.
        stand_ins["value"] = "note"
    texts = {name: texts[other] for name, other in stand_ins.items() if other in texts} | texts
    if texts.keys().isdisjoint(_FIELDS):
        raise BadInput(f"A need has none of: {', '.join(_FIELDS)}. {_FORM}")
    if "relationship_id" not in texts:  # A denial doesn't answer a need for the claim.
        texts.setdefault("polarity", "positive")
    if texts.get("polarity", "positive") not in ("positive", "negative"):
        raise BadInput("A need's polarity is positive or negative.")
    return {name: texts[name] for name in (*_FIELDS, "polarity", "scope") if name in texts}


def _is_triple(given: list[object]) -> bool:
    texts = [each for each in given if isinstance(each, str) and not each.startswith("rel_")]
    return len(texts) == len(given) == 3


def _has(result: Relationship, pattern: _Pattern) -> bool:
    far = _names(result.object) | {fold(result.value or "")}
    ways = [(_names(result.subject), far), *[(far, _names(result.subject))] * result.undirected]
    rest: dict[str, set[str]] = {
        "relationship_id": {result.relationship_id},
        "predicate": {fold(result.predicate)},
        "polarity": {result.polarity},
        "scope": {fold(result.scope or "")},
    }
    return any(
        all(
            value in (rest | {"subject": a, "object": b, "value": b})[name]
            for name, value in pattern.items()
        )
        for a, b in ways
    )


def _names(entity: Entity | None) -> set[str]:
    return {fold(entity.name), fold(entity.key or ""), entity.entity_id} if entity else set()
