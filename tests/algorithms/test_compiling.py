import ast
import pickle
import shutil
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import annealkit
from annealkit.clustering.criteria import fitting as criteria
from annealkit.clustering.limited import fitting as limited
from annealkit.compiling import CompilingError, compiled, compiling_seconds, kernel, piece, sources
from annealkit.mapping.relaxation.fitting import rehearse_map

PACKAGE = Path(annealkit.__file__).parent


@compiled
class Square(NamedTuple):
    side: float

    def area(self):
        return self._squared(self.side)

    def _squared(self, length):
        return length * length


@compiled
class Wall(NamedTuple):
    width: float

    def area(self, height, coats=1):
        return self.width * height * coats


@compiled
class Strip(NamedTuple):
    width: float

    def area(self, length, overlap):
        return self.width * (length - overlap)


class Plot(NamedTuple):
    area: float


def test_classes_may_share_a_name_for_methods_with_other_arguments_or_for_a_field():
    @kernel
    def areas(square, wall, strip, plot):
        return (
            square.area(),
            wall.area(5.0),
            wall.area(coats=2, height=5.0),
            strip.area(overlap=1.0, length=8.0),
            plot.area,
        )

    assert areas(Square(3.0), Wall(2.0), Strip(0.5), Plot(7.0)) == (9, 10, 20, 3.5, 7)


def test_call_that_fits_only_another_class_is_refused():
    with pytest.raises(CompilingError, match="area"):
        kernel(lambda square: square.area(5.0))(Square(3.0))


def test_kernel_cannot_allocate():
    with pytest.raises(CompilingError, match="NRT"):
        kernel(lambda n: np.zeros(n).sum())(3)


def test_compiling_seconds_count_only_compiling_and_only_in_its_own_thread():
    add, seen = kernel(lambda a, b: a + b), []

    def first_and_second_call():
        for _ in range(2):
            began, before = time.thread_time(), compiling_seconds()
            add(1, 2)
            seen.append((compiling_seconds() - before, time.thread_time() - began))

    here = compiling_seconds()
    thread = threading.Thread(target=first_and_second_call)
    thread.start()
    thread.join()
    (compiling, whole), (again, _) = seen
    assert 0.5 * whole < compiling <= whole
    assert again == 0
    assert compiling_seconds() == here


@pytest.mark.parametrize(
    "rehearsal",
    [
        rehearse_map,
        limited._rehearse,
        partial(criteria._rehearse_sinicc, "thresholded"),
        partial(criteria._rehearse_sinicc, None),
    ],
    ids=["map", "limits", "built-in", "incremental"],
)
def test_rehearsal_can_be_sent_and_run(rehearsal):
    # A helper that fails says nothing, and the first use would only grow slower.
    pickle.loads(pickle.dumps(rehearsal))()


def test_callee_is_translated_once_for_all_constants_and_widths():
    add = kernel(lambda a, b: a + b)
    assert kernel(lambda n: add(1, 2) + add(np.int32(n), n))(2**31 - 1) == 2**32 + 1
    assert (len(add.body.signatures), add.signatures) == (1, [])


def test_piece_may_need_a_constant():
    pick = piece(lambda pair, index: pair[index])
    assert kernel(lambda pair: (pick(pair, 1), pick(pair, 0)))((1, 2.5)) == (2.5, 1)


def test_only_one_module_imports_from_inside_numba():
    inside = [path for path in PACKAGE.rglob("*.py") if "numba.core" in path.read_text("utf-8")]
    assert inside == [PACKAGE / "compiling/internals.py"]


def test_digest_misses_no_import_that_pythons_parser_finds():
    packages = (PACKAGE.with_name(name) for name in ("annealkit", "analysis", "experiments"))
    for path in (path for package in packages for path in package.rglob("*.py")):
        found = set(sources._imports(path.read_bytes()))
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, path
                assert {node.module, *(f"{node.module}.{a.name}" for a in node.names)} <= found, (
                    path
                )
            elif isinstance(node, ast.Import):
                assert {alias.name for alias in node.names} <= found, path


@pytest.mark.parametrize(
    ("edited", "retired"),
    [
        ("mapping/stress.py", True),
        ("compiling/lanes.py", True),
        ("compiling/instructions.py", True),
        ("compiling/decorators.py", True),
        ("compiling/internals.py", True),
        ("core/schedules.py", False),
    ],
)
def test_digest_follows_all_that_a_kernel_is_built_from(edited, retired, tmp_path):
    copy = tmp_path / "annealkit"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    # Loaded by its path, since the package would import numba, which is slow.
    script = (
        "import runpy, sys, types\n"
        "sys.modules['annealkit.mapping.descent'] = types.SimpleNamespace(__file__=sys.argv[1])\n"
        "print(runpy.run_path(sys.argv[2])['source_digest']('annealkit.mapping.descent'))"
    )
    files = [copy / "mapping/descent.py", copy / "compiling/sources.py"]
    before = subprocess.check_output([sys.executable, "-c", script, *files])
    with (copy / edited).open("a") as file:
        file.write("# edited\n")
    assert (subprocess.check_output([sys.executable, "-c", script, *files]) != before) == retired
