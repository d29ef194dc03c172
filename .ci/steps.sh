# What `install` and `lowest` share. Sourcing it makes a new venv, outside the project, until exit.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

unset PYTHONPATH
"${PYTHON:-python3}" -m venv "$scratch/venv"
export PATH="$scratch/venv/bin:$PATH" XDG_CACHE_HOME="$scratch/cache"
# Kept out of the venv, where it would hide a dependency that annealkit had not declared.
pip install --quiet --target "$scratch/writer" openpyxl

# Use what is installed, read-only, in an empty folder with an awkward name.
use_installation() {
  chmod -R a-w "$scratch/venv"
  cd "$(mktemp -d "$scratch/données (1) XXXX")"

  annealkit-replicate experiment=M3 >/dev/null
  annealkit-replicate experiment=C1 replications=2 >/dev/null
  rm results/M3/report.html
  annealkit-replicate rebuild=results/M3 >/dev/null
  ls results/M3/report.html results/C1*/report.html

  # The guide's first study, which runs scikit-learn's classes in worker processes.
  for name in blobs.yaml table3.csv; do
    sed -n "/^# $name\$/,/^\`\`\`/p" "$project/docs/own-experiment.md" | sed '$d' >"$name"
  done
  annealkit-replicate experiment=blobs.yaml >/dev/null
  grep holds results/blobs/tables/table_verdicts.csv

  PYTHONPATH="$scratch/writer" python - <<'PYTHON'
from sklearn.datasets import load_iris

iris = load_iris(as_frame=True).frame
iris.to_csv("é è.csv", index=False)
iris.to_excel("é è.xlsx", index=False)
PYTHON
  annealkit --help >/dev/null
  for kind in csv xlsx; do
    annealkit map "é è.$kind" --label target --out "carte $kind"
    annealkit cluster "é è.$kind" --label target -k 2..4 --out "groupes $kind"
    annealkit apply "groupes $kind" "é è.csv" --out "suite $kind"
    ls "carte $kind/map.png" "carte $kind/map.html" "groupes $kind/clusters.png"
  done
  annealkit map "é è.csv" --label target --stress ordinal --dimensions 1..2
  cmp "groupes csv/centres.csv" "groupes xlsx/centres.csv"

  # These rows differ only in digits that some versions of pandas drop without a word.
  printf 'x\n0.00000000000000000001\n0.00000000000000000002\n' >long.csv
  annealkit cluster long.csv -k 2

  # The examples in the estimators' docstrings fit each of them, and check the results.
  python - <<'PYTHON'
import doctest
import inspect

from annealkit import AnnealedKMeans, CriterionClustering, SammonMapping

for estimator in (AnnealedKMeans, CriterionClustering, SammonMapping):
    results = doctest.testmod(inspect.getmodule(estimator))
    assert results.attempted and not results.failed, estimator
PYTHON
  chmod -R u+w "$scratch/venv"
}
