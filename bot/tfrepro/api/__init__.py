"""The one entry point. The command, the MCP server and the bot do all their work through it.

`reading` turns what a user names into a repro, and a `Workbench` runs it. The import contract keeps
the three front doors from reaching past these. Like every module here, it is not a public API.
"""
