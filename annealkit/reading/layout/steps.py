"""Finding the table in a grid, and reporting each line that is left out."""

import numpy as np

from annealkit.inputs.arrays import Booleans, Integers
from annealkit.reading.formats.source import COMMENT, Source
from annealkit.reading.grid import Grid
from annealkit.reading.layout.footer import count_notes
from annealkit.reading.layout.header import commented_names, find_top
from annealkit.reading.layout.phylip import unwrapped
from annealkit.reading.layout.profile import Profile
from annealkit.reading.layout.summaries import summary_rows
from annealkit.reading.request import Request
from annealkit.reading.table import Table, below_the_rest
from annealkit.reading.wording import counted, listed
from annealkit.reading.words import NUMBER, WORD


def find_table(source: Source, request: Request) -> Table:
    notes = list(source.notes)
    grid = source.grid.with_gaps(request.missing)
    if source.names is not None:
        return Table(grid, list(source.names), notes, request.decimal, categories=source.categories)

    grid = grid.part(grid.filled_along(1))
    if not len(grid):
        raise ValueError("it is empty")
    marked = _marked(grid)
    profile = Profile.of(grid if marked.all() else grid.part(~marked))
    marked[marked] = ~_could_be_data(grid.part(marked), profile)
    comments, grid = grid.part(marked), grid.part(~marked)
    if not len(grid):
        raise ValueError("it has only comments")
    if request.relates is not False and (phylip := unwrapped(grid)):
        notes += _skipped(comments.rows, "comment")
        return Table(*phylip, notes, request.decimal, source.usual_mark)

    top = find_top(grid, profile, request.header)
    body, header, comment_rows = grid.part(slice(top.start, None)), top.names, comments.rows
    above = comments.part(comments.rows < grid.rows[min(top.start, len(grid) - 1)])
    if not header and request.header is not False and (found := commented_names(above, profile)):
        header, comment_rows = found[1], np.delete(comment_rows, found[0])
    notes += _skipped(comment_rows, "comment") + _skipped(top.titles, "line", " above the table")
    if not request.transpose:  # which reports them as its text columns
        notes += _skipped(top.headings.rows, "further row", " of the header")
    if request.header is None and not header:
        notes.append("Found no row of names. If the first row is one, add --header.")
    if request.header is None and top.in_numbers:
        notes.append("Took a row of numbers for the names. If it is data, add --no-header.")

    end = len(body) - count_notes(body, profile)
    notes += _skipped(body.rows[end:], "line", " of notes below the table")
    body = body.part(slice(end))
    if len(sums := summary_rows(body, profile)):
        notes += _skipped(body.rows[sums], "row", " of totals or means")
        body = body.part(np.delete(np.arange(len(body)), sums))
    if not len(body):
        raise ValueError("it has no rows below its header")

    used = body.filled_along(0)
    header = _over_columns(header, body, used, top.ends_at)
    used |= np.array([bool(name) for name in header] or False)
    header = [name for name, kept in zip(header, used, strict=False) if kept]
    return Table(
        body.part(columns=used),
        header,
        notes,
        request.decimal,
        source.usual_mark,
        headings=top.headings.part(columns=used),
        count=top.count,
        short=_short_rows(body),
    )


def _short_rows(body: Grid) -> Integers:
    if not body.part(columns=[-1]).absent().any():
        return np.zeros(0, np.int64)
    return np.flatnonzero(below_the_rest((~body.absent()).sum(axis=1)))


def _skipped(rows: Integers, what: str, where: str = "") -> list[str]:
    if not len(rows):
        return []
    lines = f"{rows[0]}–{rows[-1]}" if 1 < len(rows) == rows[-1] - rows[0] + 1 else listed(rows)
    return [f"Skipped {counted(len(rows), what)}{where} (line{'s' * (len(rows) > 1)} {lines})."]


def _marked(grid: Grid) -> Booleans:
    """The rows that start as a comment does."""
    marked = grid.starting("#%!/")
    marked[marked] = [
        bool(COMMENT.match(text)) for text in grid.part(marked, slice(1)).texts().ravel().tolist()
    ]
    return marked


def _could_be_data(rows: Grid, profile: Profile) -> Booleans:
    """A name can start with #, and so does a spreadsheet's error."""
    lines = profile.lines(rows)
    spaced = np.array(
        [text[:2] in ("#", "# ", "%") for text in rows.part(columns=[0]).texts()[:, 0]], bool
    )
    only_values = (lines.words == 0) & (lines.numbers > 0) & (lines.filled <= profile.used.sum())
    return (only_values & ~spaced) | (rows.part(columns=[0]).contents()[:, 0] != WORD)


def _over_columns(header: list[str], body: Grid, used: Booleans, ends_at: int | None) -> list[str]:
    """Line the names up with the columns, and refuse a row that has cells beyond them."""
    if ends_at is None or not used[ends_at:].any():
        return header
    beyond = body.part(columns=slice(ends_at, None))
    present = ~beyond.absent()[:, 0]
    reach = (~body.absent()).sum(axis=1)
    if 2 * present.sum() <= len(body) and not (np.diff(reach) == 1).all():
        row = body.rows[beyond.filled().any(axis=1).argmax()]
        raise ValueError(f"row {row} has more cells than the header has names")
    first, last = (body.part(present, [j]) for j in (0, ends_at))
    labelled_last = (first.contents() == NUMBER).all() and not (last.contents() == NUMBER).any()
    names = first.texts()[:, 0]
    distinct = len(set(names)) == len(names) and (first.values(".") % 1 > 0).sum() == 0
    if used[ends_at + 1 :].any() or not distinct or (labelled_last and names[0] != "1"):
        return header
    return ["", *header[:-1]]  # R gives its row names no heading
