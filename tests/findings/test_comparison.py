import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analysis import compare
from analysis.tables.comparison import comparison_tables

pytestmark = pytest.mark.usefixtures("no_drawing")

EXPERIMENT = """
data: {_target_: experiments.generators.gaussian, clusters: 3, size: 6, dimensions: 4}
methods:
  pca: {_target_: annealkit.mapping.eigenvector.eigenvector_projection}
  other: {_target_: annealkit.mapping.eigenvector.eigenvector_projection}
factors: {spread: [0.05, 0.2]}
replications: 5
measures: [stress]
tables: [{name: stress, kind: means, measure: stress}]
"""


@pytest.fixture
def folder(replicate):
    Path("maps.yaml").write_text(EXPERIMENT)

    def make(name, *words):
        assert replicate("experiment=maps.yaml", f"out={name}", *words)[0] == 0
        return next(Path(name).glob("maps*"))

    return make


def logs(folder, spread):
    runs = pd.read_csv(folder / "runs.csv")
    return np.log(runs.loc[(runs["method"] == "pca") & (runs["spread"] == spread), "stress"])


@pytest.mark.parametrize(
    ("change", "paired", "note"),
    [
        ("methods.pca._target_=annealkit.mapping.descent.descent_absolute", True, "methods.pca"),
        ("seed=1", False, "seed=0 (not 1)"),
    ],
)
def test_cells_get_scipys_paired_test_or_welchs(folder, change, paired, note):
    first, second = folder("a"), folder("b", change)
    found = compare(first, str(second))
    assert list(found["paired"]) == [paired] * 4
    for row in found.query("method == 'pca'").itertuples():
        ours, theirs = logs(first, row.spread), logs(second, row.spread)
        test = (
            stats.ttest_rel(ours, theirs)
            if paired
            else stats.ttest_ind(ours, theirs, equal_var=False)
        )
        expected = np.exp([ours.mean() - theirs.mean(), *test.confidence_interval()])
        np.testing.assert_allclose([row.effect, row.low, row.high, row.p], [*expected, test.pvalue])
        assert row.first == pytest.approx(np.exp(ours).mean())
    np.testing.assert_allclose(found["p_holm"], multipletests(found["p"], method="holm")[1])
    assert list(found["better"]) == ["second" * paired] * 2 + ["", ""]
    assert note in " ".join(comparison_tables(first, second)[0].notes)


def test_what_one_folder_has_alone_is_counted(folder, replicate):
    first, second = folder("a"), folder("b", "~methods.other", "factors.spread=[0.2,0.3]")
    (table,) = comparison_tables(first, second)
    assert table.data[["method", "spread", "effect", "p"]].values.tolist() == [["pca", 0.2, 1, 1]]
    assert (
        f"Cells that only {first.name} has are left out: 3, with all those of other." in table.notes
    )
    assert f"Cells that only {second.name} has are left out: 1." in table.notes
    assert replicate(f"compare={first}", f"against={second}")[0] == 0
    assert list(Path("results").glob("compare_*/table_stress.tex"))


def test_nothing_in_common_is_refused(folder):
    with pytest.raises(ValueError, match="nothing in common"):
        compare(folder("a"), folder("b", "factors.spread=[0.3]"))


def test_studies_are_compared_experiment_by_experiment(folder):
    source = folder("a")
    for study, parts in {"x": ["one", "two", "three"], "y": ["two", "one"]}.items():
        for part in parts:
            config = shutil.copytree(source, Path(study, part)) / "config.yaml"
            config.write_text(config.read_text().replace("name: maps", f"name: {part}"))
        Path(study, "manifest.json").write_text(json.dumps({"annealkit_format": 2, "parts": parts}))
    tables = comparison_tables(Path("x"), Path("y"))
    assert [table.name for table in tables] == ["one_stress", "two_stress"]
    assert "Only x has the experiments three." in tables[0].notes


@pytest.mark.parametrize("fixed", ["false", "true"])
def test_more_studies_of_the_same_experiment_do_not_differ_from_the_first(folder, fixed):
    found = compare(
        folder("a", f"++fixed_data={fixed}"), folder("b", f"++fixed_data={fixed}", "studies=2")
    )
    assert list(found["first"]) == list(found["second"])
    assert found[["effect", "p", "n_second"]].values.tolist() == [[1, 1, 5]] * 4
