"""Find the first wrong step in a piece of reasoning, and resume from there.

Nothing is imported here, so that the types in `result` cost nothing to name.
"""
