"""Whether a hit is the reporter's bug, or our own doing. docs/evidence.md has an example a rule.

A symptom can show in the sandbox for four wrong reasons, and the check asks about each:

1. It is not what the reporter complains of, or only a part of that (`claims`).
2. It is computed from something that a reader, a repair or a draft put in or left out
   (`departures` for files, `steps` for commands).
3. It comes from what the sandbox lacks (`surroundings`, from a traced run).
4. It comes from inputs and earlier work that only the reporter has (`inputs`, `earlier_work`).

A reply and a starting state are weighed first, by `replies` and `lab/assumptions.py`.
`audit` gathers what one run can tell. `lab/evidence.py` then makes the further runs.

A new rule has to keep these invariants:

- The check returns causes and nothing else. It can take a hit away, and can never make one.
- The report's claims are fixed before anything runs. No draft and no output changes them.
- Nobody is asked where a part came from. The repro is compared with the report's own text.
- What can be measured is not read. A list of words may raise a doubt, and never lifts one
  that a run has raised.
- A panic, or a diagnostic that only a defect prints, proves itself. Any input may set it off, so
  only the parts that could print its words are in question.
- What cannot be measured errs toward doubt, and the cause says what was missing.
"""
