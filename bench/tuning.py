"""Hit rates with and without the tuning, to show that speed does not change the answer.

python -m bench.tuning RUNS SOURCE ...
"""

import sys

from bench.process import timed_run


def main(runs: str, *sources: str) -> None:
    print("| Report | Tuned | Untuned | Intervals overlap |\n|---|---|---|---|")
    for source in sources:
        both = [timed_run(source, f"--runs={runs}", f).result for f in ("--tuning", "--no-tuning")]
        cells = [
            f"{r['hits']} of {r['runs']} ({r['interval'][0]:.0%} to {r['interval'][1]:.0%})"
            for r in both
        ]
        overlap = max(r["interval"][0] for r in both) <= min(r["interval"][1] for r in both)
        title = both[0]["repro"]["title"]
        print(f"| {title} | {' | '.join(cells)} | {'yes' if overlap else 'no'} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
