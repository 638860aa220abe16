"""The tools. Their docstrings are what an agent reads."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from tfrepro.errors import BadInput
from tfrepro.mcp import arguments as a
from tfrepro.mcp.calls import Caller
from tfrepro.mcp.messages import Call, Operation, Reply, advice
from tfrepro.mcp.recent import RecentFiles
from tfrepro.model.manifest.schema import manifest_schema
from tfrepro.templating import render

_MAX_ERROR_CHARACTERS = 2000


class Tools:
    def __init__(self, folder: Path | None) -> None:
        self._caller = Caller(folder)
        self._recent = RecentFiles()

    async def _call(self, operation: Operation, given: dict[str, Any]) -> Reply:
        """`given` has a tool's arguments."""
        fields = {name: given[name] for name in given.keys() & Call.model_fields.keys()}
        call = Call(operation=operation, **fields)
        event = await self._caller.answer(call, given["context"].report_progress)
        if not event.reply:
            raise ToolError(f"{event.error[:_MAX_ERROR_CHARACTERS]}\n{advice('error')}")
        return event.reply.replace(id=self._recent.add(operation, event.files))

    async def read_report(
        self,
        context: Context,
        report: a.Report = None,
        report_text: a.ReportText = None,
        save_to: a.SaveTo = None,
        seconds: a.Seconds = a.SECONDS,
    ) -> Reply:
        """Read a Terraform or OpenTofu bug report. Gives its text and a first draft of a repro,
        as `manifest` and `files` to mend. Nothing is run."""
        return await self._call("read", locals())

    async def run_repro(
        self,
        context: Context,
        report: a.Report = None,
        report_text: a.ReportText = None,
        repro: a.Repro = None,
        manifest: a.Manifest = None,
        files: a.Files = None,
        terraform: a.Terraform = None,
        tofu: a.Tofu = None,
        providers: a.Providers = None,
        max_runs: a.MaxRuns = None,
        save_to: a.SaveTo = None,
        seconds: a.Seconds = a.SECONDS,
    ) -> Reply:
        """Run a repro many times in a sandbox, and get a verdict. Give the report alone to run
        tfrepro's own draft, or with your repro to have that judged against it. A repro with no
        report is trusted, not judged."""
        return await self._call("run", locals())

    async def look_at_run(
        self, id: a.CallId, file: a.File = None, find: a.Find = None, offset: a.Offset = 0
    ) -> Reply:
        """Read what an earlier call kept: for each outcome, every step's whole output and the
        state and plan as JSON; the repro as it was run; the whole report or result. With no
        `file`, lists them and shows the first log."""
        try:
            return self._recent.look(id, file, find, offset)
        except BadInput as error:
            raise ToolError(str(error)) from error

    async def bisect(
        self,
        context: Context,
        report: a.Report = None,
        report_text: a.ReportText = None,
        repro: a.Repro = None,
        manifest: a.Manifest = None,
        files: a.Files = None,
        axis: a.Axis = None,
        terraform: a.Terraform = None,
        tofu: a.Tofu = None,
        providers: a.Providers = None,
        seconds: a.Seconds = a.SECONDS,
    ) -> Reply:
        """Find the release that brought a bug, and the one that fixed it, from a repro that
        hits. It downloads each release that it tries, so allow minutes if you can."""
        return await self._call("bisect", locals())

    async def shrink(
        self,
        context: Context,
        report: a.Report = None,
        report_text: a.ReportText = None,
        repro: a.Repro = None,
        manifest: a.Manifest = None,
        files: a.Files = None,
        terraform: a.Terraform = None,
        tofu: a.Tofu = None,
        providers: a.Providers = None,
        save_to: a.SaveTo = None,
        seconds: a.Seconds = a.SECONDS,
    ) -> Reply:
        """Cut a repro that hits down to what its symptom needs, and get the smaller one."""
        return await self._call("shrink", locals())

    async def verify_build(
        self,
        context: Context,
        binary: a.Binary = None,
        provider_binaries: a.ProviderBinaries = None,
        report: a.Report = None,
        report_text: a.ReportText = None,
        repro: a.Repro = None,
        manifest: a.Manifest = None,
        files: a.Files = None,
        terraform: a.Terraform = None,
        tofu: a.Tofu = None,
        providers: a.Providers = None,
        seconds: a.Seconds = a.SECONDS,
    ) -> Reply:
        """Say whether a local build fixes a bug, and how sure that is. The reported versions, or
        those given here, have to show the bug first."""
        return await self._call("verify", locals())

    async def repro_schema(self) -> str:
        """The JSON Schema of repro.toml, which describes every kind of step and check."""
        return json.dumps(manifest_schema(), separators=(",", ":"))


class _StrictServer(MCPServer):
    """The SDK drops an unknown argument, and the reply would then be about another question."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := arguments.keys() - known.keys()):
                takes = ", ".join(known) or "none"
                raise ToolError(f"{name} has no argument {min(unknown)[:80]!r}. It takes {takes}")
        return await super().call_tool(name, arguments, context)


def serve(folder: Path | None) -> None:
    server = _StrictServer(
        "tfrepro",
        instructions=render("mcp/instructions.md.j2", folder=folder),
        version=version("tfrepro"),
        log_level="WARNING",
    )
    tools = Tools(folder)
    # They download, and may add a folder, but never change or remove anything.
    measuring = ToolAnnotations(destructive_hint=False)
    looking = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (
        tools.read_report,
        tools.run_repro,
        tools.bisect,
        tools.shrink,
        tools.verify_build,
    ):
        server.add_tool(tool, annotations=measuring)
    server.add_tool(tools.look_at_run, annotations=looking)
    server.add_tool(tools.repro_schema, annotations=looking, structured_output=False)
    server.run()
