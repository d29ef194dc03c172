"""Refresh results/reference/, the small part of the full results that is committed."""

import shutil
import sys
from pathlib import Path

import yaml

from annealkit.cli.process import command_process
from experiments.command import run

_RESULTS = Path("results")
_REFERENCE = _RESULTS / "reference"


@command_process()
def main() -> None:
    contents = yaml.safe_load((_REFERENCE / "contents.yaml").read_bytes())
    if unknown := set(sys.argv[1:]) - set(contents):
        sys.exit(f"error: there is no part {unknown.pop()} (there are {', '.join(contents)})")
    contents = {name: contents[name] for name in sys.argv[1:] or contents}
    for entry in contents.values():
        if status := run(entry["command"].split()):
            sys.exit(status)
    for name, entry in contents.items():
        source, home = _RESULTS / entry["folder"], _REFERENCE / name
        shutil.rmtree(home, ignore_errors=True)
        for path in (path for pattern in entry["keep"] for path in source.glob(pattern)):
            parts = [p for p in path.relative_to(source).parts if p not in ("tables", "figures")]
            home.joinpath(*parts).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, home.joinpath(*parts))


if __name__ == "__main__":
    main()
