"""Runs a configuration many times over in one graph, so that a race has many chances in a run.

`layout` makes the copies, `control` says whether they can be believed, `views` gives a run as each
copy saw it, and `copier` puts these together for a trial.
"""
