"""Check a change to a whole project, in which programs are rewritten all day and tools write files of their own.

Generated files are skipped, source code gets only the guards, and documents get the full check.
"""
