import numpy as np
import pandas as pd
import pytest
from scipy import stats

pytestmark = pytest.mark.usefixtures("no_drawing")


@pytest.fixture
def small_x5(replicate):
    words = ["factors.size=[4,6]", "factors.spread=[0.1]", "replications=8"]
    assert replicate("experiment=X5", *words)[0] == 0


@pytest.mark.usefixtures("small_x5")
@pytest.mark.parametrize(
    ("table", "measure", "there", "back"),
    [
        ("differences", "square_error", np.log, lambda log: 100 * np.expm1(log)),
        ("slower", "cpu_seconds", np.log, np.exp),
        ("recovery", "rand", np.asarray, np.asarray),
    ],
)
def test_differences_are_scipys_paired_intervals(tmp_path, table, measure, there, back):
    (folder,) = tmp_path.glob("results/X5_*")
    runs = pd.read_csv(folder / "runs.csv").query("size == 6")
    wide = runs.pivot(index="dataset", columns="method", values=measure)
    ours, theirs = there(wide["annealing"]), there(wide["annealed_kmeans"])
    expected = [np.mean(ours - theirs), *stats.ttest_rel(ours, theirs).confidence_interval()]
    found = pd.read_csv(folder / f"tables/table_{table}.csv").set_index(["method", "column"])
    row = found.loc[("annealing", "size = 6"), ["effect", "low", "high"]]
    np.testing.assert_allclose(row.astype(float), back(np.array(expected)), rtol=1e-4)


@pytest.mark.usefixtures("small_x5")
def test_correlations_are_means_of_scipys_spearman(tmp_path):
    (folder,) = tmp_path.glob("results/X5_*")
    runs = pd.read_csv(folder / "runs.csv", dtype={"square_error": "float32", "rand": "float32"})
    each = [
        stats.spearmanr(group["square_error"], group["rand"]).statistic
        for _, group in runs.groupby("dataset")
        if group["rand"].nunique() > 1 and group["square_error"].nunique() > 1
    ]
    found = pd.read_csv(folder / "tables/table_structure.csv").set_index("column").loc["All"]
    assert (found["effect"], found["datasets"]) == (pytest.approx(np.mean(each)), len(each))


@pytest.mark.parametrize(
    ("name", "smaller"),
    [
        ("X1", "data.size=3"),
        ("X2", "factors.size=[3]"),
        ("X3", "data.size=8"),
        ("X4", "factors.size=[3]"),
    ],
)
def test_each_experiment_of_the_future_work_compares_its_methods(
    replicate, tmp_path, name, smaller
):
    assert replicate(f"experiment={name}", smaller, "replications=2")[0] == 0
    (table,) = tmp_path.glob("results/*/tables/table_differences.csv")
    assert pd.read_csv(table).query("column == 'All'")[["effect", "low"]].notna().all(axis=None)
    assert len(pd.read_csv(table)) >= 8
