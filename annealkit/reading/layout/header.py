"""Where a table starts: below any title, with or without rows of names.

A line is left out only if it cannot be a row of the table, so that no faulty row is skipped.
"""

import re
from dataclasses import dataclass

import numpy as np

from annealkit.inputs.arrays import Integers
from annealkit.reading.grid import Grid
from annealkit.reading.layout.numeric_names import are_names
from annealkit.reading.layout.profile import Lines, Profile, rows_to_judge
from annealkit.reading.words import GAP, NUMBER, WORD

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°$€£].*|[nµμumck]?([mgslLVWJKN]|Hz|Pa|mol)[23²³]?(/\w+)?"
    r"|min|h|years?|days?|pp[mb]"
    r"|continuous|discrete|numeric|float|double|int(eger)?|class|meta|[cd]"  # or a column's type
)
_NO_RESULT = re.compile(r"(?i)[<>].*|n\.?[dtm]\.?|b\.?d\.?l?\.?|lo[dq]|missing|no \w+|not \w+")
RULE = re.compile(r"[-=_+:| ]*[-=_]{3}[-=_+:| ]*")
_COMMENT_MARKS = "#%!/ "


@dataclass(frozen=True)
class Top:
    """What stands above the row `start` of a grid."""

    start: int
    names: list[str]  # empty if there is no header
    titles: Integers  # the file's numbers of the lines above the header
    headings: Grid  # the header's other rows, such as one of units
    in_numbers: bool = False  # whether the names are numbers
    ends_at: int | None = None  # the number of cells in the line of names
    count: int | None = None  # a whole number that stands alone just above


def find_top(grid: Grid, profile: Profile, header: bool | None) -> Top:
    """`header` overrules the grid on whether it has names."""
    head = grid.part(slice(rows_to_judge(grid)))
    lines = profile.lines(head)
    valued = lines.numbers > 0
    clean = np.flatnonzero(valued & (lines.words == 0) & (lines.filled >= profile.usual))
    first = int(clean[0] if len(clean) else np.argmax(valued & (lines.numbers >= lines.words)))
    wordy = np.flatnonzero(lines.wide[:first] & (lines.words > lines.numbers)[:first])

    if header is not False and len(wordy):
        row = max(wordy.tolist(), key=lambda row: _merit(head, row, lines, profile))
        start = row + 1
        while start < first and _is_heading(head, start, lines, profile, start > row + 1):
            start += 1
        above = row
        while above - 1 in wordy and head.rows[above] - head.rows[above - 1] == 1:
            above -= 1
        # Years can stand under the names of their groups.
        partial = not _names_all(_cells(head, row), profile)
        in_numbers = partial and are_names(grid, start, profile, ask=False)
        rows = range(above if partial else row, start + in_numbers)
        return _with_names(head, rows, row, profile, in_numbers)

    start = _first_row(head, first, lines, len(grid))
    if header or (header is None and are_names(grid, start, profile, ask=True)):
        follows = start > 0 and head.rows[start] - head.rows[start - 1] == 1
        grouped = (
            follows and lines.words[start - 1] and not _names_all(_cells(head, start), profile)
        )
        return _with_names(head, range(start - bool(grouped), start + 1), start, profile, True)
    return Top(start, [], head.rows[:start], head.part([]), count=_count(head, start))


def commented_names(comments: Grid, profile: Profile) -> tuple[int, list[str]] | None:
    """The last of the comments above a table that has a name for each column, and those names."""
    width, found = int(np.flatnonzero(profile.used)[-1]) + 1, []
    for row in range(len(comments)):
        cells = _cells(comments, row)
        length = int(np.flatnonzero(comments.part([row]).filled())[-1]) + 1
        first = cells[0].lstrip(_COMMENT_MARKS)
        spaced = comments.part([row]).absent().any() or length > width
        if not first and length == width + 1:
            found.append((row, [*cells[1:], ""]))
        elif length == width and (first or not spaced) and width > 1:
            # A column can be called "#", or "% change".
            found.append((row, [first if first and cells[0][0] == "#" else cells[0], *cells[1:]]))
    # Units may follow the names. They repeat themselves, or are seen for what they are.
    has_units = len(found) > 1 and found[-1][0] - found[-2][0] == 1
    if has_units and (len(set(last := found[-1][1][:width])) < width or _are_units(last[1:])):
        found.pop()
    return found[-1] if found else None


def _cells(head: Grid, row: int) -> list[str]:
    cells: list[str] = head.part([row]).texts()[0].tolist()
    return cells


def _names_all(cells: list[str], profile: Profile) -> bool:
    """Whether each numeric column but the first gets a name of its own."""
    names = [cell for j, cell in enumerate(cells) if profile.numeric[j] and (cell or j)]
    return len(set(names)) == len(names) and all(names)


def _words(head: Grid, row: int, profile: Profile) -> list[str]:
    """Those that a row has in the numeric columns."""
    cells = head.part([row], profile.numeric)
    words: list[str] = cells.texts()[cells.contents() == WORD].tolist()
    return words


def _merit(head: Grid, row: int, lines: Lines, profile: Profile) -> tuple[int, ...]:
    """How well a row of words would do as the names. What comes first counts most."""
    words = _words(head, row, profile)
    follows = row > 0 and head.rows[row] - head.rows[row - 1] == 1
    under_names = follows and lines.words[row - 1] >= lines.words[row] and lines.wide[row - 1]
    return (
        not (under_names and _are_units(words)),
        len(set(words)),
        -abs(int(lines.filled[row]) - int(profile.used.sum())),
        row > 0 and not follows,
        2 * sum(" " in word for word in words) < len(words),
        -row,
    )


def _are_units(words: list[str]) -> bool:
    return all(map(_UNIT.fullmatch, words))


def _is_heading(head: Grid, row: int, lines: Lines, profile: Profile, third: bool) -> bool:
    """Whether a row under the names describes the columns, and is no row that lacks its values."""
    if is_rule(head, row):
        return True
    words = _words(head, row, profile)
    if lines.numbers[row] or not words:
        return third and not lines.numbers[row] and not lines.wide[row]
    describes = len(set(words)) > 1 or words[0].count(" ") > 0
    return _are_units(words) or (describes and not any(map(_NO_RESULT.fullmatch, words)))


def is_rule(grid: Grid, row: int) -> bool:
    """Whether it is a line drawn across the table."""
    return all(RULE.fullmatch(cell) for cell in _cells(grid, row) if cell)


def _with_names(head: Grid, rows: range, row: int, profile: Profile, in_numbers: bool) -> Top:
    names = _cells(head, row)
    others = [each for each in rows if each != row]
    if others and not _names_all(names, profile):
        names = _joined([_cells(head, each) for each in rows if not is_rule(head, each)], profile)
        others = [each for each in others if is_rule(head, each)]
    length = int((~head.part(list(rows)).absent()).sum(axis=1).max())
    titles, count = head.rows[: rows[0]], _count(head, rows[0])
    return Top(rows[-1] + 1, names, titles, head.part(others), in_numbers, length, count)


def _joined(rows: list[list[str]], profile: Profile) -> list[str]:
    """Put the name of a group, which stands over its first column, before that of each."""
    for cells in rows[:-1]:
        for j in np.flatnonzero(profile.numeric[1:] & profile.numeric[:-1]) + 1:
            cells[j] = cells[j] or cells[j - 1]
    return [" ".join(filter(None, dict.fromkeys(column))) for column in zip(*rows, strict=True)]


def _first_row(head: Grid, first: int, lines: Lines, total: int) -> int:
    """Go up from a sound row of a table with no names, over rows that are short or faulty."""
    contents = head.contents()
    numbers = (contents == NUMBER).sum(axis=1)
    while first > 0:
        row, follows = first - 1, head.rows[first] - head.rows[first - 1] == 1
        if not lines.wide[row] and _counts_rows(head, row, total - first, lines):
            break
        full = lines.wide[row] and (lines.numbers[row] or lines.words[row] or GAP in contents[row])
        short = follows and (lines.numbers[row] or _starts_triangle(head, row, numbers))
        if not (full or short):
            break
        first = row
    return first


def _counts_rows(head: Grid, row: int, below: int, lines: Lines) -> bool:
    """Whether it starts with the number of objects, and is no triangle's shortest row."""
    stated = head.part([row], [0]).values(".")[0, 0]
    shorter = lines.filled[row] + 1 == lines.filled[row + 1]
    return bool(stated == below or (stated == below + 1 and not shorter)) and not (
        shorter and row > 0 and lines.filled[row - 1] == 1 and lines.numbers[row - 1] == 1
    )


def _starts_triangle(head: Grid, row: int, numbers: Integers) -> bool:
    """Whether it is the bare name of the first object, in a triangle that has no diagonal."""
    if numbers[row : row + 3].tolist() != [0, 1, 2] or head.part([row]).filled().sum() > 2:
        return False
    below = head.part([row + 1, row + 2])
    values = below.values_by_either_mark()
    first, second = (each[~np.isnan(each)] for each in values)
    on_diagonal = first[0] == second[1] and (first[0] == 0 or first[0] > second[0])
    return bool(not on_diagonal and (below.contents()[:, 0] == WORD).all())


def _count(head: Grid, start: int) -> int | None:
    above = head.part(slice(max(start - 1, 0), start))
    return (
        int(text) if above.filled().sum() == 1 and (text := above.text(0, 0)).isdecimal() else None
    )
