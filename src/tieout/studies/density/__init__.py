"""IFScale: how many rules a model keeps at once."""
