import pytest
from sklearn.datasets import load_iris

from annealkit.cli.app import run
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
