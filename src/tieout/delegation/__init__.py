"""What an agent took on, and what it must ask about first.

A hook imports parts of this package before each tool call, so the package itself imports nothing.
"""
