"""annealkit apply, against scikit-learn's pipelines and SciPy's distances."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from annealkit import SammonMapping

FEATURES = ["a", "b", "c"]


@pytest.fixture
def months(annealkit):
    """January, and a February in another order of columns, whose last ten rows are January's."""
    values = np.random.default_rng(0).gamma(2, [1, 10, 100], (80, 3)).round(2)
    rows = pd.DataFrame(values, columns=FEATURES).assign(name=[f"r{i}" for i in range(80)])
    january, february = rows[:60], pd.concat([rows[60:], rows[:10]])
    january.to_csv("jan.csv", index=False)
    february[["c", "name", "a", "b"]].assign(extra=1.5).rename(columns={"a": "A"}).to_csv(
        "feb.csv", sep=";", index=False
    )
    return january[FEATURES].to_numpy(), february[FEATURES].to_numpy()


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--standardize", {}),
        ("--standardize --dimensions 1 --stress raw", {"n_components": 1, "stress": "raw"}),
        ("--metric mahalanobis", {"metric": "mahalanobis"}),
        ("--metric braycurtis --stress ordinal", {"metric": "braycurtis", "stress": "ordinal"}),
    ],
)
def test_rows_are_placed_as_the_estimator_places_them(undrawn, months, words, options):
    undrawn(f"map jan.csv {words}")
    printed = undrawn("apply jan_map feb.csv --out new")
    assert "given its result: 10 rows.\nPlaced on the earlier map: 20 new rows." in printed
    old, new = (pd.read_csv(f"{name}/map.csv").filter(["x", "y"]) for name in ("jan_map", "new"))
    np.testing.assert_array_equal(new[20:], old[:10])
    steps = [StandardScaler()] * ("standardize" in words) + [
        SammonMapping(**options, random_state=0)
    ]
    np.testing.assert_allclose(
        new, make_pipeline(*steps).fit(months[0]).transform(months[1]), atol=1e-3
    )


def test_rows_take_the_nearest_centre_for_each_k_in_the_earlier_scaling(undrawn, months):
    undrawn("cluster jan.csv -k 2..4 --standardize")
    undrawn("apply jan_cluster feb.csv")
    centres, new = pd.read_csv("jan_cluster/centres.csv"), pd.read_csv("feb_apply/clusters.csv")
    for k, part in centres.groupby("k"):
        gaps = cdist(months[1], part[FEATURES], "seuclidean", V=months[0].var(axis=0))
        assert list(new[f"cluster_{k}"]) == list(gaps.argmin(axis=1))


def test_single_row_takes_the_nearest_medoid_by_the_earlier_metric(undrawn, months):
    undrawn("cluster jan.csv -k 5 --metric seuclidean")
    medoids = [int(name[1:]) for name in pd.read_csv("jan_cluster/centres.csv")["medoid"]]
    gaps = cdist(months[1], months[0][medoids], "seuclidean", V=months[0].var(axis=0))
    for i in range(3):
        pd.DataFrame(months[1][[i]], columns=FEATURES).to_csv("one.csv", index=False)
        assert "nearest medoid: 1 new row" in undrawn("apply jan_cluster one.csv")
        assert list(pd.read_csv("one_apply/clusters.csv")["cluster"]) == [gaps[i].argmin()]


@pytest.mark.parametrize("named", [False, True])
def test_equal_rows_that_size_limits_parted_keep_their_clusters(undrawn, named):
    rows = pd.DataFrame({"a": [0.5] * 9 + [7, 8, 9], "b": [1.5] * 9 + [0, 1, 0]})
    rows = rows.assign(name=list("ABCDEFGHIJKL")) if named else rows
    rows.to_csv("teams.csv", index=False)
    undrawn("cluster teams.csv -k 3 --max-size 4")
    order = [*range(11, -1, -1)] if named else [*range(12)]
    pd.concat([rows.iloc[order], rows[-1:].assign(a=9.5).replace("L", "M")]).to_csv(
        "again.csv", index=False
    )
    assert "size limits are not applied" in undrawn("apply teams_cluster again.csv")
    old, new = (
        pd.read_csv(f"{name}/clusters.csv")["cluster"] for name in ("teams_cluster", "again_apply")
    )
    assert list(new) == [*old[order], old[11]]


def test_file_is_read_with_the_earlier_options(undrawn):
    Path("old.csv").write_text("gene,s1,s2,s3,s4\n7,1.5,2,9,-999\n1,1,1.5,8,3\n2,2,1,9.5,4\n")
    Path("new.csv").write_text("gene,t1,t2,t3\n2,9,-999,1\n1,8.5,1,1.5\n7,8,2,2\n")
    undrawn("cluster old.csv -k 2 --transpose --missing -999 --drop-incomplete --exclude gene")
    undrawn("apply old_cluster new.csv")
    old, new = (
        pd.read_csv(f"{name}/clusters.csv")["cluster"] for name in ("old_cluster", "new_apply")
    )
    np.testing.assert_array_equal(new, [old[2], np.nan, old[0]])


def test_strange_rows_and_new_columns_are_named(undrawn, months):
    undrawn("map jan.csv --metric braycurtis")
    assert "Far outside" not in undrawn("apply jan_map feb.csv")
    Path("odd.csv").write_text("name,a,b,c,d\np,1,9,90,5\nq,250,9,90,1\nr,0,0,0,7.5\n")
    printed = undrawn("apply jan_map odd.csv")
    assert "count for nothing here: d." in printed
    assert "says little: 1 row (q). The first has 250 in 'a'" in printed
    assert "is arbitrary: 1 row (r)." in printed


def damage(change):
    arrays = dict(np.load("o/model.npz"))
    about = json.loads(arrays["about"].tobytes())
    change(arrays, about)
    np.savez(
        "o/model.npz", **arrays | {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}
    )


@pytest.mark.parametrize(
    ("line", "change", "cause"),
    [
        (
            "map jan.csv",
            lambda: Path("feb.csv").write_text("a,c\n1,2\n3,4\n"),
            "lacks 1 column of the earlier result: b",
        ),
        (
            "cluster jan.csv -k 2 --criterion dissimilarity",
            None,
            "'r60' is new, and clusters by the criterion dissimilarity have neither",
        ),
        (
            "cluster jan.csv -k 2 --standardize",
            lambda: Path("feb.csv").write_text("a,b,c\n1e308,2,3\n"),
            "row 2 is too far",
        ),
        (
            "map jan.csv",
            lambda: Path("feb.csv").write_text("a,b,c\n-999,2,3\n"),
            "add --missing -999",
        ),
        (
            "map jan.csv",
            lambda: Path("feb.csv").write_text("n,p,q\na,1,2\nb,3,4.5\nc,5,1\n"),
            "Try --transpose",
        ),
        (
            "map bare.csv",
            lambda: Path("feb.csv").write_text("1,0.5,3\n2,4.5,1\n"),
            "has 3 where the earlier file had 2",
        ),
        ("map d.csv", None, "was made from distances"),
        (
            "map jan.csv --metric braycurtis",
            lambda: Path("feb.csv").write_text("a,b,c\n1,-2,3\n"),
            "cannot be negative",
        ),
        (
            "map jan.csv --metric cosine",
            lambda: Path("feb.csv").write_text("a,b,c\n1,2,3\n0,0,0\n"),
            "row 3 and an earlier row",
        ),
        (
            "map jan.csv",
            lambda: Path("o/model.npz").write_bytes(b"PK\x03\x04"),
            "damaged. Make it again",
        ),
        (
            "map jan.csv",
            lambda: damage(lambda arrays, _: arrays.update(rows=np.array([{}]))),
            "damaged",
        ),
        (
            "map jan.csv",
            lambda: damage(lambda _, about: about.update(format=2)),
            "needs a later annealkit",
        ),
    ],
)
def test_refusal_names_its_cause_and_writes_nothing(
    annealkit, undrawn, months, line, change, cause
):
    Path("d.csv").write_text(",a,b,c\na,0,1,2\nb,1,0,2\nc,2,2,0\n")
    Path("bare.csv").write_text("0.5,3\n4.5,1\n2.5,7\n")
    undrawn(f"{line} --out o")
    if change:
        change()
    status, _, error = annealkit("apply", "o", "feb.csv")
    assert (status, cause in error, Path("feb_apply").exists()) == (2, True, False), error


def test_number_in_a_header_is_a_name_and_no_position(annealkit, undrawn):
    Path("old.csv").write_text("name,1,2\np,0.5,7\nq,1.5,3\nr,4,4.5\n")
    Path("new.csv").write_text("x,y,name\n0.5,1,s\n2,3.5,t\n")
    undrawn("map old.csv --header")
    assert "lacks 2 columns" in annealkit("apply", "old_map", "new.csv")[2]
    undrawn("apply old_map old.csv --out again")
    assert "that it used, old_map" in annealkit("apply", "again", "old.csv")[2]
    assert "itself" in annealkit("apply", "old_map", "old.csv", "--out", "old_map")[2]


@pytest.mark.parametrize(
    "line",
    [
        "map 'j an.csv' --columns a,b --standardize --dimensions 1",
        "cluster 'j an.csv' -k 2..3 --seed 4",
    ],
)
def test_folder_without_a_model_gets_the_line_that_remakes_it(annealkit, undrawn, months, line):
    Path("jan.csv").rename("j an.csv")
    undrawn(f"{line} --out o")
    model = Path("o/model.npz").rename("kept.npz").read_bytes()
    status, _, error = annealkit("apply", "o", "feb.csv")
    assert status == 2
    undrawn(shlex.join(shlex.split(error.partition("again with: ")[2])[1:]))
    assert Path("o/model.npz").read_bytes() == model


def test_model_of_format_1_keeps_opening(undrawn):
    """Written out in full, so that a change to the format cannot pass unseen."""
    about = (
        '{"format": 1, "command": "cluster", "features": ["a"], "all_columns": ["a"], '
        '"metric": "euclidean", "standardize": true, "missing": null, "drop_incomplete": false, '
        '"transpose": false, "header": null, "decimal": null, "stress": null, '
        '"criterion": "square_error", "columns": ["cluster"], "limited": false, "rows_by_name": {}}'
    )
    Path("o").mkdir()
    arrays = {"rows": [[10.0], [30.0]], "results": [[1], [0]], "centres_cluster": [[1.0], [-1.0]]}
    np.savez("o/model.npz", about=np.frombuffer(about.encode(), np.uint8), **arrays)
    Path("new.csv").write_text("a\n30\n19.5\n20.5\n")
    undrawn("apply o new.csv")
    assert list(pd.read_csv("new_apply/clusters.csv")["cluster"]) == [0, 1, 0]
