"""A study as data: scikit-learn's classes, factors, measures, claims and published tables."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import normalized_mutual_info_score, silhouette_score

import annealkit
import experiments
from analysis import load

pytestmark = pytest.mark.usefixtures("no_drawing")
FORGY = {"_target_": "annealkit.clustering.forgy.forgy", "n_clusters": 4}
NMI = {
    "name": "nmi",
    "_target_": "sklearn.metrics.normalized_mutual_info_score",
    "of": ["truth", "labels"],
}
CLAIM = {"measure": "rand", "greater": {"method": "many"}, "less": {"method": "one"}}
STARTS = {
    "data": {
        "_target_": "experiments.generators.gaussian",
        "clusters": 4,
        "size": 8,
        "dimensions": 2,
    },
    "methods": {"one": FORGY | {"starts": 1}, "many": FORGY | {"starts": 20}},
    "factors": {"spread": [0.01, 0.03]},
    "replications": 20,
    "measures": ["rand"],
}


def test_scikit_learn_classes_generators_and_measures_give_what_they_give_by_hand(own):
    scaled = [["scale", {"_target_": "sklearn.preprocessing.StandardScaler"}]]
    scaled.append(["map", {"_target_": "sklearn.decomposition.PCA", "n_components": 2}])
    status, runs, _ = own(
        data={
            "_target_": "sklearn.datasets.make_blobs",
            "n_samples": 40,
            "centers": {"factor": "k"},
        },
        methods={
            "kmeans": {
                "_target_": "sklearn.cluster.KMeans",
                "n_init": 1,
                "n_clusters": {"factor": "k"},
            },
            "pca": {"_target_": "sklearn.pipeline.Pipeline", "steps": scaled},
        },
        factors={"k": [3, 5], "cluster_std": [2.5], "n_features": [2, 4]},
        measures=[
            NMI,
            "silhouette",
            "scale_free_stress",
            {"name": "trustworthiness", "n_neighbors": 3},
        ],
    )
    assert (status, len(runs)) == (0, 16)
    for run in runs.query("method == 'kmeans'").itertuples():
        settings = {"centers": run.k, "cluster_std": 2.5, "random_state": run.dataset % 2**32}
        patterns, truth = make_blobs(40, run.n_features, **settings)
        labels = KMeans(run.k, n_init=1, random_state=run.seed).fit_predict(patterns)
        assert run.nmi == pytest.approx(normalized_mutual_info_score(truth, labels))
        assert run.silhouette == pytest.approx(silhouette_score(patterns, labels))
    maps = runs.query("method == 'pca'")
    assert maps[["scale_free_stress", "trustworthiness"]].notna().all(axis=None)
    assert maps["nmi"].isna().all()
    assert "these gave: pca" in Path("results/own/tables/table_nmi.md").read_text()


def test_generators_and_files_can_be_the_levels_of_a_factor(own, write):
    for name, gap in (("near", 1), ("far", 50)):
        write(f"{name}.csv", "x\n" + "\n".join(str(x + gap * (x > 3)) for x in range(8)))
    file = "experiments.generators.file.from_file"
    methods = {"forgy": FORGY | {"n_clusters": 1}}
    runs = own(data={"_target_": file}, methods=methods, factors={"path": ["near.csv", "far.csv"]})[
        1
    ]
    expected = [8 * np.loadtxt(f"{name}.csv", skiprows=1).var() for name in ("near", "far")]
    assert list(runs["square_error"][::2]) == pytest.approx(expected)
    data = {"random": {"_target_": "experiments.generators.uniform", "size": 9, "dimensions": 1}}
    data["read"] = {"_target_": file, "path": "far.csv"}
    runs = own(data=data, methods=methods, factors={})[1]
    assert runs.groupby("data")["dataset"].nunique().to_dict() == {"random": 2, "read": 1}


def test_data_file_is_found_beside_the_yaml_and_never_guessed(replicate, write):
    data = {"_target_": "experiments.generators.file.from_file", "path": "d.csv"}
    keys = {
        "data": data,
        "factors": {"starts": [1]},
        "measures": ["square_error"],
        "replications": 1,
    }
    write("paper/e.yaml", keys | {"methods": {"forgy": FORGY}})
    write("paper/d.csv", "x\n1.5\n2\n4\n8\n16")
    assert replicate("experiment=paper/e.yaml")[0] == 0
    write("d.csv", "x\n3.5\n2\n4\n8\n16")
    status, _, log = replicate("experiment=paper/e.yaml")
    assert (status, "Give its full path" in log) == (2, True)


def test_own_claim_is_the_paired_t_test_and_a_wide_margin_makes_it_negligible(own):
    claims = {"more": CLAIM, "fewer": CLAIM | {"greater": CLAIM["less"], "less": CLAIM["greater"]}}
    runs = own(**STARTS, claims=claims | {"little": CLAIM | {"margin": 0.9}})[1]
    found = load("results/own")
    verdicts = found.verdicts.set_index("claim")["verdict"].to_dict()
    assert verdicts == {"more": "holds", "fewer": "reversed", "little": "negligible"}
    wide = runs.pivot(index="dataset", columns="method", values="rand")
    row = found.tables["comparisons"].set_index("claim").loc["more"]
    expected = stats.ttest_rel(wide["many"], wide["one"]).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(expected)
    assert row["comparison"] == "modified Rand, many − one"
    assert "forest" in found.figures


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"measure": "rnd"},
            "claims.c names rnd, which is not a measure of own. Did you mean rand?",
        ),
        ({"less": {"method": "on"}}, "Did you mean one?"),
        ({"levels": {"sprad": 0.01}}, "Did you mean spread?"),
        ({"levels": {"spread": 0.02}}, "spread = 0.02, which is not one of 0.01, 0.03"),
        ({"levels": {"spread": "gratest"}}, "Did you mean greatest?"),
        ({"less": {"method": "many"}}, "compares a side with itself"),
        ({"less": {"method": ["one", "many"]}}, "need `best_by`"),
        ({"experiments": "M3"}, "names the experiment M3"),
        ({"margn": 0.1}, "claims.c.margn is not a key of own. Did you mean margin?"),
    ],
)
def test_each_name_in_a_claim_is_checked_before_anything_runs(own, change, cause):
    status, _, log = own(**STARTS, claims={"c": CLAIM | change})
    assert (status, log.count("\n"), Path("results").exists()) == (2, 1, False)
    assert cause in log


@pytest.mark.parametrize(
    "text",
    [
        "measure,method,spread,value\nrand,many,0.01,0.25\nrand,one,0.03,0.80\n",
        "\ufeffTable 3\r\n\r\nValue;Method;σ\r\n0,25;Many;0,010\r\n;;\r\n0,80;one;0,03\r\n",
    ],
)
def test_published_table_gets_prediction_intervals_however_it_was_saved(own, text):
    Path("table.csv").write_bytes(text.encode())
    runs = own(**STARTS | {"replications": 2, "studies": 40}, published="table.csv")[1]
    cells = pd.read_csv("results/own/tables/table_published_cells.csv")
    means = runs.query("method == 'one' and spread == 0.03").groupby("study")["rand"].mean()
    assert list(cells["mark"]) == ["outside", "inside"]
    found = cells.loc[1, ["published", "replicated", "low", "high"]]
    assert list(found) == pytest.approx([0.8, means.mean(), means.min(), means.max()])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("method,spread,value\nmani,0.01,1\n", "line 2: the method is 'mani'"),
        ("method,spread,value\nmany,0.5,1\n", "line 2: spread is 0.5"),
        ("method,spread,value\nmany,0.01,high\n", "line 2: the value is 'high'"),
        ("method,spread,value\nmany,,1\n", "line 2: spread is blank"),
        ("method,sprad,value\nmany,0.01,1\n", "sprad"),
        ("method,spread,mean\nmany,0.01,1\n", "no line has the column names"),
    ],
)
def test_published_table_that_does_not_fit_the_design_is_refused(own, write, text, cause):
    write("table.csv", text)
    status, _, log = own(**STARTS, published="table.csv")
    assert (status, cause in log) == (2, True), log


def test_study_groups_experiments_that_inherit_and_judges_claims_across_them(replicate, write):
    write("paper/easy.yaml", STARTS)
    write("paper/hard.yaml", {"defaults": ["easy", "_self_"], "data": {"clusters": 6}})
    across = {"greater": {"method": "many", "experiment": "easy"}, "measure": "rand"}
    across["less"] = {"method": "many", "experiment": "hard"}
    claims = {"each": CLAIM | {"experiments": ["easy", "hard"]}, "across": across}
    write(
        "paper/paper.yaml",
        {"title": "My paper", "experiments": ["easy.yaml", "hard.yaml"], "claims": claims},
    )
    assert replicate("experiment=paper/paper.yaml")[0] == 0
    found = load("results/paper")
    assert list(found.verdicts["verdict"]) == ["holds", "holds"]
    assert found.runs["experiment"].value_counts().to_dict() == {"easy": 80, "hard": 80}
    assert "<h1>My paper</h1>" in found.report.read_text()
    assert found.experiments["hard"].verdicts["departures"].iloc[0] == "without easy"


def test_heir_of_a_built_in_keeps_the_published_values_whose_settings_it_keeps(replicate, write):
    write(
        "heir.yaml", {"defaults": ["/experiment/C2", "_self_"], "methods": {"forgy": {"starts": 3}}}
    )
    assert replicate("experiment=heir.yaml")[0] == 0
    found = load("results/heir")
    assert found.tables["published_cells"]["method"].value_counts().to_dict() == {"annealing": 18}
    assert list(found.verdicts["claim"]) == ["stopping", "gamma"]


def test_run_from_python_takes_functions_and_shares_the_commands_folder(replicate):
    found = experiments.run("C2", {"replications": np.int64(2), "factors.epsilon": (0.1, 0.01)})
    log = replicate("experiment=C2", "replications=2", "factors.epsilon=[0.1,0.01]")[2]
    assert ("0 to do" in log, len(list(Path("results").glob("C2*")))) == (True, 1)
    pd.testing.assert_frame_equal(found.runs, load(found.folder).runs)
    assert isinstance(found.figures["5-2"], Figure)
    with pytest.raises(experiments.RequestError, match="Did you mean replications"):
        experiments.run("C2", {"replicatons": 2})

    rands = []
    for cut in (0.5, 5):
        methods = {"mine": {"_target_": lambda x, cut=cut: x[:, 0] > cut}}
        rands.append(experiments.run(STARTS | {"methods": methods}, n_jobs=1).runs["rand"].mean())
    assert rands[0] > rands[1] == 0
    methods = {"one": KMeans(1), "four": {"_target_": KMeans(4, n_init=5), "label": "Four"}}
    found = experiments.run(STARTS | {"methods": methods, "replications": 2}, n_jobs=1)
    assert found.runs.groupby("method")["rand"].mean().round().to_dict() == {"one": 0, "four": 1}
    assert found.folder.name == "one_four"
    with pytest.warns(UserWarning, match="40 runs of mine failed: ZeroDivisionError"):
        experiments.run(STARTS | {"methods": {"mine": {"_target_": lambda x: 1 / 0}}}, n_jobs=1)


def test_own_analysis_py_that_hides_ours_is_named(tmp_path):
    (tmp_path / "analysis.py").touch()
    words = [sys.executable, "-c", "from experiments import run"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert "analysis.py hides annealkit's own package" in done.stderr


def test_list_cfg_and_version_run_nothing(replicate):
    listed = " ".join(replicate("--list")[1].split())
    for words in ("M3 Mapping of large", "n_clusters*, starts=100", "silhouette", "n_neighbors=5"):
        assert words in listed
    config = yaml.safe_load(replicate("experiment=M3", "replications=7", "--cfg", "job")[1])
    assert (config["replications"], config["methods"]["annealing"]["window"]) == (7, 10)
    assert (
        yaml.safe_load(replicate("experiment=M3", "-c", "job", "-p", "data")[1]) == config["data"]
    )
    assert replicate("--version")[:2] == (0, f"annealkit {annealkit.__version__}\n")
    assert not list(Path().iterdir())


def test_claim_that_turns_with_a_methods_factor_is_mixed_unless_it_is_about_the_mean(tmp_path):
    claim = {"measure": "kruskal_stress", "greater": {"method": "flat"}, "less": {"method": "ours"}}
    config = {
        "data": {"_target_": "experiments.generators.uniform", "size": 12, "dimensions": 4},
        "methods": {
            "ours": {"_target_": "experiments.methods.sammon_mapping", "effort": 0.1},
            "flat": {"_target_": "annealkit.mapping.eigenvector.eigenvector_projection"},
        },
        "factors": {"n_components": [1, 4]},
        "replications": 30,
        "measures": ["kruskal_stress"],
        "claims": {"each": claim, "mean": claim | {"averaged_over": "n_components"}},
    }
    results = experiments.run(config, out=tmp_path)
    each, mean = results.verdicts["detail"]
    assert each == "mixed (holds at n_components = 4; reversed at n_components = 1)"
    assert "mixed" not in mean
    assert (
        "so their means repeat: flat"
        in (results.folder / "tables/table_kruskal_stress.md").read_text()
    )
