"""Start-up times with a warm cache, and the memory of tfrepro's own process.

python -m bench.footprint
"""

import statistics
import subprocess
import timeit

from bench.process import EXAMPLES, TFREPRO, timed_run


def main() -> None:
    small = EXAMPLES / "saved-plan.md"
    timed_run(small, "--runs=1")
    helps = timeit.repeat(lambda: subprocess.check_output([TFREPRO, "--help"]), number=1, repeat=5)
    print(f"--help: {statistics.median(helps):.2f} s")
    for label, flags in (("one run", ["--runs=1"]), ("the default 29 runs", [])):
        seconds = statistics.median(timed_run(small, *flags).seconds for _ in range(3))
        print(f"a small report, {label}: {seconds:.2f} s")
    for runs in (100, 1000):
        print(f"peak memory at {runs} runs: {timed_run(small, f'--runs={runs}').peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
