"""Write the figures of docs/benchmarks.md from the kept results."""

import inspect

from benchmarks.harness import catalogue, results
from benchmarks.harness.bench import CHECKOUT
from benchmarks.harness.figures import Figure

PAGE = CHECKOUT / "docs" / "benchmarks.md"
MARKER = "<!-- The rest of this page is written by `python -m benchmarks --save`. -->\n"


def write() -> None:
    PAGE.write_text(render(), encoding="utf-8")


def render() -> str:
    """The page's own introduction, and then a section for each benchmark that has a result."""
    introduction = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    kept = {name: result for name in catalogue.names() if (result := results.load(name))}
    sections = [_section(name, result) for name, result in kept.items()]
    return "\n".join([introduction + MARKER, *sections])


def _section(name: str, result: results.Result) -> str:
    title, _, method = (inspect.getdoc(catalogue.module(name)) or name).partition("\n")
    paragraphs = [
        f"## {title.rstrip('.')}",
        method.strip().replace("``", "`"),
        _table(result.figures),
        f"`make bench ARGS={name}`, on {result.date}: {result.machine}.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _table(figures: list[Figure]) -> str:
    columns = {
        "Measure": [figure.measure for figure in figures],
        "Result": [figure.text(figure.value) for figure in figures],
        "GraphRAG": [figure.text(figure.peer) for figure in figures],
        "Target": [figure.target for figure in figures],
        "Met": [{"pass": "yes", "miss": "**no**", "": ""}[figure.verdict] for figure in figures],
        "Note": [figure.note for figure in figures],
    }
    used = [[heading, "---", *cells] for heading, cells in columns.items() if any(cells)]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*used, strict=True))
