"""Delegate an edit, and get it back whole or not at all. No I/O but the model's and the sandbox's."""
