"""Processor time in units of a fixed piece of work, since machines differ severalfold in speed."""

import time


def seconds_for(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def laps(work):
    return seconds_for(work) / seconds_for(lambda: sum(n * n for n in range(1_000_000)))
