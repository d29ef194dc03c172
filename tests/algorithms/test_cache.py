"""What is kept on disk, what the user is told, and the process that compiles ahead."""

import errno
import logging
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numba
import psutil
import pytest

import annealkit
from annealkit.compiling import ahead, announce_compiling, announcing, compiling_ahead, kernel

DAY = 24 * 3600


def double(x):
    return 2 * x


double.__module__ = "annealkit.compiling.threads"  # since only annealkit's kernels are kept


def compiles(x=3, source=None):
    """Call a new kernel, as another process would, and say whether it had to be compiled."""
    fresh = kernel(double)
    fresh.cache._source = source or fresh.cache._source
    result = fresh(x)
    assert (result, type(result)) == (2 * x, type(x))
    return bool(fresh.body.signatures)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Start with an empty cache. Returns a function that lists it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return lambda: {path for path in (tmp_path / "cache").rglob("*") if path.is_file()}


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


def test_each_list_of_types_is_compiled_once():
    assert [compiles(3), compiles(3), compiles(1.5), compiles(1.5), compiles(3)] == [1, 0, 1, 0, 0]


@pytest.mark.parametrize("step", ["mkdir", "iterdir", "write_bytes", "replace"])
def test_call_goes_on_and_leaves_nothing_if_the_cache_cannot_be_written(step, files, monkeypatch):
    write = Path.write_bytes

    def fail(path, *given, **_):
        if step == "write_bytes":
            write(path, given[0][:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, fail)
        assert compiles()
    assert not files()


def test_call_goes_on_if_the_folder_is_lost_after_first_use(files):
    fresh = kernel(double)
    fresh(3)
    (entry,) = files()
    entry.unlink()
    entry.parent.rmdir()
    entry.parent.touch()
    assert fresh(1.5) == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda code: code[: len(code) // 2],
        lambda code: code[:1000] + bytes([code[1000] ^ 1]) + code[1001:],
    ],
    ids=["empty", "truncated", "one bit"],
)
def test_damaged_entry_is_compiled_again_and_mended(damage, files):
    compiles()
    (entry,) = files()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_entry_that_holds_the_code_for_other_types_is_not_used(files):
    compiles(3), compiles(1.5)
    one, other = files()
    one.write_bytes(other.read_bytes())
    assert sorted([compiles(3), compiles(1.5)]) == [False, True]


@pytest.mark.parametrize("theirs", [3, 1.5])
def test_second_writer_in_the_middle_of_a_write_does_no_harm(theirs, files, monkeypatch):
    def interrupted(path, code):
        patch.undo()
        with path.open("wb", buffering=0) as file:
            file.write(code[:100])
            assert compiles(theirs)
            file.write(code[100:])

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", interrupted)
        assert compiles(3)
    assert [compiles(3), compiles(theirs)] == [False, False]
    assert len(files()) == len({3, theirs})


def test_edit_removes_the_entries_of_the_earlier_source(files):
    compiles(3, source="0" * 16), compiles(1.5, source="0" * 16)
    earlier = files()
    compiles()
    assert (len(earlier), len(files()), earlier & files()) == (2, 1, set())


def test_another_release_keeps_its_entries_while_it_uses_them(files, monkeypatch):
    def other_release_compiles():
        with monkeypatch.context() as patch:
            patch.setattr(annealkit, "__version__", "9.9")
            return compiles(source="0" * 16)

    assert other_release_compiles()
    (theirs,) = files()
    age(theirs, 40)
    assert not other_release_compiles()
    assert compiles(3)
    assert theirs.exists()
    age(theirs, 40)
    assert compiles(1.5)
    assert not theirs.exists()


def test_only_annealkits_own_files_are_removed(files):
    compiles(3)
    (entry,) = files()
    indexed = "stress.fill_weights__0123456789abcdef-76.py311"
    ours = [f"{entry.name}.0a1b2c3d", f"{indexed}.nbi", f"{indexed}.1.nbc"]
    others = ["stress.cpython-311.pyc", "mine.f-3.py311.nbi", "mine.f-3.py311.1.nbc", "notes.txt"]
    for name in ours + others:
        entry.with_name(name).touch()
        age(entry.with_name(name), 40)
    compiles(1.5)
    assert {path.name for path in files()} & {*ours, *others} == set(others)


def test_user_is_told_once_and_only_of_annealkits_own_compiling(monkeypatch, caplog):
    def told(call):
        monkeypatch.setattr(announcing, "_unsaid", ["Compiling"])
        caplog.clear()
        with caplog.at_level(logging.WARNING, "annealkit"):
            call()
        return caplog.messages

    assert told(lambda: (compiles(3), compiles(1.5))) == ["Compiling"]
    assert told(lambda: compiles(3)) == []
    assert told(lambda: kernel(lambda x: x)(3)) == []
    said = []
    with announce_compiling(said.append):
        assert told(lambda: compiles(1j)) == []
    assert said == ["Compiling"]


@pytest.fixture
def helpers(monkeypatch, caplog):
    """Pretend to have two cores. Returns a function that lists the processes started since."""
    monkeypatch.setattr(ahead, "thread_count", lambda _: 2)
    caplog.set_level(logging.WARNING, "annealkit")
    before = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - before


def test_helper_starts_once_for_a_cold_cache_and_ends_with_its_block(helpers):
    with suppress(KeyboardInterrupt), compiling_ahead(partial(time.sleep, 60)):
        assert not helpers()
        compiles(3), compiles(1.5)
        assert len(helpers()) == 1
        raise KeyboardInterrupt
    assert not helpers()
    with compiling_ahead(partial(time.sleep, 60)):
        assert not compiles(3)
        assert not helpers()


def test_other_work_comes_first_only_where_a_helper_starts(helpers):
    order = []
    for _ in range(2):
        with compiling_ahead(partial(time.sleep, 60), meanwhile=lambda: order.append("other")):
            order.append(compiles())
    assert order == ["other", True, False]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("annealkit.compiling.ahead.thread_count", lambda _: 1),
        ("annealkit.compiling.cache.cache_folder", lambda _: None),
        ("multiprocessing.parent_process", object),
        ("sys.executable", "no such python"),
    ],
    ids=["one core", "no cache", "in a worker", "no interpreter"],
)
def test_no_helper_starts_where_it_could_not_help(name, value, helpers, monkeypatch):
    monkeypatch.setattr(name, value)
    with compiling_ahead(partial(time.sleep, 60)):
        assert compiles()
        assert not helpers()


def test_helper_fills_the_cache_for_a_script_with_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import functools, numpy as np, psutil\n"
        "from annealkit.compiling import ahead\n"
        "from annealkit.random import new_stream, uniform\n"
        "from annealkit.mapping.stress import fill_weights\n"
        "print('begun')\n"
        "ahead.thread_count = lambda _: 2\n"
        'rehearsal = "from annealkit.random import *; import numpy as np\\n"\n'
        "rehearsal += 'uniform(new_stream(np.random.default_rng(0)))'\n"
        "with ahead.compiling_ahead(functools.partial(exec, rehearsal, {})):\n"
        "    fill_weights(0, np.ones(2), np.ones(2))\n"
        "    psutil.Process().children()[0].wait()\n"
        "uniform(new_stream(np.random.default_rng(0)))\n"
        "print(len(uniform.body.signatures))\n"
    )
    done = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True)
    assert done.stdout.split() == ["begun", "0"], done.stderr
    assert done.stderr.count("Compiling") == 1


def test_helper_ends_when_its_parent_is_gone(helpers):
    with compiling_ahead(partial(time.sleep, 600)):
        compiles()
        (helper,) = helpers()
        (started,) = ahead._helpers.get()
        started.process.stdin.close()  # as the system does for a process that is killed
        helper.wait(timeout=60)
