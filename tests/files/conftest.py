import shlex

import pytest
from sklearn.datasets import load_iris

from analysis.figures.plotting import Drawing
from annealkit.cli.app import run
from annealkit.cli.job import Job
from annealkit.reading.data import read_data


@pytest.fixture
def annealkit(tmp_path, monkeypatch, capsys):
    """Call the command in a folder that holds iris.csv. Returns (status, out, err)."""
    monkeypatch.chdir(tmp_path)
    iris = load_iris(as_frame=True)
    iris.data.assign(species=iris.target).to_csv("iris.csv", index=False)
    return lambda *words: (run(list(words)), *capsys.readouterr())


@pytest.fixture
def read(tmp_path):
    def call(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, **options)

    return call


@pytest.fixture
def figures(monkeypatch):
    """Lay the commands' figures out, and keep them in this list in place of their files."""
    kept = []

    def draw(job, make, stem):
        kept.append(Drawing("", "", make).figure())

    monkeypatch.setattr(Job, "draw", draw)
    return kept


@pytest.fixture
def undrawn(annealkit, monkeypatch):
    """Run a command line that must succeed, with no figure. Returns what it printed."""
    monkeypatch.setattr(Job, "draw", lambda *_: None)

    def call(line):
        status, printed, error = annealkit(*shlex.split(line))
        assert status == 0, error
        return printed

    return call
