import json
import pickle
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import distance
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from analysis import modified_rand
from annealkit.cli import clustering, plane
from annealkit.cli.fitting import Fitting
from annealkit.cli.job import Job
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.metrics import ALIASES, full_name

GENERATOR = np.random.default_rng(0)
REALS = GENERATOR.random((20, 3)) * [100, 1, 1]
COUNTS = GENERATOR.integers(0, 4, (20, 8))
SITES = "site,oak,ash,elm\ns1,3,0,1\ns2,0,0,0\ns3,1,4,0\ns4,0,0,0\n"


@pytest.fixture
def command(annealkit, monkeypatch):
    """Run a command line on a table, without figures."""
    monkeypatch.setattr(Job, "draw", lambda *_: None)

    def call(table, line):
        text = table
        if not isinstance(table, str):
            text = pd.DataFrame(table).add_prefix("f").to_csv(index=False)
        Path("t.csv").write_text(text)
        name, *words = line.split()
        return annealkit(name, "t.csv", "--out", "o", *words)

    return call


def summary():
    return json.loads(Path("o/summary.json").read_text())


def test_names_are_scipys():
    for alias, known in distance._METRIC_ALIAS.items():
        if known.canonical_name not in ("kulczynski1", "sokalmichener"):  # gone from SciPy 1.17
            assert full_name(alias.upper()) == known.canonical_name in ALIASES


@pytest.mark.parametrize("metric", ["Mahalanobis", "SE", distance.mahalanobis, distance.seuclidean])
def test_some_rows_are_as_far_apart_as_among_all(metric):
    features = Features.of(REALS, metric)
    expected = squareform(squareform(pdist(REALS, metric))[:5, :5])
    np.testing.assert_allclose(features.among(np.arange(5)) * features.scale, expected)


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        (COUNTS, "map --metric BrayCurtis --standardize", "--standardize moves the zero"),
        (COUNTS, "map --metric ja --standardize", "--standardize moves the zero"),
        (REALS, "map --metric canberra --standardize", "--standardize moves the zero"),
        (REALS, "map --metric dice", "is boolean.* row 2 .* column 'f0'"),
        (REALS, "map --metric matching", "whole numbers"),
        ("n,{a},b\nx,1,2\ny,-1,3\nz,4,4", "map --metric js", "'y' has -1 in column '{a}'"),
        (COUNTS + 1, "map --metric jaccard", "all at 0"),
        (REALS[:, :1] * [1, 3, 7], "map --metric cosine", "all at 0"),
        (REALS[:, :1] * [1, 3, 7], "map --metric jensenshannon", "all at 0"),
        (REALS[:4], "map --metric mahalanobis", "at least 5 rows"),
        (SITES, "map --metric braycurtis", "rows of zeros: 's2', 's4'"),
        (SITES, "cluster -k 2 --criterion dissimilarity --metric cos", "'s2', 's4'"),
        ("a,b,c\n1,2,4\n3,,1\n5,5,5\n4,1,2", "map --metric co --drop-incomplete", "t: row 4\\."),
        (REALS, "cluster -k 2 --metric cosine --criterion square_error", "--criterion medoids"),
    ],
)
def test_refusal_names_the_cause_and_its_advice_works(command, table, line, cause):
    status, _, error = command(table, line)
    assert (status, Path("o").exists()) == (2, False)
    assert re.search(cause, error)
    if advice := re.search(r"such as (\w+)|Use (.*)", error):
        assert command(table, f"{line} {advice[2] or '--metric ' + advice[1]}")[0] == 0


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        (",a,b,c\na,0,3,4\nb,3,0,5\nc,4,5.5,0", "map --distances", "'b'.*'c'"),
        (",a,b,c\na,0,3,4\nb,3,0,-5\nc,4,-5,0", "map --distances", "'b'.*'c'"),
        (",a,b,c\na,0,3,4\nb,3,0,\nc,4,,0", "cluster -k 2", "'b', 'c'. is missing"),
        (",a,b,c,d\na,0,1,,\nb,1,0,,\nc,,,0,2\nd,,,2,0", "map", "'a' and 'c'"),
        (REALS, "cluster -k 2 --min-size 5 --max-size 4", "--min-size is 5, above --max-size"),
    ],
)
def test_errors_speak_as_the_file_and_the_command_do(command, table, line, cause):
    status, _, error = command(table, line)
    assert (status, "counted from" in error) == (2, False)
    assert re.search(cause, error)


def test_python_callers_get_indices_also_from_another_process():
    with pytest.raises(ObjectError) as caught:
        Matrix.of([1, 2, -3])
    assert "pair (1, 2)" in str(pickle.loads(pickle.dumps(caught.value)))


def test_one_empty_site_is_at_1_from_all_others(command):
    assert command("n,a,b\nx,0,0\ny,1,0\nz,1,2", "map --metric braycurtis")[0] == 0
    points = pd.read_csv("o/map.csv")[["x", "y"]]
    np.testing.assert_allclose(pdist(points), [1, 1, 0.5], rtol=1e-3)


@pytest.mark.parametrize("metric", ["seuclidean", "Mahalanobis", "jensenshannon", "dice"])
def test_silhouette_and_figure_use_what_was_clustered(command, monkeypatch, metric):
    monkeypatch.setattr(clustering, "_MOST_PAIRED", 12)
    monkeypatch.setattr(plane, "_MOST_MAPPED", 12)
    relax, sources = plane.relax_map, []
    monkeypatch.setattr(
        plane, "relax_map", lambda s, *a, **k: sources.append(s) or relax(s, *a, **k)
    )
    line = f"cluster -k 2..3 --criterion dissimilarity --effort 0.1 --metric {metric}"
    assert command(COUNTS, line)[0] == 0
    some, labels = clustering.some_rows(20, 12), pd.read_csv("o/clusters.csv")
    square = squareform(pdist(COUNTS > 0 if metric == "dice" else COUNTS, metric))[some][:, some]
    for scores in summary()["by_k"]:
        own = labels[f"cluster_{scores['k']}"][some]
        expected = silhouette_score(square, own, metric="precomputed")
        assert scores["silhouette"] == pytest.approx(expected)
    drawn = sources[0].among(np.arange(12)) * sources[0].scale
    np.testing.assert_allclose(drawn, squareform(square))
    assert any("presence" in note for note in summary()["notes"]) == (metric == "dice")


@pytest.mark.parametrize(
    ("table", "words", "advised"),
    [
        (REALS, "", True),
        (REALS, "--metric cityblock", True),
        (REALS, "--standardize", False),
        (REALS, "--metric braycurtis", False),
        (REALS, "--metric seuclidean", False),
        (REALS, "--metric cosine", False),
        (REALS * [1, 0, 0] + 0.5, "", False),
        (GENERATOR.random((20, 61)) * [40, *[1] * 60], "--metric cityblock", False),
    ],
)
def test_standardizing_is_advised_only_where_it_helps(command, table, words, advised, monkeypatch):
    notes, write = [], Fitting.write_results
    monkeypatch.setattr(
        Fitting,
        "write_results",
        lambda job, *a: (notes.extend(job.measuring.notes), write(job, *a)),
    )
    status, printed, _ = command(table, f"map --effort 0.1 {words}")
    assert (status, any("Try --standardize" in note for note in notes)) == (0, advised)
    assert all(note in printed and note in summary()["notes"] for note in notes)


@pytest.mark.parametrize("kind", [list, lambda labels: np.array(labels, object)])
def test_one_long_label_does_not_widen_the_others(kind):
    labels = kind(["x" * 10_000, *"ab" * 1_000])
    tracemalloc.start()
    rand = modified_rand(labels, [2, *[0, 1] * 1_000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (rand, peak < 8e6) == (1, True)  # at one width they would take 80 MB
