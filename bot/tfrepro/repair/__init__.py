"""Makes a fragment runnable, and discloses each change as a note with its diff.

`tidy` mends the pasted text before any run. `mend` answers Terraform's diagnostics afterwards. To
add a repair, write a function `(complaint, repro) -> Repro`, list it in `mend.RULES`, and add a
fragment to `tests/repair/test_mend.py`. Return `disclosed(...)`, with what you made up in `ours`.

These keep a repair from changing the verdict:

- An error that may be the reported one is never repaired, so `complaint.about` leaves it out.
  Where the symptom is that a command succeeds, no error is repaired.
- A made-up value is a literal or a reference to a stub, and new blocks go at the end of a file.
  A variable gets a `default`, which is the one way to set it that no release treats specially.
- An error about a made-up value is no hit, unless it calls itself a bug of the provider.
- Searches start from the repaired files and repair no further, so every version runs the same.
"""
