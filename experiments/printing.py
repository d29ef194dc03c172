"""Findings in the terminal."""

from collections import Counter

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from analysis.table import Table
from experiments.export import Exported


def print_table(console: Console, table: Table) -> None:
    console.print(Text(f"\n{table.title}", "bold"))
    if not table.shown.empty:
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in table.shown:
            grid.add_column(Text(name), overflow="fold")
        for row in table.shown.itertuples(index=False):
            grid.add_row(*map(Text, row))
        console.print(grid)
    for note in table.notes:
        console.print(Text(note, "dim"))


def print_findings(console: Console, exported: Exported) -> None:
    """Print the tables that the configs ask for, and then the verdicts."""
    tables = [table for chapter in exported.chapters for table in chapter.tables]
    for table in [*tables, *exported.summary.tables[:1]]:
        print_table(console, table)
    if exported.summary.cells_outside:
        console.print(f"\n{exported.summary.cells_outside}")


def print_failures(console: Console, exported: Exported) -> int:
    """Report an experiment's failed runs by cause, and return how many there are."""
    failed = exported.chapters[0].results.failed
    causes = Counter(zip(failed["method"], failed["error"], strict=True))
    for (method, error), count in causes.most_common(5):
        console.print(f"error: {count} runs of {method} failed: {error}", soft_wrap=True)
    if len(failed):
        where = exported.folder / "runs.csv"
        console.print(f"{len(failed)} failed runs are listed in {where}.", soft_wrap=True)
    return len(failed)
