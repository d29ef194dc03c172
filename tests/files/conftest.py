import pytest
from sklearn.datasets import load_iris

from annealkit.cli.app import run


@pytest.fixture
def annealkit(tmp_path, monkeypatch, capsys):
    """Call the command in a folder that holds iris.csv. Returns (status, out, err)."""
    monkeypatch.chdir(tmp_path)
    iris = load_iris(as_frame=True)
    iris.data.assign(species=iris.target).to_csv("iris.csv", index=False)
    return lambda *words: (run(list(words)), *capsys.readouterr())
