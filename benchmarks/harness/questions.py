"""The public question sets, and the sets that are made from them."""

import csv
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import community_memory as cm
from benchmarks.harness.bench import Bench

#: A subject, a predicate, and an object or a value. An entity is its key, if it has one.
Row = tuple[str, str, str]

CONVERSATIONS = [f"conversations-{number}" for number in range(1, 6)]
_TWO_CONDITIONS = (
    "Who has the {} {} and the {} {}?",
    "Which people have {} {} and {} {}?",
    "Find someone whose {} is {} and whose {} is {}",
)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    #: It is answered by one row of each list, for any one of these ways to answer it.
    ways: list[list[list[int]]]

    def is_answered(self, found: Iterable[int]) -> bool:
        rows = set(found)
        return any(all(not rows.isdisjoint(need) for need in way) for way in self.ways)


@dataclass(frozen=True, slots=True)
class QuestionSet:
    team: cm.Team
    rows: list[Row]
    #: Each row as a sentence, as a flat search would hold it.
    texts: list[str]
    questions: list[Question]

    def recaller(self) -> Callable[[str], list[int]]:
        """Gives the rows of a recall's results."""
        numbers = defaultdict(list)
        for number, row in enumerate(self.rows):
            numbers[row].append(number)
        return lambda text: [
            n for r in cm.recall(self.team, text).results for n in numbers[_row(r)]
        ]


def load(bench: Bench, name: str) -> QuestionSet:
    """Imported and indexed, unless it has been."""
    folder = bench.public(f"questions/{name}")
    if name == "facts":
        team, file = bench.real("codex-s").team, bench.public("codex-s.tsv")
        with file.open(encoding="utf-8", newline="") as lines:
            statements = list(csv.DictReader(lines, delimiter="\t"))
    else:
        team, file = bench.database.team(name, create=True), folder / "statements.jsonl"
        statements = _json_lines(file)
        cm.import_files(team, [file])
    cm.reindex(team)
    ends = [(s["subject"], s["predicate"], s.get("object") or s["value"]) for s in statements]
    rows = [
        (s.get("subject_id") or a, p, s.get("object_id") or b.strip())
        for s, (a, p, b) in zip(statements, ends, strict=True)
    ]
    asked = _json_lines(folder / "questions.jsonl")
    questions = [Question(q["question"], [q["needs"]]) for q in asked]
    return QuestionSet(team, rows, [" ".join(each) for each in ends], questions)


def with_typos(clean: QuestionSet) -> QuestionSet:
    """Two neighbouring letters of each question's longest word are swapped."""
    chance = random.Random(0)

    def mistyped(text: str) -> str:
        word = max(re.findall(r"[^\W\d_]+", text), key=len)
        at = chance.choice([n for n in range(len(word) - 1) if word[n] != word[n + 1]])
        return text.replace(word, word[:at] + word[at + 1] + word[at] + word[at + 2 :], 1)

    return replace(clean, questions=[replace(q, text=mistyped(q.text)) for q in clean.questions])


def two_conditions(facts: QuestionSet, count: int = 200) -> QuestionSet:
    """Two statements of one subject make a question. Any subject that has both answers it."""
    chance = random.Random(0)
    by_subject, having = defaultdict(list), defaultdict(dict)
    for number, (subject, predicate, target) in enumerate(facts.rows):
        by_subject[subject].append(number)
        having[predicate, target][subject] = number
    names = {e.key: e.name for e in _entities(facts.team)}
    questions: list[Question] = []
    while len(questions) < count:
        numbers = by_subject[chance.choice(sorted(by_subject))]
        (_, p, a), (_, q, b) = (facts.rows[chance.choice(numbers)] for _ in range(2))
        if p != q and a != b:
            both = having[p, a].keys() & having[q, b].keys()
            ways = [[[having[p, a][subject]], [having[q, b][subject]]] for subject in both]
            text = chance.choice(_TWO_CONDITIONS).format(p, names[a], q, names[b])
            questions.append(Question(text, ways))
    return replace(facts, questions=questions)


def _entities(team: cm.Team) -> Iterable[cm.Entity]:
    page = cm.list_entities(team, limit=1_000)
    yield from page.entities
    while page.next_cursor:
        page = cm.list_entities(team, limit=1_000, cursor=page.next_cursor)
        yield from page.entities


def _row(result: cm.Relationship) -> Row:
    far = result.object.key or result.object.name if result.object else str(result.value)
    return result.subject.key or result.subject.name, result.predicate, far


def _json_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
