"""numba reads its modes at import, so each test runs one of this file's checks in a new process."""

import logging
import os
import subprocess
import sys
import traceback

import numpy as np
import pytest
from numba.extending import is_jitted
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

from annealkit import AnnealedKMeans, CriterionClustering, Incremental, SammonMapping
from annealkit.clustering.annealing import anneal_partition
from annealkit.clustering.forgy import forgy
from annealkit.clustering.limited.fitting import fit_limited
from annealkit.clustering.settings import Settings
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.wide.fitting import fit_wide
from annealkit.clustering.wide.nearest import distances_wide
from annealkit.compiling import kernel
from annealkit.compiling.lanes import filled, load, store, total
from annealkit.mapping.annealing import anneal_map
from annealkit.mapping.descent import descent_absolute
from annealkit.mapping.sammon import sammon
from annealkit.mapping.stress import STRESSES, add_pairs

GROUPS = np.repeat(np.arange(3), 4)
BLOBS = 8 * np.eye(3)[GROUPS] + np.random.default_rng(0).normal(size=(12, 3))


def run_with(variable, *checks):
    names = [check.__name__ for check in checks]
    command = [sys.executable, "-W", "error::RuntimeWarning", __file__, *names]
    subprocess.run(command, env=os.environ | {variable: "1"}, check=True)


def test_everything_runs_as_plain_python():
    run_with("NUMBA_DISABLE_JIT", overruns_are_caught, frames_are_python, methods_solve_tiny_inputs)


def test_no_vector_leaves_its_row(tmp_path, monkeypatch):
    # A kernel that comes from the cache brings its callees along, and they would seem never to run.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    run_with("NUMBA_BOUNDSCHECK", overruns_are_caught, kernels_with_lanes_all_run)


def test_checked_and_unchecked_code_are_cached_apart(tmp_path):
    script = (
        "import numpy as np\n"
        "from annealkit.mapping.stress import fill_weights\n"
        "fill_weights(0, np.ones(2), np.ones(2)[:1])"  # overruns a view, and so harms nothing
    )

    def errors(checked):
        modes = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_BOUNDSCHECK": checked}
        command = [sys.executable, "-c", script]
        return subprocess.run(command, env=os.environ | modes, capture_output=True).stderr

    assert b"Error" not in errors("0")
    assert b"IndexError" in errors("1")
    assert errors("0") == b""
    assert len(list(tmp_path.rglob("*fill_weights*.nbc"))) == 2


@kernel
def read(array, row, start):
    return total(load(array, (row, start)))


@kernel
def write(array, row, start):
    store(array, (row, start), filled(array, 1))


def overruns_are_caught():
    whole = np.zeros((5, 20))
    middle = whole[1:4]
    for access in (read, write):
        for index in [(0, 5), (2, 5), (1, -1), (-1, 0), (3, 0)]:
            with pytest.raises(IndexError):
                access(middle, *index)
    assert not whole.any()
    write(middle, 2, 4)
    assert read(middle, 2, 4) == whole.sum() == 16


def frames_are_python():
    with pytest.raises(IndexError) as caught:
        add_pairs(0, np.ones(2), np.ones(1), np.ones(1))
    frame, _ = list(traceback.walk_tb(caught.tb))[-1]
    assert frame.f_locals["pair"] == 1


def squared_sums(data, labels):
    return -np.sum(np.bincount(labels, data[:, 0]) ** 2)


def change_of_squared_sums(state, i, label):
    x = state.data[i, 0]
    return -2 * x * (state.sums[label, 0] - state.sums[state.labels[i], 0] + x)


def methods_solve_tiny_inputs():
    for labels in (
        AnnealedKMeans(3, random_state=0).fit(BLOBS).predict(BLOBS),
        CriterionClustering("square_error", 3, effort=0.1, random_state=0).fit(BLOBS).labels_,
        CriterionClustering("medoids", 3, effort=0.1, random_state=0).fit(BLOBS).labels_,
        AnnealedKMeans(3, 0.1, random_state=0).fit(csr_array(BLOBS)).labels_,
        forgy(BLOBS, n_clusters=3, starts=10, seed=0).labels,
        anneal_partition(BLOBS, n_clusters=3, delta=0.2, epsilon=1e-6, seed=0).labels,
    ):
        np.testing.assert_array_equal(labels[:, None] == labels, GROUPS[:, None] == GROUPS)
    assert list(np.bincount(fit_limited(BLOBS, 2, Sizes(6, 6, 2), seed=0).labels)) == [6, 6]
    own = CriterionClustering(
        Incremental(squared_sums, change_of_squared_sums), 3, effort=0.1, random_state=0
    )
    assert len(set(own.fit(np.abs(BLOBS)).labels_)) == 1
    for embedding in (
        SammonMapping(effort=0.1, random_state=0).fit_transform(BLOBS),
        anneal_map(BLOBS, delta=0.5, epsilon=1e-4, max_proposals=500, seed=0).embedding,
        sammon(BLOBS, starts=2, max_iterations=100, seed=0).embedding,
        descent_absolute(BLOBS, starts=2, steps=100, seed=0).embedding,
    ):
        assert np.corrcoef(pdist(embedding), pdist(BLOBS))[0, 1] > 0.95


def kernels_with_lanes_all_run():
    generator = np.random.default_rng(0)
    for n in (3, 15, 16, 17, 32, 33, 47, 130, 701):
        patterns = generator.normal(size=(n, 5))
        for axes, stress in enumerate(STRESSES, start=2):
            mapping = SammonMapping(n_components=axes, stress=stress, random_state=0)
            mapping.fit(patterns).transform(patterns[:3] + 0.1)
    with_gaps = np.where(np.arange(21 * 10) % 9, pdist(patterns[:21]), np.nan)
    SammonMapping(metric="precomputed", random_state=0).fit(with_gaps)
    for n in (17, 32):
        tied = np.round(pdist(patterns[:n]))
        model = SammonMapping(2, "ordinal", "precomputed", random_state=0).fit(tied)
        assert model.point_stress_.any()
        model.transform(np.ones((1, n)))
    SammonMapping(effort=0.1, random_state=0).fit(generator.normal(size=(10_037, 3)))
    for k in (1, 2, 15, 16, 17, 33):
        for axes in (1, 4, 7):
            patterns = generator.normal(size=(211, axes))
            AnnealedKMeans(k, random_state=0).fit(patterns).predict(patterns[:5])
        fit_limited(patterns, k, Sizes(211 // k, 211 // k + 1, k), effort=0.1, seed=0)
        AnnealedKMeans(k, 0.1, random_state=0).fit(csr_array(patterns))
        distances_wide(patterns, fit_wide(patterns, k, Settings.of(0.3, 0)).centres)
    for n, k in ((3, 2), (16, 15), (32, 16), (47, 17), (211, 5)):
        pairs = pdist(patterns[:n])
        CriterionClustering("medoids", k, metric="precomputed", random_state=0).fit(pairs)

    # So that a new kernel cannot escape the check.
    never_run = [
        f"{name}.{attribute}"
        for name, module in list(sys.modules.items())
        if name.startswith("annealkit.") and {"load", "store"} & set(vars(module))
        for attribute, value in vars(module).items()
        if is_jitted(value) and value.__module__ == name and not value.body.signatures
    ]
    assert not never_run, never_run


if __name__ == "__main__":
    for check in sys.argv[1:]:
        logging.disable()  # so that no helper compiles a kernel in our place
        globals()[check]()
