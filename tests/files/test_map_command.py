import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from analysis import adist
from annealkit import SammonMapping


def test_command_writes_the_estimators_map(annealkit):
    status, printed, _ = annealkit(
        "map", "iris.csv", "--label", "species", "--seed", "3", "--out", "é"
    )
    assert (status, "Features (4)" in printed) == (0, True)
    iris, written = load_iris(), pd.read_csv("é/map.csv")
    model = SammonMapping(random_state=3).fit(iris.data)
    assert list(written["species"]) == list(iris.target)
    np.testing.assert_allclose(written[["x", "y"]], model.embedding_)
    summary = json.loads(Path("é/summary.json").read_text())
    assert (summary["rows"], summary["seed"], summary["features"]) == (150, 3, iris.feature_names)
    assert summary["stress"] == pytest.approx(model.stress_)
    assert summary["adist"] == pytest.approx(adist(iris.data, model.embedding_, iris.target))
    assert Path("é/map.png").read_bytes().startswith(b"\x89PNG")


def test_text_stays_text_and_dropped_rows_keep_their_place(annealkit):
    names = ["=1+1", "<b>", "50% a_b", "$x^$", "_u", "007"]
    frame = pd.DataFrame({"x": names, "a": [1, 2, None, 4, 9, 3], "b": [1, 5, 2, 2, 0, 7.5]})
    frame.to_csv("odd.csv", index=False)
    status, printed, _ = annealkit("map", "odd.csv", "--label", "x", "--drop-incomplete")
    assert (status, "No alocal" in printed) == (0, True)
    written = pd.read_csv("odd_map/map.csv", dtype={"input_x": str})
    assert list(written["input_x"]) == ["'=1+1", *names[1:]]
    assert list(written["x"].isna()) == [False, False, True, False, False, False]


def test_distance_matrix_with_a_missing_pair(annealkit, figures):
    Path("d.csv").write_text(
        ",a,b,c,d\na,0,1,,1\nb,1,0,1,1.41421356\nc,,1,0,1\nd,1,1.41421356,1,0\n"
    )
    assert annealkit("map", "d.csv")[0] == 0
    assert json.loads(Path("d_map/summary.json").read_text())["stress"] < 1e-9


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("map.csv --out .", "overwrite the input"),
        ("none.csv", "no such file"),
        ("map.csv --effort nan", "--effort"),
        ("map.csv --dimensions 101", "from 1 to 100"),
        ("map.csv --dimensions 3..1", "--dimensions is 3..1"),
        ("map.csv --metric nonsense", "nonsense"),
        ("map.csv --out map.csv", "must be a folder"),
    ],
)
def test_refusal_is_one_line_and_loses_nothing(annealkit, words, cause):
    before = Path("iris.csv").rename("map.csv").read_bytes()
    status, _, error = annealkit("map", *words.split())
    assert (status, cause in error, error.count("\n")) == (2, True, 1)
    assert ([path.name for path in Path().iterdir()], Path("map.csv").read_bytes()) == (
        ["map.csv"],
        before,
    )


@pytest.mark.usefixtures("no_drawing")
def test_experiment_takes_a_file_by_a_relative_path(annealkit, replicate, runs_of):
    Path("iris.csv").rename("mes données [1].csv")
    Path("own.yaml").write_text(
        "defaults: [/data: file, /method@methods.new: sammon_mapping]\n"
        "data: {label: species}\nreplications: 2\nmeasures: [stress, adist]\n"
        "factors: {standardize: [false, true], objective: [sammon, absolute]}"
    )
    assert (
        replicate("experiment=own.yaml", "data.path=mes données [1].csv", "backend=processes")[0]
        == 0
    )
    runs = runs_of(next(Path("results").glob("own_*")))
    means = runs.groupby("objective")[["stress", "sammon_stress"]].mean()
    assert list(means.idxmin()) == ["absolute", "sammon"]
    assert runs["dataset"].nunique() == 2


def test_stresses_and_the_worst_placed_are_named_and_explained(annealkit, figures):
    rows = np.random.default_rng(0).normal(size=(30, 4)) * [5, 5, 1, 1]
    rows[11] = [0, 0, 9, 0]
    pd.DataFrame(rows, [f"site {i}" for i in range(30)], list("abcd")).to_csv("d.csv")
    _, printed, _ = annealkit("map", "d.csv")
    model = SammonMapping(random_state=0).fit(rows)
    assert f"Sammon's stress {model.stress_:.4g}: the squared errors" in printed
    assert f"Kruskal's stress-1 {model.kruskal_stress_:.4g}: how far" in printed
    assert "which average 3.3%: site 11 (" in printed
    np.testing.assert_allclose(pd.read_csv("d_map/map.csv")["point_stress"], model.point_stress_)
    summary = json.loads(Path("d_map/summary.json").read_text())
    assert summary["kruskal_stress"] == pytest.approx(model.kruskal_stress_)


def test_range_of_dimensions_gives_each_stress_and_keeps_the_flat_map(annealkit, figures):
    words = "map iris.csv --exclude species --stress ordinal --dimensions 1..3"
    assert annealkit(*words.split())[0] == 0
    summary = json.loads(Path("iris_map/summary.json").read_text())
    models = [SammonMapping(d, "ordinal", random_state=0).fit(load_iris().data) for d in (1, 2, 3)]
    stresses = [each["kruskal_stress"] for each in summary["by_dimensions"]]
    assert stresses == pytest.approx([model.stress_ for model in models])
    assert stresses == sorted(stresses, reverse=True)
    np.testing.assert_allclose(pd.read_csv("iris_map/map.csv")[["x", "y"]], models[1].embedding_)


def test_site_that_shares_nothing_and_a_column_of_totals_are_named(undrawn):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (15, 8)), list("ABCDEFGHIJKLMNO"))
    counts = counts.add_prefix("species ").assign(all=counts.sum(axis=1))
    counts.loc["bare"] = 0
    counts.to_csv("d.csv")
    printed = undrawn("map d.csv --stress ordinal --metric braycurtis")
    assert "'all' holds 50% of all amounts" in printed
    assert "far from all of them: bare." in printed


def test_row_of_codes_takes_no_object_from_a_transposed_file(undrawn):
    Path("d.csv").write_text(
        "var,a,b,c\nzip,24285,01192,60778\nage,33,32,26\nspend,10.5,36.2,11.5\n"
    )
    assert "Features (2): age, spend" in undrawn("map d.csv --transpose")
    assert list(pd.read_csv("d_map/map.csv")["name"]) == ["a", "b", "c"]
