"""Random tables and matrices that leave a person in no doubt, and the forms that a file gives them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, combinations_with_replacement, permutations, product

import numpy as np
from scipy.spatial.distance import pdist, squareform

from .writers import Line, compressed, npy, ods, parquet, text, xls, xlsx

WORDS = "ant bee cat dog eel fox gnu hen ibis jay koi lark mole newt owl pig ram seal".split()  # noqa: SIM905
ACCENTED = ["Växjö", "Málaga", "Zürich", "Besançon", "Tromsø"]
BEYOND_LATIN = ["東京", "Αθήνα", "done✓", "Łódź", "Київ"]
PUNCTUATED = ["Smith, J.", 'the "big" one', "O'Neil", "a;b", "New York"]
QUANTITIES = ["length", "width", "height", "mass", "depth", "speed", "area", "volume"]


@dataclass(frozen=True)
class Cell:
    """A cell that a test may damage. Whatever else a layout holds is left alone."""

    value: object
    of: object = None  # the row of a table, or the pair of a matrix, that it belongs to
    is_value: bool = False  # a feature or a distance, and not a name or a label


@dataclass(frozen=True)
class Form:
    layout: Callable
    write: Callable = field(default_factory=text)
    options: dict = field(default_factory=dict)
    names: list = field(default_factory=list)  # given to the first objects


@dataclass(frozen=True)
class Table:
    values: list
    features: list
    names: list
    groups: list


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray
    names: list
    shuffle: list  # another order of the objects


def random_names(rng, n, first):
    return [*first, *rng.permutation(WORDS).tolist()][:n]


def random_table(rng, first_names=()):
    """Columns of like size with two decimals, so that none looks like a code or like thousands."""
    n, p = rng.integers(8, 15), rng.integers(2, 6)
    columns = (rng.uniform(-30, 60, (p, 1)) + rng.uniform(0, 40, (p, n))).round(2).tolist()
    if p > 2 and rng.random() < 0.5:
        columns[-1] = rng.integers(0, 30, n).tolist()
    return Table(
        [list(row) for row in zip(*columns, strict=True)],
        rng.permutation(QUANTITIES)[:p].tolist(),
        random_names(rng, n, first_names),
        rng.permutation(np.resize(["red", "green", "blue"], n)).tolist(),
    )


def random_matrix(rng, first_names=(), *, similarities=False):
    """Distances among random points, all whole or all with two decimals, and none of them zero."""
    n = rng.integers(5, 10)
    values = squareform(1 + pdist(rng.uniform(0, 40, (n, 3))))
    if similarities:
        values = np.exp(-values / 30).round(2)
    else:
        values = values.round(2) if rng.random() < 0.7 else values.astype(int)
    return Matrix(values, random_names(rng, n, first_names), rng.permutation(n).tolist())


def table_rows(
    table,
    *,
    header=True,
    corner=("name",),
    named=True,
    grouped=False,
    second=None,
    above=(),
    below=(),
):
    """`second` gives the text under each feature's name, in a second row of the header."""
    rows = [
        [Cell(table.names[i], i)] * named
        + [Cell(value, i, True) for value in values]
        + [Cell(table.groups[i], i)] * grouped
        for i, values in enumerate(table.values)
    ]
    if second:
        rows.insert(0, [None] * named + [second(name) for name in table.features])
    if header:
        names = [*(corner if named else ()), *table.features, *["group"] * grouped]
        rows.insert(0, [name and Cell(name) for name in names])
    return [*_lines(above), *rows, *_lines(below)]


def _lines(lines):
    return [[Line(line)] if line else [] for line in lines]


def with_blank_rows(table):
    rows = table_rows(table)
    return [[], *rows[:4], [], *rows[4:], [], []]


def with_margins(table):
    return [[], [], *([None, *row] for row in table_rows(table))]


def with_totals(table):
    return [*table_rows(table), ["Total", *np.sum(table.values, axis=0).round(2).tolist()]]


def with_row_numbers(table, *, corner, spell):
    """As R and pandas write a table whose rows have no names."""
    header, *rows = table_rows(table, named=False)
    return [[*corner, *header], *([Cell(spell(i), i), *row] for i, row in enumerate(rows))]


def with_commented_header(table):
    above = ["# Measured in spring, at one site.", "#", "# " + " ".join(table.features)]
    return table_rows(table, header=False, named=False, above=above)


def arff(table):
    above = [
        "% Measured in spring, at one site.",
        "@relation animals",
        "",
        *(f"@attribute {name} numeric" for name in table.features),
        "@attribute group {red,green,blue}",
        "",
        "@data",
    ]
    return table_rows(table, header=False, named=False, grouped=True, above=above, below=["%"])


def transposed(table):
    return [list(column) for column in zip(*table_rows(table), strict=True)]


def matrix_rows(
    matrix, *, part="whole", diagonal=True, fill=(), top=True, left=True, corner=(None,)
):
    """`fill` holds what stands for each cell outside the triangle: nothing, if rows are ragged."""
    n = len(matrix.names)
    rows = [[*(corner if left else ()), *map(Cell, matrix.names)]] * top
    for i, name in enumerate(matrix.names):
        inside = {"whole": range(n), "lower": range(i + 1), "upper": range(i, n)}[part]
        row = [Cell(name)] * left
        for j in range(n):
            written = j in inside and (diagonal or i != j)
            row += [Cell(matrix.values[i, j].item(), (i, j), True)] if written else fill
        rows.append(row)
    return [row for row in rows if any(isinstance(cell, Cell) for cell in row)]


def reordered(matrix):
    header, *rows = matrix_rows(matrix)
    return [header, *(rows[i] for i in matrix.shuffle)]


def phylip(matrix, *, wrap=None, **shape):
    """A count, then a row for each object, which goes on to a new line after `wrap` distances."""
    rows = [[Cell(len(matrix.names))]]
    for name, *cells in matrix_rows(matrix, top=False, **shape):
        step = wrap or len(matrix.names)
        rows.append([name, *cells[:step]])
        rows += [[None, *cells[start : start + step]] for start in range(step, len(cells), step)]
    return rows


def pair_rows(matrix, *, pairs=combinations, header=("from", "to", "distance")):
    """The names are not to be damaged: another name makes a sound list of other objects."""
    rows = [
        [matrix.names[i], matrix.names[j], Cell(matrix.values[i, j].item(), (i, j), True)]
        for i, j in pairs(matrix.shuffle, 2)
    ]
    return [list(map(Cell, header)), *rows] if header else rows


def all_pairs(objects, size):
    return product(objects, repeat=size)


TABS = text("\t", suffix=".tsv")
BLANKS = text(" ", suffix=".txt")
ALIGNED = text(" ", suffix=".txt", width=9)
SEMICOLONS = text(";", decimal=",")
SHEETS = {"xlsx": xlsx, "xls": xls, "ods": ods}
GROUPED = {"label": "group"}

unnamed = partial(table_rows, named=False)
bare = partial(table_rows, named=False, header=False)
titled = partial(table_rows, above=["Animals of the north shore", ""])
annotated = partial(
    table_rows,
    above=["Table 2. Animals, by size", "Spring survey", ""],
    second=lambda name: "(kg)" if name == "mass" else "(cm)",
    below=["", "Source: field notes, 1990", "Sizes are means."],
)

TABLE_FORMS = {
    "commas": Form(table_rows),
    "commas and blanks": Form(table_rows, text(", ")),
    "semicolons": Form(table_rows, text(";")),
    "tabs": Form(table_rows, TABS),
    "bars": Form(table_rows, text("|", suffix=".txt")),
    "blanks": Form(table_rows, BLANKS),
    "aligned": Form(table_rows, ALIGNED),
    "no names": Form(unnamed),
    "no header": Form(partial(table_rows, header=False)),
    "numbers alone": Form(bare),
    "numbers alone, aligned": Form(bare, ALIGNED),
    "labels": Form(partial(table_rows, grouped=True), options=GROUPED),
    "exponents": Form(unnamed, text(number="{:.6e}")),
    "decimal commas, semicolons": Form(table_rows, SEMICOLONS),
    "decimal commas, tabs": Form(table_rows, text("\t", decimal=",", suffix=".tsv")),
    "decimal commas, quoted": Form(table_rows, text(decimal=",")),
    "decimal commas alone, semicolons": Form(bare, SEMICOLONS),
    "decimal commas alone, blanks": Form(bare, text(" ", decimal=",", suffix=".txt")),
    "all quoted": Form(table_rows, text(quote=object)),
    "punctuated names": Form(table_rows, names=PUNCTUATED),
    "punctuated names, blanks": Form(table_rows, text(" ", quote=str), names=PUNCTUATED),
    "a name of two lines": Form(table_rows, text(quote=str), names=["sea\nlion"]),
    "CRLF": Form(table_rows, text(end="\r\n")),
    "CR": Form(table_rows, text(end="\r")),
    "no last line end": Form(table_rows, text(last_end=False)),
    "separators at line ends": Form(table_rows, text(end=",\n")),
    "UTF-8": Form(table_rows, names=BEYOND_LATIN),
    "UTF-8 with its mark": Form(unnamed, text(encoding="utf-8-sig")),
    "UTF-16": Form(table_rows, text("\t", end="\r\n", encoding="utf-16"), names=BEYOND_LATIN),
    "Windows-1252": Form(table_rows, text(";", encoding="cp1252"), names=ACCENTED),
    "title": Form(titled),
    "title, blanks": Form(titled, ALIGNED),
    "comments": Form(partial(table_rows, above=["# Sizes, in cm, by animal", "# 2 of 3"])),
    "header in a comment": Form(with_commented_header, ALIGNED),
    "units": Form(partial(table_rows, second=lambda name: "cm")),
    "second header": Form(partial(unnamed, second=lambda name: f"What is its {name}?")),
    "footnote": Form(partial(table_rows, below=["Source: field notes"])),
    "title, units and notes": Form(annotated),
    "totals": Form(with_totals),
    "blank rows": Form(with_blank_rows),
    "R's write.csv": Form(partial(table_rows, corner=[""]), text(quote=str)),
    "R's write.table": Form(partial(table_rows, corner=[]), text(" ", suffix=".txt", quote=str)),
    "R's row numbers": Form(
        partial(with_row_numbers, corner=[], spell=lambda i: str(i + 1)), text(" ", quote=str)
    ),
    "pandas's index": Form(partial(with_row_numbers, corner=[None], spell=int)),
    "ARFF": Form(arff, text(suffix=".arff"), GROUPED),
    **{suffix: Form(table_rows, compressed(suffix)) for suffix in (".gz", ".bz2", ".xz", ".zip")},
    **{kind: Form(table_rows, write, names=BEYOND_LATIN) for kind, write in SHEETS.items()},
    **{f"{kind}, annotated": Form(annotated, write) for kind, write in SHEETS.items()},
    **{f"{kind}, margins": Form(with_margins, write) for kind, write in SHEETS.items()},
    "Parquet": Form(table_rows, parquet),
    "npy": Form(bare, npy),
    "transposed": Form(transposed, options={"transpose": True}),
    "transposed, xls": Form(transposed, xls, {"transpose": True}),
}

SIDES = {
    "names on both sides": {},
    "names on the left": {"top": False},
    "names on top": {"left": False},
    "no names": {"top": False, "left": False},
}
FILLS = {"ragged": [], "blanks": [None], "zeros": [0]}
NUMERIC_NAMES = [str(name) for name in (205, 101, 309, 412, 150, 777, 630, 518, 924)]


def triangles():
    for part, diagonal, fill, sides in product(("lower", "upper"), (True, False), FILLS, SIDES):
        if fill == "zeros" and not diagonal:
            continue  # the zeros would fill the diagonal too
        if (part, fill) == ("upper", "ragged") and SIDES[sides].get("top", True):
            continue  # the distances would stand under the wrong names
        shape = {"part": part, "diagonal": diagonal, "fill": FILLS[fill], **SIDES[sides]}
        name = f"{part}, {'with' if diagonal else 'no'} diagonal, {fill}, {sides}"
        yield name, Form(partial(matrix_rows, **shape))


lower = partial(matrix_rows, part="lower")
bare_matrix = partial(matrix_rows, top=False, left=False)
phylip_lower = partial(phylip, part="lower", diagonal=False)
DIST = text(" ", suffix=".dist", number="{:g}", width=7)

MATRIX_FORMS = {
    **{f"whole, {sides}": Form(partial(matrix_rows, **SIDES[sides])) for sides in SIDES},
    "whole, blank diagonal": Form(partial(matrix_rows, diagonal=False, fill=[None])),
    "whole, named corner": Form(partial(matrix_rows, corner=["sample"]), TABS),
    "whole, no corner": Form(partial(matrix_rows, corner=[]), text(" ", quote=str)),
    "whole, decimal commas": Form(matrix_rows, SEMICOLONS),
    "whole, title": Form(lambda matrix: [[Line("Distances by road")], [], *matrix_rows(matrix)]),
    "whole, aligned": Form(bare_matrix, ALIGNED),
    "whole, .gz": Form(matrix_rows, compressed(".gz")),
    "whole, Parquet": Form(partial(matrix_rows, corner=["name"]), parquet),
    "whole, npy": Form(bare_matrix, npy),
    **{f"whole, {kind}": Form(matrix_rows, write) for kind, write in SHEETS.items()},
    **{f"lower, {kind}": Form(lower, write) for kind, write in SHEETS.items()},
    **dict(triangles()),
    "numeric names": Form(matrix_rows, TABS, names=NUMERIC_NAMES),
    "numeric names, named corner": Form(partial(matrix_rows, corner=["id"]), names=NUMERIC_NAMES),
    "names from 1": Form(matrix_rows, names=list("123456789")),
    "names with leading zeros": Form(lower, names=[f"0{name}" for name in NUMERIC_NAMES]),
    "reordered": Form(reordered),
    "reordered, numeric names": Form(reordered, names=NUMERIC_NAMES),
    "PHYLIP, square": Form(phylip, DIST),
    "PHYLIP, lower": Form(phylip_lower, DIST),
    "PHYLIP, lower with diagonal": Form(partial(phylip, part="lower"), DIST),
    "PHYLIP, upper": Form(partial(phylip, part="upper", diagonal=False), DIST),
    "PHYLIP, square, wrapped": Form(partial(phylip, wrap=4), DIST),
    "PHYLIP, lower, wrapped": Form(partial(phylip_lower, wrap=3), DIST),
    "PHYLIP, numeric names": Form(phylip, DIST, names=NUMERIC_NAMES),
    "mothur": Form(phylip_lower, text("\t", suffix=".dist")),
    "mothur, numeric names": Form(phylip_lower, text("\t", suffix=".dist"), names=NUMERIC_NAMES),
    "pairs": Form(pair_rows, TABS),
    "pairs, no header": Form(partial(pair_rows, header=()), BLANKS),
    "pairs, both ways": Form(partial(pair_rows, pairs=permutations)),
    "pairs, with selves": Form(partial(pair_rows, pairs=combinations_with_replacement)),
    "pairs, both ways with selves": Form(partial(pair_rows, pairs=all_pairs)),
    "pairs, numeric names": Form(pair_rows, names=NUMERIC_NAMES),
    "pairs, ods": Form(pair_rows, ods),
}

SIMILARITY_FORMS = {
    "whole": Form(matrix_rows),
    "no names": Form(bare_matrix, BLANKS),
    "lower": Form(lower),
    "upper, xls": Form(partial(matrix_rows, part="upper", fill=[None]), xls),
    "reordered": Form(reordered),
    "pairs": Form(partial(pair_rows, pairs=all_pairs, header=("a", "b", "similarity"))),
}
