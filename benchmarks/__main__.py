"""Run benchmarks, and print each figure beside its target."""

import compileall
import os
import sys
import time
import traceback
from pathlib import Path

import click

from benchmarks.harness import Bench, Figure, Skipped, catalogue, page, results
from benchmarks.harness.bench import CHECKOUT, scratch_bench

# It takes as long as all the others together.
_ONLY_BY_NAME = ("ten_million",)


@click.command(epilog=f"The benchmarks are: {', '.join(catalogue.names())}.")
@click.argument("names", nargs=-1, type=click.Choice(catalogue.names()), metavar="[NAME]...")
@click.option("--save", is_flag=True, help="Keep the figures, and rewrite docs/benchmarks.md.")
@click.option("--page-only", is_flag=True, help="Rewrite that page from the kept figures.")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    default=CHECKOUT.parent / "shared" / "data",
    help="The folder of public graphs.",
)
def main(names: tuple[str, ...], save: bool, page_only: bool, data: Path) -> None:
    """Run the named benchmarks, or all but ten_million. Exits with 1 if a target is missed."""
    if page_only:
        page.write()
        return
    # The figures are for the defaults, whatever this shell has set.
    for variable in list(os.environ):
        if variable.startswith("COMMUNITY_MEMORY_") and variable != "COMMUNITY_MEMORY_PG_BIN":
            del os.environ[variable]
    # As installing does. Where Python may not write bytecode, each command would compile it again.
    compileall.compile_dir(CHECKOUT / "src", quiet=1)
    chosen = names or [name for name in catalogue.names() if name not in _ONLY_BY_NAME]
    with scratch_bench(data) as bench:
        failed = [name for name in chosen if not _run(name, bench, save=save)]
    if save:
        page.write()
    if failed:
        click.secho(f"\nMissed a target or failed: {', '.join(failed)}", fg="red")
        sys.exit(1)


def _run(name: str, bench: Bench, *, save: bool) -> bool:
    click.secho(f"\n{name}", bold=True)
    started, figures = time.perf_counter(), []
    try:
        for figure in catalogue.module(name).run(bench):
            figures.append(figure)
            click.echo(_line(figure))
    except Skipped as reason:
        click.secho(f"  Skipped. {reason}", fg="yellow")
        return True
    except Exception:  # The others took minutes to set up, and can still run.
        traceback.print_exc()
        return False
    click.secho(f"        ({time.perf_counter() - started:.0f} s)", dim=True)
    if save:
        results.save(name, figures, bench.database)
    return all(figure.verdict != "miss" for figure in figures)


def _line(figure: Figure) -> str:
    verdict = click.style(f"{figure.verdict:4}", fg="red" if figure.verdict == "miss" else "green")
    remarks = [
        figure.target and f"target {figure.target}",
        "" if figure.peer is None else f"GraphRAG {figure.text(figure.peer)}",
        figure.note,
    ]
    beside = "; ".join(filter(None, remarks))
    return f"  {verdict}  {figure.measure:<66} {figure.text(figure.value):>9}  {beside}".rstrip()


if __name__ == "__main__":
    main()
