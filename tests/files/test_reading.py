import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annealkit.reading import limits
from annealkit.reading.data import read_data

CLEAN = "name,größe,b,c\nÄ,1.5,1200,-3\nB,2.25,15,4\nC,0.5,7,5.5\n"
VALUES = [[1.5, 1200, -3], [2.25, 15, 4], [0.5, 7, 5.5]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def call(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, **options)

    return call


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        EUROPEAN.replace("1200", "1\xa0200").replace("-", "−"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("1200", "$1200").replace("0.5", "50%"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", ",,\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        EUROPEAN.encode("cp1252"),
        f"{CLEAN}Total,4.25,1222,6.5",
        f"sep=;\n{EUROPEAN}",
        f"Measured in 1987, by hand\n\n{CLEAN}",
        f"Survey;;;\nYear:;1987;;\n;;;\n{EUROPEAN}",
    ],
)
def test_saved_forms_equal_the_clean_file(read, content):
    data = read(content, label="NAME")
    assert data.features == ["größe", "b", "c"]
    assert data.values.tolist() == VALUES
    assert list(data.labels) == ["Ä", "B", "C"]


def test_spreadsheet_and_array(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("Data")
    for row in (["Title"], [], ["a", "b", "c"], *VALUES):
        sheet.append(row)
    book.save(tmp_path / "book.XLSX")
    np.save(tmp_path / "array.npy", np.asfortranarray(VALUES))
    for name in ("book.XLSX", "array.npy"):
        assert read_data(tmp_path / name).values.tolist() == VALUES


@pytest.mark.parametrize(
    ("content", "features", "rows"),
    [
        ("1.5,2\n3,4\n5,7\n", ["column_1", "column_2"], 3),
        ("1,5\n2,25\n".replace(",", ";"), ["column_1", "column_2"], 2),
        ("x\n1\n1\n5\n", ["x"], 3),
        ("land,2019,2020\nA,1.5,2\nB,3,4\n", ["2019", "2020"], 2),
        (",0,1\n0,1.5,2\n1,3,4\n2,3,5\n", ["0", "1"], 3),
        ('"a","b"\n"1",5,2\n"2",3,4\n"3",3,9\n', ["a", "b"], 3),
        ("n,a\n" + "".join(f"{i + 1},{i * i + 3}\n" for i in range(6)), ["a"], 6),
        ("ID,a,a\n17,1,2\n12,4,1\n", ["a", "a_3"], 2),
    ],
)
def test_header_and_row_counter_are_recognised(read, content, features, rows):
    data = read(content)
    assert (data.features, len(data.values)) == (features, rows)


def test_numeric_label_is_no_feature_and_keeps_its_text(read):
    data = read("a,b,kind\n1.5,2,007\n3,4,010\n", label="kind")
    assert (data.features, list(data.labels)) == (["a", "b"], ["007", "010"])


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,0,3,4\nb,3,0,5\nc,4,5,0\n",
        "0,3,4\n3,0,5\n4,5,0\n",
        ",a,b,c\na,0\nb,3,0\nc,4,5,0\n",
    ],
)
def test_distance_matrix_is_recognised(read, content):
    data = read(content)
    assert (data.is_distances, data.values.tolist()) == (True, [[0, 3, 4], [3, 0, 5], [4, 5, 0]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("15", "l5"), "row 3, column 'b': 'l5' is not a number"),
        (f"Title\n\n{CLEAN}".replace("15", ""), "row 5, column 'b' has no value"),
        (CLEAN.replace("1200", "NA"), "row 2, column 'b' has no value"),
        (CLEAN.replace("1.5,1200,-3", ",,"), "row 2, column 'größe' has no value"),
        (CLEAN.replace("15", "1e999"), "row 3, column 'b' is infinite"),
        ("1.5,oops,3\n2,3,4\n5,6,9\n", "row 1, column 'column_2'"),
        ("a,b\n" + "1.5,2\n" * 500 + "x,2\n", "row 502, column 'a'"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "row 3 has more cells"),
        ('a,b\n"1,234",2\n"5,678",4\n', "--decimal"),
        ("a,b\n1,2\n", "1 usable row"),
        ("a,b\nx,y\n", "no numbers"),
        ("", "empty"),
        (bytes(range(256)), "not text"),
    ],
)
def test_fault_is_named(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_options_choose_columns_drop_rows_and_standardize(read):
    data = read(CLEAN.replace("15", ""), columns=["B", "2"], drop_incomplete=True, standardize=True)
    np.testing.assert_allclose(data.values, [[1, 1], [-1, -1]])
    assert list(data.kept) == [True, False, True]
    assert any("'b' holds 100.0% of the variance" in note for note in read(CLEAN).notes)
    with pytest.raises(ValueError, match="Did you mean 'name'"):
        read(CLEAN, label="nmae")


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS", "MOST_TEXT_BYTES"])
def test_limits_are_enforced(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(ValueError, match="the limit is 2"):
        read(CLEAN)


@given(
    st.lists(
        st.tuples(*[st.floats(-1e6, 1e6).map(lambda x: round(x) + 0.25)] * 3),
        min_size=2,
        max_size=9,
    ),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", ",")]),
    st.booleans(),
)
def test_any_numbers_survive_any_dialect(tmp_path_factory, rows, marks, header):
    path = tmp_path_factory.mktemp("dialect") / "data.txt"
    lines = [marks[0].join(str(value).replace(".", marks[1]) for value in row) for row in rows]
    path.write_text("\n".join([marks[0].join("abc")] * header + lines))
    assert read_data(path, distances=False).values.tolist() == list(map(list, rows))
