"""The command's arguments. What does the work is imported only once they are read."""

import math
import re
import sys
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer
from typer import Argument, Option
from typer.models import OptionInfo

import annealkit
from annealkit.cli.process import command_process
from annealkit.inputs import parameters

_MOST_COUNTS = 100  # values of k, or dimensions, in one command: each is a search
_REFUSED = 2  # the exit status, which is also that of a mistake in the arguments

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _within(kind: object, help: str) -> OptionInfo:
    """An option whose help shows the bounds of `kind`, a number type of inputs/parameters.py."""
    _, bounds = get_args(kind)
    return Option(min=bounds.ge, max=bounds.le, help=help)


File = Annotated[
    Path, Argument(help="Features or distances, as text, a spreadsheet, Parquet or npy.")
]
Out = Annotated[Path | None, Option(help="The folder to write.  [default: named after FILE]")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="Known groups, to compare with.")]
Columns = Annotated[
    list[str] | None,
    Option(
        metavar="A,B,...",
        help="The features, by name, number or range (2..5).  [default: all numeric]",
    ),
]
Exclude = Annotated[list[str] | None, Option(metavar="A,B,...", help="Columns to leave out.")]
Missing = Annotated[
    list[str] | None, Option(metavar="CODE,...", help="What marks a missing value, such as -999.")
]
Similarities = Annotated[
    bool, Option("--similarities", help="FILE holds similarities, to be made distances.")
]
Transpose = Annotated[bool, Option("--transpose", help="Take the columns for the objects.")]
Standardize = Annotated[bool, Option("--standardize", help="Give every feature variance 1.")]
Drop = Annotated[bool, Option("--drop-incomplete", help="Leave out rows with a missing feature.")]
Distances = Annotated[bool | None, Option(help="Whether FILE holds distances.  [default: detect]")]
Header = Annotated[bool | None, Option(help="Whether FILE has a row of names.  [default: detect]")]
Decimal = Annotated[Literal[".", ","] | None, Option(help="The decimal mark.  [default: detect]")]
Sheet = Annotated[str | None, Option(help="A spreadsheet's sheet.  [default: the first with data]")]
Metric = Annotated[str, Option(help="Any SciPy distance, such as cosine.")]
Effort = Annotated[float, Option(help="Multiplies the length of the search.")]
Seed = Annotated[int, _within(parameters.FixedSeed, "The same seed gives the same result.")]
Jobs = Annotated[int, _within(parameters.Jobs, "Threads; -1 is every core.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"annealkit {annealkit.__version__}")
        raise typer.Exit


@app.callback()
def _commands(
    version: Annotated[bool, Option("--version", callback=_show_version, is_eager=True)] = False,
) -> None:
    """Map or cluster a file by annealing. To rerun the thesis, see annealkit-replicate."""


@app.command("map")
def _map(
    context: typer.Context,
    file: File,
    out: Out = None,
    stress: Annotated[
        parameters.Stress, Option(help="What to minimise. ordinal is non-metric MDS.")
    ] = "sammon",
    dimensions: Annotated[
        str,
        Option(
            metavar="D", help="Of the map, up to 100. A range, such as 1..5, compares stresses."
        ),
    ] = "2",
    metric: Metric = "euclidean",
    label: Label = None,
    columns: Columns = None,
    exclude: Exclude = None,
    missing: Missing = None,
    standardize: Standardize = False,
    drop_incomplete: Drop = False,
    distances: Distances = None,
    similarities: Similarities = False,
    transpose: Transpose = False,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    effort: Effort = 1.0,
    seed: Seed = 0,
    n_jobs: Jobs = -1,
) -> None:
    """Map the rows of FILE so that their distances are kept.

    Writes map.csv, map.png, map.pdf, map.html, model.npz and summary.json.
    """
    counts = _counts("--dimensions", dimensions, parameters.MOST_DIMENSIONS)
    from annealkit.cli.mapping import map_file
    from annealkit.cli.options import MapOptions

    map_file(MapOptions.of(context.params), counts)


@app.command("cluster")
def _cluster(
    context: typer.Context,
    file: File,
    k: Annotated[
        str, Option("-k", "--clusters", metavar="K", help="How many: 4, or a range such as 2..8.")
    ],
    out: Out = None,
    criterion: Annotated[
        parameters.BuiltIn | None,
        Option(
            help="What to minimise. Under thresholded, K is only an upper bound.  "
            "[default: square_error, or medoids for distances and other metrics]"
        ),
    ] = None,
    threshold: Annotated[
        str | None,
        Option(metavar="NUMBER|mean", help="For thresholded.  [default: from the data's groups]"),
    ] = None,
    metric: Metric = "euclidean",
    min_size: Annotated[int, _within(parameters.ClusterSize, "The fewest rows in a cluster.")] = 1,
    max_size: Annotated[
        int | None, _within(parameters.ClusterSize, "The most rows in a cluster.")
    ] = None,
    label: Label = None,
    columns: Columns = None,
    exclude: Exclude = None,
    missing: Missing = None,
    standardize: Standardize = False,
    drop_incomplete: Drop = False,
    distances: Distances = None,
    similarities: Similarities = False,
    transpose: Transpose = False,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    effort: Effort = 1.0,
    seed: Seed = 0,
    n_jobs: Jobs = -1,
) -> None:
    """Divide the rows of FILE into clusters.

    Writes clusters.csv, centres.csv, clusters.png, clusters.pdf, clusters.html, model.npz and
    summary.json.
    """
    counts = _counts("-k", k)
    from annealkit.cli.clustering import cluster_file
    from annealkit.cli.options import ClusterOptions

    cluster_file(ClusterOptions.of(context.params), counts)


@app.command("apply")
def _apply(
    context: typer.Context,
    result: Annotated[Path, Argument(metavar="DIR", help="What map or cluster has written.")],
    file: Annotated[Path, Argument(help="Rows with the same columns, which go by their names.")],
    out: Out = None,
    missing: Missing = None,
    drop_incomplete: Annotated[
        bool | None, Option(help="Leave out rows with a missing feature.")
    ] = None,
    transpose: Annotated[bool | None, Option(help="Take the columns for the objects.")] = None,
    header: Annotated[bool | None, Option(help="Whether FILE has a row of names.")] = None,
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")] = None,
    sheet: Sheet = None,
    n_jobs: Jobs = -1,
) -> None:
    """Put the rows of FILE on an earlier map, or into earlier clusters.

    Writes map.csv with its figure, or clusters.csv, and summary.json. FILE is read with the earlier
    options, but for --sheet and those that are given here.
    """
    from annealkit.cli.applying import apply_result

    apply_result(context.params)


def _counts(option: str, text: str, greatest: float = math.inf) -> range:
    match = re.fullmatch(r"(\d{1,9})(?:(?:\.\.|-|:)(\d{1,9}))?", text.strip())
    counts = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not 0 < len(counts) <= _MOST_COUNTS or counts[0] < 1 or counts[-1] > greatest:
        end = f" to {greatest}" if greatest < math.inf else ""
        raise ValueError(
            f"{option} is {text}. Give a number from 1{end}, or a range such as 2..8 of at most "
            f"{_MOST_COUNTS}"
        )
    return counts


def run(words: list[str]) -> int:
    """Carry out a command line, and return its exit status."""
    try:
        app(words, prog_name="annealkit")
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except (ValueError, OSError, MemoryError) as error:
        cause = (
            "there is not enough memory for this file" if isinstance(error, MemoryError) else error
        )
        print(f"error: {cause}", file=sys.stderr)
    return _REFUSED


@command_process()
def main() -> None:
    sys.exit(run(sys.argv[1:]))
