"""A table or matrix reads back the same from every form, and one damaged cell never misleads."""

import re
from contextlib import contextmanager
from zlib import crc32

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from annealkit.reading.data import read_data

from .forms import MATRIX_FORMS, SIMILARITY_FORMS, TABLE_FORMS, Cell, random_matrix, random_table
from .writers import ods, xls, xlsx

# Raise these for a longer search.
SOUND_FILES = 2  # for each form
DAMAGED_CELLS = 3  # for each form and each damage

DAMAGES = {"blanked": [None], "removed": [], "made text": ["oops"]}
REPORT = re.compile("left out|incomplete|skipped|dropped", re.IGNORECASE)


@pytest.fixture
def rng(request):
    return np.random.default_rng(crc32(request.node.name.encode()))


@contextmanager
def written(form, rows, folder):
    """Write a file, and show its cells beside any failure."""
    cells = [[cell.value if isinstance(cell, Cell) else cell for cell in row] for row in rows]
    try:
        yield form.write(cells, folder)
    except Exception as error:
        error.add_note("\n".join(["The file's cells:", *map(str, cells)]))
        raise


def read_or_refuse(path, **options):
    try:
        return read_data(path, **options)
    except ValueError:
        return None


def damaged(form, rows, rng):
    """Yield a cell, and the rows with that cell damaged, for each kind of damage.

    A layout is told from its edges, so the first two rows and the last, and the same cells of a row,
    are chosen more often.
    """

    def at_edges(items):
        return [(k, item, 4 if k in (0, 1, len(items) - 1) else 1) for k, item in enumerate(items)]

    places = {
        (i, j): down * across
        for i, row, down in at_edges(rows)
        for j, cell, across in at_edges(row)
        if isinstance(cell, Cell)
    }
    weights = np.array(list(places.values())) / sum(places.values())
    for name, damage in DAMAGES.items():
        if name == "removed" and form.write in (xlsx, xls, ods):
            continue  # a sheet's rows have no length: this would be a sound file of other values
        for i, j in rng.choice(list(places), min(DAMAGED_CELLS, len(places)), False, weights):
            yield rows[i][j], [*rows[:i], rows[i][:j] + damage + rows[i][j + 1 :], *rows[i + 1 :]]


def replaced(rows, is_chosen, value):
    return [[value if is_chosen(cell) else cell for cell in row] for row in rows]


def shows(rows, names):
    return set(names) <= {getattr(cell, "value", cell) for row in rows for cell in row}


def assert_features(data, expected):
    assert not data.is_distances
    assert_allclose(data.values, expected, rtol=1e-14)


def assert_row_left_out(data, table, row):
    assert_features(data, np.delete(table.values, row, axis=0))
    assert any(map(REPORT.search, data.notes)), data.notes


def in_order(data, matrix):
    """The distances, in the order of the matrix's objects. One name may have been damaged."""
    assert data.is_distances
    assert data.values.shape == matrix.values.shape
    names = [] if data.names is None else list(map(str, data.names))
    lost = [name for name in matrix.names if name not in names]
    if len(lost) > 1:
        return data.values
    names = [name if name in matrix.names else lost[0] for name in names]
    order = [names.index(name) for name in matrix.names]
    return data.values[np.ix_(order, order)]


def assert_same_but_for_one_pair(found, expected, cell):
    expected = np.array(expected, dtype=float)
    if cell.is_value and len(set(cell.of)) == 2 and np.isnan(found[cell.of]):
        expected[cell.of] = expected[cell.of[::-1]] = np.nan
    assert_allclose(found, expected, rtol=1e-14)


@pytest.mark.parametrize("form", TABLE_FORMS.values(), ids=TABLE_FORMS)
def test_table_reads_back_the_same(form, rng, tmp_path):
    for _ in range(SOUND_FILES):
        table = random_table(rng, form.names)
        rows = form.layout(table)
        with written(form, rows, tmp_path) as path:
            data = read_data(path, **form.options)
            assert_features(data, table.values)
            assert np.all(data.kept)
            if table.features[0] in str(rows):
                # A second row of the header may be joined to the names.
                assert [name.split()[0] for name in data.features] == table.features
            if shows(rows, table.names):
                assert list(data.names) == table.names
            if "label" in form.options:
                assert list(data.labels) == table.groups


@pytest.mark.parametrize("form", TABLE_FORMS.values(), ids=TABLE_FORMS)
def test_damaged_table_is_read_right_or_refused(form, rng, tmp_path):
    """Right is every value, if the cell held none. Only on request may its row be left out."""
    table = random_table(rng, form.names)
    for cell, rows in damaged(form, form.layout(table), rng):
        with written(form, rows, tmp_path) as path:
            if data := read_or_refuse(path, **form.options):
                assert not cell.is_value, f"{cell} is lost, and the file was read: {data.notes}"
                assert_features(data, table.values)
            elif data := read_or_refuse(path, drop_incomplete=True, **form.options):
                assert cell.of is not None, f"{cell} is in no row of data: {data.notes}"
                assert_row_left_out(data, table, cell.of)


@pytest.mark.parametrize(
    "name", ["commas", "tabs", "numbers alone", "xlsx", "xls", "ods", "Parquet"]
)
def test_blank_value_costs_only_its_row(name, rng, tmp_path):
    """A reader that refused every damaged table would pass the test above."""
    form, table = TABLE_FORMS[name], random_table(rng)
    rows = form.layout(table)
    cell = rows[4][-1]
    with written(form, replaced(rows, lambda other: other is cell, None), tmp_path) as path:
        with pytest.raises(ValueError, match="--drop-incomplete"):
            read_data(path)
        assert_row_left_out(read_data(path, drop_incomplete=True), table, cell.of)


@pytest.mark.parametrize("form", MATRIX_FORMS.values(), ids=MATRIX_FORMS)
def test_matrix_reads_back_the_same(form, rng, tmp_path):
    for _ in range(SOUND_FILES):
        matrix = random_matrix(rng, form.names)
        rows = form.layout(matrix)
        with written(form, rows, tmp_path) as path:
            data = read_data(path)
            assert_allclose(in_order(data, matrix), matrix.values, rtol=1e-14)
            if shows(rows, matrix.names):
                assert sorted(data.names) == sorted(matrix.names)


@pytest.mark.parametrize("form", MATRIX_FORMS.values(), ids=MATRIX_FORMS)
def test_damaged_matrix_is_read_right_or_refused(form, rng, tmp_path):
    """Right is the same distances, with at most the damaged pair missing, and never features."""
    matrix = random_matrix(rng, form.names)
    for cell, rows in damaged(form, form.layout(matrix), rng):
        with written(form, rows, tmp_path) as path:
            if data := read_or_refuse(path) or read_or_refuse(path, drop_incomplete=True):
                assert_same_but_for_one_pair(in_order(data, matrix), matrix.values, cell)


@pytest.mark.parametrize(
    "name", ["whole, names on both sides", "whole, xls", "lower, ods", "pairs"]
)
def test_blank_distance_is_a_missing_pair(name, rng, tmp_path):
    """A reader that refused every damaged matrix would pass the test above."""
    form, matrix = MATRIX_FORMS[name], random_matrix(rng)
    rows = replaced(form.layout(matrix), lambda c: getattr(c, "of", 0) in [(1, 3), (3, 1)], None)
    expected = matrix.values.astype(float)
    expected[1, 3] = expected[3, 1] = np.nan
    with written(form, rows, tmp_path) as path:
        assert_allclose(in_order(read_data(path), matrix), expected, rtol=1e-14)


@pytest.mark.parametrize("form", SIMILARITY_FORMS.values(), ids=SIMILARITY_FORMS)
def test_similarities_need_their_option_and_give_the_same_distances(form, rng, tmp_path):
    matrix = random_matrix(rng, similarities=True)
    whole = SIMILARITY_FORMS["whole"]
    with written(whole, whole.layout(matrix), tmp_path) as path:
        expected = in_order(read_data(path, similarities=True), matrix)
    assert not expected.diagonal().any()
    assert_array_equal(
        np.unique(expected, return_inverse=True)[1],
        np.unique(-matrix.values, return_inverse=True)[1],
    )
    with written(form, form.layout(matrix), tmp_path) as path:
        with pytest.raises(ValueError, match="--similarities"):
            read_data(path)
        assert_allclose(in_order(read_data(path, similarities=True), matrix), expected, rtol=1e-14)
    for cell, rows in damaged(form, form.layout(matrix), rng):
        with written(form, rows, tmp_path) as path:
            assert read_or_refuse(path, drop_incomplete=True) is None
            if data := read_or_refuse(path, similarities=True):
                assert_same_but_for_one_pair(in_order(data, matrix), expected, cell)
