"""Files that can be misread: each gives its right values, or stops and names what chooses."""

import gzip
import shlex
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest
from odf import opendocument, table, text
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_iris

from annealkit.reading.data import read_data
from annealkit.reading.formats import text as delimited
from annealkit.reading.formats.separator import BLANKS, NONE, find_separator
from annealkit.reading.formats.source import Source
from annealkit.reading.grid import Grid
from annealkit.reading.layout.steps import find_table
from annealkit.reading.request import Request

from .forms import MATRIX_FORMS, TABLE_FORMS, Cell, random_matrix, random_table

FOUR = [[0, 3, 4, 5], [3, 0, 5, 4], [4, 5, 0, 3], [5, 4, 3, 0]]
ON_A_LINE = squareform(pdist(np.c_[[0, 1, 10, 11, 30]])).tolist()
SENTINELS = "site,temp,rain\na,10,5\nb,11,6\nc,-999,5\nd,25,40\ne,26,41\nf,27,-999\n"
IDS = "842001,1.0,2.0\n842007,9.0,8.0\n913004,1.1,2.1\n913550,9.1,8.1\n"
SIMILAR = ",a,b,c\na,1,0.5,-1\nb,0.5,1,-0.5\nc,-1,-0.5,1\n"


@pytest.mark.parametrize(
    ("lines", "separator"),
    [
        (["8,38 4,16 4,16", "7,1 2,5 3,75"], BLANKS),
        (["ant  1.0  2.0", "bee  1.1\t3.1", "cat  9.0\t7.0"], BLANKS),
        (["site\tv", "Plot 3 12\t1", "Plot 4 12\t2"], "\t"),
        (["taxon,a,b", "k_B;p_F,1,2", "k_B;p_P,3,4"], ","),
        (["1,5;2,5", "3,5;4,5"], ";"),
        (["29", "17,21", "19,19,11"], ","),
        (["height", "1,52", "2,01"], NONE),
    ],
)
def test_separator_is_the_one_that_sets_numbers_apart(lines, separator):
    assert find_separator(lines, None) == separator


def test_layout_accounts_for_every_line():
    rows = [["# c"], ["Title"], [], ["n", "a", "b"], ["", "kg", "m"], ["x", 1, 2], ["# d"]]
    rows += [["y", 3, 5], ["Total", 4, 7], ["Source: a survey"]]
    found = find_table(Source(Grid.of_cells(rows)), Request())
    assert (found.header, found.body.rows.tolist()) == (["n", "a", "b"], [6, 8])
    lines = [note.partition("(")[2] for note in found.notes]
    assert lines == ["lines 1, 7).", "line 2).", "line 5).", "line 10).", "line 9)."]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("5\nant\nbee\t1\ncat\t10\t9\ndog\t11\t10\t1\neel\t30\t29\t20\t19\n", ON_A_LINE),
        ("  4\nant  \nbee   3.0\nBig cat  4.0  5.0\ndog  5.0  4.0\t3.0\n", FOUR),
        ("4\n101\t0\t3\t4\t5\n205\t3\t0\t5\t4\n309\t4\t5\t0\t3\n412\t5\t4\t3\t0\n", FOUR),
        ("4\n0\n3 0\n4 5 0\n5 4 3 0\n", FOUR),
        ("   a b c\nb  3\nc  4 5\nd  5 4 3\n", FOUR),
        (",a,b,c,d\na,0,0,0,0\nb,3,0,0,0\nc,4,5,0,0\nd,5,4,3,0\n", FOUR),
        (",a,b,c,d\nd,5,4,3,0\nc,4,5,0,3\nb,3,0,5,4\na,0,3,4,5\n", FOUR),
        (",a,b,c,d\na,0.00001,3,4,5\nb,3,0,5,4\nc,4,5,0,3\nd,5,4,3,0\n", FOUR),
        ("s,01,02,03,09\n01,0,3,4,5\n02,3,0,5,4\n03,4,5,0,3\n09,5,4,3,0\n", FOUR),
        (",X1.a,X2.a,c,d\n1 a,0,3,4,5\n2-a,3,0,5,4\nc,4,5,0,3\nd,5,4,3,0\n", FOUR),
        ("i,j,d\n1,2,3\n1,3,4\n1,4,5\n2,3,5\n2,4,4\n3,4,3\n", FOUR),
        (",a,b,c,d,kind\na,0,3,4,5,x\nb,3,0,5,4,x\nc,4,5,0,3,y\nd,5,4,3,0,y\n", FOUR),
    ],
)
def test_distances(read, content, expected):
    data = read(content)
    assert (data.is_distances, data.values.tolist()) == (True, expected)


@pytest.mark.parametrize(
    ("content", "features"),
    [
        ("district_code,a,b\n61499,200,600\n61549,9000,700\n75119,210,610\n", ["a", "b"]),
        ("s,a\n0101,1.0\n0202,9.0\n0903,1.1\n", ["a"]),
        (
            "custid,z,joined,a\n20,021,20210105,1\n73,941,20230711,9\n78,021,20230712,1\n96,9,20210106,9\n",
            ["a"],
        ),
        ("a,Patient No.,patients\n1.5,7,30\n2.5,7,41\n0.5,9,12\n", ["a", "patients"]),
        ("land,people,acid\nA,9000,1\nB,120,4\nC,88000,2\nD,4100,3\n", ["people", "acid"]),
        ("x,y\n100,720\n350,110\n900,400\n610,950\n", ["x", "y"]),
        (
            "x,y,z\n" + "".join(f"{i},{j},{i * 7 + j * j}\n" for i in range(4) for j in range(4)),
            ["x", "y", "z"],
        ),
        ("# Means, monthly.\n#\n# year  mean\n 1990  353.70\n 1990  354.90\n", ["year", "mean"]),
        ("Q1,Q2\nI like it,It is cheap\n1,2\n5,4\n2,2\n", ["Q1", "Q2"]),
        (
            ",Pop,,GDP,\nland,2019,2020,2019,2020\nA,1,2,3,4\nB,5,7,8,9\n",
            ["Pop 2019", "Pop 2020", "GDP 2019", "GDP 2020"],
        ),
        (
            "city      wing span  mass\nNew York  1.5        2\nOslo      2.5        4\n",
            ["wing span", "mass"],
        ),
        ("#,name,a,b\n4,x,1.5,2\n7,y,2.5,9\n9,z,3,3\n", ["a", "b"]),
    ],
)
def test_features(read, content, features):
    data = read(content)
    assert (data.is_distances, data.features) == (False, features)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (IDS, "--exclude column_1.*--columns 1..3"),
        (SENTINELS, "row 4, column 'temp' has -999.*--missing -999.*--missing none"),
        ("q,r\n1,2\n5,1\n3,5\n-9,4\n2,3\n", "--missing -9"),
        ("r,q\n5,98\n3,99\n" + "1,2\n2,4\n" * 4, "--missing 99"),
        ("s,Pb,Cd\nA,n.d.,bdl\nB,2.2,1\nC,3,4\n", "row 2, column 'Pb'"),
        ("v,a,b,c,d\na,-\nb,.9,-\nc,.2,.3,-\nd,.1,.2,.8,-\n", "--similarities or --distances"),
        (SIMILAR, "--similarities.*--no-distances"),
        ("a,b,weight\nx,y,1\nx,z,2\ny,z,5\n", "--similarities.*--distances"),
        ("a,b,km,h\nx,y,1,2\nx,z,2,3\ny,z,5,1\n", "--exclude.*--no-distances"),
        ("a,b,d\nx,y,1\nx,z,2\ny,z,5\nx,y,3\n", "row 2 is listed again"),
        (",ant,bee,cat\nant,0,3,4\nbee,3.1,0,5\ncat,4,5,0\n", r"\('ant', 'bee'\) has 3.0"),
        (",a,b,c,n\na,0,3,4,7\nb,3,0,5,8\nc,4,5,0,6\n", "no row for n.*--exclude"),
        ("4\na 0 1 2 3\nb 1 0 1 2\nc 2 1 0 1\n", "counts 4 objects"),
        (
            "g\t2010 \t2011 \nA\t: \t22 \nB\t126 \t125 b\nC\t53 \t54 \n",
            "row 3, column '2011': '125 b'",
        ),
        (
            "p,jan,feb\na,***,2\nb,1,2\nc,9,8\n",
            "row 2, column 'jan' has no value.*--drop-incomplete",
        ),
        ('n\ta\tb\nx\t1\t2\n"y\t3\t4\nz\t5\t6\n"w\t7\t8\nv\t9\t1\n', "quote in line 3"),
        ("a,b,c\n1,2,0\n#DIV/0!,#DIV/0!,#DIV/0!\n4,4,1\n5,1,1\n", "row 3, column 'a': '#DIV/0!'"),
        ("height\n1,52\n1,75\n", "--decimal , for one, or --decimal . for two"),
    ],
)
def test_stop_names_the_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "shape"),
    [
        ("name,a,b,c\nr0,1,2,5\nr1,4,2,1\nr2,3,1,3\nr3,3,4,2\n", (4, 3)),
        ("name,age,kg\nAnn,20,55\nBob,40,90\nEve,30,62\nMax,30,101\n", (4, 2)),
        ("site,oak,ash,elm,yew\nA,0,0,0,0\nB,1,0,0,0\nC,1,1,0,0\nD,1,0,1,0\n", (4, 4)),
        ("label\tGroup\tnumOtus\tO1\tO2\n0.03\tA\t2\t5\t0\n0.03\tB\t2\t1\t7\n", (2, 2)),
        (
            "r,x,y\na,1,2\nb,3,5\nN Total,4,7\nc,2,2\nd,6,1\nS Total,8,3\nGrand Total,12,10\n",
            (4, 2),
        ),
        ("r,x,y\na,1,2\nb,3,5\nc,2,2\nMean,2,3\nSD,1,1.7\n", (3, 2)),
        ("host,user,lines_of_code,wid\nA,7,120,3\nB,9,80,4\nC,2,95,8\nD,4,70,1\n", (4, 3)),
    ],
)
def test_no_row_or_feature_is_taken_for_something_else(read, content, shape):
    data = read(content)
    assert (data.is_distances, data.values.shape) == (False, shape)


def test_small_tables_of_ratings_are_features(read):
    generator = np.random.default_rng(1)
    for _ in range(150):
        values = generator.integers(1, 6, (generator.integers(4, 11), generator.integers(3, 6)))
        frame = pd.DataFrame(values).add_prefix("item").rename(index="r{}".format)
        assert read(frame.to_csv()).values.tolist() == values.tolist()


def test_options_choose_objects_of_a_matrix_and_ranges_go_by_name(read):
    content = pd.DataFrame(FOUR, list("ABCD"), list("ABCD")).to_csv()
    for options in ({"exclude": ["C", "D"]}, {"columns": ["A..B"], "distances": True}):
        data = read(content, **options)
        assert (data.names, data.values.tolist()) == (["A", "B"], [[0, 3], [3, 0]])


def test_first_of_several_header_rows_gives_the_names(read):
    survey = "Time (s),Q1,Q2\nTime (s),How happy?,How happy?\n{a},{b},{c}\n9,1,2\n7,5,4\n"
    assert read(survey).features == ["Time (s)", "Q1", "Q2"]
    assert read("#WSPD GST TMP\n#m/s m/s degC\n1.5 2 3\n2.5 4 1\n").features == [
        "WSPD",
        "GST",
        "TMP",
    ]


def test_each_way_out_of_a_stop_gives_its_reading(read):
    assert read(IDS, exclude=["column_1"]).values[0].tolist() == [1, 2]
    assert read(IDS, columns=["1..3"]).values[0].tolist() == [842001, 1, 2]
    assert read(SENTINELS, missing=["-999"], drop_incomplete=True).names == list("abde")
    assert read(SENTINELS, missing=["none"]).values[2, 0] == -999
    assert read(SIMILAR, distances=False).values[0].tolist() == [1, 0.5, -1]
    assert read("height\n1,52\n1,75\n", decimal=",").values.tolist() == [[1.52], [1.75]]
    assert read("height\n1,52\n1,75\n", decimal=".").values.tolist() == [[1, 52], [1, 75]]


def test_correlations_become_the_distances_between_standardized_columns(read):
    columns = load_iris(as_frame=True).data
    scaled = (columns - columns.mean()) / columns.std(ddof=0) / np.sqrt(len(columns))
    data = read(columns.corr().to_csv(), similarities=True)
    np.testing.assert_allclose(data.values, squareform(pdist(scaled.T)), atol=1e-12)


def test_row_with_a_cell_too_few_is_refused_though_only_its_label_is_blank(read):
    with pytest.raises(ValueError, match="row 3 has fewer cells"):
        read("a,b,kind\n1.5,2,0\n2.5,1\n4,4,1\n", label="kind")
    assert "Without one: 1 row of 3" in read("a,b,k\n1.5,2,0\n2,1,\n4,4,1\n", label="k").notes[0]


def test_column_that_varies_only_by_rounding_is_constant(read):
    data = read("a,b\n1.5,0.3\n2,0.30000000000000004\n7,0.3\n", standardize=True)
    assert data.values[:, 1].tolist() == [0, 0, 0]


def test_transposed_table_takes_its_label_from_a_row_and_names_cells_as_the_file_does(read):
    content = "gene,about,s1,s2,s3\ngroup,,x,y,x\ng1,long,1,2,3.5\ng2,short,4,6,8\n"
    data = read(content, transpose=True, label="group")
    assert (data.names, data.features) == (["s1", "s2", "s3"], ["g1", "g2"])
    assert (list(data.labels), data.values.tolist()) == (list("xyx"), [[1, 4], [2, 6], [3.5, 8]])
    assert read(content, transpose=True, exclude=["s2", "g1"]).values.tolist() == [[4], [8]]
    with pytest.raises(ValueError, match="row 4, column 's2' has no value"):
        read(content.replace(",6,", ",,"), transpose=True)


def test_command_passes_each_option_on(annealkit):
    rows = pd.DataFrame({"id": [7, 8, 9], "a": [1, -9999, 4], "b": [2, 5, 1], "c": [3, 3, 8]})
    rows.assign(d=1).to_csv("t.csv.gz", index=False)
    words = "map t.csv.gz --transpose --exclude d --missing -9999 --drop-incomplete --out t"
    assert annealkit(*shlex.split(words))[0] == 0
    written = pd.read_csv("t/map.csv", index_col="name")
    assert list(written["x"].isna().items()) == [("a", True), ("b", False), ("c", False)]
    assert pdist(written[1:])[0] == pytest.approx(np.sqrt(1 + 4 + 49))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_down_keeps_its_text(read, encoding):
    content = "name,a\n" + "".join(f"n{i},{i % 7}.5\n" for i in range(20_000)) + "Växjö 20°C,1\n"
    assert read(content.encode(encoding)).names[-1] == "Växjö 20°C"


@pytest.mark.parametrize("forms", [TABLE_FORMS, MATRIX_FORMS], ids=["tables", "matrices"])
def test_handing_on_to_pandas_changes_nothing(forms, tmp_path, monkeypatch):
    generator = np.random.default_rng(5)
    for name, form in forms.items():
        made = (random_table if forms is TABLE_FORMS else random_matrix)(generator, form.names)
        rows = [[c.value if isinstance(c, Cell) else c for c in row] for row in form.layout(made)]
        path = form.write(rows, tmp_path)
        whole = read_data(path, **form.options)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "_SHORT", 100)
            patch.setattr(delimited, "_MOST_ROWS", 8 if forms is TABLE_FORMS else 4)
            parted = read_data(path, **form.options)
        assert (parted.names, parted.notes) == (whole.names, whole.notes), name
        np.testing.assert_array_equal(parted.values, whole.values, name)


@pytest.fixture
def long_lines():
    return ["z,a,kind", *(f"{90_000 - i},{i % 97}.25,1.1" for i in range(9_000))]


def test_long_file_is_parsed_once_and_keeps_the_text_of_its_label(read, long_lines, monkeypatch):
    calls, parse = [], pd.read_csv
    monkeypatch.setattr(pd, "read_csv", lambda *a, **k: calls.append(a) or parse(*a, **k))
    data = read("\n".join([*long_lines, "5,1,1.10"]), label="kind", columns=["a"])
    assert (len(calls), list(data.labels[-2:])) == (1, ["1.1", "1.10"])


def test_faults_and_leading_zeros_far_down_a_long_file_are_found(read, long_lines):
    def with_line(line):
        return "\n".join([*long_lines[:5000], line, *long_lines[5000:]])

    assert read(with_line("02139,1,1.1")).features == ["a", "kind"]
    for line, cause in (("7,1", "fewer cells"), ("7,1,2,3", "more cells"), ("7,x,2", "'x' is not")):
        with pytest.raises(ValueError, match=f"row 5001.*{cause}"):
            read(with_line(line), columns=["a"], label="kind")


def test_one_long_label_takes_no_room_for_each_row(read):
    content = "k,a\n" + "".join(
        f"{'x' * 100_000 if i == 9 else 'y'},{i}.5\n" for i in range(20_000)
    )
    tracemalloc.start()
    labels = read(content, label="k").labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(labels[9]), peak < 50 * len(content)) == (100_000, True)


def test_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("annealkit.reading.limits.MOST_BYTES", 10_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 10_000))
    with pytest.raises(ValueError, match="once unpacked"):
        read_data(tmp_path / "a.csv.gz")


@pytest.mark.parametrize(("suffix", "engine"), [("xlsx", "openpyxl"), ("ods", "odf")])
def test_merged_cells_label_all_their_rows(tmp_path, suffix, engine):
    iris = load_iris(as_frame=True)
    species = pd.Index(iris.target_names[iris.target], name="species")
    path = tmp_path / f"iris.{suffix}"
    iris.data.set_index([species, iris.data.index]).to_excel(path, engine=engine)
    data = read_data(path, label="species")
    assert (list(data.labels), data.values.tolist()) == (list(species), iris.data.values.tolist())


def test_sheet_names_its_errors_and_empty_formulas_and_notes_what_is_hidden(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in (["a", "b"], [1.5, 2], [3, 5], [4, 1]):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(path)
    assert read_data(path).notes[:2] == [
        "Hidden rows are read too: 3.",
        "Hidden columns are read too: B.",
    ]
    for cell, cause in (("#DIV/0!", ": '#DIV/0!'"), ("=A2*2", " is a formula with no stored")):
        book.active["A5"] = book.active["B5"] = cell
        book.save(path)
        with pytest.raises(ValueError, match=f"row 5, column 'a'{cause}"):
            read_data(path)


def test_stray_cell_of_an_ods_sheet_is_named(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="s")
    for rows, skipped in ((1, 1), (900_000, None), (1, 900)):
        sheet.addElement(row := table.TableRow(numberrowsrepeated=rows))
        row.addElement(table.TableCell(numbercolumnsrepeated=skipped or 1))
        if skipped:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text="x"))
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "book.ods")
    with pytest.raises(ValueError, match="column AHQ and row 900002"):
        read_data(tmp_path / "book.ods")
