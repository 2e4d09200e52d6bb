"""tieout inside other programs: coding agents, git and MCP clients.

A hook starts before each of an agent's tool calls, so the package itself imports nothing.
"""
