import json
import subprocess
import sys
from pathlib import Path


def test_help_shows_the_ranges_without_loading_numpy():
    script = (
        "import sys; from annealkit.cli.app import run; run(['map', '--help']);"
        "sys.exit('numpy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "-1<=x<=1024" in done.stdout) == (0, True)


def test_summary_holds_the_options_that_were_used_with_the_typed_ones_first(annealkit):
    assert annealkit("cluster", "iris.csv", "--seed", "5", "--columns", "1,3", "-k", "2")[0] == 0
    options = json.loads(Path("iris_cluster/summary.json").read_text())["options"]
    assert list(options.items())[:3] == [("seed", 5), ("columns", ["1", "3"]), ("k", "2")]
    assert (options["criterion"], options["effort"]) == ("square_error", 1)
    assert not {"file", "out", "order"} & set(options)
