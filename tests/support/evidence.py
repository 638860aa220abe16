"""Short ways to write reports, and to ask the evidence check about them."""

from tfrepro.judge.evidence.audit import audit
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.run_outcome import Judge, symptom_step
from tfrepro.lab.drafts import restrict_to_report
from tfrepro.lab.parsed_report import parse_report
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.request import Request
from tfrepro.readers.rules.reader import Rules
from tfrepro.readers.rules.threads import read_thread

AGAIN = ("init", "apply", "plan")
SMALLEST = 'output "least" { value = min(9, 10) }'
PLAIN = 'resource "terraform_data" "db" {\n  input = "x"\n%s}'
CHANGES = "The second plan wants to change terraform_data.db again."


def fenced(text):
    return f"```\n{text}\n```"


def value(line):
    return fenced(f"Outputs:\n\n{line}")


def failed(command, status=1):
    return fenced(
        "Error: local-exec provisioner error\n\n"
        f"Error running command '{command}': exit status {status}. Output:"
    )


def report(
    config, actual, expected="It works.", steps=("init", "apply"), version="1.9.8", title="A bug"
):
    listed = "\n".join(f"{n}. `terraform {step}`" for n, step in enumerate(steps, 1))
    return (
        f"# {title}\n\n### Terraform Version\n\nTerraform v{version}\n\n"
        f"### Terraform Configuration Files\n\n```hcl\n{config}\n```\n\n"
        f"### Expected Behavior\n\n{expected}\n\n### Actual Behavior\n\n{actual}\n\n"
        f"### Steps to Reproduce\n\n{listed}\n"
    )


def _drafted(text, draft):
    thread = read_thread(text)
    parsed_report = parse_report(thread)
    repro = restrict_to_report(draft, parsed_report) if draft else Rules().draft(thread)
    return repro, parsed_report


def judged(lab, text, draft=None, runs=1):
    repro, parsed_report = _drafted(text, draft)
    return lab.investigate(repro, Request(runs=runs, parsed_report=parsed_report))


def rests_on(result):
    """For each kind of cause, the names in it and the rest of its words."""
    assert (result.verdict, result.hits) == ("inconclusive", 0)
    said = {reason.subject for reason in result.reasons if reason.code == "our-doing"}
    found = {}
    for note in (note for note in result.repro.notes if note.text in said):
        kind = note.rule.removeprefix("evidence-")
        found[kind] = f"{found.get(kind, '')} {note.text}"
    return found


def hit_of(text, output, draft=None, exchanges=(), must_hit=True, step=None):
    """A run whose symptom's step printed `output`, with the report that it is held to."""
    repro, parsed_report = _drafted(text, draft)
    has_failed = "Error: " in output
    steps = [
        StepRecord(number=n, exit_status=0, output="Done.", seconds=0)
        for n in range(1, len(repro.steps) + 1)
    ]
    at = (step or symptom_step(repro)) - 1
    steps[at] = steps[at].replace(output=output, failed=has_failed, exit_status=int(has_failed))
    observation = Observation(steps=steps[: at + 1] if has_failed else steps, exchanges=exchanges)
    if must_hit:
        assert Judge(repro).assess(observation).hit
    return Hit.of(repro, observation), parsed_report


def causes_in(text, output, draft=None, exchanges=(), step=None):
    """What the check finds with no further run."""
    hit, parsed_report = hit_of(text, output, draft, exchanges, step=step)
    return audit(hit, parsed_report, chosen=False, emulated=bool(exchanges)).causes


def kinds_in(*arguments, **options):
    return {cause.kind for cause in causes_in(*arguments, **options)}
