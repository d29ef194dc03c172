import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score, silhouette_score

from analysis import modified_gamma
from annealkit import AnnealedKMeans

IRIS = load_iris()


def results(folder):
    tables = (pd.read_csv(f"{folder}/{name}.csv") for name in ("clusters", "centres"))
    return *tables, json.loads(Path(folder, "summary.json").read_text())


def test_command_writes_the_estimators_clusters_and_keeps_a_numeric_label_out(annealkit):
    assert annealkit("cluster", "iris.csv", "-k", "3", "--label", "species")[0] == 0
    rows, centres, summary = results("iris_cluster")
    model = AnnealedKMeans(3, random_state=0).fit(IRIS.data)
    assert (list(rows["cluster"]), summary["features"]) == (list(model.labels_), IRIS.feature_names)
    np.testing.assert_allclose(centres[IRIS.feature_names], model.cluster_centers_)
    assert summary["square_error"] == pytest.approx(78.8514, rel=1e-5)
    assert summary["rand"] == pytest.approx(adjusted_rand_score(IRIS.target, model.labels_))
    assert summary["gamma"] == pytest.approx(modified_gamma(IRIS.data, model.labels_))
    assert Path("iris_cluster/clusters.png").read_bytes().startswith(b"\x89PNG")


def test_range_of_k_gives_labels_for_each_and_centres_in_the_files_units(annealkit, figures):
    assert (
        annealkit("cluster", "iris.csv", "-k", "1..4", "--columns", "1,3", "--standardize")[0] == 0
    )
    rows, centres, summary = results("iris_cluster")
    data = IRIS.data[:, [0, 2]]
    scaled, by_k = data / data.std(axis=0), summary["by_k"]
    assert [rows[f"cluster_{k}"].nunique() for k in range(1, 5)] == [1, 2, 3, 4]
    assert (by_k[0]["silhouette"], summary["k"]) == (None, 2)
    assert by_k[2]["silhouette"] == pytest.approx(silhouette_score(scaled, rows["cluster_3"]))
    np.testing.assert_allclose(centres.iloc[0], [1, 0, 150, *data.mean(axis=0)])


def test_distances_are_divided_by_their_groups_and_not_into_equal_parts(annealkit, figures):
    places = np.repeat([0, 50, 90], [40, 6, 4]) + np.random.default_rng(0).normal(size=50)
    np.savetxt("d.csv", abs(places - places[:, None]), delimiter=",")
    status, printed, _ = annealkit("cluster", "d.csv", "-k", "2..3")
    rows, centres, summary = results("d_cluster")
    assert (status, sorted(rows["cluster_3"].value_counts())) == (0, [4, 6, 40])
    assert (summary["options"]["criterion"], "medoid" in centres) == ("medoids", True)
    assert "end of the range" in printed


def test_size_limit_that_does_not_bind_changes_nothing(annealkit, figures):
    for out, limit in (("free", []), ("limited", ["--min-size", "2"])):
        assert annealkit("cluster", "iris.csv", "-k", "5", "--out", out, *limit)[0] == 0
    assert results("free")[0].equals(results("limited")[0])


def test_size_limits_hold(annealkit, figures):
    assert (
        annealkit("cluster", "iris.csv", "-k", "4", "--min-size", "37", "--max-size", "38")[0] == 0
    )
    assert sorted(results("iris_cluster")[1]["size"]) == [37, 37, 38, 38]


def test_k_is_kept_where_fewer_clusters_would_cost_less(annealkit, figures):
    assert (
        annealkit("cluster", "iris.csv", "-k", "4", "--min-size", "35", "--label", "species")[0]
        == 0
    )
    assert list(results("iris_cluster")[1]["size"] >= 35) == [True] * 4


def test_medoid_of_a_matrix_with_a_blank_diagonal(annealkit, figures):
    Path("d.csv").write_text(",A,B,C\nA,,1,5\nB,1,,4\nC,5,4,\n")
    assert annealkit("cluster", "d.csv", "-k", "1")[0] == 0
    assert list(results("d_cluster")[1]["medoid"]) == ["B"]


def test_distance_matrix_is_clustered_and_its_names_stay_text(annealkit):
    names, places = ["=1+1", "<b>", "50% a_b", "$x^$", "e"], np.array([0, 1, 2, 20, 21.5])
    pd.DataFrame(abs(places - places[:, None]), names, names).to_csv("d.csv")
    assert annealkit("cluster", "d.csv", "-k", "5", "--criterion", "thresholded")[0] == 0
    rows, centres, summary = results("d_cluster")
    assert (list(rows["cluster"]), rows.iloc[0, 0]) == ([0, 0, 0, 1, 1], "'=1+1")
    assert centres["medoid"][0] == "<b>"
    assert summary["criterion"] == pytest.approx(5.5 - 4 * summary["threshold"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-k 0", "-k is 0"),
        ("-k 8..2", "-k is 8..2"),
        ("-k many", "-k is many"),
        ("-k 151", "above the 150 rows"),
        ("-k 2..4 --columns species", "only 3 distinct points"),
        ("-k 2 --max-size 70", "cannot be met"),
        ("-k 2..8 --max-size 40", "They allow -k 4..150"),
        ("-k 2 --criterion thresholded --threshold most", "--threshold"),
        ("-k 3 --min-size 60", "do not divide into 3 clusters"),
        ("-k 4 --max-size 99 --columns species", "only 3 distinct points"),
        ("-k 2 --out iris.csv/x", "iris.csv is a file"),
        ("-k 2 --metric cosine --criterion square_error", "--criterion medoids"),
        ("-k 2 --threshold 1", "threshold applies only"),
        ("-k 2 --criterion thresholded --threshold nan", "threshold"),
    ],
)
def test_refusal_is_one_line_and_writes_nothing(annealkit, words, cause):
    status, _, error = annealkit("cluster", "iris.csv", *words.split())
    assert (status, cause in error.splitlines()[-1], Path("iris_cluster").exists()) == (
        2,
        True,
        False,
    )
