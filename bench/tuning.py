"""Hit rates with and without the tuning, to show that speed does not change the answer.

python -m bench.tuning RUNS SOURCE ...
"""

import sys

from bench.process import timed_run
from tfrepro.judge.statistics import interval

# The two sides take turns, since a race's rate may drift with the machine's load.
_RUNS_A_TURN = 100


def _row(source: str, wanted: int) -> str:
    hits = {"--tuning": 0, "--no-tuning": 0}
    runs = dict(hits)
    for done in range(0, wanted, _RUNS_A_TURN):
        for flag in hits:
            result = timed_run(source, f"--runs={min(_RUNS_A_TURN, wanted - done)}", flag).result
            hits[flag] += result["hits"]
            runs[flag] += result["runs"]
            print(f"{source} {flag}: {hits[flag]} of {runs[flag]} so far", file=sys.stderr)
    bounds = {flag: interval(hits[flag], runs[flag]) for flag in hits}
    cells = [
        f"{hits[flag]} of {runs[flag]} ({low:.1%} to {high:.1%})"
        for flag, (low, high) in bounds.items()
    ]
    lows, highs = zip(*bounds.values(), strict=True)
    return f"| {source} | {' | '.join(cells)} | {'yes' if max(lows) <= min(highs) else 'no'} |"


def main(runs: str, *sources: str) -> None:
    print("| Report | Tuned | Untuned | Intervals overlap |\n|---|---|---|---|")
    for source in sources:
        print(_row(source, int(runs)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
