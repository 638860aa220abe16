from tfrepro.model.request import Request


def observed(lab, repro):
    """The steps' records of the first run."""
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        lab.measure(repro, Request(runs=1))
    return seen[0].steps
