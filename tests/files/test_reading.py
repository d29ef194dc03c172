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
        f"{CLEAN},4.25,1222,6.5",
        f"{CLEAN}Total (all),4.25,1222,6.5\nSource: a survey",
        f"{CLEAN}\nAll values are from 1987\nand were checked",
        CLEAN.replace("\nÄ", "\n,cm,kg,(index)\nÄ"),
        f"Year,2020,3\n\n{CLEAN}",
        f"# {CLEAN}".replace(",", " "),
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
        ("land,2021,2020,2019\nA,10,20,30\nB,50,30,10\n", ["2021", "2020", "2019"], 2),
        ("land,pop,2019,2020\nA,7,20,30\nB,5,30,10\n", ["pop", "2019", "2020"], 2),
        ("s,400,450,500\nA,.1,.2,.3\nB,.5,.3,.1\nC,.4,.4,.2\n", ["400", "450", "500"], 3),
        ("0,1\n0.5,0.1\n0.2,0.3\n0.9,0.4\n", ["0", "1"], 3),
        ("1990,1995\n1991,2003\n1960,1975\n", ["column_1", "column_2"], 3),
        ("0\n1\n10\n11\n", ["column_1"], 4),
        ("height\n1,52\n1,75\n2,01\n", ["height"], 3),
        ("a b\n1,5 2,5\n3,5 4,5\n5,5 7,5\n", ["a", "b"], 3),
        ("name v\nx 1\ny 2\nz 5\n", ["v"], 3),
        ("body height\n1.5\n1.7\n1.6\n", ["body height"], 3),
        ("Survey results, March\nh,w\n1,2\n3,4\n5,7\n", ["h", "w"], 3),
        ("CustomerID,id,acid\n156,7,2\n112,7,1\n", ["acid"], 2),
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
        ",a,b,c\na,,,\nb,3,,\nc,4,5,\n",
        ",a,b,c\na,-,3,4\nb,,-,5\nc,,,-\n",
        ",17,9,12\n17,0,3,4\n9,3,0,5\n12,4,5,0\n",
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
        (f"{CLEAN}D,,,\n", "row 5, column 'größe' has no value"),
        ("a,b\nn.d.,n.d.\n1,2\n3,5\n", "row 2, column 'a'"),
        ("10,50,300\n.1,.2,.3\n.5,.3,.1\n.4,.4,.2\n", "--header or --no-header"),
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
    with pytest.raises(ValueError, match="Did you mean 'name'"):
        read(CLEAN, label="nmae")


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS", "MOST_BYTES"])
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


def test_codes_and_long_identifiers_keep_their_text(read):
    data = read("id,a,kind\n9007199254740993,1,1.10\n9007199254740995,3,1.1\n\n", label="kind")
    assert (data.features, list(data.labels)) == (["a"], ["1.10", "1.1"])
    assert list(data.cells(with_features=False)["id"]) == ["9007199254740993", "9007199254740995"]


def saved_book(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save(folder / "book.xlsx")
    return book, folder / "book.xlsx"


@pytest.mark.parametrize("decimal", [None, ","])
def test_true_numbers_of_the_visible_data_sheet_ignore_the_decimal_mark(tmp_path, decimal):
    _, path = saved_book(
        tmp_path,
        hidden=VALUES,
        cover=[["Version", 2], ["Year", 2020]],
        data=[["a", "b"], [1.125, "2,5"], [3.125, "4,5"]],
    )
    assert read_data(path, decimal=decimal).values.tolist() == [[1.125, 2.5], [3.125, 4.5]]


def test_stray_cell_is_named_and_a_stray_format_is_ignored(tmp_path):
    book, path = saved_book(tmp_path, data=VALUES)
    book.active["AZ1000000"].number_format = "0.00"
    book.save(path)
    assert read_data(path).values.tolist() == VALUES
    book.active["AZ1000000"] = "x"
    book.save(path)
    with pytest.raises(ValueError, match="column AZ and row 1000000"):
        read_data(path)


def test_damaged_spreadsheet_and_a_lone_header_are_refused(tmp_path, read):
    _, path = saved_book(tmp_path, data=VALUES)
    content = path.read_bytes()
    start = content.index(b"sheet1.xml") + len(b"sheet1.xml")
    path.write_bytes(content[:start] + b"\xff" * 20 + content[start + 20 :])
    with pytest.raises(ValueError, match="cannot be opened as a spreadsheet"):
        read_data(path)
    with pytest.raises(ValueError, match="no rows below its header"):
        read("1", header=True)


def test_broken_or_empty_array_is_refused(tmp_path):
    np.save(path := tmp_path / "array.npy", np.zeros((0, 2)))
    with pytest.raises(ValueError, match="empty"):
        read_data(path)
    path.write_bytes(path.read_bytes().replace(b"}", b" "))
    with pytest.raises(ValueError, match="not a complete"):
        read_data(path)
