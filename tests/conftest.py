import gc
import logging
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright

from experiments.command import run

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
gc.set_threshold(
    100_000
)  # as the commands do, or the libraries' objects are searched again and again
logging.getLogger("annealkit").setLevel(
    logging.ERROR
)  # so no helper compiles on a core that is busy


@pytest.fixture
def replicate(tmp_path, monkeypatch, capsys):
    """Call annealkit-replicate in this process, in an empty folder. Returns (status, out, err)."""
    monkeypatch.chdir(tmp_path)

    def call(*words):
        status = run(words)
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def no_drawing(monkeypatch):
    """Write empty figures, for tests of the harness that would spend all their time drawing."""

    def save(_, paths):
        for path in paths:
            path.parent.mkdir(exist_ok=True)
            path.touch()
        return True

    monkeypatch.setattr("analysis.figures.plotting.save", save)


@pytest.fixture
def runs_of():
    """Read a folder's runs without their times, the one column that may differ between reruns."""
    return lambda folder: pd.read_csv(Path(folder, "runs.csv")).drop(columns="cpu_seconds")


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The whole study at the thesis's settings, run once."""
    out = tmp_path_factory.getbasetemp()
    out = (out.parent if "PYTEST_XDIST_WORKER" in os.environ else out) / "study"
    with FileLock(f"{out}.lock"):
        if not (out / "all").exists():
            assert run(["experiment=all", f"out={out}"]) == 0
    return out


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        # WebGL in software, for machines with no graphics card.
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture(scope="session", autouse=True)
def quick_figures_in_subprocesses(tmp_path_factory):
    """Nothing looks at those, so they need neither resolution nor embedded fonts."""
    import matplotlib  # noqa: F401  # first, so that this process keeps the usual settings

    settings = tmp_path_factory.mktemp("style") / "matplotlibrc"
    settings.write_text("savefig.dpi: 30\npdf.use14corefonts: True\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MATPLOTLIBRC", str(settings))
        yield


def pytest_collection_modifyitems(items):
    """The docs' examples are the longest tests, and at the end they would leave a core idle."""
    items.sort(key=lambda item: item.path.name != "test_docs.py")
