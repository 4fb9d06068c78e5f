"""Write the figures of docs/benchmarks.md from the kept results."""

import inspect

from benchmarks.harness import catalogue, chart, results
from benchmarks.harness.bench import CHECKOUT
from benchmarks.harness.figures import Figure

PAGE = CHECKOUT / "docs" / "benchmarks.md"
CHART = PAGE.with_suffix(".svg")
MARKER = "<!-- The rest of this page is written by `python -m benchmarks --save`. -->\n"


def write() -> None:
    """Keep the page's introduction, and follow it with each benchmark that has a result."""
    introduction = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    kept = {name: result for name in catalogue.names() if (result := results.load(name))}
    figures = [figure for result in kept.values() for figure in result.figures]
    sections = [_section(name, result) for name, result in kept.items()]
    text = "\n".join([introduction + MARKER, _overview(figures), *sections])
    PAGE.write_text(text, encoding="utf-8")
    if charted := [figure for figure in figures if figure.peer is not None]:
        chart.draw(charted, CHART)


def _overview(figures: list[Figure]) -> str:
    held = [figure for figure in figures if figure.verdict]
    missed = [
        f"- {figure.measure}: {figure.text(figure.value)}, against {figure.target}."
        for figure in held
        if figure.verdict == "miss"
    ]
    lost = [
        f"- {figure.measure}: {figure.text(figure.peer)}, against our {figure.text(figure.value)}."
        for figure in figures
        if figure.peer_wins
    ]
    paragraphs = [
        "## At a glance",
        f"![Community Memory beside GraphRAG. The tables below hold the figures.]({CHART.name})",
        f"{len(held) - len(missed)} of {len(held)} targets are met.",
        *(["These are missed:", "\n".join(missed)] if missed else []),
        *(["GraphRAG wins here:", "\n".join(lost)] if lost else []),
    ]
    return "\n\n".join(paragraphs) + "\n"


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
