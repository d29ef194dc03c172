"""The annealkit-replicate command, whole: start-up, runs, tables, figures and report."""

import tempfile
from pathlib import Path

from benchmarks.scorecard import Cost, Scorecard, command_cost

_OWN = """
data: {_target_: experiments.generators.uniform}
methods: {halves: {_target_: halves.split}}
factors: {size: [30, 50], dimensions: [2, 4]}
replications: 1
measures: [square_error]
"""


def measure(card: Scorecard) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def replicate(words: str, out: str, state: str = "") -> Cost:
            cost = command_cost(
                "annealkit-replicate",
                *words.split(),
                f"out={scratch / out}",
                NUMBA_CACHE_DIR=str(scratch / "cache"),
            )
            rows.append(
                {"arguments": words, "state": state, "seconds": cost.seconds, "MB": cost.megabytes}
            )
            return cost

        card.at_most("--help, seconds", replicate("--help", "none").seconds, 0.5)
        cold = replicate("experiment=all", "cold", "nothing compiled")
        warm = replicate("experiment=all", "warm")
        card.at_most("first compilation, seconds", cold.seconds - warm.seconds, 30)
        card.at_most("compilations in a second process", warm.log.count("Compiling"), 0)
        card.at_most("all six experiments, seconds", warm.seconds, 35)
        card.at_most("all six experiments, MB", warm.megabytes, 700)
        card.at_most("M3, seconds", replicate("experiment=M3", "m3").seconds, 10)

        one, two = (replicate(f"experiment=M3 replications=30 n_jobs={n}", f"j{n}") for n in (1, 2))
        card.at_least("replications=30: two cores ÷ one", one.seconds / two.seconds, 1.6)

        verdicts = replicate("experiment=all studies=40 settle=6400", "verdicts")
        card.at_most("the verdicts, seconds", verdicts.seconds, 720)
        readings = replicate(
            f"experiment=all studies=40 readings={scratch / 'readings'}", "verdicts"
        )
        card.at_most("the readings, after the verdicts, seconds", readings.seconds, 1200)

        quick = "experiment=C2 factors.epsilon=[0.01,0.1] factors.chain_length=[20,30]"
        small = replicate(f"{quick} replications=2000", "small", "10,000 runs")
        large = replicate(f"{quick} replications=20000", "large", "100,000 runs")
        again = replicate(f"{quick} replications=20000", "large", "all stored")
        card.at_most("100,000 runs, MB", large.megabytes, 1000)
        card.at_most("100,000 runs ÷ 10,000, time", large.seconds / small.seconds, 11)
        card.at_most("100,000 runs already stored, seconds", again.seconds, 15)

        (scratch / "halves.py").write_text("def split(x, seed): return x[:, 0] > 0.5")
        (scratch / "own.yaml").write_text(_OWN)
        own = f"experiment={scratch / 'own.yaml'}"
        few = replicate(f"{own} replications=250 n_jobs=1", "few", "1,000 own runs")
        more = replicate(f"{own} replications=5250 n_jobs=1", "more", "21,000 own runs")
        card.at_most("an own run's overhead, ms", (more.seconds - few.seconds) / 20, 1)
        large = replicate(f"{own} replications=25000", "own", "100,000 own runs")
        again = replicate(f"{own} replications=25000", "own", "all stored")
        card.at_most("100,000 own runs, MB with the workers", large.megabytes, 1000)
        card.at_most("100,000 own runs found current, seconds", again.seconds, 10)
    card.table("study", rows)
