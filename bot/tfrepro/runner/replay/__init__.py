"""Spares a run a large provider's schema, which is most of what a small plan costs.

Terraform starts the provider three times for one `plan`, and each time has it describe a
thousand resource types. A server in the sandbox answers that one question from a recording, cut
down to the types that the repro names. Every other call goes straight to a real provider
process, a new one wherever Terraform would have started one. No provider is kept alive between
commands, since aliases would share the process and a panic would not be printed as reported.

Only a steady bug's later runs and provoked runs are replayed, so every run that gives a flaky
bug's rate or speaks for a fix is made in full. `scope` and `shortcut` have the other guards.
"""
