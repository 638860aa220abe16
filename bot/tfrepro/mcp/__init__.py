"""The front door for agents: an MCP server whose every call is a process of its own."""
