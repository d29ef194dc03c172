import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from analysis import adist
from annealkit import SammonMapping
from annealkit.cli.figures import map_figure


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


def test_distance_matrix_with_a_missing_pair(annealkit):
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


def test_figure_of_three_dimensions_shows_each_pair_of_axes():
    points = np.random.default_rng(0).random((9, 3))
    figure = map_figure(points, np.arange(9) % 2, None, (np.ones(3), np.ones(3)), "")
    shown = [axes.get_xlabel()[-1] + axes.get_ylabel()[-1] for axes in figure.axes[:3]]
    assert (shown, len(figure.legends)) == (["12", "13", "23"], 1)
    drawn = np.vstack([line.get_xydata() for line in figure.axes[2].lines])
    assert set(map(tuple, drawn)) == set(map(tuple, points[:, 1:]))
