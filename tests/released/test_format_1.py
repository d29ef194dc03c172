"""What annealkit 0.1.0 stored keeps opening.

format_1.tar.xz holds result folders and a store that commit 99837e3 wrote, less their figures,
pages and typeset tables. Between them they name every built-in method and generator.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import yaml

from analysis import load
from experiments.design.built_ins import current_path, seed_identity
from experiments.design.files import CONF
from experiments.output.provenance import provenance

pytestmark = pytest.mark.usefixtures("no_drawing")
STUDY = "all_replications=1"
# The estimators go on improving, so only the thesis's own methods must repeat their results.
ESTIMATORS = ["estimator", "kmeans", "criterion"]
SEEDS = ["study", "dataset", "replication", "method", "seed"]


@pytest.fixture(autouse=True)
def unpacked(replicate, tmp_path):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")


def table(folder, name):
    return pd.read_csv(f"results/{folder}/tables/table_{name}.csv")


def same_arithmetic():
    """Annealing magnifies rounding, so only the processor that wrote them must repeat them."""
    then, now = json.loads(Path("results/maps/manifest.json").read_text()), provenance([])
    libraries = ("numpy", "scipy", "numba")
    same_libraries = all(then["versions"][name] == now["versions"][name] for name in libraries)
    return same_libraries and then["processor"] == now["processor"]


def test_every_built_in_has_an_identity_that_these_folders_use():
    configs = [yaml.safe_load(path.read_text()) for path in Path("results").rglob("config.yaml")]
    stored = {c["_target_"] for each in configs for c in (each["data"], *each["methods"].values())}
    files = [*CONF.glob("method/*.yaml"), *CONF.glob("data/*.yaml")]
    today = {yaml.safe_load(path.read_text())["_target_"] for path in files}
    assert {current_path(target) for target in stored} == today
    assert {seed_identity(target) for target in today} == stored


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("maps", ["differences"]),
        ("partitions", ["rand", "times"]),
        ("C2_studies=8", ["5-5", "5-7", "shared_5-7", "comparisons", "published_f_tests"]),
        (STUDY, ["comparisons"]),
    ],
)
def test_folder_rebuilds_with_the_same_numbers(replicate, folder, names):
    before = [table(folder, name) for name in names]
    runs = {path: path.read_bytes() for path in Path("results", folder).rglob("runs.csv")}
    for _ in range(2):
        assert replicate(f"rebuild=results/{folder}")[0] == 0
    for name, old in zip(names, before, strict=True):
        new = table(folder, name)
        numbers = (
            old.select_dtypes("float")
            .columns.intersection(new.columns)
            .drop("share_won", errors="ignore")
        )
        assert len(numbers) >= 2
        pd.testing.assert_frame_equal(new[numbers], old[numbers], rtol=1e-6, check_dtype=False)
    assert {path: path.read_bytes() for path in runs} == runs


def test_folder_keeps_its_verdicts_and_published_values(replicate):
    folder, columns = "C2_studies=8", ["published", "replicated"]
    verdicts, cells = (
        table(folder, "verdicts")[["claim", "verdict"]],
        table(folder, "published_cells"),
    )
    assert list(verdicts["verdict"]) == ["holds", "reversed"]
    loaded = load(f"results/{folder}")
    pd.testing.assert_frame_equal(loaded.verdicts[["claim", "verdict"]], verdicts)
    pd.testing.assert_frame_equal(loaded.tables["published_cells"][columns], cells[columns])
    assert len(load(f"results/{STUDY}").verdicts) == 16


@pytest.mark.parametrize(
    "folder", ["maps", "partitions", f"{STUDY}/M2", f"{STUDY}/C1", f"{STUDY}/C2"]
)
def test_each_method_replays(replicate, folder):
    runs = pd.read_csv(f"results/{folder}/runs.csv")
    for row in runs.drop_duplicates("method").index + 1:
        status, printed, _ = replicate(f"replay=results/{folder}", f"row={row}")
        assert f"Replayed row {row}" in printed
        assert status == 0 or runs["method"][row - 1] in ESTIMATORS or not same_arithmetic()


@pytest.mark.parametrize("name", ["maps", "partitions"])
def test_request_keeps_its_seeds_and_the_store_its_rows(replicate, runs_of, name):
    def stored():
        with closing(sqlite3.connect("results/runs.sqlite")) as db:
            return {*db.execute("SELECT * FROM runs"), *db.execute("SELECT * FROM details")}

    rows, before = stored(), runs_of(f"results/{name}")
    assert replicate(f"experiment={name}.yaml")[0] == 0
    assert len(rows) == 22
    assert rows < stored()
    now, fixed = runs_of(f"results/{name}"), ~before["method"].isin(ESTIMATORS)
    pd.testing.assert_frame_equal(now[SEEDS], before[SEEDS])
    columns = before.columns if same_arithmetic() else SEEDS
    pd.testing.assert_frame_equal(now.loc[fixed, columns], before.loc[fixed, columns])
    cost = "stress" if name == "maps" else "square_error"
    assert (now[cost] <= 1.001 * before[cost])[~fixed].all()
    (earlier,) = Path("results/earlier").iterdir()
    pd.testing.assert_frame_equal(runs_of(earlier), before)


@pytest.mark.parametrize("name", ["M1", "M2", "M3", "M4", "C1", "C2"])
def test_the_thesiss_experiments_keep_their_seeds(study, runs_of, name):
    before = runs_of(f"results/{STUDY}/{name}")
    now = runs_of(study / name).query("replication == 1").reset_index(drop=True)
    columns = before.columns if same_arithmetic() else SEEDS
    pd.testing.assert_frame_equal(now[columns], before[columns], check_exact=True)
