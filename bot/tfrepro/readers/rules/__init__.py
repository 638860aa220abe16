"""Turns a thread into a repro. It is pure: no network, disk or container.

A rule is a function that takes frozen values and changes nothing. Rules of one kind are listed in
their module's `RULES`, and the first that applies wins. Only `pipeline` puts findings together.

| To read | Add to |
|---|---|
| code that no fence marks | `text/unfenced.py` |
| a line for the shell | `steps/commands.py` |
| a step or an edit that is told in words | `steps/told.py`, `steps/edits.py` |
| a crash, a hang or an error | `symptoms/failures.py` |
| pasted output, a plan, or a symptom in words | `symptoms/exhibits.py`, `diffs.py`, `told.py` |

Give the evidence as `read(rule, text, where)`, or as `guess(...)` if the rule may be wrong, since a
guess is a doubt. Write a rule for a shape and not for a phrasing, and never let a symptom match
what a healthy run prints. Lines for the shell are split by `shlex` and not by a grammar, because
reports hold single lines of loops, and commands inside sentences.
"""
