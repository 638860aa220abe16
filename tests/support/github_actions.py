"""A stand-in for GitHub Actions. It runs a workflow's jobs in turn, with the real action.yml.

Shell steps really run. GitHub's own actions, and its rules for them, are played here.
"""

import fnmatch
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from tests.support.artifacts import copy_as_artifact
from tests.support.building import PROJECT, TFREPRO
from tests.support.github_objects import REPOSITORY
from tests.support.github_server import TOKEN

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
BOT_JOBS = yaml.safe_load((PROJECT / ".github/workflows/bot-jobs.yml").read_text())["jobs"]
TRIAGE_JOBS = yaml.safe_load((PROJECT / ".github/workflows/triage-jobs.yml").read_text())["jobs"]
OWN_REPOSITORY = {"workflow_repository": REPOSITORY, "workflow_sha": "main"}
_RIGHTS = (None, "read", "write")
_TOKENS = re.compile(r"'[^']*'|&&|\|\||!(?!=)|\w+\(|[a-z][\w.*-]*")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}


class StepFailed(Exception):
    pass


def git(folder, *words):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def history_sh(job, verb):
    environment = {**os.environ, "REPROS": "repros", "GITHUB_REF_NAME": "main"}
    script = PROJECT / ".github/history.sh"
    subprocess.run(["bash", script, verb], cwd=job, env=environment, check=True)


def _items(value):
    return value.values() if isinstance(value, dict) else value


def _at(value, path):
    for number, key in enumerate(path):
        if key == "*":
            return [_at(each, path[number + 1 :]) for each in _items(value)]
        value = value.get(key, "") if isinstance(value, dict) else ""
    return value


def _evaluate(expression, context):
    def translate(token):
        if token[0][0] == "'" or token[0][-1] == "(":
            return token[0]
        return _OPERATORS.get(token[0]) or repr(_at(context, token[0].split(".")))

    functions = {
        "contains": lambda whole, part: part in whole,
        "join": ",".join,
        "fromJSON": json.loads,
        "cancelled": lambda: False,
        "always": lambda: True,
    }
    return eval(f"({_TOKENS.sub(translate, expression)})", functions)


def _expand(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda m: str(_evaluate(m[1], context)), str(text))


def _is_due(item, context, all_well):
    condition = item.get("if", "'always'").removeprefix("${{").removesuffix("}}")
    heeds_failure = re.search(r"(always|cancelled)\(", condition)
    return bool((all_well or heeds_failure) and _evaluate(condition, context))


class Actions:
    """`bot` has the event and the API. The repository is its folder's `.github/` and `repros/`."""

    def __init__(self, bot, *, private=False, program=TFREPRO):
        self.bot, self.private = bot, private
        self.root = Path(tempfile.mkdtemp(dir=bot.folder))
        self.origin = self.root / "origin"
        self.artifacts, self.log = {}, ""
        self.secrets, self.variables = {}, {}
        # For each job: whether its token may write to the cache, and what it saved there.
        self.may_save, self.saved, self._cached = {}, {}, []
        self.permissions, self.checked_out = {}, set()
        git(self.root, "init", "--bare", "--initial-branch=main", "origin")
        git(bot.folder, "init", "--initial-branch=main")
        git(bot.folder, "add", *(n for n in (".github", "repros") if (bot.folder / n).exists()))
        git(bot.folder, "commit", "-m", "Install")
        git(bot.folder, "push", self.origin, "main")
        self._action = self.root / "action"
        shutil.copytree(PROJECT / ".github", self._action / ".github")
        (self._action / "bot").symlink_to(PROJECT / "bot")
        self.install_with(f"ln -s '{Path(program).parents[1]}' \"$RUNNER_TEMP/tfrepro-venv\"")

    def install_with(self, script):
        self.replace_script("install.sh", script)

    def replace_script(self, name, script):
        (self._action / ".github" / name).write_text(script)

    def protect_main(self):
        hook = self.origin / "hooks/update"
        hook.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo GH013 >&2; exit 1; }\n')
        hook.chmod(0o755)

    def run(self, name="tfrepro.yml"):
        """Each job's result."""
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text())
        github = {"event_name": os.environ["GITHUB_EVENT_NAME"], "event": event, "token": TOKEN}
        self.artifacts = {}
        context = {"github": github, "inputs": event.get("inputs"), "job": OWN_REPOSITORY}
        context |= {"secrets": self.secrets, "vars": self.variables}
        workflow = yaml.safe_load((self.bot.folder / ".github/workflows" / name).read_text())
        # YAML reads the key `on` as true.
        assert github["event_name"] in workflow[True]
        done = self._workflow(workflow, context)
        return {job: done[job]["result"] for job in done}

    def _call(self, job, context, granted):
        """A called workflow sees only the inputs and the secrets that it is passed."""
        if remote := re.fullmatch(r"([^/.]+/[^/]+)/(.+)@(.+)", job["uses"]):
            path, home = (
                PROJECT / remote[2],
                dict(zip(OWN_REPOSITORY, remote.group(1, 3), strict=True)),
            )
        else:
            path, home = self.bot.folder / job["uses"], OWN_REPOSITORY
        workflow = yaml.safe_load(path.read_text())
        declared = workflow[True]["workflow_call"] or {}
        inputs = {name: one.get("default", "") for name, one in declared.get("inputs", {}).items()}
        assert job.get("with", {}).keys() <= inputs.keys()
        secrets = context["secrets"]
        if job["secrets"] != "inherit":
            assert job["secrets"].keys() <= declared["secrets"].keys()
            secrets = {name: _expand(value, context) for name, value in job["secrets"].items()}
        passed = {"inputs": inputs | job.get("with", {}), "secrets": secrets, "job": home}
        return self._workflow(workflow, context | passed, granted)

    def _workflow(self, workflow, context, granted=None):
        done = {}
        for name, job in workflow["jobs"].items():
            job.setdefault("permissions", workflow.get("permissions", granted))
            for scope, right in job["permissions"].items() if granted is not None else ():
                assert _RIGHTS.index(right) <= _RIGHTS.index(granted.get(scope))
            if "uses" in job:
                return self._call(job, context, job["permissions"])
            wanted = job.get("needs", [])
            needs = {n: done[n] for n in ([wanted] if isinstance(wanted, str) else wanted)}
            context = context | {"needs": needs}
            done[name] = {"result": "skipped"}
            if _is_due(job, context, all(n["result"] == "success" for n in needs.values())):
                matrix = _at(job, ("strategy", "matrix", "shard"))
                shards = _evaluate(matrix[3:-2], context) if matrix else [""]
                jobs = [self._job(name, job, context | {"matrix": {"shard": s}}) for s in shards]
                done[name] = min(jobs, key=lambda one: one["result"] == "success")
        return done

    def _job(self, name, job, context):
        self._name, self._permissions = name, job["permissions"]
        self.permissions[name] = job["permissions"]
        self._temp, self._workspace = (Path(tempfile.mkdtemp(dir=self.root)) for _ in range(2))
        trusted = context["github"]["event_name"] in ("schedule", "workflow_dispatch")
        self.may_save[name] = "write" in job.get("cache-mode", "write" if trusted else "read")
        self._may_restore = job.get("cache-mode") not in ("none", "write-only")
        context = context | {"runner": {"temp": str(self._temp)}, "steps": {}}
        succeeded = self._steps(job["steps"], context)
        outputs = {key: _expand(value, context) for key, value in job.get("outputs", {}).items()}
        return {"result": "success" if succeeded else "failure", "outputs": outputs}

    def _steps(self, steps, context):
        all_well = True
        for step in steps:
            if not _is_due(step, context, all_well):
                continue
            outputs = {}
            context["steps"][step.get("id")] = {"outputs": outputs}
            try:
                self._step(step, context, outputs)
            except StepFailed as error:
                self.log += f"{error}\n"
                all_well = all_well and step.get("continue-on-error", False)
        return all_well

    def _step(self, step, context, outputs):
        given = {k: _expand(v, context) for k, v in step.get("with", step.get("env", {})).items()}
        if "run" in step:
            self._shell(step["run"], given, outputs)
        elif played := re.fullmatch(r"actions/(.+)@\w{40}", step["uses"]):
            getattr(self, "_" + re.sub(r"\W", "_", played[1]))(given, outputs)
        else:
            assert "@" in step["uses"] or (self._workspace / step["uses"] / ".git").exists()
            assert given.keys() <= ACTION["inputs"].keys()
            inputs = {key: about.get("default", "") for key, about in ACTION["inputs"].items()}
            inner = context | {"inputs": inputs | given, "steps": {}}
            succeeded = self._steps(ACTION["runs"]["steps"], inner)
            outputs |= {key: _expand(o["value"], inner) for key, o in ACTION["outputs"].items()}
            if not succeeded:
                raise StepFailed("the action failed")

    def _shell(self, script, variables, outputs):
        written = self._temp / "outputs"
        written.write_text("")
        environment = {k: v for k, v in os.environ.items() if k != "GITHUB_TOKEN"} | {
            "GITHUB_ACTION_PATH": str(self._action),
            "GITHUB_OUTPUT": str(written),
            "GITHUB_REF_NAME": "main",
            "GITHUB_RUN_ID": "42",
            "GITHUB_SERVER_URL": "https://github.example",
            "RUNNER_TEMP": str(self._temp),
        }
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self._workspace,
            env=environment | variables,
            capture_output=True,
            text=True,
        )
        self.log += done.stdout + done.stderr
        outputs |= dict(line.split("=", 1) for line in written.read_text().splitlines())
        if done.returncode:
            raise StepFailed(f"exit status {done.returncode}")

    def _checkout(self, given, outputs):
        if "repository" in given:
            # This is tfrepro's own repository, which is public. `_action` stands for its files.
            assert given["repository"] and given["ref"]
            self.checked_out.add(f"{given['repository']}@{given['ref']}")
            (self._workspace / given["path"] / ".git").mkdir(parents=True)
            return
        if self.private and "contents" not in self._permissions:
            raise StepFailed("Repository not found")
        depth = [] if str(given.get("fetch-depth")) == "0" else ["--depth=1"]
        git(self._workspace, "clone", *depth, self.origin.as_uri(), ".")

    def _upload_artifact(self, given, outputs):
        kept = Path(tempfile.mkdtemp(dir=self.root))
        try:
            copy_as_artifact(given["path"], kept, "include-hidden-files" in given)
        except ValueError as error:
            raise StepFailed(str(error)) from error
        self.artifacts[given["name"]] = kept
        outputs["artifact-id"] = f"id-of-{given['name']}"

    def _download_artifact(self, given, outputs):
        wanted = given.get("pattern") or given["artifact-ids"].removeprefix("id-of-")
        for name in fnmatch.filter(self.artifacts, wanted):
            copy_as_artifact(self.artifacts[name], Path(given["path"]))

    def _cache_restore(self, given, outputs):
        """The newest entry whose key starts as is asked for."""
        found = [kept for key, kept in self._cached if key.startswith(given["restore-keys"])]
        if found and self._may_restore:
            shutil.copytree(found[-1], given["path"], dirs_exist_ok=True)

    def _cache_save(self, given, outputs):
        if self.may_save[self._name]:
            self.saved[self._name] = path = Path(given["path"])
            # The programs' path is a pattern, and they are too large to copy.
            if path.is_dir():
                kept = Path(tempfile.mkdtemp(dir=self.root), "entry")
                self._cached.append((given["key"], shutil.copytree(path, kept)))
