"""Short ways to write a report, and to state what was read from it."""

from tfrepro.model.diffs import diff_of
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Switch
from tfrepro.readers.rules.pipeline import extract
from tfrepro.readers.rules.threads import read_thread

PET = 'resource "random_pet" "host" {\n  length = 2\n  prefix = "web"\n}\n'


def fenced(text: str, tag: str = "hcl") -> str:
    return f"```{tag}\n{text.rstrip()}\n```\n"


def report(title: str = "A bug", **sections: str) -> str:
    """An issue form. A configuration that has no fence is given one."""
    headings = {
        "version": "Terraform Version",
        "config": "Terraform Configuration Files",
        "debug": "Debug Output",
        "expected": "Expected Behavior",
        "actual": "Actual Behavior",
        "steps": "Steps to Reproduce",
        "context": "Additional Context",
    }
    parts = {"version": "Terraform v1.9.8", "config": PET} | sections
    if "```" not in parts["config"] and "{" in parts["config"]:
        parts["config"] = fenced(parts["config"])
    body = (f"### {heading}\n\n{parts[key]}\n" for key, heading in headings.items() if key in parts)
    return "\n".join([f"# {title}\n", *body])


def read(text: str) -> Repro:
    return extract(read_thread(text))


def steps_of(repro: Repro) -> str:
    return "; ".join(_steps(repro))


def _steps(repro: Repro) -> list[str]:
    """Each step on one line, with an edit as the lines that it takes out and puts in."""
    shown = []
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Edit):
            diff = diff_of(repro.files_at(number - 1), repro.files_at(number)).splitlines()
            marked = (line for line in diff if line[:1] in "+-" and line[:3] not in ("+++", "---"))
            lines = (line[0] + " ".join(line[1:].split()) for line in marked if line[1:].strip())
            shown.append(f"[{' '.join(lines)}]")
        elif isinstance(step, Switch):
            shown.append(f"@{step.version or ' '.join(step.providers.values()) or 'reported'}")
        elif isinstance(step, Command):
            typed = f" < {step.stdin.strip()}" if step.stdin else ""
            shown.append(" ".join(step.args) + typed + "?" * step.may_fail)
        else:
            shown.append(str(step))
    return shown


def check_of(repro: Repro) -> dict[str, object]:
    return repro.symptom.model_dump(mode="json", exclude_defaults=True, exclude={"quote"}) | {
        "kind": repro.symptom.kind
    }


def doubts(repro: Repro) -> set[str]:
    return {note.rule for note in repro.notes if note.doubt}


def summary_of(repro: Repro) -> str:
    """All that a verdict rests on, one fact to a line."""
    versions, check = repro.versions, check_of(repro)
    stated = (
        {versions.tool: versions.version or "unstated"} | versions.providers | versions.services
    )
    good = {versions.tool: repro.good.version} | repro.good.providers if repro.good else {}
    lines = [f"version: {name} {version}" for name, version in stated.items()]
    lines += [f"good: {name} {version}" for name, version in good.items() if version]
    lines += [f"file: {path}, {len(text.splitlines())} lines" for path, text in repro.files.items()]
    lines += [f"variant: {', '.join(files)}" for files in repro.variants]
    for number, (step, text) in enumerate(zip(repro.steps, _steps(repro), strict=True), 1):
        env = "".join(f"{name}={value} " for name, value in getattr(step, "env", {}).items())
        folder = getattr(step, "directory", ".")
        lines.append(f"step {number}: {env}{text}" + f" (in {folder})" * (folder != "."))
    lines.append(f"symptom: {check.pop('kind')}")
    for name, value in check.items():
        lines += [f"  {name}: {one}" for one in (value if isinstance(value, list) else [value])]
    for wanted in repro.expected:
        text = getattr(wanted, "detail", "") or "; ".join(getattr(wanted, "present", ()))
        lines.append(f"expected: {wanted.kind}: {text}")
    lines += ["intermittent"] * repro.intermittent
    lines += [f"involves: {topic}" for topic in repro.involves]
    lines += [f"missing: {text}" for text in repro.missing]
    lines += [f"doubt: {rule}" for rule in sorted(doubts(repro))]
    return "".join(f"{line}\n" for line in lines)
