"""Inspect's entry point. Inspect imports this whenever it starts, so all else is imported on use."""
