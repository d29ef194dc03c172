import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from analysis.results import replacing
from annealkit.cli.job import Job

MAP, CLUSTER = "map data.csv --out o", "cluster data.csv -k 2 --out o"


def write(path, seed):
    Path(path).parent.mkdir(exist_ok=True)
    rows = np.random.default_rng(seed).random((6, 2))
    np.savetxt(path, rows, delimiter=",", header="a,b", comments="")


def files(folder="o"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def drawing(annealkit):
    write("data.csv", 0)

    def call(line):
        status, printed, error = annealkit(*line.split())
        assert status == 0, error
        return printed

    return call


@pytest.fixture
def command(drawing, monkeypatch):
    """With figures that take no time."""

    def draw(job, figure, stem):
        for suffix in (".png", ".pdf"):
            stem.with_suffix(suffix).write_bytes(job.data.values.tobytes() + suffix.encode())

    monkeypatch.setattr(Job, "draw", draw)
    return drawing


def test_rerun_leaves_only_the_outputs(drawing):
    drawing(MAP)
    assert "Kept" not in drawing(MAP)
    assert {p.name for p in Path("o").iterdir()} == {
        "map.csv",
        "map.png",
        "map.pdf",
        "map.html",
        "model.npz",
        "summary.json",
    }


@pytest.mark.parametrize(
    ("change", "line"),
    [
        (lambda: write("feb/data.csv", 1), "map feb/data.csv --out o"),
        (lambda: write("data.csv", 1), MAP),
        (lambda: None, f"{MAP} --seed 1"),
        (lambda: None, CLUSTER),
        (lambda: Path("o/map.png").write_text("retouched"), MAP),
        (lambda: Path("o/summary.json").write_text('{"rows": 6}'), MAP),
        (lambda: Path("o/summary.json").write_text('{"outputs": ["../data.csv", 1]}'), MAP),
    ],
)
def test_earlier_result_is_kept_whole_where_the_command_says(command, change, line):
    command(MAP)
    change()
    before = {path.name: content for path, content in files().items()}
    kept = command(line).split("Kept")[1].splitlines()[0].split(" in ")[1]
    assert {path.name: content for path, content in files(kept).items()} == before


def test_no_sequence_of_commands_and_edits_loses_anything(command):
    generator, seen = np.random.default_rng(0), set()
    for step in range(25):
        write("data.csv", generator.integers(2))
        command(generator.choice([MAP, CLUSTER, f"{MAP} --seed 1", f"{CLUSTER} -k 3"]))
        assert seen <= set(files().values())
        if generator.random() < 0.4:
            name = generator.choice(["map.csv", "centres.csv", "summary.json", "notes.txt"])
            seen.discard(files().get(Path("o", name)))  # the user's own doing
            Path("o", name).write_text(f"mine {step}")
        seen |= set(files().values())


def test_taking_turns_keeps_each_result_once_with_its_summary(command):
    for line in (MAP, CLUSTER) * 3:
        command(line)
    summaries = {p.parent: json.loads(p.read_text()) for p in Path("o").glob("earlier/*/*.json")}
    assert sorted("stress" in summary for summary in summaries.values()) == [False, True]
    for folder, summary in summaries.items():
        assert (folder / ("map.csv" if "stress" in summary else "clusters.csv")).exists()
    assert Path("o/map.csv").exists()


def test_link_in_the_current_folder_is_not_written_through(command):
    Path("mine.csv").write_text("mine")
    Path("map.csv").symlink_to("mine.csv")
    command("map data.csv --out .")
    assert [Path("mine.csv").read_text(), *files("earlier").values()] == ["mine", b"mine"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Path("o/map.csv").symlink_to("../data.csv"), "overwrite the input"),
        (lambda: Path("o/map.csv").symlink_to("nowhere"), "cannot be read"),
        (lambda: [Path("o", name).touch() for name in ("map.csv", "earlier")], "earlier is a file"),
    ],
)
def test_what_cannot_be_kept_is_refused_before_reading(annealkit, make, cause):
    write("data.csv", 0)
    Path("o").mkdir()
    make()
    status, printed, error = annealkit(*MAP.split())
    assert (status, printed, cause in error) == (2, "", True)


@pytest.mark.parametrize("moves", range(4))
def test_interruption_loses_nothing(command, annealkit, monkeypatch, moves):
    command(MAP)
    before, replace, left = set(files().values()), Path.replace, iter(range(moves))

    def interrupted(source, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return replace(source, target)

    write("data.csv", 1)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        assert annealkit(*MAP.split())[0] != 0
    assert before <= set(files().values())
    assert not list(Path("o").glob(".*"))


def test_staging_admits_one_at_a_time_and_leaves_nothing(tmp_path):
    inside = threading.Lock()

    def stage(_):
        with replacing.staging(tmp_path / "work"):
            assert inside.acquire(blocking=False)
            time.sleep(0.02)
            inside.release()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(stage, range(24)))
    assert not list(tmp_path.iterdir())
